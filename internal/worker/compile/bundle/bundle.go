// Package bundle joins our own guest sources into scripts. Unlike package compile
// it reads files and has no guard, so no user's source may ever reach it.
package bundle

import (
	"fmt"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// Kind says what a bundle is for.
type Kind int

// The kinds of bundle.
const (
	Script   Kind = iota // a script for the engine
	Module               // an ES module for the engine
	Web                  // the script that gives a realm its web globals
	Scoped               // Web, with its globals from guest/core/scope.ts
	Kit                  // a script with React in it
	Page                 // a script for a browser
	Optional             // Kit, sharing the React and three of the scripts before it
)

// Build joins entry, a path under the absolute path dir, and its imports.
func Build(dir, entry string, kind Kind) (string, error) {
	o := options(dir)
	o.EntryPoints = []string{entry}
	switch kind {
	case Module:
		o.Format = api.FormatESModule
	case Scoped:
		o.Banner = map[string]string{"js": "with (__native.entries.absent) with (__native.entries.scope) (function () {"}
		o.Footer = map[string]string{"js": "})()"}
		fallthrough
	case Web:
		// The browser builds of these packages expect the very globals that they stand in for.
		o.Platform, o.MainFields = api.PlatformNeutral, []string{"module", "main"}
	case Kit, Optional:
		// Only React's development build has full messages and warnings.
		o.Define, o.JSX = map[string]string{"process.env.NODE_ENV": `"development"`}, api.JSXAutomatic
		o.External = []string{"canvas"} // linkedom draws with this native package if it finds it
		edits, err := editPackages(dir)
		if err != nil {
			return "", err
		}
		o.Plugins, o.Inject = append(o.Plugins, edits), []string{tunedDir + "/index.ts"}
		o.Plugins = append(o.Plugins, RequireAsImport)
		if kind == Optional {
			o.Plugins = append(o.Plugins, sharedModules)
			o.Banner, o.Footer = map[string]string{"js": "(function (require) {"}, map[string]string{"js": "})(__sharedModule)"}
		}
	case Page:
		o.Loader, o.MinifyIdentifiers, o.Target = map[string]api.Loader{".css": api.LoaderText}, true, api.ES2022
	}
	return build(o, entry)
}

func options(dir string) api.BuildOptions {
	return api.BuildOptions{
		AbsWorkingDir: dir, Bundle: true,
		Format: api.FormatIIFE, Platform: api.PlatformBrowser, Target: api.ES2024,
		MinifyWhitespace: true, MinifySyntax: true, LegalComments: api.LegalCommentsNone,
		// Paths stay relative to dir, so the same sources give the same image anywhere.
		PreserveSymlinks: true,
		// These and Isolate keep a project around dir out of the bundle.
		TsconfigRaw: "{}", Plugins: []api.Plugin{ownPackages(dir)},
	}
}

func build(o api.BuildOptions, entry string) (string, error) {
	result := api.Build(o)
	if len(result.Errors) > 0 {
		messages := api.FormatMessages(result.Errors, api.FormatMessagesOptions{Kind: api.ErrorMessage})
		return "", fmt.Errorf("bundle %s:\n%s", entry, strings.Join(messages, ""))
	}
	return string(result.OutputFiles[0].Contents), nil
}
