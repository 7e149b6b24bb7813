package link

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/worker/compile"
	"github.com/cellblock-run/cellblock/internal/worker/compile/resolve"
)

// isAsset reports whether an app's bundler would make a style sheet or a URL of the file.
func isAsset(name string) bool {
	const extensions = ".css .scss .sass .less .svg .png .jpg .jpeg .gif .webp .avif .ico .woff .woff2 .ttf .mp3 .mp4 .wav"
	name, _, _ = strings.Cut(name, "?")
	return slices.Contains(strings.Fields(extensions), path.Ext(name))
}

// Resolve gives the file that specifier means in importer. A package's CommonJS
// build is preferred whoever asks, so that there is one copy of its state.
func (l *Linker) Resolve(importer, specifier string) (string, error) {
	if isAsset(specifier) {
		return specifier, nil
	}
	for _, name := range l.Excluded {
		if strings.HasPrefix(specifier+"/", strings.TrimSuffix(name, "/")+"/") && !resolve.InPackage(importer) {
			return "", fmt.Errorf("package.json excludes %s", name)
		}
	}
	if rest, ok := strings.CutPrefix(specifier, "@/"); ok && l.Assumed != "" {
		importer, specifier = "package.json", l.Assumed+rest
	}
	file, ok := l.swapped(importer, specifier)
	var failed *resolve.Error
	if !ok {
		if file, failed = l.Resolver.Resolve(importer, specifier, true); failed != nil {
			file, failed = l.Resolver.Resolve(importer, specifier, false)
		}
	}
	if failed != nil {
		// The resolver's advice is for commands that have that flag.
		why, _, _ := strings.Cut(failed.Why, ", or allow the folder")
		return "", fmt.Errorf("%s imports %q: %s", importer, specifier, why)
	}
	if other, ok := l.swapped(file, file); ok {
		return other, nil
	}
	return file, nil
}

// Source gives a file as the body of a CommonJS module.
func (l *Linker) Source(file string) (string, error) {
	if file == emptyModule {
		return "", nil
	}
	if isAsset(file) {
		url, err := json.Marshal(file)
		return fmt.Sprintf("module.exports=%s;", url), err
	}
	text, unread := l.read(file)
	if unread != nil {
		return "", unread
	}
	script, failed := compile.KitFile(file, text)
	if failed == nil {
		return script.Code, nil
	}
	if failed.Line > 0 {
		file = fmt.Sprint(file, ":", failed.Line)
	}
	return "", fmt.Errorf("%s: %s", file, failed.Message)
}

// Serve answers the guest's require (guest/core/packages/require.ts): "+" and a result, or "-" and why there is none.
func (l *Linker) Serve(op string, args []string) string {
	var result string
	var err error
	switch {
	case op == "kitResolve" && len(args) == 2:
		result, err = l.Resolve(args[0], args[1])
	case op == "kitSource" && len(args) == 1:
		result, err = l.Source(args[0])
	default:
		return ""
	}
	if err != nil {
		return "-" + err.Error()
	}
	return "+" + result
}
