package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/cellblock-run/cellblock/internal/worker/compile/bundle"
)

const kitDir = "guest/kit"

// buildPage gives the page that artifacts run in, and its script.
func buildPage() (html string, script []byte, err error) {
	if _, err := os.Stat(filepath.Join(kitDir, "node_modules")); err != nil {
		install := exec.Command("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
		install.Dir, install.Stdout, install.Stderr = kitDir, os.Stderr, os.Stderr
		if err := install.Run(); err != nil {
			return "", nil, fmt.Errorf("npm ci in %s: %w", kitDir, err)
		}
	}
	dir, err := filepath.Abs(kitDir)
	if err != nil {
		return "", nil, err
	}
	// The browser gets the packages as they are published, without the edits that the kit's own build makes.
	built := api.Build(api.BuildOptions{
		AbsWorkingDir: dir, EntryPoints: []string{"agree/page.tsx"}, Bundle: true, MinifyWhitespace: true, JSX: api.JSXAutomatic,
		Define: map[string]string{"process.env.NODE_ENV": `"development"`}, External: []string{"canvas"}, TsconfigRaw: "{}",
		Plugins: []api.Plugin{bundle.RequireAsImport},
	})
	if len(built.Errors) > 0 {
		return "", nil, fmt.Errorf("bundle the page:\n%s", strings.Join(api.FormatMessages(built.Errors, api.FormatMessagesOptions{}), ""))
	}
	theme, err := os.ReadFile(filepath.Join(kitDir, "src", "ui", "theme.css"))
	html = fmt.Sprintf(`<!doctype html><meta charset="utf-8"><style type="text/tailwindcss">%s</style>`+
		`<body><div id="root"></div><script src="/kit.js"></script>`, theme)
	return html, built.OutputFiles[0].Contents, err
}
