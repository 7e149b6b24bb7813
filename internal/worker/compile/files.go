package compile

import (
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

var loaders = map[string]api.Loader{
	".js": api.LoaderJS, ".mjs": api.LoaderJS, ".cjs": api.LoaderJS, ".jsx": api.LoaderJSX,
	".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX, ".json": api.LoaderJSON,
}

// IsSource reports whether an extension is one of JavaScript, TypeScript or JSON.
func IsSource(ext string) bool { return loaders[ext] != api.LoaderNone }

// IsJavaScript reports whether the engine can take a module with that extension, or none, as it is.
func IsJavaScript(ext string) bool { return ext == "" || loaders[ext] == api.LoaderJS }

func file(code string, o api.TransformOptions) (script Script, err *Error) {
	guarded(func() { script, err = result(transform(code, o)) })
	return script, err
}

// Module strips a module's types and JSX, and leaves its imports to the engine.
func Module(name, code string) (Script, *Error) {
	o := baseOptions(name, loaders[path.Ext(name)])
	o.Charset = api.CharsetUTF8
	if path.Ext(name) == ".cts" {
		o.Format = api.FormatCommonJS
	}
	return file(code, o)
}

// Print gives JavaScript in esbuild's regular layout, without a map.
func Print(name, code string) (Script, *Error) {
	o := baseOptions(name, api.LoaderJS)
	o.Charset, o.Sourcemap = api.CharsetUTF8, api.SourceMapNone
	return file(code, o)
}

// KitFile gives a file of a user's app as the body of a CommonJS module, without a map.
func KitFile(name, code string) (Script, *Error) {
	// A package runs inside `with`, where QuickJS fails to compile f?.().
	o := baseOptions(name, loaders[path.Ext(name)], "dynamic-import", "hashbang", "optional-chain")
	if path.Ext(name) == ".js" {
		o.Loader = api.LoaderJSX // as apps' bundlers allow
	}
	o.Format, o.MinifyWhitespace, o.Sourcemap = api.FormatCommonJS, true, api.SourceMapNone
	o.Define = map[string]string{"process.env.NODE_ENV": `"development"`, "import.meta.env": `{"DEV":true,"MODE":"development"}`}
	return file(code, o)
}

// Artifact gives a React artifact as an ES module. It tries the likeliest syntax
// first, and gives that one's error if none fits.
func Artifact(ext, code string) (script Script, err *Error) {
	guarded(func() {
		// Even JavaScript is read as TSX: that drops unused imports, and models put types in .jsx files.
		out, errs := transform(code, artifactOptions(api.LoaderTSX))
		other := artifactOptions(api.LoaderJSX)
		if ext == ".ts" {
			other.Loader = api.LoaderTS
		}
		var warnings []string
		if len(errs) > 0 {
			if second, failed := transform(code, other); len(failed) == 0 {
				out, errs, warnings = second, nil, strayWarnings(errs)
			}
		} else if ext == ".jsx" || ext == ".js" {
			// TSX lets a name replace an imported one, which might be a type. JavaScript does not.
			for _, m := range syntaxErrors(code, other) {
				if strings.HasSuffix(m.Text, "has already been declared") {
					errs = append(errs, m)
				}
			}
		}
		script, err = result(out, placeStray(code, errs))
		script.Warnings = warnings
	})
	return script, err
}

func artifactOptions(loader api.Loader) api.TransformOptions {
	// It is linked into a script, which can't import. Without templates, no string spans lines.
	o := baseOptions("artifact", loader, "dynamic-import", "import-meta", "hashbang", "template-literal")
	o.Format, o.TreeShaking = api.FormatESModule, api.TreeShakingFalse
	// The development form of JSX gives the kit each tag's line.
	o.JSXDev, o.JSXSideEffects = true, true
	o.Define = bundlerNames()
	return o
}
