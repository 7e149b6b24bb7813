package compile

import (
	"path"

	"github.com/evanw/esbuild/pkg/api"
)

// bundlerNames are what an app's bundler would fill in. guest/kit/src/app/env.ts defines them.
func bundlerNames() map[string]string {
	return map[string]string{"process.env": "__bundler.env", "import.meta": "__bundler.meta"}
}

// AppFile gives one of an app's own files as the body of a CommonJS module, and as an ES module,
// from which its imports can be read. With an error, a module means that the source is sound and we can't run it.
func AppFile(name, code string) (body Script, module string, err *Error) {
	loader := loaders[path.Ext(name)]
	// As for an artifact, JavaScript is read as TSX first, which drops unused imports.
	tried := []api.Loader{api.LoaderTSX, api.LoaderJSX}
	if loader == api.LoaderTS || loader == api.LoaderTSX || loader == api.LoaderJSON {
		tried = []api.Loader{loader}
	}
	guarded(func() {
		var errs []api.Message
		for _, loader := range tried {
			o := baseOptions(name, loader, "dynamic-import", "hashbang")
			o.Format, o.Define, o.JSXDev, o.Sourcemap = api.FormatESModule, bundlerNames(), true, api.SourceMapNone
			var out output
			if out, errs = transform(code, o); len(errs) == 0 {
				module, o.Format, o.Sourcemap = out.code, api.FormatCommonJS, api.SourceMapExternal
				body, err = result(transform(code, o))
				return
			}
		}
		body, err = result(output{}, errs)
	})
	return body, module, err
}
