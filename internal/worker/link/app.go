package link

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile"
	"github.com/cellblock-run/cellblock/internal/worker/compile/resolve"
)

// ReadApp learns the app's aliases and exclusions, and lists the aliases.
func (l *Linker) ReadApp() (Manifest, []resolve.Alias, error) {
	m, err := l.Manifest(".")
	if err != nil {
		return m, nil, err
	}
	aliases, failed := l.Resolver.Aliases()
	if failed != nil {
		return m, nil, failed
	}
	l.Excluded = m.Cellblock.Exclude
	for _, ext := range []string{"js", "mjs", "ts", "cjs", "mts", "cts"} {
		if config, failed := l.read("vite.config." + ext); failed == nil {
			var all bool
			l.vite, all = viteAliases(config)
			l.unreadAliases, l.otherRoot = !all, strings.Contains(config, "root:") || strings.Contains(config, "publicDir")
			break
		}
	}
	for _, v := range l.vite {
		pattern := v.find + "/*"
		if strings.HasPrefix(v.replacement, "./") && !slices.ContainsFunc(aliases, func(a resolve.Alias) bool { return a.Pattern == pattern }) {
			aliases = append(aliases, resolve.Alias{Pattern: pattern, Target: path.Join(v.replacement, "*")})
		}
	}
	if len(aliases) == 0 {
		// What nearly every artifact assumes.
		aliases = []resolve.Alias{{Pattern: "@/*", Target: "*"}}
		if l.FS.Look("src").Kind == wire.Dir {
			aliases[0].Target = "src/*"
		}
		l.assumed = "./" + strings.TrimSuffix(aliases[0].Target, "*")
	}
	return m, aliases, nil
}

// unaliased applies the aliases that the resolver does not know.
func (l *Linker) unaliased(importer, specifier string) (string, string) {
	if resolve.InPackage(importer) {
		return importer, specifier
	}
	for _, v := range l.vite {
		if rest, ok := strings.CutPrefix(specifier, v.find); ok && (rest == "" || rest[0] == '/') {
			return "package.json", v.replacement + rest
		}
	}
	if rest, ok := strings.CutPrefix(specifier, "@/"); ok && l.assumed != "" {
		return "package.json", l.assumed + rest
	}
	return importer, specifier
}

// A Fault is the app's own: its bundler would stop at it too. Any other error is a lack of ours.
type Fault struct {
	Message string
	// Line is in the file that was being compiled.
	Line int
}

func (f *Fault) Error() string { return f.Message }

// ResolveOwn gives the file that specifier means in one of the app's own, followed by its query if that matters.
func (l *Linker) ResolveOwn(importer, specifier string) (string, error) {
	name, query, _ := strings.Cut(specifier, "?")
	query, _, _ = strings.Cut(query, "&")
	if !slices.Contains([]string{"", "raw", "url", "inline", "no-inline", "react"}, query) {
		return "", fmt.Errorf("%q needs the app's bundler, whose plugins and workers don't run here", specifier)
	}
	file, failed := l.findOwn(importer, name)
	switch {
	case failed == nil && query != "":
		return file + "?" + query, nil
	case failed == nil && (file == emptyModule || isAsset(file) || compile.IsSource(path.Ext(file))):
		return file, nil
	case failed == nil:
		return "", fmt.Errorf("%s needs a plugin of the app's bundler, and none runs here", file)
	case failed.Kind == wire.Missing && l.meansOwn(importer, name):
		return "", &Fault{Message: fmt.Sprintf("The module %q does not exist.", specifier)}
	case isAsset(name) && query != "raw":
		return specifier, nil // a package may offer its style sheets under conditions of their own
	}
	return "", importError(importer, specifier, failed)
}

func (l *Linker) findOwn(importer, name string) (string, *resolve.Error) {
	if strings.HasPrefix(importer, "../") && !strings.HasPrefix(name, ".") {
		importer = "package.json" // a wrapper beside the app
	}
	if !strings.HasPrefix(name, "/") {
		return l.find(importer, name)
	}
	if file, failed := l.find("package.json", "./public"+name); failed == nil {
		return file, nil
	}
	return l.find("package.json", "."+name)
}

// meansOwn reports whether a specifier can only be one of the app's files.
func (l *Linker) meansOwn(importer, specifier string) bool {
	if relative := strings.HasPrefix(specifier, "."); relative || strings.HasPrefix(specifier, "/") {
		return relative || !l.otherRoot
	}
	if _, to := l.unaliased(importer, specifier); to != specifier && l.assumed == "" {
		return strings.HasPrefix(to, "./")
	}
	return !l.unreadAliases && (l.assumed != "" && strings.HasPrefix(specifier, "@/") || l.Resolver.IsAliased(importer, specifier))
}

func importError(importer, specifier string, failed *resolve.Error) error {
	if strings.HasPrefix(failed.Why, "package.json excludes") {
		return errors.New(failed.Why)
	}
	// The resolver's advice is for commands that have that flag.
	why, _, _ := strings.Cut(failed.Why, ", or allow the folder")
	return fmt.Errorf("%s imports %q: %s", importer, specifier, why)
}
