package page

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/cellblock-run/cellblock/internal/worker/compile"
	"github.com/cellblock-run/cellblock/internal/worker/compile/lex"
)

// Source is the text of one <script>, as guest/kit/src/html/scripts.ts queues it.
type Source struct {
	Code string
	// Line and Column, from 1, are where Code starts in the page's file.
	Line, Column int
	Module       bool
	// JSX says that Babel would compile it, and Types that it would strip TypeScript's.
	JSX, Types bool
	// Lowered says that Babel would make `var` of its top-level `let` and `const`.
	Lowered bool
}

// maxIndent bounds the padding of a script that starts far into a line.
const maxIndent = 1000

func (s Source) inPlace() string {
	return strings.Repeat("\n", max(s.Line-1, 0)) + strings.Repeat(" ", min(max(s.Column-1, 0), maxIndent)) + compile.WithoutShebang(s.Code)
}

// Compile gives a script for the engine, whose lines are those of the page's file.
// Plain JavaScript is not checked here: see [Explain].
func Compile(s Source) (string, *compile.Error) {
	code := s.inPlace()
	if s.JSX {
		var fault *compile.Error
		if code, fault = compile.PageJSX(code, s.Types); fault != nil {
			return "", fault
		}
	}
	if s.Lowered {
		code = withVars(code)
	}
	code = withoutDynamicImports(code)
	if s.Module {
		code = asFunction(code)
	}
	return code, nil
}

// Explain finds the fault in a script that the engine has refused, or gives nil if a browser may take it.
func Explain(s Source) *compile.Error {
	code := s.inPlace()
	if s.JSX {
		code, _ = compile.PageJSX(code, s.Types) // Compile has reported its faults
	} else if fault := compile.PageFault(code); fault != nil {
		if strings.Contains(fault.Message, "JSX syntax") {
			return &compile.Error{Message: `Unexpected "<". JSX needs <script type="text/babel">, and Babel.`, Line: fault.Line}
		}
		return fault
	}
	if s.Module {
		return nil
	}
	// esbuild takes a script that is shaped like a module for one.
	var last lex.Token
	for t := range lex.Tokens(code) {
		message := ""
		switch {
		case t.Member || t.Depth > 0 && last.Text != "import":
		case last.Text == "import" && last.Depth == 0 && !last.Member && t.Text != "(", t.Text == "export":
			message = `Cannot use import or export outside a module. Give the script type="module".`
			if s.JSX {
				message = `Cannot use import or export outside a module. Use the libraries' globals, or give the script data-type="module".`
			}
		case t.Text == "await" && !strings.Contains(code[strings.LastIndexByte(code[:t.At], '\n')+1:t.At], "async"):
			message = `await is only valid in async functions and at the top level of a module.`
		case t.Text == "return":
			message = "Illegal return statement."
		}
		if message != "" {
			return &compile.Error{Message: message, Line: strings.Count(code[:t.At], "\n") + 1}
		}
		last = t
	}
	return nil
}

// withVars lets a later script declare the same names, and makes them properties of window.
func withVars(code string) string {
	edited := []byte(code)
	for s := range lex.Statements(code) {
		if first := s.Head[0]; s.Parts > 1 && (first.Text == "const" || first.Text == "let") {
			copy(edited[first.At:], "var  "[:len(first.Text)])
		}
	}
	return string(edited)
}

// withoutDynamicImports sends import() and import.meta to the kit's $mport.
func withoutDynamicImports(code string) string {
	if !compile.MayImport(code) {
		return code
	}
	var tokens []lex.Token
	for t := range lex.Tokens(code) {
		tokens = append(tokens, t)
	}
	edited := []byte(code)
	var open []int // the "(" that are not yet closed
	for i, t := range tokens {
		isImport := func(at int) bool { return at >= 0 && tokens[at].Text == "import" && !tokens[at].Member }
		switch {
		case t.Text == "." && isImport(i-1):
			edited[tokens[i-1].At] = '$'
		case t.Text == "(":
			open = append(open, i)
		case t.Text == ")" && len(open) > 0:
			callee := open[len(open)-1] - 1
			open = open[:len(open)-1]
			// A method may be named import.
			if isImport(callee) && (i+1 == len(tokens) || tokens[i+1].Text != "{") {
				edited[tokens[callee].At] = '$'
			}
		}
	}
	return string(edited)
}

type moduleImport struct {
	From  string   `json:"from"`
	Line  int      `json:"line"`
	Names []string `json:"names"`
}

// asFunction makes a module a function whose parameters are its imports, for
// guest/kit/src/html/imports.ts. Nothing can import a page's own module, so its exports are dropped.
func asFunction(code string) string {
	body := []byte(code)
	imports, parameters := []moduleImport{}, []string{}
	line, counted := 1, 0
	for _, c := range lex.ModuleClauses(code) {
		line, counted = line+strings.Count(code[counted:c.Start], "\n"), c.Start
		for i := c.Start; i < c.End; i++ {
			if body[i] != '\n' {
				body[i] = ' '
			}
		}
		body[c.Start] = ';'
		if c.Default && !c.Declares {
			copy(body[c.Start+1:], "void")
		}
		if c.From == "" {
			continue
		}
		entry := moduleImport{From: c.From, Line: line, Names: []string{}}
		for _, b := range c.Bindings {
			if !c.Export {
				entry.Names, parameters = append(entry.Names, b.Name), append(parameters, b.As)
			}
		}
		imports = append(imports, entry)
	}
	list, _ := json.Marshal(imports) // only strings and numbers
	return fmt.Sprintf("__module({imports: %s, async body(%s) {\"use strict\"; %s\n}});", list, strings.Join(parameters, ","), body)
}
