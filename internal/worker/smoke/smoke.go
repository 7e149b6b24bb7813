// Package smoke is the worker's side of a smoke check: it compiles an
// artifact, drives the render kit's event loop, and words what the kit found in
// the positions of the artifact's own file.
package smoke

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
)

const (
	failed       = "failed"
	inconclusive = "inconclusive"
)

// checkReact compiles a component and mounts it.
func checkReact(inst *engine.Instance, request wire.Smoke, source string, fixtures json.RawMessage) (wire.Verdict, string) {
	deadline := time.Now().Add(request.Time)
	script, err := artifact.Compile(request.Name, source)
	if fault, ok := errors.AsType[*artifact.Error](err); ok {
		return wire.Verdict{Status: failed, Phase: "compile", Message: wire.ClipText(fault.Message), Line: fault.Line}, ""
	} else if err != nil {
		return wire.Verdict{Status: inconclusive, Phase: "compile", Message: wire.ClipText("The compiler failed: " + err.Error())}, ""
	}

	inst.SetMemoryLimit(request.MemoryBytes)
	inst.Begin(0)
	inst.SetDeadline(deadline)
	compiled, err := inst.Compile(artifact.File, script.Code, engine.Script)
	if thrown, ok := errors.AsType[*engine.Exception](err); ok && inst.Cut() == engine.NotCut {
		return refusal(script, thrown), ""
	}
	var found result
	if err == nil {
		_, err = inst.Run(compiled)
	}
	if err == nil {
		found, err = run(inst, options{}.of(request, fixtures), &budget{limit: request.Time, deadline: deadline})
	}
	v := found.verdict(request.Name, script)
	if err != nil {
		v = unfinished(inst, request, script, err)
	}
	v.Warnings = append(v.Warnings, script.Warnings[:min(len(script.Warnings), wire.MaxWarnings)]...)
	v.Findings = readComponent(script, source, fixtures).findings(inst)
	return v, found.Markup
}

// options are what the kit's smokeStart takes.
type options struct {
	Interact    bool            `json:"interact"`
	Markup      int             `json:"markup"`
	Draw        bool            `json:"draw"`
	Fixtures    json.RawMessage `json:"fixtures,omitempty"`
	PromptUntil float64         `json:"promptUntil,omitempty"`
	Timed       bool            `json:"timed"`
	Page        *string         `json:"page,omitempty"`
}

func (o options) of(request wire.Smoke, fixtures json.RawMessage) options {
	o.Interact, o.Markup, o.Fixtures, o.PromptUntil, o.Timed = request.Interact, request.MaxMarkup, fixtures, request.PromptUntil, true
	o.Draw = request.Draw
	return o
}

func run(inst *engine.Instance, o options, b *budget, afterTask ...func(*engine.Instance) error) (found result, err error) {
	start, err := json.Marshal(o)
	if err != nil {
		return found, err
	}
	if _, err := inst.Call("smokeStart", json.RawMessage(start)); err != nil {
		return found, err
	}
	if err := b.drive(inst, afterTask...); err != nil {
		return found, err
	}
	err = ask(inst, &found, "smokeResult")
	return found, err
}

// ask calls the kit, and decodes its answer.
func ask(inst *engine.Instance, into any, entry string, args ...any) error {
	text, err := inst.Call(entry, args...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}

// refusal judges source that the compiler took and the engine did not. Only a
// malformed regular expression, which the compiler doesn't read, is surely the artifact's.
func refusal(script *artifact.Script, thrown *engine.Exception) wire.Verdict {
	v := wire.Verdict{Status: inconclusive, Phase: "compile", Message: wire.ClipText("The engine could not compile this: " + thrown.Error())}
	v.Line = script.Line(thrown.Stack)
	if regexp.MustCompile(`^(nothing to repeat|expecting '\)'|extraneous characters at the end|invalid class range|invalid repetition count)`).MatchString(thrown.Message) {
		v.Status, v.Message = failed, "Invalid regular expression: "+wire.ClipText(thrown.Message)
	}
	return v
}

// unfinished words a check that a limit, or a fault of the kit's own, ended. It is always inconclusive.
func unfinished(inst *engine.Instance, request wire.Smoke, script *artifact.Script, err error) wire.Verdict {
	v := wire.Verdict{Status: inconclusive}
	cut := inst.Cut()
	if _, ok := errors.AsType[timeUp](err); ok {
		cut = engine.CutTime
	}
	switch cut {
	case engine.CutTime:
		v.Message = fmt.Sprintf("The check reached its time limit of %v. The artifact loops for ever, or needs more time here than in a browser.", request.Time)
	case engine.CutMemory:
		v.Message = fmt.Sprintf("The check reached its memory limit of %d MiB.", request.MemoryBytes>>20)
	default:
		v.Message = wire.ClipText("The render kit failed: " + err.Error())
	}
	inst.Finish()
	inst.Begin(10)
	v.Phase, _ = inst.Call("smokePhase") // the verdict stands without it
	step, _ := inst.Call("smokeStepWords")
	v.Message = wire.ClipText(step + v.Message)
	if cut == engine.CutTime {
		var chain result
		if ask(inst, &chain, "smokeLoop") == nil {
			// With more time the chain might have ended: only the kit's count of updates can fail it.
			chain.Status = inconclusive
			chain.Message = v.Message + "\nA long chain of updates was still running, which React had reported: " + chain.Message
			return chain.verdict(request.Name, script)
		}
	}
	return v
}
