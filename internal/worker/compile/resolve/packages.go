package resolve

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/wire"
)

// manifest is what matters of a package.json.
type manifest struct {
	dir                      string
	name, kind, main, module string
	tsconfig                 string
	exports, imports         json.RawMessage
}

var errBuiltin = &Error{Kind: wire.Refused, Why: "it is a Node built-in, and the sandbox has no files, network or processes"}

const builtins = "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain " +
	"events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream " +
	"string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib"

// optional reads a file that need not be there.
func (r *Resolver) optional(name string) (text string, found bool, err *Error) {
	entry, text := r.fs.Read(name)
	switch entry.Kind {
	case wire.File:
		return text, true, nil
	case wire.Missing, wire.Outside, wire.Dir:
		return "", false, nil
	}
	return "", false, Failure(name, entry)
}

// manifest is nil if dir has no package.json.
func (r *Resolver) manifest(dir string) (*manifest, *Error) {
	if pkg, ok := r.packages[dir]; ok {
		return pkg, nil
	}
	name := path.Join(dir, "package.json")
	text, found, failed := r.optional(name)
	if failed != nil {
		return nil, failed
	}
	var pkg *manifest
	if found {
		var fields map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &fields); err != nil {
			return nil, missing("%s is not a JSON object: %v", name, err)
		}
		pkg = &manifest{
			dir: dir, name: asString(fields["name"]), kind: asString(fields["type"]), tsconfig: asString(fields["tsconfig"]),
			main: asString(fields["main"]), module: asString(fields["module"]), imports: fields["imports"],
		}
		if string(fields["exports"]) != "null" {
			pkg.exports = fields["exports"]
		}
	}
	r.packages[dir] = pkg
	return pkg, nil
}

// asString is "" for any other type: published packages have "main": false.
func asString(raw json.RawMessage) (s string) {
	_ = json.Unmarshal(raw, &s)
	return s
}

// asStrings offers nothing but for a list of strings.
func asStrings(raw json.RawMessage) (list []string) {
	_ = json.Unmarshal(raw, &list)
	return list
}

// scope is the nearest package.json at or above dir, or nil.
func (r *Resolver) scope(dir string) (*manifest, *Error) {
	for _, at := range r.ancestors(dir) {
		if path.Base(at) == "node_modules" {
			break
		}
		if pkg, err := r.manifest(at); pkg != nil || err != nil {
			return pkg, err
		}
	}
	return nil, nil
}

// IsModulePackage reports whether the package that holds file says "type": "module".
func (r *Resolver) IsModulePackage(file string) (bool, *Error) {
	pkg, err := r.scope(path.Dir(file))
	return pkg != nil && pkg.kind == "module", err
}

// PackageName is the start of a specifier, with its scope if it has one.
func PackageName(specifier string) string {
	parts := strings.SplitN(specifier, "/", 3)
	if strings.HasPrefix(specifier, "@") && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

func (r *Resolver) inPackage(dir, specifier string, require bool) (string, *Error) {
	name := PackageName(specifier)
	subpath := "." + specifier[len(name):]

	self, err := r.scope(dir)
	if err != nil {
		return "", err
	}
	if self != nil && self.name == name && self.exports != nil {
		return r.byExports(self, name, subpath, require)
	}
	folder, pkg, err := r.installed(dir, name)
	switch {
	case err != nil:
		return "", err
	case pkg != nil && pkg.exports != nil:
		return r.byExports(pkg, name, subpath, require)
	case folder != "" && subpath != ".":
		return r.mustFind(join(folder, subpath))
	case folder != "":
		found, err := r.asFolder(folder)
		if found == "" && err == nil {
			err = missing("the package in %s has no main file", folder)
		}
		return found, err
	}
	// An installed package of a built-in's name, such as events or buffer, has been preferred.
	if slices.Contains(strings.Fields(builtins), name) {
		return "", errBuiltin
	}
	return "", missing("the package %s is in no node_modules under the root: install it, or allow the folder that holds it (--allow-read)", name)
}

// installed finds a package's real folder in the nearest node_modules that has it, or gives "".
func (r *Resolver) installed(dir, name string) (string, *manifest, *Error) {
	for _, at := range r.ancestors(dir) {
		if path.Base(at) == "node_modules" {
			continue
		}
		folder := path.Join(at, "node_modules", name)
		switch entry := r.look(folder); entry.Kind {
		case wire.Missing, wire.Outside, wire.File:
		case wire.Dir:
			pkg, err := r.manifest(entry.Path)
			return entry.Path, pkg, err
		default:
			return "", nil, Failure(folder, entry)
		}
	}
	return "", nil, nil
}
