package smoke

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
)

// result is what the kit's smokeResult gives.
type result struct {
	note
	Status, Phase string
	Components    []struct {
		Name string
		Line int
	}
	Warnings      []note
	Libraries     map[string]string
	Markup        string
	MarkupDropped bool
	Drawing       string
	Undrawn       []string
	ThrottledAt   float64
	CutShort      bool
}

type note struct {
	Message, Stack string
	Line           int
}

func (r *result) verdict(name string, script *artifact.Script) wire.Verdict {
	v := wire.Verdict{
		Status: cmp.Or(r.Status, "ok"), Phase: r.Phase, Line: cmp.Or(script.Line(r.Stack), r.Line),
		Message: wire.ClipText(r.Message), Libraries: r.Libraries, MarkupDropped: r.MarkupDropped, ThrottledAt: r.ThrottledAt, CutShort: r.CutShort,
		Drawing: r.Drawing, Undrawn: r.Undrawn,
	}

	var stack strings.Builder
	for _, place := range r.Components {
		fmt.Fprintf(&stack, "at %s", place.Name)
		if place.Line > 0 {
			fmt.Fprintf(&stack, " (%s:%d)", name, place.Line)
		}
		stack.WriteByte('\n')
	}
	v.ComponentStack = wire.ClipText(strings.TrimSuffix(stack.String(), "\n"))

	for _, w := range r.Warnings[:min(len(r.Warnings), wire.MaxWarnings)] {
		if w.Line > 0 {
			w.Message = fmt.Sprintf("line %d: %s", w.Line, w.Message)
		}
		v.Warnings = append(v.Warnings, wire.ClipText(w.Message))
	}
	return v
}
