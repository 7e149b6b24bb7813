// Package compile turns source into JavaScript that the engine can evaluate. It
// alone calls esbuild on untrusted text, so only the worker may import it.
//
// A plain JavaScript cell passes through unchanged, and reaches esbuild only if
// it holds a word that might be an import. Nothing here touches a file.
package compile

import (
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/cellblock-run/cellblock/cell"
)

// Script is compiled JavaScript. A cell's is a global script with top-level await.
type Script struct {
	Code string
	// Map leads from places in Code to the user's source. Nil: they are the same.
	Map *Map
	// CallsResult says that a cell ends in a function expression, which is to be
	// called. The cell then completes with the result.
	CallsResult bool
	// HasDefault says that the cell gives a default export, and CommonJS that it sets module.exports.
	HasDefault, CommonJS bool
	// Imports are to be bound before it runs.
	Imports []Import
	// Warnings are for the author of the cell or artifact.
	Warnings []string
}

// Dialect says which shapes of cell are taken, and so how a refusal is worded.
type Dialect int

const (
	// Released is Minimal in the words of edition 1, which knows of no other profile.
	Released Dialect = iota
	// Minimal takes a script, in the language that the caller names.
	Minimal
	// Standard also takes what [Read] does, and a top-level return.
	Standard
	// importing is Standard in a realm that has modules.
	importing
)

// orStandard ends a refusal that the standard profile would not make.
func (d Dialect) orStandard() string {
	if d == Minimal {
		return " Or use the standard profile, which allows this."
	}
	return ""
}

// Cell makes a script of source that is not a standard cell's, or says why it is rejected.
// With markdown, source is a model's reply and positions are those of the whole reply.
func (d Dialect) Cell(source string, lang cell.Lang, markdown bool) (Script, *cell.Outcome) {
	code, lang, indents, rejected := extract(source, lang, markdown)
	if rejected != nil {
		return Script{}, rejected
	}
	var mappings string
	if needsCompiler(code, lang) {
		if rejected = checkNesting(code); rejected == nil {
			guarded(func() { code, mappings, rejected = d.compile(code, lang) })
		}
	}
	if rejected != nil {
		rejected.Line, rejected.Column = (&Map{Indents: indents}).Position(rejected.Line, rejected.Column)
		return Script{}, rejected
	}
	script := Script{Code: code}
	if mappings != "" || indents != nil {
		script.Map = &Map{Mappings: mappings, Indents: indents}
	}
	if d == Minimal && endsInFunction(code) {
		script.Warnings = []string{"The cell ends in a function that nothing calls. Call it, or use the standard profile, which does."}
	}
	return script, nil
}

// NeedsCompiler reports whether Cell would run esbuild, which takes
// milliseconds and memory of its own.
func NeedsCompiler(source string, lang cell.Lang, markdown bool) bool {
	code, lang, _, rejected := extract(source, lang, markdown)
	return rejected == nil && needsCompiler(code, lang)
}

func needsCompiler(code string, lang cell.Lang) bool {
	return lang == cell.TypeScript || hasWord(code, "export") || MayImport(code)
}

// MayImport reports whether code has a word that might be an import.
func MayImport(code string) bool { return hasWord(code, "import") || hasWord(code, "require") }

func extract(source string, lang cell.Lang, markdown bool) (string, cell.Lang, []Indent, *cell.Outcome) {
	source = strings.TrimPrefix(source, "\ufeff")
	if markdown {
		return joinFences(source, lang)
	}
	return WithoutShebang(source), lang, nil, nil
}

// WithoutShebang makes a comment of it, so that no position moves.
func WithoutShebang(code string) string {
	if rest, ok := strings.CutPrefix(code, "#!"); ok {
		return "//" + rest
	}
	return code
}

func (d Dialect) compile(code string, lang cell.Lang) (script, mappings string, rejected *cell.Outcome) {
	if rejected = d.findImport(code, lang); rejected != nil || lang != cell.TypeScript {
		return code, "", rejected
	}
	return d.stripTypes(code)
}

func loaderOf(lang cell.Lang) api.Loader {
	if lang == cell.TypeScript {
		return api.LoaderTS
	}
	return api.LoaderJS
}

// cellOptions keep all that the user wrote.
func cellOptions(loader api.Loader) api.TransformOptions {
	o := baseOptions("cell", loader)
	o.TreeShaking, o.IgnoreAnnotations, o.JSX = api.TreeShakingFalse, true, api.JSXTransform
	return o
}

func reject(code cell.RejectionCode, line, column int, message string) *cell.Outcome {
	return &cell.Outcome{Type: cell.Rejected, Code: code, Line: line, Column: column, Message: message}
}
