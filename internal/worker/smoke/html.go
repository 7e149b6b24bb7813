package smoke

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
	"github.com/cellblock-run/cellblock/internal/worker/compile/page"
)

// checkHTML judges a page. The lines of source are those of its file.
func checkHTML(inst *engine.Instance, request wire.Smoke, source string, fixtures json.RawMessage) (wire.Verdict, string) {
	deadline := time.Now().Add(request.Time)
	source = page.Text(source)
	runner := &page.Runner{Lines: strings.Count(source, "\n") + 1}
	inst.SetMemoryLimit(request.MemoryBytes)
	inst.Begin(0)
	inst.SetDeadline(deadline)

	inPlace := &artifact.Script{} // with no map, a frame's line is the file's
	found, err := run(inst, options{Page: &source}.of(request, fixtures), &budget{limit: request.Time, deadline: deadline}, runner.RunQueued)
	if refused, ok := errors.AsType[*page.Refusal](err); ok {
		if refused.Thrown != nil {
			v := refusal(inPlace, refused.Thrown)
			v.Line = cmp.Or(v.Line, refused.Line)
			return v, ""
		}
		return wire.Verdict{Status: failed, Phase: "compile", Message: wire.ClipText(refused.Message), Line: refused.Line}, ""
	}
	v := found.verdict(request.Name, inPlace)
	v.Line = cmp.Or(runner.LineOfNew(found.Stack), v.Line)
	if err != nil {
		v = unfinished(inst, request, inPlace, err)
	}
	// Until every script has run, a name may yet be defined.
	v.Findings = readPage(runner.Ran, source, fixtures, v.Phase != "load").findings(inst)
	return v, found.Markup
}

// readPage reads the scripts that ran, and the handlers and text that the page has outside them.
func readPage(scripts []string, source string, fixtures json.RawMessage, complete bool) *reading {
	r := &reading{scripts: scripts, texts: []string{withoutScripts(source), string(fixtures)}, line: (&artifact.Script{}).Line}
	for _, code := range scripts {
		if complete {
			r.names.Read(code, func(line, _ int) int { return line })
		}
	}
	if complete {
		r.names.Trust(source)
		r.names.ReadHandlers(source)
	}
	return r
}

// withoutScripts is near enough for telling what a page's author wrote to be shown.
func withoutScripts(source string) string {
	var text strings.Builder
	for more := true; more; {
		var before string
		before, source, _ = strings.Cut(source, "<script")
		text.WriteString(before)
		_, source, more = strings.Cut(source, "</script")
	}
	return text.String()
}
