package link

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/cellblock-run/cellblock/internal/worker/compile"
	"github.com/cellblock-run/cellblock/internal/worker/compile/lex"
)

type moduleImport struct {
	From  string   `json:"from"`
	Line  int      `json:"line"`
	Names []string `json:"names"`
}

// Function turns the module that esbuild printed into a function whose parameters are
// its imports. The script's lines are those of module, after one of its own.
func Function(module string, positions *compile.Map) string {
	var (
		body             strings.Builder
		exports, getters []string
		stars            = []moduleImport{}
		imports          = []moduleImport{}
		parameters       = []string{"require"}
		done, line       = 0, 2
	)
	for _, c := range lex.Clauses(module) {
		body.WriteString(module[done:c.Start])
		line += strings.Count(module[done:c.Start], "\n")
		entry := moduleImport{From: c.From, Names: []string{}}
		entry.Line, _ = positions.Position(line, 1)
		switch {
		case c.Default: // this is how a CommonJS file's exports come out
			body.WriteString("const __exported =")
			exports = append(exports, "default:__exported.default ?? __exported")
		case !c.Export:
			for _, b := range c.Bindings {
				entry.Names, parameters = append(entry.Names, b.Name), append(parameters, b.As)
			}
			imports = append(imports, entry)
		case c.From == "": // esbuild gathers all but `* from` in one list
			for _, b := range c.Bindings {
				exports = append(exports, b.As+":"+b.Name)
				getters = append(getters, fmt.Sprintf("get %s(){return %s}", b.As, b.Name))
			}
		default:
			stars = append(stars, entry)
		}
		breaks := strings.Count(module[c.Start:c.End], "\n")
		body.WriteString(strings.Repeat("\n", breaks))
		done, line = c.End, line+breaks
	}
	body.WriteString(module[done:])
	words, declared := names(module)
	dynamic := dynamicImports(module, func(line int, _ string) int {
		line, _ = positions.Position(line+1, 1)
		return line
	})
	head, _ := json.Marshal(map[string]any{"imports": imports, "stars": stars, "dynamic": dynamic, "words": words}) // only strings and numbers
	// A driver that has link gets the exports before any import runs, as a cycle needs, and may assign the imports at any time.
	link := fmt.Sprintf("this.link?.({%s},function(){[%s]=arguments});", strings.Join(getters, ","), strings.Join(parameters[1:], ","))
	// The inner block lets the artifact declare require.
	return fmt.Sprintf("__artifact({...%s, async body(%s) {\"use strict\"; {%s\n%s\nreturn {exports: {%s}, declared: {%s}};}}});",
		head, strings.Join(parameters, ","), link, &body, strings.Join(exports, ","), strings.Join(declared, ","))
}

// names lists the words of module that follow no dot, once each, and its
// top-level declarations of the names under which hosts expect a component.
func names(module string) (words, declared []string) {
	words, seen := []string{}, map[string]bool{}
	var last lex.Token
	for t := range lex.Tokens(module) {
		if t.IsName() && !t.Member && !seen[t.Text] {
			seen[t.Text], words = true, append(words, t.Text)
		}
		if slices.Contains([]string{"App", "Component", "Main"}, t.Text) && last.StartsLine(module) &&
			slices.Contains([]string{"function", "class", "const", "let", "var"}, last.Text) {
			declared = append(declared, t.Text)
		}
		last = t
	}
	return words, declared
}

// dynamicImports finds each import() of a plain string, which esbuild has printed as
// __toESM(require("x")). lineOf gives the source's line for one on that line of module.
func dynamicImports(module string, lineOf func(line int, specifier string) int) []moduleImport {
	found := []moduleImport{}
	if !strings.Contains(module, "__toESM(") {
		return found
	}
	var back [5]lex.Token // the latest first
	line, counted := 1, 0
	for t := range lex.Tokens(module) {
		if t.Text == ")" && back[0].Type == js.StringToken && strings.HasSuffix(back[2].Text, "require") && back[4].Text == "__toESM" {
			line, counted = line+strings.Count(module[counted:t.At], "\n"), t.At
			found = append(found, moduleImport{From: back[0].Value(), Line: lineOf(line, back[0].Value()), Names: []string{}})
		}
		copy(back[1:], back[:])
		back[0] = t
	}
	return found
}
