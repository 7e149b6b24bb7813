package smoke

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
)

// reading is what an artifact's source tells, which the page can't.
type reading struct {
	names artifact.Names
	// scripts and texts hold what its author wrote to be shown: in strings, and anywhere.
	scripts, texts []string
	// line is the artifact's line for an engine stack trace.
	line func(stack string) int
}

// readComponent reads a compiled React artifact.
func readComponent(script *artifact.Script, source string, fixtures json.RawMessage) *reading {
	_, body, _ := strings.Cut(script.Code, "\n") // the linker's own line lists every word
	r := &reading{scripts: []string{body}, texts: []string{string(fixtures)}, line: script.Line}
	r.names.Trust(source)
	r.names.Read(script.Code, func(line, column int) int {
		line, _ = script.Map.Position(line, column)
		return line
	})
	return r
}

func (r *reading) says(word string) bool {
	return slices.ContainsFunc(r.texts, func(text string) bool { return strings.Contains(text, word) }) ||
		slices.ContainsFunc(r.scripts, func(code string) bool { return artifact.Says(code, word) })
}

// findings asks the kit, once a check has ended, what it saw and which free names nothing defines.
func (r *reading) findings(inst *engine.Instance) (findings []wire.Finding) {
	free := r.names.Free()
	var seen []struct {
		note
		Kind string
		// Word is the name that is undefined, or the junk that was shown.
		Word string
	}
	names, _ := json.Marshal(append([]artifact.Use{}, free...)) // only strings and flags
	inst.Finish()
	inst.Begin(wrapUpSteps)
	if ask(inst, &seen, "smokeFindings", json.RawMessage(names)) != nil {
		return nil // the verdict stands without them
	}
	said := map[string]bool{}
	for _, f := range seen[:min(len(seen), 20*wire.MaxFindings)] {
		line := cmp.Or(f.Line, r.line(f.Stack))
		if i := slices.IndexFunc(free, func(use artifact.Use) bool { return use.Name == f.Word }); i >= 0 && f.Kind == wire.UndefinedName {
			line = free[i].Line()
		}
		if _, known := said[f.Word]; f.Kind == wire.JunkText && !known {
			said[f.Word] = r.says(f.Word)
		}
		if f.Kind != wire.JunkText || !said[f.Word] {
			findings = append(findings, wire.Finding{Kind: f.Kind, Message: wire.ClipText(f.Message), Line: line})
		}
	}
	slices.SortStableFunc(findings, func(a, b wire.Finding) int { return cmp.Compare(a.Line, b.Line) })
	return findings
}
