package kit

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cellblock-run/cellblock/internal/host/check/files"
	"github.com/cellblock-run/cellblock/internal/worker/link"
)

// appOf takes each file's name, and then any text after a space.
func appOf(t *testing.T, contents ...string) app {
	t.Helper()
	fs, dir := fstest.MapFS{"package.json": {Data: []byte("{}")}, "node_modules/.keep": {}}, t.TempDir()
	for _, file := range contents {
		name, text, _ := strings.Cut(file, " ")
		fs[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, fs); err != nil {
		t.Fatal(err)
	}
	tree, err := files.Open(files.Options{Root: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tree.Close)
	return app{link.ForBrowser(tree)}
}

func TestPlanFindsWhatAnArtifactCouldImport(t *testing.T) {
	for want, files := range map[string][]string{
		"next/link next/image zod": {`package.json {"dependencies": {"zod": "4", "next": "15", "react": "19", "@types/x": "1"}, "devDependencies": {"vite": "7"}}`},
		"@/components/a @/components/b/index @/components/b @/lib/c": {
			"src/main.tsx", "src/pages/p.tsx", "src/components/a.tsx", "src/components/a.test.tsx", "src/components/a.css",
			"src/components/b/index.ts", "src/lib/c.js", "src/lib/c.d.ts", "src/lib/__mocks__/c.js",
		},
		"~/hooks/use-a": {`jsconfig.json {"compilerOptions": {"paths": {"~/*": ["./*"]}}}`, "hooks/use-a.js", "server.js"},
		"@ui/deep/b":    {`tsconfig.json {"compilerOptions": {"paths": {"@ui/*": ["design/*"]}}}`, "design/deep/b.tsx"},
	} {
		l := appOf(t, files...)
		plan, err := l.Plan()
		if err != nil || !slices.Equal(plan, slices.Concat(Required, strings.Fields(want))) {
			t.Fatalf("got %q, %v; want %s", plan, err, want)
		}
		if last := plan[len(plan)-1]; last != "zod" {
			if _, err := l.Resolve("package.json", last); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestResolveGivesWhatABrowserWouldGet(t *testing.T) {
	l := appOf(t,
		`node_modules/@s/map/package.json {"browser": {"stream": false, "./node": "./web.js", "http": "main"}}`,
		"node_modules/@s/map/index.js", "node_modules/@s/map/node.js", "node_modules/@s/map/web.js",
		`node_modules/main/package.json {"main": "node.js", "browser": "web.js"}`, "node_modules/main/node.js", "node_modules/main/web.js",
		`node_modules/dual/package.json {"exports": {"import": "./a.mjs", "require": "./a.cjs"}}`, "node_modules/dual/a.mjs", "node_modules/dual/a.cjs",
		`node_modules/esm/package.json {"exports": {"import": "./a.mjs"}}`, "node_modules/esm/a.mjs",
	)
	for specifier, want := range map[string]string{
		"stream": "(empty)", "./node.js": "node_modules/@s/map/web.js", "main": "node_modules/main/web.js", "http": "node_modules/main/web.js",
		"dual": "node_modules/dual/a.cjs", "esm": "node_modules/esm/a.mjs", "./logo.svg?url": "./logo.svg?url", "fs": "",
	} {
		if got, err := l.Resolve("node_modules/@s/map/index.js", specifier); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", specifier, got, err, want)
		}
	}
}

func TestSourceNamesTheLineOfASyntaxError(t *testing.T) {
	if _, err := appOf(t, "a.tsx \nconst = 1").Source("a.tsx"); err == nil || !strings.HasPrefix(err.Error(), "a.tsx:2: ") {
		t.Errorf("got %v", err)
	}
}
