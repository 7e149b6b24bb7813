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

// isAsset reports whether an app's bundler would make a style sheet or a URL of the file.
func isAsset(name string) bool {
	const extensions = ".css .scss .sass .less .svg .png .jpg .jpeg .gif .webp .avif .ico .woff .woff2 .ttf .mp3 .mp4 .wav " +
		".styl .pcss .postcss .bmp .apng .jfif .otf .eot .webm .ogg .mov .m4a .flac .aac .opus .vtt .pdf .txt .webmanifest"
	name, _, _ = strings.Cut(name, "?")
	return slices.Contains(strings.Fields(extensions), strings.ToLower(path.Ext(name)))
}

// Resolve gives the file that specifier means in importer. A package's CommonJS
// build is preferred whoever asks, so that there is one copy of its state.
func (l *Linker) Resolve(importer, specifier string) (string, error) {
	if isAsset(specifier) {
		return specifier, nil
	}
	file, failed := l.find(importer, specifier)
	if failed != nil {
		return "", importError(importer, specifier, failed)
	}
	return file, nil
}

func (l *Linker) find(importer, specifier string) (string, *resolve.Error) {
	for _, name := range l.Excluded {
		if strings.HasPrefix(specifier+"/", strings.TrimSuffix(name, "/")+"/") && !resolve.InPackage(importer) {
			return "", &resolve.Error{Kind: wire.Refused, Why: "package.json excludes " + name}
		}
	}
	importer, specifier = l.unaliased(importer, specifier)
	file, ok := l.swapped(importer, specifier)
	var failed *resolve.Error
	if !ok {
		if file, failed = l.Resolver.Resolve(importer, specifier, true); failed != nil {
			file, failed = l.Resolver.Resolve(importer, specifier, false)
		}
	}
	if failed != nil {
		return "", failed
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
		return fmt.Sprintf("module.exports=%s;", quote(file)), nil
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
	switch {
	case op == "kitResolve" && len(args) == 2:
		return reply(l.Resolve(args[0], args[1]))
	case op == "kitSource" && len(args) == 1:
		return reply(l.Source(args[0]))
	}
	return ""
}

func reply(result string, err error) string {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return "!" + string(quote(fault))
	} else if err != nil {
		return "-" + err.Error()
	}
	return "+" + result
}
