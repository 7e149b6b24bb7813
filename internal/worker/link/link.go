// Package link is the one place that joins modules. A [Linker] finds the file that an
// import means, and has package compile turn it into the form that the job runs:
//
//   - ES modules for the engine's own loader, with live bindings and top-level await ([Graph]);
//   - CommonJS bodies, for packages that load into an image one by one ([Linker.Serve]), and for an app's own files ([Own]);
//   - one function over modules that an image already has, for an artifact ([Function]).
//
// It parses untrusted source, so it belongs in a confined worker.
package link

import (
	"encoding/json"
	"fmt"
	"path"

	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile/resolve"
)

// FS is a *files.Tree, or a way to ask one.
type FS interface {
	resolve.FS
	List(path string) wire.Entry
}

// Linker serves one job's files.
type Linker struct {
	FS       FS
	Resolver *resolve.Resolver
	// Excluded are the modules that the user's own files may not import.
	Excluded []string

	// assumed is the folder that "@/" means in an app that declares no alias.
	assumed string
	vite    []viteAlias
	// unreadAliases says that the Vite config has some that only running it would tell.
	unreadAliases bool
	// otherRoot says that it may move the folders in which "/logo.svg" is found.
	otherRoot bool
	browser   map[string]map[string]string // by package folder; nil if the browser field is not followed
}

// ForBrowser links the app at the root of fs as its bundler would.
func ForBrowser(fs FS) *Linker {
	l := &Linker{FS: fs, Resolver: resolve.New(eitherConfig{fs}, 0), browser: map[string]map[string]string{}}
	l.Resolver.Conditions = []string{"browser", "development"}
	return l
}

// ForNode links the packages at the root of fs as Node would.
func ForNode(fs FS) *Linker {
	l := ForBrowser(fs)
	l.Resolver.Conditions, l.browser = []string{"node"}, nil
	return l
}

// eitherConfig lets a jsconfig.json stand in for a tsconfig.json.
type eitherConfig struct{ FS }

func (fs eitherConfig) Read(name string) (wire.Entry, string) {
	entry, text := fs.FS.Read(name)
	if entry.Kind == wire.Missing && path.Base(name) == "tsconfig.json" {
		return fs.FS.Read(path.Join(path.Dir(name), "jsconfig.json"))
	}
	return entry, text
}

func (l *Linker) read(name string) (string, *resolve.Error) {
	entry, text := l.FS.Read(name)
	if entry.Kind != wire.File {
		return "", resolve.Failure(name, entry)
	}
	return text, nil
}

// Manifest is what matters of a package.json.
type Manifest struct {
	Version                        string
	Browser, Exports               json.RawMessage
	Dependencies, PeerDependencies map[string]string
	DevDependencies                map[string]string
	Cellblock                      struct{ Include, Exclude []string }
}

// Manifest reads the package.json in dir.
func (l *Linker) Manifest(dir string) (m Manifest, err error) {
	name := path.Join(dir, "package.json")
	text, failed := l.read(name)
	if failed != nil {
		return m, failed
	}
	if err := json.Unmarshal([]byte(text), &m); err != nil {
		return m, fmt.Errorf("%s is not valid: %w", name, err)
	}
	return m, nil
}
