// Package page runs the scripts of an HTML page. The render kit parses the page
// (guest/kit/src/html), and queues each script as it comes to it, since only the
// worker can run text as a script of the realm's. It parses untrusted text, so
// only the worker may import it.
//
// A script is compiled on the lines that it has in the page's file, so a stack
// trace needs no map.
package page

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/worker/compile"
	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
	"github.com/cellblock-run/cellblock/internal/worker/compile/lex"
)

// Text gives a page as its parser reads it, with one kind of line break.
func Text(file string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\ufffd", "\ufeff", " ").Replace(file)
}

// Refusal is a script that did not compile.
type Refusal struct {
	Message string
	// Line is the fault's or, failing that, the script's first.
	Line int
	// Thrown is the engine's error, if the compiler found no fault: a browser may take the script.
	Thrown *engine.Exception
}

func (r *Refusal) Error() string { return r.Message }

// Runner runs the scripts of one page.
type Runner struct {
	// Lines is how many the page's file has. No script is placed past them.
	Lines int
	// Ran holds the code of each script so far.
	Ran []string
	// Compile, if set, stands in for the engine's.
	Compile func(code string) (engine.Value, error)
}

// RunQueued runs the scripts that the kit has queued, and tells it what they throw.
// One that does not compile ends it with a [*Refusal].
func (r *Runner) RunQueued(inst *engine.Instance) error {
	for {
		text, err := inst.Call("pageTakeScript")
		if err != nil || text == "" {
			return err
		}
		var source Source
		if err := json.Unmarshal([]byte(text), &source); err != nil {
			return err
		}
		source.Line = min(source.Line, r.Lines)
		if err := r.run(inst, source); err != nil {
			return err
		}
	}
}

func (r *Runner) run(inst *engine.Instance, source Source) error {
	code, fault := Compile(source)
	if fault != nil {
		return refuse(fault)
	}
	compiled, err := r.compile(inst, code)
	if thrown, ok := errors.AsType[*engine.Exception](err); ok && inst.Cut() == engine.NotCut {
		if fault := Explain(source); fault != nil {
			return refuse(fault)
		}
		return &Refusal{Message: thrown.Error(), Line: cmp.Or(lineOfRegExp(inst, code), source.Line), Thrown: thrown}
	} else if err != nil {
		return err
	}
	r.Ran = append(r.Ran, code)
	_, err = inst.Run(compiled)
	if thrown, ok := errors.AsType[*engine.Exception](err); ok && inst.Cut() == engine.NotCut {
		// The engine finds this as the script starts, and gives no place.
		if name, ok := strings.CutPrefix(thrown.Message, "redeclaration of "); ok && thrown.Name == "SyntaxError" && !source.Lowered {
			return &Refusal{Message: "SyntaxError: " + name + " has already been declared, by an earlier script or by the browser.", Line: lineOfName(code, strings.Trim(name, "'"))}
		}
		_, err = inst.Call("pageScriptThrew", thrown.Value)
	}
	return err
}

func (r *Runner) compile(inst *engine.Instance, code string) (engine.Value, error) {
	if r.Compile != nil {
		return r.Compile(code)
	}
	return inst.Compile(artifact.File, code, engine.Script)
}

func refuse(fault *compile.Error) *Refusal {
	return &Refusal{Message: "SyntaxError: " + fault.Error(), Line: fault.Line}
}

// lineOfName finds where a top-level statement of code declares name, or gives 0.
func lineOfName(code, name string) int {
	for s := range lex.Statements(code) {
		declared, _ := s.Declares(0)
		at := s.Head[0].At
		if declared == name {
			return strings.Count(code[:at], "\n") + 1
		} else if !s.Is(0, "let") && !s.Is(0, "const") && !s.Is(0, "var") {
			continue
		}
		inValue := false
		for t := range lex.Tokens(code[at:s.Last.End]) {
			if t.Text == name && !inValue {
				return strings.Count(code[:at+t.At], "\n") + 1
			} else if t.Depth == 0 && (t.Text == "=" || t.Text == ",") {
				inValue = t.Text == "="
			}
		}
	}
	return 0
}

// lineOfRegExp finds the first regular expression that the engine refuses, whose error has no place.
func lineOfRegExp(inst *engine.Instance, code string) int {
	for t := range lex.Tokens(code) {
		if t.Type != js.RegExpToken {
			continue
		}
		if _, err := inst.Compile(artifact.File, t.Text, engine.Script); err != nil {
			return strings.Count(code[:t.At], "\n") + 1
		}
	}
	return 0
}
