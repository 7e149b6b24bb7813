package link

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile"
	"github.com/cellblock-run/cellblock/internal/worker/compile/resolve"
)

type format int

const (
	esModule format = iota
	commonJS
	data
)

// Module is a file, or a facade, which is an ES module that stands for a file of another format.
type Module struct {
	Path   string
	format format
	// Source is the user's text, and code the engine's. mapping leads back from one to the other.
	Source, code string
	mapping      *compile.Map
	// shift is the width of what we put before the first line.
	shift, lastLine int
	// failure is why this module, or one that it imports statically, can't be compiled.
	failure *wire.Failure
	// given says that the engine has been handed the code.
	given bool

	// imports holds dynamic ones too. importers holds only static ones.
	imports, importers []*Module
	// clauses holds, by specifier, the names that static imports take, "default" and "*" among them.
	clauses map[string]map[string]bool
	// origin is, for a facade, the import that it was first made for.
	origin *Place
}

// A Place is a line of a user's file, or with line 0 just the file.
type Place struct {
	Path string
	Line int
}

// ParamsPath names the module of a job's parameters.
const ParamsPath = "cellblock:params"

// Graph hands ES modules to the engine's own loader, so live bindings, cycles and top-level
// await are the engine's. CommonJS and JSON are run by guest/core/module, and an ES module
// sees them through a generated facade.
type Graph struct {
	// Entry is the file last opened. Dynamic says that import() was called.
	Entry   *Module
	Dynamic bool

	linker    Linker
	inst      *engine.Instance
	compiling func(path string) (done func())
	// modules is by path. facades is by what each one does.
	modules, facades map[string]*Module
	// raised leads from the message of an error that we threw to what it stood for.
	raised  map[string]*wire.Failure
	compile *compilation
}

// NewGraph begins to answer the imports of an instance of the module image from fs, with node_modules
// as far as up folders above its root. compiling is told of each file as it goes to esbuild.
func NewGraph(inst *engine.Instance, fs FS, up int, params string, compiling func(path string) (done func())) *Graph {
	g := &Graph{inst: inst, modules: map[string]*Module{}, facades: map[string]*Module{}, raised: map[string]*wire.Failure{}}
	g.linker, g.compiling = Linker{FS: fs, Resolver: resolve.New(fs, up)}, compiling
	g.modules[ParamsPath] = &Module{Path: ParamsPath, format: data, Source: params}
	inst.SetModules(g.onImport, g.onLoad)
	return g
}

// Open compiles the file that the user named, and gives the name by which to import it.
func (g *Graph) Open(path string) (string, *wire.Failure) {
	entry := g.linker.FS.Look(path)
	failed := resolve.Failure(path, entry)
	if entry.Kind == wire.File {
		g.Entry, failed = g.file(entry.Path)
	}
	if failed != nil {
		return "", &wire.Failure{Type: failureType(failed), Message: failed.Why, File: path}
	}
	m := g.Entry
	if m.failure == nil && m.format != esModule {
		m = g.facadeOf(m, false, nil, 0)
	}
	return m.Path, g.give(m)
}

// Module gives the module that has been read from path, or nil.
func (g *Graph) Module(path string) *Module { return g.modules[path] }

// Require answers require(): "=" and a path, or "!" and why there is none.
func (g *Graph) Require(importer, specifier string) string {
	from := g.modules[importer]
	m, failure := g.find(from, specifier, true)
	if failure != nil {
		return "!" + g.raise(failure)
	}
	if !slices.Contains(from.imports, m) {
		from.imports = append(from.imports, m)
	}
	return "=" + m.Path
}

// IsCommonJS reports whether m runs as CommonJS.
func (m *Module) IsCommonJS() bool { return m.format == commonJS }

// compilation follows the engine as it compiles a module and all that it imports.
type compilation struct {
	// culprit is the module at fault if the engine fails now. failure is set if we made it fail.
	culprit *Module
	failure *wire.Failure
}

// maxSpecifier keeps a computed name from making messages of any size.
const maxSpecifier = 4096

// find gives the module that specifier means in from, ready to be handed over.
func (g *Graph) find(from *Module, specifier string, require bool) (*Module, *wire.Failure) {
	var m *Module
	var failed *resolve.Error
	switch {
	case specifier == ParamsPath:
		m = g.modules[ParamsPath]
	case len(specifier) > maxSpecifier:
		failed = &resolve.Error{Kind: wire.Missing, Why: "the name is too long"}
	case strings.HasPrefix(specifier, "cellblock:"):
		failed = &resolve.Error{Kind: wire.Missing, Why: "the only such module is " + ParamsPath}
	default:
		var path string
		if path, failed = g.linker.Resolver.Resolve(from.Path, specifier, require); failed == nil {
			m, failed = g.file(path)
		}
	}
	if failed == nil && m.failure == nil && require && m.format == esModule {
		failed = &resolve.Error{Kind: wire.Missing, Why: m.Path + " is an ES module, which require() can't load: use import"}
	}
	if failed != nil {
		return nil, &wire.Failure{
			Type: failureType(failed), Message: fmt.Sprintf("%s can't import %.300q: %.600s", from.Path, specifier, failed.Why),
			File: from.Path, Line: from.lineOfImport(specifier),
		}
	}
	return m, m.failure
}

func failureType(err *resolve.Error) string {
	switch err.Kind {
	case wire.Outside, wire.Refused:
		return wire.FailPermission
	case wire.Capped:
		return wire.FailLimit
	}
	return wire.FailImport
}

// onImport names the module for an import, static or dynamic.
func (g *Graph) onImport(importer, specifier string) (string, error) {
	if importer == "" || specifier == wire.ModuleRuntime {
		return specifier, nil
	}
	// Code made by eval has no file, and imports as if it were the entry.
	from := cmp.Or(g.modules[importer], g.Entry)
	static := g.compile != nil
	m, failure := g.find(from, specifier, false)
	if failure == nil && m.format != esModule {
		m = g.facade(m, from, specifier, static)
	}
	if failure == nil && !static {
		g.Dynamic = true
		failure = g.give(m)
	}
	if failure != nil {
		if static {
			*g.compile = compilation{culprit: from, failure: failure}
		}
		return "", errors.New(g.raise(failure))
	}
	if static {
		m.importers = append(m.importers, from)
	}
	if n := len(from.imports); static || n == 0 || from.imports[n-1] != m {
		from.imports = append(from.imports, m)
	}
	return m.Path, nil
}

// onLoad hands over a module that onImport has named.
func (g *Graph) onLoad(name string) (string, error) {
	m := g.modules[name]
	if m == nil || g.compile == nil {
		return "", fmt.Errorf("there is no module %s", name)
	}
	m.given, g.compile.culprit = true, m
	return m.code, nil
}

// give has the engine compile m and its static imports. We start every such
// compilation ourselves, because a failed one frees modules that others in a cycle
// still point to: all that lead to the fault must never be imported again.
func (g *Graph) give(m *Module) *wire.Failure {
	if m.given || m.failure != nil {
		return m.failure
	}
	m.given = true
	c := &compilation{culprit: m}
	g.compile = c
	_, err := g.inst.Compile(m.Path, m.code, engine.Module)
	g.compile = nil
	if err == nil {
		return nil
	}
	if c.failure == nil {
		c.failure = g.syntaxFailure(c.culprit, err)
	}
	for todo := []*Module{c.culprit, m}; len(todo) > 0; todo = todo[1:] {
		if next := todo[0]; next.failure == nil {
			next.failure = c.failure
			todo = append(todo, next.importers...)
		}
	}
	return c.failure
}

// maxRaised bounds what a loop of failing imports can make us remember.
const maxRaised = 1024

// raise gives the message to throw for a failure, so that explain can tell it if nothing catches it.
func (g *Graph) raise(failure *wire.Failure) string {
	if len(g.raised) >= maxRaised {
		clear(g.raised)
	}
	g.raised[failure.Message] = failure
	return failure.Message
}

// Reachable is the set of m and all that it imports.
func Reachable(m *Module) map[*Module]bool {
	seen := map[*Module]bool{}
	for todo := []*Module{m}; len(todo) > 0; todo = todo[1:] {
		if next := todo[0]; next != nil && !seen[next] {
			seen[next] = true
			todo = append(todo, next.imports...)
		}
	}
	return seen
}
