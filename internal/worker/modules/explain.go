package modules

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile/resolve"
	"github.com/cellblock-run/cellblock/internal/worker/link"
)

// explain words what a module threw, and places it in the user's own code if the stack passes through it.
func (l *Loader) explain(err error) *wire.Failure {
	failure := &wire.Failure{Type: wire.FailImport, Message: link.Fit(err.Error()), File: l.running().Path}
	thrown, ok := errors.AsType[*engine.Exception](err)
	if !ok {
		return failure // a cut, which the caller reports instead
	}
	if unlinked := l.graph.Failure(thrown); unlinked != nil {
		return unlinked
	}
	if thrown.Name == "" {
		shown, _ := l.inst.Call("show", thrown.Value) // it fails only if the step is cut
		size, text, _ := strings.Cut(shown, " ")
		bytes, _ := strconv.ParseInt(size, 10, 64)
		failure.Message = "threw " + link.FitShown(text, bytes)
	}
	if name, ok := strings.CutSuffix(thrown.Message, " is not defined"); ok && thrown.Name == "ReferenceError" {
		failure.Message += remedyFor(name)
	}
	if frames := l.graph.Frames(thrown.Stack); len(frames) > 0 {
		at := frames[max(0, slices.IndexFunc(frames, func(p link.Place) bool { return !resolve.InPackage(p.Path) }))]
		failure.File, failure.Line = at.Path, at.Line
	}
	return failure
}

func remedyFor(name string) string {
	switch name {
	case "Date":
		return ". Modules have no clock unless the host gives a Date (--clock)."
	case "performance":
		return ". Modules can't measure time."
	case "process", "Deno", "Bun":
		return `. Modules have no environment: pass values with --param, and import them from "cellblock:params".`
	case "require", "module", "exports", "__dirname", "__filename":
		return ". This file is an ES module: use import and export, or name it .cjs."
	case "setTimeout", "setInterval", "setImmediate", "fetch", "crypto", "Buffer":
		return ". Modules have no timers, network, randomness or Node APIs."
	}
	return ""
}
