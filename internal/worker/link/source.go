package link

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile"
	"github.com/cellblock-run/cellblock/internal/worker/compile/resolve"
)

// file reads and prepares the module at a real path, once. A fault in its text is its failure.
func (g *Graph) file(name string) (*Module, *resolve.Error) {
	if m := g.modules[name]; m != nil {
		return m, nil
	}
	ext := path.Ext(name)
	plain := compile.IsJavaScript(ext)
	if !plain && !compile.IsSource(ext) {
		return nil, &resolve.Error{Kind: wire.Missing, Why: name + " is not JavaScript, TypeScript or JSON"}
	}
	source, failed := g.linker.read(name)
	if failed != nil {
		return nil, failed
	}
	inModulePackage, failed := g.linker.Resolver.IsModulePackage(name)
	if failed != nil && ext != ".json" {
		return nil, failed
	}
	m := &Module{Path: name, Source: source, code: compile.WithoutShebang(source)}
	m.lastLine = m.LineAt(len(source))
	g.modules[name] = m
	if ext == ".json" {
		m.failure = g.defineData(m)
		return m, nil
	}
	if !plain {
		var script compile.Script
		if script, m.failure = g.transform(m, m.code, compile.Module); m.failure != nil {
			return m, nil
		}
		m.code, m.mapping = script.Code, script.Map
	}

	// As in Node, a file that might be either is CommonJS if it compiles as that.
	must := ext == ".cjs" || ext == ".cts"
	may := !inModulePackage && ext != ".mjs" && ext != ".mts" &&
		(plain || strings.Contains(m.code, "module.exports") || strings.Contains(m.code, "exports."))
	if must || may {
		err := g.defineScript(m)
		if err == nil || must {
			m.format, m.failure = commonJS, g.syntaxFailure(m, err)
			return m, nil
		}
	}
	if !resolve.InPackage(name) {
		// No line moves. The last export stops an unfinished statement from taking the call for its own.
		before := fmt.Sprintf("import*as $$cb from%q;$$cb.enter(%s);", wire.ModuleRuntime, quote(name))
		m.code, m.shift = fmt.Sprintf("%s%s\nexport{};$$cb.leave(%s)", before, m.code, quote(name)), len(before)
	}
	return m, nil
}

func quote(v any) []byte {
	text, _ := json.Marshal(v) // only strings and lists of them
	return text
}

func (g *Graph) defineData(m *Module) *wire.Failure {
	m.format = data
	if err := json.Unmarshal([]byte(m.Source), new(json.RawMessage)); err != nil {
		line := 0
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = m.LineAt(int(syntax.Offset) - 1)
		}
		return &wire.Failure{Type: wire.FailImport, Message: "SyntaxError: not valid JSON: " + err.Error(), File: m.Path, Line: line}
	}
	_, err := g.inst.Call("defineData", m.Path, json.RawMessage(m.Source))
	return g.syntaxFailure(m, err)
}

// defineScript compiles m as the body of a function, and runs none of it.
func (g *Graph) defineScript(m *Module) error {
	// The outer function lets the file declare a global of its own, and be strict.
	const before = "(global=>function(exports,require,module,__filename,__dirname){"
	m.shift = len(before)
	script, err := g.inst.Compile(m.Path, before+m.code+"\n})", engine.Script)
	if err != nil {
		return err
	}
	body, err := g.inst.Run(script)
	if err == nil {
		_, err = g.inst.Call("defineScript", m.Path, body)
	}
	return err
}

// transform runs esbuild on code, which is m's. If that takes the worker down, the supervisor blames m.
func (g *Graph) transform(m *Module, code string, job func(name, code string) (compile.Script, *compile.Error)) (compile.Script, *wire.Failure) {
	defer g.compiling(m.Path)()
	script, failed := job(m.Path, code)
	if failed == nil {
		return script, nil
	}
	return script, &wire.Failure{Type: wire.FailImport, Message: Fit("SyntaxError: " + failed.Message), File: m.Path, Line: min(failed.Line, m.lastLine)}
}

// LineAt is the line that holds an offset of the source. The end belongs to the last line that has text.
func (m *Module) LineAt(offset int) int {
	text := strings.TrimRight(m.Source, "\n")
	return 1 + strings.Count(text[:max(0, min(offset, len(text)))], "\n")
}

// lineOfImport finds where specifier is written as a string, or gives 0.
func (m *Module) lineOfImport(specifier string) int {
	fallback, number := 0, 0
	for line := range strings.Lines(m.Source) {
		number++
		for _, mark := range []string{`"`, "'", "`"} {
			before, _, found := strings.Cut(line, mark+specifier+mark)
			if !found {
				continue
			}
			before = strings.Trim(before, " \t(")
			isImport := strings.HasSuffix(before, "from") || strings.HasSuffix(before, "import") || strings.HasSuffix(before, "require")
			if isImport && !strings.HasPrefix(before, "//") && !strings.HasPrefix(before, "*") && !strings.HasPrefix(before, "import type ") {
				return number
			}
			if fallback == 0 {
				fallback = number
			}
		}
	}
	return fallback
}
