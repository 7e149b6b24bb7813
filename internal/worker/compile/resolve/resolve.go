// Package resolve finds the file that an import means, as Node and TypeScript
// would. It parses untrusted package.json and tsconfig.json files, so it belongs
// in the worker, and it sees files only through an [FS].
package resolve

import (
	"fmt"
	"path"
	"strings"

	"github.com/cellblock-run/cellblock/internal/wire"
)

// FS is a *files.Tree, or a way to ask one.
type FS interface {
	Look(path string) wire.Entry
	Read(path string) (wire.Entry, string)
}

// Error is an import that can't be resolved.
type Error struct {
	// Kind is Missing for a plain fault of the importer's, and Refused for a Node built-in.
	Kind wire.EntryKind
	// Why is a clause, such as "a.ts does not exist".
	Why string
}

func (e *Error) Error() string { return e.Why }

func missing(format string, args ...any) *Error {
	return &Error{Kind: wire.Missing, Why: fmt.Sprintf(format, args...)}
}

// Failure turns an entry that is not what was wanted into an error.
func Failure(name string, entry wire.Entry) *Error {
	if entry.Kind == wire.Dir {
		return missing("%s is a folder", name)
	}
	return &Error{Kind: entry.Kind, Why: name + " " + entry.Why}
}

// Resolver remembers what it has seen. It is not safe for concurrent use.
type Resolver struct {
	// Conditions are those of "exports" that apply besides "default", and "import" or "require".
	Conditions []string

	fs       FS
	top      string
	entries  map[string]wire.Entry
	packages map[string]*manifest
	configs  map[string][]*config
}

// New returns a Resolver that looks for node_modules as far as up folders above the root.
func New(fs FS, up int) *Resolver {
	return &Resolver{
		fs: fs, top: path.Clean(strings.Repeat("../", up)),
		entries: map[string]wire.Entry{}, packages: map[string]*manifest{}, configs: map[string][]*config{},
	}
}

// Resolve gives the real path of the file that specifier means in importer.
// require says that it was an argument of require().
func (r *Resolver) Resolve(importer, specifier string, require bool) (string, *Error) {
	dir := path.Dir(importer)
	specifier = strings.TrimPrefix(specifier, "file://")
	switch {
	case specifier == "":
		return "", missing("the name is empty")
	case strings.HasPrefix(specifier, "/"):
		return r.mustFind(join("/", specifier))
	case isRelative(specifier):
		return r.mustFind(join(dir, specifier))
	case strings.HasPrefix(specifier, "node:"):
		return "", errBuiltin
	case strings.Contains(specifier, ":"):
		return "", &Error{Kind: wire.Refused, Why: "only files can be imported, and there is no network"}
	}
	if found, err := r.byAlias(importer, specifier); found != "" || err != nil {
		return found, err
	}
	if strings.HasPrefix(specifier, "#") {
		return r.byImports(dir, specifier, require)
	}
	return r.inPackage(dir, specifier, require)
}

func isRelative(specifier string) bool {
	first, _, _ := strings.Cut(specifier, "/")
	return first == "." || first == ".."
}

// join is path.Join, but ends in a slash if name can only mean a folder: if it ends in a slash, "." or "..".
func join(dir, name string) string {
	if last := name[strings.LastIndexByte(name, '/')+1:]; last == "" || last == "." || last == ".." {
		return strings.TrimSuffix(path.Join(dir, name), "/") + "/"
	}
	return path.Join(dir, name)
}

func (r *Resolver) look(name string) wire.Entry {
	entry, ok := r.entries[name]
	if !ok {
		entry = r.fs.Look(name)
		r.entries[name] = entry
	}
	return entry
}

// ancestors lists dir and the folders above it that may hold something.
func (r *Resolver) ancestors(dir string) []string {
	dirs := []string{dir}
	for dir != r.top && dir != "/" && len(dirs) < 256 {
		dir = path.Join(dir, "..")
		dirs = append(dirs, dir)
	}
	return dirs
}

var (
	extensions = []string{".ts", ".tsx", ".mts", ".js", ".jsx", ".mjs", ".cjs", ".cts", ".json"}
	// A package that ships its sources means its build.
	packageExtensions = []string{".js", ".mjs", ".cjs", ".json", ".ts", ".tsx", ".jsx"}
	// TypeScript has a file imported by the name of its output.
	sourcesOf = map[string][]string{".js": {".ts", ".tsx"}, ".jsx": {".tsx"}, ".mjs": {".mts"}, ".cjs": {".cts"}}
)

// InPackage reports whether a path is that of an installed package.
func InPackage(name string) bool { return strings.Contains("/"+name+"/", "/node_modules/") }

func (r *Resolver) mustFind(name string) (string, *Error) {
	found, err := r.find(name)
	if found == "" && err == nil {
		if dir := path.Clean(name); r.look(dir).Kind == wire.Dir {
			return "", missing("the folder %s has no index file", dir)
		}
		return "", missing("%s does not exist", name)
	}
	return found, err
}

// find tries name as a file, unless it ends in a slash, and then as a folder. It gives "" if there is neither.
func (r *Resolver) find(name string) (string, *Error) {
	folderOnly, name := strings.HasSuffix(name, "/"), path.Clean(name)
	if base := path.Base(name); !folderOnly && base != "." && base != ".." {
		found, err := r.asFile(name)
		// The siblings of a granted folder are outside it.
		if found != "" || err != nil && r.look(name).Kind != wire.Dir {
			return found, err
		}
	}
	switch entry := r.look(name); entry.Kind {
	case wire.Missing, wire.File:
		return "", nil
	case wire.Dir:
		return r.asFolder(entry.Path)
	default:
		return "", Failure(name, entry)
	}
}

func (r *Resolver) asFile(name string) (string, *Error) {
	candidates := []string{name}
	ext := path.Ext(name)
	for _, source := range sourcesOf[ext] {
		candidates = append(candidates, strings.TrimSuffix(name, ext)+source)
	}
	added := extensions
	if InPackage(name) {
		added = packageExtensions
	}
	for _, ext := range added {
		candidates = append(candidates, name+ext)
	}
	for _, candidate := range candidates {
		switch entry := r.look(candidate); entry.Kind {
		case wire.File:
			return entry.Path, nil
		case wire.Missing, wire.Dir:
		default:
			return "", Failure(candidate, entry)
		}
	}
	return "", nil
}

func (r *Resolver) asFolder(dir string) (string, *Error) {
	pkg, err := r.manifest(dir)
	if err != nil {
		return "", err
	}
	names := []string{"index"}
	if pkg != nil {
		// Node ignores "module", so it only stands in for a "main" that is not there.
		names = []string{pkg.main, pkg.module, "index"}
	}
	for _, name := range names {
		if name == "" {
			continue
		}
		for _, candidate := range []string{path.Join(dir, name), path.Join(dir, name, "index")} {
			if candidate == dir {
				continue
			}
			if found, err := r.asFile(candidate); found != "" || err != nil {
				return found, err
			}
		}
	}
	return "", nil
}
