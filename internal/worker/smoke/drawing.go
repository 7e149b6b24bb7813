package smoke

import (
	"cmp"
	"fmt"
	"time"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
	"github.com/cellblock-run/cellblock/internal/worker/compile/svg"
)

// checkSVG judges a drawing, which needs no engine.
func checkSVG(request wire.Smoke, source artifact.Source) (wire.Verdict, string) {
	drawing, fault := svg.Parse(source.Text, source.Offset, request.MaxMarkup)
	if fault != nil {
		v := wire.Verdict{Status: failed, Phase: "compile", Message: wire.ClipText(fault.Message), Line: fault.Line}
		if fault.Unsure {
			v.Status = inconclusive
		}
		return v, ""
	}
	v := wire.Verdict{Status: "ok"}
	if drawing.Bare > 0 {
		const bare = `The <svg> element needs xmlns="http://www.w3.org/2000/svg", or a browser draws it only inside a page.`
		if source.Named {
			return wire.Verdict{Status: failed, Phase: "compile", Message: bare, Line: drawing.Bare}, drawing.Markup
		}
		v.Warnings = append(v.Warnings, bare)
	}
	if drawing.Scripted {
		v.Warnings = append(v.Warnings, "The drawing's scripts were not run.")
	}
	return v, drawing.Markup
}

// checkMermaid has Mermaid parse a diagram, and then draw it.
func checkMermaid(inst *engine.Instance, request wire.Smoke, source artifact.Source) (wire.Verdict, string) {
	inst.SetMemoryLimit(request.MemoryBytes)
	inst.Begin(0)
	inst.SetDeadline(time.Now().Add(request.Time))
	_, err := inst.Call("mermaidStart", source.Text)
	if err == nil {
		err = inst.RunJobs()
	}
	cut := inst.Cut()
	inst.Finish()
	inst.Begin(0)
	var found result
	err = cmp.Or(ask(inst, &found, "mermaidResult"), err)

	v := wire.Verdict{Status: found.Status, Phase: found.Phase, Message: wire.ClipText(found.Message), Line: found.Line, Libraries: found.Libraries}
	if v.Line > 0 {
		v.Line += source.Offset
	}
	for _, w := range found.Warnings[:min(len(found.Warnings), wire.MaxWarnings-1)] {
		v.Warnings = append(v.Warnings, wire.ClipText(w.Message))
	}
	if err != nil {
		v.Status, v.Message, v.Line = inconclusive, wire.ClipText("Mermaid could not run here: "+err.Error()), 0
		switch cut {
		case engine.CutTime:
			v.Message = fmt.Sprintf("The check reached its time limit of %v.", request.Time)
		case engine.CutMemory:
			v.Message = fmt.Sprintf("The check reached its memory limit of %d MiB.", request.MemoryBytes>>20)
		}
	}
	if v.Status == inconclusive && v.Phase == "render" {
		v.Warnings = append(v.Warnings, wire.ClipText("The diagram parses, but was not drawn. "+v.Message))
		v.Status, v.Phase, v.Message, v.Line = "ok", "", "", 0
	}
	if request.MaxMarkup == 0 {
		return v, ""
	}
	return v, found.Markup
}
