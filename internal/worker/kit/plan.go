package kit

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile"
	"github.com/cellblock-run/cellblock/internal/worker/compile/resolve"
	"github.com/cellblock-run/cellblock/internal/worker/link"
)

// Required are the modules that mounting an artifact needs.
var Required = []string{"react", "react/jsx-runtime", "react/jsx-dev-runtime", "react-dom", "react-dom/client"}

// shared are the folders in which an app keeps what an artifact might import. Its pages and server are left out.
var shared = []string{"components", "hooks", "lib"}

// app is a user's app.
type app struct{ *link.Linker }

// Plan lists the specifiers to load, the required ones first.
func (l app) Plan() ([]string, error) {
	m, aliases, err := l.ReadApp()
	if err != nil {
		return nil, err
	}
	if l.FS.Look("node_modules").Kind != wire.Dir {
		return nil, errors.New("it has no node_modules: install its packages first")
	}
	found := slices.Concat(slices.Sorted(maps.Keys(m.Dependencies)), slices.Sorted(maps.Keys(m.PeerDependencies)))
	if i := slices.Index(found, "next"); i >= 0 {
		found = slices.Replace(found, i, i+1, "next/link", "next/image") // its root is the server
	}
	for _, alias := range aliases {
		found = append(found, l.expand(alias)...)
	}
	found = slices.DeleteFunc(found, func(specifier string) bool { return strings.HasPrefix(specifier, "@types/") })
	// An excluded module stays in the plan and fails to load: the app has it, so importing it is no fault.
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(Required, found, m.Cellblock.Include), func(specifier string) bool {
		again := seen[specifier]
		seen[specifier] = true
		return again
	}), nil
}

// expand lists the specifiers that an alias gives to source files.
func (l app) expand(alias resolve.Alias) []string {
	prefix, wild := strings.CutSuffix(alias.Pattern, "*")
	dir := path.Dir(alias.Target)
	switch {
	case !strings.Contains(alias.Pattern, "*"):
		return []string{alias.Pattern}
	case !wild || path.Base(alias.Target) != "*" || resolve.InPackage(dir):
		return nil
	case dir != "." && l.FS.Look(path.Join(dir, shared[0])).Kind != wire.Dir:
		return l.walk(prefix, dir, map[string]bool{})
	}
	var found []string
	for _, name := range shared {
		found = append(found, l.walk(prefix+name+"/", path.Join(dir, name), map[string]bool{})...)
	}
	return found
}

// walk stops at a folder that it is already in, which a symlink can lead back to.
func (l app) walk(prefix, dir string, within map[string]bool) (found []string) {
	entry := l.FS.List(dir)
	if entry.Kind != wire.Dir || within[entry.Path] {
		return nil
	}
	within[entry.Path] = true
	defer delete(within, entry.Path)
	for _, name := range entry.Names {
		ext := path.Ext(name)
		stem := strings.TrimSuffix(name, ext)
		switch {
		case name == "node_modules" || strings.HasPrefix(name, "__"):
		case !compile.IsSource(ext):
			found = append(found, l.walk(prefix+name+"/", path.Join(dir, name), within)...)
		case ext == ".json" || slices.Contains([]string{".d", ".test", ".spec", ".stories", ".server"}, path.Ext(stem)):
		case dir == "src" && (stem == "main" || stem == "index"): // the entry, which starts the app
		case stem == "index" && strings.Count(prefix, "/") > 1:
			found = append(found, prefix+stem, strings.TrimSuffix(prefix, "/"))
		default:
			found = append(found, prefix+stem)
		}
	}
	return found
}

// Versions gives the version of each installed package that the specifiers name.
func (l app) Versions(specifiers []string) map[string]string {
	versions := map[string]string{}
	for _, specifier := range specifiers {
		name := resolve.PackageName(specifier)
		if m, err := l.Manifest(path.Join("node_modules", name)); err == nil && m.Version != "" {
			versions[name] = m.Version
		}
	}
	return versions
}

// Traits tells the guest what it must know of the app's framework.
func (l app) Traits() map[string]bool {
	m, _ := l.Manifest(".") // Plan has read it
	has := func(name string) bool {
		return m.Dependencies[name]+m.DevDependencies[name]+m.PeerDependencies[name] != ""
	}
	return map[string]bool{"next": has("next"), "svgr": has("@svgr/webpack")}
}
