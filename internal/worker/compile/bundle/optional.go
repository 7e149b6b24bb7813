package bundle

import (
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// sharedModules leaves out the packages of which a page must have one copy.
var sharedModules = api.Plugin{Name: "shared modules", Setup: func(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: `^(react|react/jsx-runtime|react-dom|react-dom/client|three)$`}, func(api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{External: true}, nil
	})
}}

// RequireAsImport gives our own calls of require, which only delay a package's evaluation, the file that
// an import would get. Otherwise a package with two builds would be there twice, each with its own state.
var RequireAsImport = api.Plugin{Name: "require as import", Setup: func(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: `^[^.]`}, func(call api.OnResolveArgs) (api.OnResolveResult, error) {
		if call.Kind != api.ResolveJSRequireCall || !strings.HasSuffix(call.ResolveDir, "/kit/src/optional") {
			return api.OnResolveResult{}, nil
		}
		found := build.Resolve(call.Path, api.ResolveOptions{ResolveDir: call.ResolveDir, Kind: api.ResolveJSImportStatement})
		return api.OnResolveResult{Path: found.Path, Errors: found.Errors}, nil
	})
}}
