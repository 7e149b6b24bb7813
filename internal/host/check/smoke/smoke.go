// Package smoke checks a worker's verdict on an artifact.
package smoke

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cellblock-run/cellblock/internal/host/check"
	"github.com/cellblock-run/cellblock/internal/host/check/markup"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/ipc"
)

// Page is a verdict's markup, as [markup.Sanitize] and [markup.Preview] leave it.
type Page struct{ Markup, Preview string }

// Join gives p and then more, or p alone if that is too much.
func (p Page) Join(more Page) Page {
	joined, fits := Page{Markup: p.Markup + more.Markup}, true
	if p.Preview+more.Preview != "" {
		joined.Preview, fits = markup.Preview(p.Preview + more.Preview)
	}
	if !fits || len(joined.Markup) > markup.MaxBytes {
		return p
	}
	return joined
}

// Read keeps what is in bounds of the answer to a request about a source of that
// many lines, and sanitises its markup. An answer about versions has no status.
func Read(request string, answer ipc.Message, lines int, preview bool) (v wire.Verdict, page Page, err error) {
	if err := check.Decode(answer.Kind, answer.Body, &v); err != nil {
		return wire.Verdict{}, Page{}, err
	}
	if request == wire.KindSmoke && !slices.Contains([]string{"ok", "failed", "inconclusive"}, v.Status) || len(v.Libraries) > 200 || !inBounds(v.FollowUp) ||
		!slices.Contains([]string{"", "compile", "load", "render", "effect", "interact"}, v.Phase) {
		return wire.Verdict{}, Page{}, errors.New("the worker's answer was malformed")
	}
	v.Message, v.ComponentStack = wire.ClipText(v.Message), wire.ClipText(v.ComponentStack)
	v.Line = min(max(v.Line, 0), lines)
	v.Warnings = v.Warnings[:min(len(v.Warnings), wire.MaxWarnings)]
	for i, warning := range v.Warnings {
		v.Warnings[i] = wire.ClipText(warning)
	}
	if v.Findings, err = findings(v.Findings, lines); err != nil {
		return wire.Verdict{}, Page{}, err
	}
	maps.DeleteFunc(v.Libraries, func(name, version string) bool { return len(name)+len(version) > 256 })

	fits := !v.MarkupDropped
	if len(answer.Blob) > 0 {
		page.Markup, fits = markup.Sanitize(string(answer.Blob))
		if preview && fits {
			page.Preview, fits = markup.Preview(markup.Drawn(v.Drawing, v.Undrawn) + string(answer.Blob))
			if !fits && v.Drawing != "" {
				page.Preview, fits = markup.Preview(markup.Drawn("", []string{"a canvas's drawing"}) + string(answer.Blob))
			}
		}
	}
	v.Drawing, v.Undrawn = "", nil
	if !fits {
		v.Warnings = append(v.Warnings, fmt.Sprintf("The markup was dropped: it is over %d KiB.", markup.MaxBytes>>10))
	}
	return v, page, nil
}

func findings(all []wire.Finding, lines int) (kept []wire.Finding, err error) {
	counts := map[string]int{}
	for _, f := range all {
		if !slices.Contains(wire.FindingKinds(), f.Kind) {
			return nil, errors.New("the worker's answer had an unknown kind of finding")
		}
		if counts[f.Kind]++; counts[f.Kind] <= wire.MaxFindings {
			f.Message, f.Line = wire.ClipText(f.Message), min(max(f.Line, 0), lines)
			kept = append(kept, f)
		}
	}
	return kept, nil
}

// inBounds bounds the further checks that one worker can ask for, and the names that go into messages.
func inBounds(f wire.FollowUp) bool {
	lists := [][]string{f.Components, f.Within, f.Needs}
	if f.Doubt != nil {
		lists = append(lists, f.Doubt.Props)
	}
	return !slices.ContainsFunc(lists, func(names []string) bool {
		return len(names) > wire.MaxFollowUp || slices.ContainsFunc(names, func(name string) bool { return len(name) > wire.MaxExportName })
	})
}
