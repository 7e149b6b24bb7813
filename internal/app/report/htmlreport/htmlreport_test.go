package htmlreport_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/cellblock-run/cellblock/internal/app/report"
	"github.com/cellblock-run/cellblock/internal/app/report/htmlreport"
	"github.com/cellblock-run/cellblock/internal/host"
	"github.com/cellblock-run/cellblock/internal/host/cache/assets"
	"github.com/cellblock-run/cellblock/internal/testing/testbrowser"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
	"github.com/cellblock-run/cellblock/smoke"
)

type verdict struct {
	report.Item
	markup string
}

func write(t *testing.T, kitDir string, verdicts ...verdict) string {
	t.Helper()
	var out strings.Builder
	w, err := htmlreport.New(&out, kitDir)
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range verdicts {
		if err := w.Write(v.Item, "one\n\ttwo\n<b>three</b>\nfour\n", v.markup); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWithoutTheKitThereAreOnlyVerdicts(t *testing.T) {
	got := write(t, "", verdict{report.Item{Level: report.Skipped, Label: "inconclusive", File: "a.tsx"}, "<p>a</p>"})
	if !strings.Contains(got, "1 inconclusive") || strings.Contains(got, "<iframe") {
		t.Errorf("got %s", got)
	}
}

func TestAFailureWithNothingToShowHasNoFrame(t *testing.T) {
	kit := filepath.Dir(testrig.File(t, htmlreport.Script, ";"))
	for markup, want := range map[string]bool{`<body class="a"> <div id="root"></div><script>a</script>`: false, "<div>a</div>": true, "<input>": true} {
		if got := write(t, kit, verdict{report.Item{Level: report.Error, Label: "failed"}, markup}); strings.Contains(got, "<iframe") != want {
			t.Errorf("%s: want a frame: %t", markup, want)
		}
	}
}

// inPreview evaluates an expression in the nth frame, from outside its sandbox, once it has a p element.
func inPreview(n int, expression string) chromedp.Action[string] {
	return func(ctx context.Context, target *chromedp.Target) (string, error) {
		for ctx.Err() == nil {
			tree, err := cdp.Call(ctx, target, page.GetFrameTree, cdp.Empty{})
			if err != nil || len(tree.FrameTree.ChildFrames) <= n {
				continue
			}
			world, err := cdp.Call(ctx, target, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: tree.FrameTree.ChildFrames[n].Frame.ID})
			if err != nil {
				continue // the frame is being replaced
			}
			got, err := cdp.Call(ctx, target, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, ContextID: world.ExecutionContextID})
			if err == nil && got.ExceptionDetails == nil {
				return strings.Trim(string(got.Result.Value), `"`), nil
			}
		}
		return "", ctx.Err()
	}
}

func TestInChromium(t *testing.T) {
	trap := testbrowser.Trap(t)
	hostile := fmt.Sprintf(`</pre><img src="%s/text" onerror="window.ran = true"><script>window.ran = true</script>`, trap)
	tab := open(t,
		verdict{report.Item{Label: "ok", File: "card.tsx", Warnings: []string{"Each child in a list should have a unique key."}},
			`<p class="m-6 rounded-xl bg-primary p-4 text-2xl text-white shadow-lg">Styled</p>`},
		verdict{report.Item{Level: report.Error, Label: "failed", File: hostile, Line: 3, Name: "render", Message: hostile, Detail: hostile}, ""},
		verdict{report.Item{Label: "ok", File: "cover.tsx"}, hostile + strings.ReplaceAll(
			`<p class="fixed inset-0 z-50 bg-red-100 bg-[url(TRAP/class)] [body:has(&)]:p-9 before:content-['</style><img/src=TRAP/css>']"
			style="background-image:url(TRAP/style)"><a href="TRAP/link">Cover</a></p>`, "TRAP", trap)},
	)
	tab.Expect(`document.querySelector("header p").textContent`, "2 ok, 1 failed")
	tab.Expect(`document.querySelector(".message").textContent`, hostile)
	const look = `((p) => [p.padding, p.position, p.backgroundImage, getComputedStyle(document.body).padding,
		document.querySelectorAll("script, [src], [href]").length].join())(getComputedStyle(document.querySelector("p")))`
	for n, want := range []string{"16px,static,none,0px,0", "0px,fixed,none,36px,0"} {
		if got := testbrowser.Run(tab, inPreview(n, look)); got != want {
			t.Errorf("preview %d: got %s, want %s", n, got, want)
		}
	}
	tab.Expect(`[window.ran, document.images.length, document.elementFromPoint(40, 40).localName]`, ",0,h1")
	tab.Screenshot("report")
}

func TestFailuresComeFirstAndFiltersHideTheRest(t *testing.T) {
	tab := open(t,
		verdict{report.Item{Label: "ok", File: "a.tsx"}, ""},
		verdict{report.Item{Label: "ok", File: "b.tsx", Findings: []report.Finding{{Kind: "junk-text", Message: "NaN", Line: 4}}}, ""},
		verdict{report.Item{Level: report.Skipped, Label: "inconclusive", File: "c.tsx"}, ""},
		verdict{report.Item{Level: report.Error, Label: "failed", File: "d.tsx", Line: 3, Message: "TypeError"}, ""},
	)
	const shown = `[...document.querySelectorAll("h2")].filter((h) => h.offsetParent).map((h) => h.childNodes[1].data.trim()[0]).join("") + document.getElementById("none").hidden`
	tab.Expect(shown, "dcbatrue")
	tab.Expect(`[...document.querySelectorAll("mark")].map((m) => m.dataset.line + m.textContent)`, "3<b>three</b>\n,4four\n")
	tab.Eval(`document.getElementById("show-unsure").click()`)
	tab.Expect(shown, "dbatrue")
	for words, want := range map[string]string{"typeerror D.tsx": "dtrue", "junk": "btrue", "c.tsx": "false"} {
		tab.Eval(fmt.Sprintf(`document.getElementById("words").select(), document.execCommand("insertText", false, %q)`, words))
		tab.Expect(shown, want)
	}
}

func TestPreviewsLookLikeTheirPagesOnAPhone(t *testing.T) {
	trap := testbrowser.Trap(t)
	chart, err := smoke.Check(t.Context(), testrig.Open(t), smoke.Artifact{Source: `export default () => <><p/>
		<ResponsiveContainer height={200}><LineChart data={[{n: 1}, {n: 2}]}><Line dataKey="n" stroke="hsl(var(--chart-1))" /></LineChart></ResponsiveContainer>
		<LineChart width={800} height={200} data={[{n: 1}]}><Legend /><Line dataKey="n" /></LineChart></>`}, smoke.Options{Preview: true, Time: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	tab := open(t, verdict{report.Item{Label: "ok"}, chart.Preview}, verdict{report.Item{Label: "ok"}, strings.ReplaceAll(`<html><head>
		<link rel="stylesheet" href="TRAP/link"><style>@import "TRAP/import"; @font-face { font-family: a; src: url(TRAP/font) }
		body.dark &gt; #a { color: teal; font-family: a; background: url(TRAP/image) } canvas { width: 90px }</style></head>
		<body class="dark"><p id="a">a</p><canvas></canvas><input type="password"><img src="TRAP/img" alt="Cat"><iframe src="TRAP/frame"></iframe></body></html>`, "TRAP", trap)})
	testbrowser.Run(tab, chromedp.EmulateViewport(375, 1200))
	for n, c := range [][2]string{
		{`[getComputedStyle(document.querySelector(".recharts-line-curve")).stroke,
			...[...document.querySelectorAll(".recharts-wrapper > svg, .recharts-legend-wrapper")].map((e) => e.getBoundingClientRect()).map((r) => r.width > 300 && r.right <= 375)].join()`,
			"color(srgb 0.207843 0.411765 0.831373),true,true,true"},
		{`((p) => [p.color, p.marginTop, document.querySelector("[data-gap]").offsetWidth, ...[...document.querySelectorAll("[data-gap]")].map((e) => e.innerText)].join())(getComputedStyle(document.querySelector("p")))`,
			"rgb(0, 128, 128),16px,90,canvas,password field,image: Cat,frame"},
	} {
		if got := testbrowser.Run(tab, inPreview(n, c[0])); got != c[1] {
			t.Errorf("preview %d: got %s, want %s", n, got, c[1])
		}
	}
	tab.Expect(`[document.querySelector(".left-out").textContent.split(" · ").length, document.documentElement.scrollWidth]`, "8,375")
}

func TestPreviewsHaveDarkModeAndTheOldOpacities(t *testing.T) {
	const text = `<p class="bg-white dark:bg-black bg-opacity-25">a</p>`
	var verdicts []verdict
	for _, source := range []string{
		`document.documentElement.classList.add("dark"); export default () => ` + strings.Replace(text, "class", "className", 1),
		`export default () => <div className="dark">` + strings.Replace(text, "class", "className", 1) + `</div>`,
		`<!doctype html><script src="https://cdn.tailwindcss.com"></script><script>document.documentElement.className = "dark"</script>` + text,
	} {
		v, err := smoke.Check(t.Context(), testrig.Open(t), smoke.Artifact{Source: source}, smoke.Options{Preview: true, Time: time.Minute})
		if err != nil {
			t.Fatal(err)
		}
		verdicts = append(verdicts, verdict{report.Item{Label: "ok"}, v.Preview})
	}
	tab := open(t, verdicts...)
	testbrowser.Run(tab, chromedp.EmulateViewport(1100, 2000))
	for n := range verdicts {
		if got := testbrowser.Run(tab, inPreview(n, `getComputedStyle(document.querySelector("p")).backgroundColor`)); got != "color(srgb 0 0 0 / 0.25)" {
			t.Errorf("preview %d: got %s", n, got)
		}
	}
}

func open(t *testing.T, verdicts ...verdict) *testbrowser.Tab {
	t.Helper()
	kit, err := (*host.Supervisor)(testrig.Open(t)).Workers().Dir(t.Context(), assets.Kit)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(write(t, kit, verdicts...)), 0o644); err != nil {
		t.Fatal(err)
	}
	if !htmlreport.IsReport(path) {
		t.Error("the report is not known for one")
	}
	return testbrowser.Start(t).Open(t, "file://"+path)
}
