package link

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile"
	"github.com/cellblock-run/cellblock/internal/worker/compile/lex"
)

// facade gives the ES module through which from sees target. An ES module's names
// must be known before anything runs, so it has those that from asks for. Only for
// import * and import() must the rest be guessed from target's text, as Node does.
func (g *Graph) facade(target, from *Module, specifier string, static bool) *Module {
	var taken map[string]bool
	if static {
		taken = g.clauses(from)[specifier]
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(taken)), func(name string) bool { return name == "default" || name == "*" })
	wanted := len(names)
	if !static || taken["*"] {
		guessed := map[string]bool{}
		g.guessExports(target, guessed, map[*Module]bool{})
		for _, name := range append(names, "default") {
			delete(guessed, name)
		}
		names = append(names, slices.Sorted(maps.Keys(guessed))...)
	}
	// Node's default is the whole of module.exports. Code written for a compiler expects exports.default.
	inModulePackage, _ := g.linker.Resolver.IsModulePackage(from.Path) // it was read when from was
	ext := path.Ext(from.Path)
	compiledDefault := target.format == commonJS && !inModulePackage && ext != ".mjs" && ext != ".mts"
	m := g.facadeOf(target, compiledDefault, names, wanted)
	if m.origin == nil {
		m.origin = &Place{from.Path, from.lineOfImport(specifier)}
	}
	return m
}

func (g *Graph) facadeOf(target *Module, compiledDefault bool, names []string, wanted int) *Module {
	arguments := fmt.Sprintf("%s,%t,%s,%d", quote(target.Path), compiledDefault, quote(append([]string{}, names...)), wanted)
	if m := g.facades[arguments]; m != nil {
		return m
	}
	var code strings.Builder
	fmt.Fprintf(&code, "import{link}from%q;const v=link(%s);export default v[0];", wire.ModuleRuntime, arguments)
	for i, name := range names {
		fmt.Fprintf(&code, "const v%d=v[%[1]d];export{v%[1]d as %s};", i+1, quote(name))
	}
	m := &Module{Path: fmt.Sprint("cellblock:facade/", len(g.facades)), code: code.String(), imports: []*Module{target}}
	g.facades[arguments], g.modules[m.Path] = m, m
	return m
}

// clauses reads m's static imports, once.
func (g *Graph) clauses(m *Module) map[string]map[string]bool {
	if m.clauses != nil {
		return m.clauses
	}
	m.clauses = map[string]map[string]bool{}
	printed, _ := g.transform(m, m.code, compile.Print) // the engine has parsed it
	for _, c := range lex.Clauses(printed.Code) {
		if c.From == "" {
			continue
		}
		if m.clauses[c.From] == nil {
			m.clauses[c.From] = map[string]bool{}
		}
		for _, b := range c.Bindings {
			m.clauses[c.From][b.Name] = true
		}
	}
	return m.clauses
}

// guessExports adds the names that a CommonJS file seems to export.
func (g *Graph) guessExports(m *Module, names map[string]bool, seen map[*Module]bool) {
	if m.Path == ParamsPath {
		var params map[string]json.RawMessage
		_ = json.Unmarshal([]byte(m.Source), &params) // the supervisor made it
		for name := range params {
			names[name] = true
		}
	}
	if m.format != commonJS || seen[m] {
		return
	}
	seen[m] = true
	own, specifiers := lex.CommonJSExports(m.code)
	for _, name := range own {
		names[name] = true
	}
	for _, specifier := range specifiers {
		if next, failure := g.find(m, specifier, true); failure == nil {
			g.guessExports(next, names, seen)
		}
	}
}
