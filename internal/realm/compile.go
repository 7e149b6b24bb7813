package realm

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/protocol"
	"github.com/cellblock-run/cellblock/internal/transpile"
)

// prepare turns the cell into JavaScript, or rejects it.
func (f *frame) prepare(source string) (string, *cell.Outcome) {
	if transpile.NeedsCompiler(source, f.eval.Lang, f.eval.Markdown) {
		defer f.compiling()()
	}
	compiled, rejection := transpile.Cell(source, f.eval.Lang, f.eval.Markdown)
	if rejection == nil && (f.eval.Name != "" || compiled.Map != nil) {
		f.scripts[f.eval.Frame] = script{Name: f.eval.Name, Map: compiled.Map}
	}
	return compiled.Code, rejection
}

// compiling lets the supervisor blame the source if the compiler takes the worker down.
func (f *frame) compiling() (done func()) {
	f.send(protocol.NoteCompiling, []byte{1})
	return func() { f.send(protocol.NoteCompiling, []byte{0}) }
}

// explain words the engine's refusal to compile. The compiler's message is
// better, where it has one.
func (f *frame) explain(code string, err error) *cell.Outcome {
	thrown, ok := errors.AsType[*engine.Exception](err)
	if !ok {
		return nil
	}
	if thrown.Name == "RangeError" {
		return compileFailed("The cell is nested too deeply to compile. Flatten it, or pass the data in as input.")
	}
	done := f.compiling()
	outcome := transpile.Explain(code)
	done()
	if outcome == nil {
		outcome = f.refusal(thrown, thrown.Error()+". Fix the syntax and send the whole cell again.")
	} else if outcome.Line > 0 {
		outcome.Line, outcome.Column = f.scripts[f.eval.Frame].Map.Position(outcome.Line, outcome.Column)
	}
	return outcome
}

// reservedName rejects a cell that declares ctx or console. The engine throws
// before such a cell's first statement, but so could the cell itself; compiling
// it after a declaration of our own tells the two apart.
func (f *frame) reservedName(code string) *cell.Outcome {
	for _, name := range []string{"ctx", "console"} {
		if f.thrown.Message != "redeclaration of '"+name+"'" {
			continue
		}
		_, err := f.inst.Compile(scriptName(f.eval.Frame), "let "+name+";"+code, engine.AsyncScript)
		if thrown, ok := errors.AsType[*engine.Exception](err); ok {
			outcome := f.refusal(thrown, fmt.Sprintf("The cell declares %s, which is already provided. Use it as it is, or choose another name.", name))
			outcome.Column = 0
			return outcome
		}
	}
	return nil
}

func (f *frame) refusal(thrown *engine.Exception, message string) *cell.Outcome {
	outcome := compileFailed(f.fitText(strings.ToValidUTF8(message, "\uFFFD"), int64(len(message))))
	_, outcome.Line, outcome.Column = f.scripts.translate(thrown.Stack, f.eval.Frame)
	return outcome
}

func compileFailed(message string) *cell.Outcome {
	return &cell.Outcome{Type: cell.Rejected, Code: cell.CompileFailed, Message: message}
}
