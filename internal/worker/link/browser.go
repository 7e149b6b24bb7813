package link

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/cellblock-run/cellblock/internal/worker/compile/resolve"
)

// emptyModule is the file of a module that a package does without in a browser.
const emptyModule = "(empty)"

// packageOf gives the folder of the installed package that holds file, or "".
func packageOf(file string) string {
	const folder = "node_modules/"
	at := strings.LastIndex(file, folder)
	if at < 0 {
		return ""
	}
	return file[:at+len(folder)] + resolve.PackageName(file[at+len(folder):])
}

// swaps reads a package's "browser" field, by the name of a package or the path
// of a file. A value is a specifier, or "" for an empty module.
func (l *Linker) swaps(dir string) map[string]string {
	table, known := l.browser[dir]
	if known || dir == "" || l.browser == nil {
		return table
	}
	table = map[string]string{}
	l.browser[dir] = table
	m, _ := l.Manifest(dir) // the resolver reports one that is wrong
	var fields map[string]any
	var main string
	if json.Unmarshal(m.Browser, &main) != nil {
		_ = json.Unmarshal(m.Browser, &fields) // any other type swaps nothing
	} else if main != "" {
		fields = map[string]any{"./": "./" + main}
	}
	for from, to := range fields {
		if strings.HasPrefix(from, ".") {
			from, _ = l.Resolver.Resolve(path.Join(dir, "package.json"), from, true)
		}
		if to != true && from != "" {
			table[from], _ = to.(string)
		}
	}
	return table
}

// swapped gives the file that a browser gets in place of name, if the package that holds file has one.
func (l *Linker) swapped(file, name string) (string, bool) {
	dir := packageOf(file)
	to, ok := l.swaps(dir)[name]
	if !ok || to == "" {
		return emptyModule, ok
	}
	found, failed := l.Resolver.Resolve(path.Join(dir, "package.json"), to, true)
	return found, failed == nil
}
