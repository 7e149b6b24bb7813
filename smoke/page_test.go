package smoke_test

import (
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
	"github.com/cellblock-run/cellblock/smoke"
)

func script(code string) string { return "<p>text</p>\n<script>" + code + "</script>" }

func from(url string) string { return `<script src="` + url + `"></script>` }

func TestPagesAreParsedAsInABrowser(t *testing.T) {
	expect(t, smoke.OK, smoke.Options{}, []expectation{
		{name: "implied.html", source: "<p>a<p>b &amp c&lt;😀 d<table>x<tr><td>1</table>", markup: "<p>a</p><p>b &amp; c&lt;😀 dx<table><tbody><tr><td>1"},
		{name: "misnested.html", source: "<b>a<i>b</b>c</i>", markup: "<b>a<i>b</i></b><i>c</i>"},
		{name: "attribute.html", source: `<p title="it's &quot;so&quot; 😀">a</p>`, markup: "so"},
		{name: "comment.html", source: "<!-- <script>no()</script> --><textarea><script>no()</script></textarea><template><script>no()</script></template>a"},
		{name: "escaped.html", source: script("<!--\nvar a = 1 < 2, b = '<script></script>';\n-->\n") + script("document.body.append(b.length)"), markup: "17"},
		{name: "svg.html", source: "<svg><script>var inSVG = 5</script></svg>" + script("document.body.append(inSVG)"), markup: "5"},
		{name: "written.html", source: script(`document.write('<script src="https://unpkg.com/lodash"><\/script><i>x</i>')`) + script("document.body.append(_.sum([3, 4]))"), markup: "7"},
		{name: "inserted.html", source: script(`const s = document.createElement('script'); s.src = '//d3js.org/d3.v7.js'; s.onload = () => document.body.append(d3.sum([4, 4])); document.head.append(s)`), markup: "8"},
		{name: "method.html", source: script("class A { import(a) { return a } }; document.body.append(new A().import(9))"), markup: "9"},
		{name: "no-babel.html", source: `a<script type="text/babel">no(<p/>)</script>`},
		{name: "wait.html", source: script("for (const t = performance.now(); performance.now() - t < 5; );")},
		{name: "empty.html"},
	})
}

func TestAPageFailsAtItsOwnLine(t *testing.T) {
	babel := from("https://unpkg.com/@babel/standalone/babel.min.js")
	expect(t, smoke.Failed, smoke.Options{Interact: true}, []expectation{
		{name: "crlf.html", source: "\ufeff<p>\r\n<script>\r\n\r\nno()</script>", line: 4, phase: "load"},
		{name: "reply.md", source: "Here:\n\n```html\n<!doctype html>\n<script>\nno()</script>\n```\n", line: 6},
		{name: "handler.md", source: "```html\n<!doctype html>\n<button\n  onclick=\"1;\nno()\"\n  class=a>Go</button>\n```\n", line: 5, phase: "interact"},
		{name: "timer.html", source: script("\nsetTimeout(() => no(), 500)"), line: 3, phase: "effect"},
		{name: "rejection.html", source: script("(async () => {\nawait 1; no() })()"), line: 3},
		{name: "after-write.html", source: script(`document.write("<p>\n\n\n")`) + "\n" + script("no()"), line: 4},
		{name: "cut.html", source: "<p>a</p>\n<script>\nfunction go() {", line: 2, message: "cut short"},
		{name: "regexp.html", source: script("\n/(/"), line: 3, phase: "compile"},
		{name: "jsx.html", source: script("\nconst a = <p/>"), line: 3, message: "text/babel"},
		{name: "strict.html", source: "<script type=module>\nundeclared = 1</script>", line: 2},
		{name: "scoped.html", source: "<script type=module>function go() {}</script>\n<button onclick='go()'>Go</button>", line: 2, message: "go is not defined"},
		{name: "types.html", source: babel + "<script type=text/babel data-presets=react,typescript>\nconst a: string = `\n`;\nfunction f() { return (\n  a\n) }\nno(f().length)</script>", line: 7, message: "no is not"},
		{name: "map.html", source: "\n<script type=importmap>{imports: 1}</script>", line: 2, message: "JSON"},
		{name: "addon.html", source: "<script type=module>\nimport 'https://unpkg.com/three@0.160.0/examples/jsm/controls/OrbitControls.js'</script>", line: 2, message: "import map"},
		{name: "plugin-first.html", source: from("https://unpkg.com/chartjs-plugin-datalabels@2"), message: "needs Chart"},
		{name: "plain-beside-version.html", source: from("https://d3js.org/d3.v5.min.js") + script("document.querySelector('#no').remove()"), line: 2},
	})
}

func TestWhatAPageLacksHereIsInconclusive(t *testing.T) {
	expect(t, smoke.Inconclusive, smoke.Options{Interact: true}, []expectation{
		{name: "unknown.html", source: "\n" + from("https://cdn.example/widget.js") + "<p>after</p>" + script("Widget.go()"), line: 2, message: "widget.js", markup: "after"},
		{name: "neighbour.html", source: from("app.js"), message: "neighbouring"},
		{name: "module.html", source: `<script type=module src="/src/main.tsx"></script>`, message: "neighbouring"},
		{name: "import.html", source: "<script type=module>import a from './a.js'; a()</script>", message: "./a.js"},
		{name: "caught.html", source: script("import('https://esm.sh/no-such-package').catch(() => {})"), message: "no-such-package"},
		{name: "d3.html", source: from("https://d3js.org/d3.v5.min.js") + script("d3.nest()"), message: "asks for d3 5"},
		{name: "three.html", source: from("https://unpkg.com/three@0.140.0/build/three.min.js") + script("new THREE.CapsuleGeometry()"), message: "0.140.0"},
		{name: "sheet.html", source: `<link rel=stylesheet href=a.css><button class=closed onclick="null.a">Go</button>`, message: "a.css"},
	})
}

func TestEachSpellingOfAnAddressIsServed(t *testing.T) {
	var cases []expectation
	for global, urls := range map[string]string{
		"Chart.register":  "cdn.jsdelivr.net/npm/chart.js cdnjs.cloudflare.com/ajax/libs/Chart.js/4.4.1/chart.umd.js unpkg.com/chart.js@2.9.4/dist/Chart.bundle.min.js",
		"THREE.Scene":     "cdn.jsdelivr.net/gh/mrdoob/three.js@r128/build/three.js unpkg.com/three@0.155.0/build/three.min.js",
		"d3.select":       "cdnjs.cloudflare.com/ajax/libs/d3/7.8.5/d3.min.js cdn.jsdelivr.net/npm/d3@7",
		"math.evaluate":   "cdnjs.cloudflare.com/ajax/libs/mathjs/11.8.0/math.min.js",
		"XLSX.read":       "cdn.sheetjs.com/xlsx-0.20.1/package/dist/xlsx.full.min.js",
		"Tone.Synth":      "cdnjs.cloudflare.com/ajax/libs/tone/14.8.49/Tone.js",
		"moment.utc":      "cdnjs.cloudflare.com/ajax/libs/moment.js/2.29.4/moment.min.js",
		"dat.GUI":         "cdnjs.cloudflare.com/ajax/libs/dat-gui/0.7.9/dat.gui.min.js",
		"$.fn.on":         "ajax.googleapis.com/ajax/libs/jquery/3.6.0/jquery.min.js",
		"React.useEffect": "cdnjs.cloudflare.com/ajax/libs/react/18.2.0/umd/react.production.min.js",
	} {
		for url := range strings.FieldsSeq(urls) {
			cases = append(cases, expectation{name: url + ".html", source: from("https://"+url) + script("document.body.append(typeof "+global+")"), markup: "function"})
		}
	}
	expect(t, smoke.OK, smoke.Options{}, cases)
}

func TestAHandlerThatCallsNothingIsAFinding(t *testing.T) {
	page := "<button onclick='go()'>a</button>\n<button onclick='late()'>b</button>\n<button onclick='stoop()'>c</button>" +
		script("const go = () => {}, never = () => { window.late = go }")
	v, err := smoke.Check(t.Context(), testrig.Open(t), smoke.Artifact{Name: "a.html", Source: page}, smoke.Options{Time: patient})
	if err != nil || v.Status != smoke.OK || len(v.Findings) != 1 || v.Findings[0].Line != 3 || !strings.Contains(v.Findings[0].Message, "stoop") {
		t.Errorf("got %+v, %v", v, err)
	}
}
