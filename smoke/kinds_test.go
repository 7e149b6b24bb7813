package smoke_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
	"github.com/cellblock-run/cellblock/smoke"
)

func checkEach(t *testing.T, artifacts []smoke.Artifact, options smoke.Options) (verdicts []smoke.Verdict) {
	t.Helper()
	for v, err := range smoke.CheckAll(t.Context(), testrig.Open(t), slices.Values(artifacts), options) {
		if err != nil {
			t.Fatal(err)
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}

func TestMermaidCorpus(t *testing.T) {
	archive, err := txtar.ParseFile("../integration/testdata/drawings/mermaid.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var artifacts []smoke.Artifact
	for n, file := range archive.Files {
		a := smoke.Artifact{Name: "a.mmd", Source: string(file.Data)}
		if strings.HasSuffix(file.Name, ".ok") {
			a.Name = "" // so each type must be known by its text
		}
		if n%2 == 1 {
			a.Source = "\ufeff" + strings.ReplaceAll(a.Source, "\n", "\r\n")
		}
		artifacts = append(artifacts, a)
	}
	for n, v := range checkEach(t, artifacts, smoke.Options{Markup: true}) {
		name, got := archive.Files[n].Name, "."+string(v.Status)
		if v.Status == smoke.Failed {
			got = fmt.Sprint(".", v.Line)
		}
		if got != path.Ext(name) || v.Status == smoke.OK && !strings.Contains(v.Markup, "<text") {
			t.Errorf("%s: got %+v", name, v)
		}
	}
}

func TestEachKindGetsItsOwnCheck(t *testing.T) {
	const drawing = `<svg xmlns="http://www.w3.org/2000/svg">`
	reply := func(lang, code string) string { return "Here:\n\n```" + lang + "\n" + code + "\n```\nEnjoy.\n" }
	cases := []struct{ name, source, want string }{
		{"a.svg", drawing + "<g/></svg>", "ok 0 "},
		{"a.svg", "<svg/>", "failed 1 The <svg> element needs xmlns"},
		{"", "<svg/>", "ok 0 "},
		{"a.svg", drawing + strings.Repeat("<g>", 2000), "inconclusive 1 Elements are nested"},
		{"a.md", reply("svg", drawing+"\n<g>\n</svg>"), "failed 6 Found </svg>, but <g> from line 5"},
		{"", reply("xml", `<?xml version="1.0"?>`+drawing+"</svg>"), "ok 0 "},
		{"a.md", reply("mermaid", "---\ntitle: A\n---\ngraph TD\nA -> B"), "failed 8 Expected"},
		{"a.mmd", "graph TD\n" + strings.Repeat("A --> B\n", 9000), "inconclusive"},
		{"a.mmd", "gantt\nDesign :a, Jan 6 2025 9:00 am, 5d", "ok 0 "},
		{"a.vue", "<template><p/></template>\n<script setup>let a</script>", "inconclusive 2 This is a .vue file"},
		{"", "import os\nprint(os.name)", "inconclusive 2 This is Python"},
		{"", "1. Here:\n   ```jsx\n   export default () => <p>{a}</p>\n   ```", "failed 3 ReferenceError"},
		{"", "1. Here:\n   ```mermaid\n   graph TD\n   A --> B\n   ```", "ok 0 "},
		{"", "export default () => <pre>\n  ```js\n  a b\n  ```\n</pre>", "ok 0 "},
		{"", "---\rtitle: A\r---\rgraph TD\rA -> B", "failed 5 Expected"},
		{"a.txt", "export default () => <p>a</p>", "ok 0 "},
		{"a.svg", "export default () => <svg/>", "ok 0 "},
		{"", "export default () => <p>{a}</p>", "failed 1 ReferenceError"},
	}
	var artifacts []smoke.Artifact
	for _, c := range cases {
		artifacts = append(artifacts, smoke.Artifact{Name: c.name, Source: c.source})
	}
	for n, v := range checkEach(t, artifacts, smoke.Options{}) {
		if got := fmt.Sprint(v.Status, " ", v.Line, " ", v.Message); !strings.HasPrefix(got, cases[n].want) || v.Markup != "" {
			t.Errorf("%q, %.80q: got %s", cases[n].name, cases[n].source, got)
		}
	}
}
