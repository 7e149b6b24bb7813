package artifact

import (
	"errors"
	"strings"
	"testing"
)

const (
	aComponent = "export default () => <p>hi</p>;\n"
	aPage      = "<!DOCTYPE html>\n<p>hi</p>\n"
	aDrawing   = "<svg xmlns=\"http://www.w3.org/2000/svg\"/>\n"
	aDiagram   = "flowchart TD\n  A --> B\n"
)

func block(lang, code string) string { return "Here:\n\n```" + lang + "\n" + code + "```\n" }

func TestIdentify(t *testing.T) {
	for _, c := range []struct {
		name, text string
		kind       Kind
		offset     int
		unknown    bool
	}{
		{"a.tsx", aPage, React, 0, false},
		{"A.HTML", "hello", HTML, 0, false},
		{"a.html", aComponent, React, 0, false},
		{"a.html", block("html", aPage), HTML, 3, false},
		{"a.html", "<pre>\n```js\nexport default 1\n```\n</pre>", HTML, 0, false},
		{"a.svg", "", SVG, 0, false},
		{"a.mmd", "flowchat TD\n", Mermaid, 0, false},
		{"a.mermaid", "classDiagram\nclass Animal\n", Mermaid, 0, false},
		{"a.mmd", block("mermaid", aDiagram), Mermaid, 3, false},

		{"", aComponent, React, 0, false},
		{"stdin", "const a = (", React, 0, false},
		{"stdin", "<div className=\"a\" />", React, 0, false},
		{"stdin", "graph = {};\n" + aComponent, React, 0, false},
		{"stdin", "const css = `\nbody { margin: 0 }`;\nconst App = () => <p/>", React, 0, false},
		{"Page v1.2", "\ufeff\r\n<!-- a -->\n" + aPage, HTML, 0, false},
		{"stdin", aPage + "<script>`\n```js\n`</script>", HTML, 0, false},
		{"stdin", "<style>\nbody { margin: 0 }</style><canvas></canvas>", HTML, 0, false},
		{"stdin", "<svg hidden></svg>\n<main></main>", HTML, 0, false},
		{"stdin", "<?xml version=\"1.0\"?>\n" + aDrawing, SVG, 0, false},
		{"stdin", "---\ntitle: A\n---\n%%{init: {\n}}%%\n%% b\n" + aDiagram, Mermaid, 0, false},
		{"stdin", "stateDiagram-v2\r\n", Mermaid, 0, false},

		{"a.vue", "<template><p/></template>", React, 0, true},
		{"a.txt", aComponent, React, 0, true},
		{"a.txt", aPage, HTML, 0, true},
		{"stdin", "<template>\n<p/></template>\n<script>export default {}</script>", React, 0, true},
		{"stdin", "import os\nprint(1)\n", React, 0, true},
		{"stdin", "body {\n  margin: 0;\n}", React, 0, true},
		{"a.md", block("python", "pass\n"), React, 0, true},

		{"a.md", "No code.", React, 0, false},
		{"a.md", block("html", aPage) + block("jsx", "const a = 1\n"), React, 0, false},
		{"a.md", block("mermaid", aDiagram) + block("js", "function App() { return <p/> }\n"), React, 0, false},
		{"a.md", block("js", "go()\n") + block("html", aPage), HTML, 8, false},
		{"stdin", block("xml", aDrawing) + block("html", "<img src=a.svg>"+strings.Repeat(" ", 99)+"\n"), SVG, 3, false},
		{"stdin", block("", aDiagram), Mermaid, 3, false},
	} {
		got, err := Identify(c.name, c.text)
		if err != nil || got.Kind != c.kind || got.Offset != c.offset || (got.Unknown != "") != c.unknown {
			t.Errorf("%s, %q: got %+v, %v", c.name, c.text, got, err)
		}
	}
}

func TestACutOffPageIsAFault(t *testing.T) {
	_, err := Identify("a.md", "Here:\n```html\n<p>")
	if fault, ok := errors.AsType[*Error](err); !ok || fault.Line != 2 {
		t.Errorf("got %#v", err)
	}
}

// Whatever block is chosen, its lines are the file's.
func FuzzIdentify(f *testing.F) {
	for _, text := range []string{aComponent, aPage, aDrawing, "---\n---\n%%{}%%\n" + aDiagram, block("html", aPage), "<?xml?><!-- --><svg></svg><p>"} {
		for _, name := range []string{"", "a.md", "a.svg", "a.txt"} {
			f.Add(name, text)
		}
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		got, err := Identify(name, text)
		if err != nil {
			return
		}
		lines := strings.Count(text, "\n") + strings.Count(text, "\r") + 1
		if got.Kind == "" || got.Offset < 0 || strings.Count(got.InPlace(), "\n") >= lines || got.Named && got.Text != text {
			t.Errorf("got %+v", got)
		}
	})
}
