package live

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/testing/testbrowser"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

func TestAPageIsFoundAsSmokeFindsIt(t *testing.T) {
	t.Parallel()
	const page = "<!doctype html><style>#a { color: red }</style>\n<p id=a onclick='this.textContent = word'></p><script>const word = 'hi'</script>"
	for name, text := range map[string]string{
		"": page, "a.HTML": "\ufeff" + strings.ReplaceAll(page, "\n", "\r\n"), "reply.md": "Here:\n\n```html\n" + page + "\n```\n",
	} {
		c := mounted(t, Options{Name: name, Source: text})
		do(t, c, "#a", click)
		if got := strings.TrimSpace(c.Tree().TextContent()); got != "hi" || !slices.Equal(c.Sheets(), []string{"#cb-a{color:red;}"}) || len(c.Violations()) > 0 {
			t.Errorf("%q: got %q with %q, and was refused %q", name, got, c.Sheets(), c.Violations())
		}
	}
	plot := mounted(t, Options{Source: `<!doctype html><script src="https://cdn.jsdelivr.net/npm/apexcharts"></script>`})
	if refused := plot.Violations(); len(refused) != 1 || !strings.Contains(refused[0], "apexcharts is not run") {
		t.Errorf("a library that draws nothing gave %q", refused)
	}
	find(t, mounted(t, Options{Name: "a.svg", Source: `<svg xmlns="http://www.w3.org/2000/svg"><circle r="4"/></svg>`}), "circle")
}

func TestWhatHasNoEffectIsAViolation(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`export default () => <input onPaste={() => {}} />`:                                                      "paste event is not relayed",
		`export default () => <p onTransitionEnd={() => {}}>a</p>`:                                               "transitionend event is not relayed",
		`<!doctype html><p onanimationend="f()">a</p>`:                                                           "animationend event is not relayed",
		`<!doctype html><p>a</p><script>document.addEventListener("copy", () => {})</script>`:                    "copy event is not relayed",
		`<!doctype html><p id=a>a</p><script>a.animate([], 1)</script>`:                                          "element.animate()",
		`export default () => <p ref={(p) => void p?.animate([], 1)}>a</p>`:                                      "element.animate()",
		`<!doctype html><input autofocus>`:                                                                       "focus",
		`<!doctype html><style>dialog::backdrop { color: red }</style><p>a</p>`:                                  `"::backdrop" has no effect`,
		`<!doctype html><body onload="a = 1"><script>addEventListener("load", () => {})</script>`:                "",
		`export default () => <Dialog open><DialogContent><DialogTitle>a</DialogTitle></DialogContent></Dialog>`: "",
	} {
		refused := mounted(t, Options{Source: source, AllowFocus: true}).Violations()
		if got := strings.Join(refused, "\n"); !strings.Contains(got, want) || want == "" && strings.Contains(got, "not relayed") {
			t.Errorf("%s: got %q, want %q", source, refused, want)
		}
	}
}

func TestAPagesFaultsAreAtTheFilesLines(t *testing.T) {
	t.Parallel()
	var logs []string
	c := mounted(t, Options{
		Name: "reply.md", Source: "Here:\n```html\n<!doctype html><p>a</p>\n<script>\nnull.x</script>\n<script src='https://a.example/b.js'></script>\n<script>document.write('b')</script>\n```",
		OnLog: func(_ *Component, log Log) { logs = append(logs, log.Text) },
	})
	if len(logs) != 2 || !strings.HasPrefix(logs[0], "line 5: TypeError") || !strings.HasPrefix(logs[1], "line 6: ") || !strings.Contains(c.HTML(), "b") {
		t.Errorf("got %q and %s", logs, c.HTML())
	}
	for name, test := range map[string][2]string{
		"a.html": {"<p>\n<script>\nlet = = 1</script>", "line 3: SyntaxError"},
		"a.mmd":  {"graph TD\nA --> B", "This is a Mermaid diagram"},
	} {
		_, err := Mount(t.Context(), testrig.Open(t), Options{Name: name, Source: test[0], Budgets: roomy})
		if why, ok := errors.AsType[*Stopped](err); !ok || why.Outcome.Type != cell.Rejected || !strings.HasPrefix(why.Error(), test[1]) {
			t.Errorf("%s: got %v, want %q", name, err, test[1])
		}
	}
}

func TestStylesInChromium(t *testing.T) {
	browser := testbrowser.Start(t)
	const window = `document.querySelector("#box > div")`
	for _, width := range []int64{1100, 390} {
		open := func(t *testing.T, name string) (u user, styled func(element, property, want string)) {
			mounts := make(chan *Component, 8)
			options := Options{Name: name, Source: source(t, "testdata/"+name), Budgets: roomy}
			h, url := serve(t, HandlerOptions{Component: options, OnMount: func(_ *http.Request, c *Component) { mounts <- c }})
			u = user{browser.Open(t, url), h, mounts}
			testbrowser.Run(u.Tab, chromedp.EmulateViewport(width, 700))
			u.Expect(state, "live")
			return u, func(element, property, want string) {
				t.Helper()
				u.Expect("getComputedStyle("+element+")."+property, want)
			}
		}

		t.Run(fmt.Sprint("page at ", width), func(t *testing.T) {
			u, styled := open(t, "page.html")
			u.sees("#count", "loaded")
			styled(el("h1"), "color", "rgb(20, 30, 40)")
			styled(el("nav"), "fontSize", "16px")
			styled(el("nav"), "padding", "10px")
			styled(el("nav"), "flexDirection", map[int64]string{1100: "row", 390: "column"}[width])
			styled(el("#hero"), "opacity", "0.75")
			styled(el("#hero"), "padding", "0px") // the page does not load Tailwind
			styled(window, "backgroundColor", "rgb(250, 240, 220)")
			u.Expect(el("#hero")+".offsetHeight - "+window+".offsetHeight", "0")
			for _, part := range []string{"header", "#restart", "#state"} {
				styled(fmt.Sprintf("document.querySelector(%q)", part), "color", "rgb(232, 235, 240)")
			}
			u.click(el("#add"))
			u.sees("#count", "1")
			u.click(el("#paint"))
			styled(el("h1"), "color", "rgb(0, 128, 0)")
			u.click(el("#paint"))
			styled(el("h1"), "fontStyle", "italic")
			u.click(el("#theme"))
			styled(window, "backgroundColor", "rgb(10, 10, 30)")
			styled(el("#count"), "color", "rgb(240, 240, 250)")
			u.Screenshot(fmt.Sprint("page-", width))

			refused := (<-u.mounts).Violations()
			for _, want := range []string{"face.css", ":host", "pictures.example"} {
				if len(refused) != 3 || !strings.Contains(strings.Join(refused, "\n"), want) {
					t.Errorf("want three violations, one for %s: %q", want, refused)
				}
			}

			for _, shut := range []func(){func() { u.click(el("#shut")) }, func() { u.keys(kb.Escape) }} {
				u.click(el("#ask"))
				styled(el("dialog"), "position", "fixed")
				u.Expect(shadow+".elementFromPoint(5, 50).localName + document.elementFromPoint(5, 5).localName", "dialogheader")
				u.Screenshot(fmt.Sprint("modal-", width))
				shut()
				styled(el("dialog"), "display", "none")
			}
			u.click(el("#held"))
			u.sees("#count", "held")
			u.Expect(window+".scrollTop", "0")
			u.click(el("#down"))
			u.sees("#count", "at #end")
			for top, y := range map[string]string{"#end": "20", "nav": "0"} {
				u.Expect("Math.round("+el(top)+".getBoundingClientRect().y - "+window+".getBoundingClientRect().y)", y)
			}
			u.click(el("#up"))
			u.Expect(window+".scrollTop", "0")
			u.Expect(`document.querySelector("#link").textContent + location.hash`, "")
			u.click(el("#fault"))
			u.Expect(`document.querySelector("#error").textContent.slice(0, 18)`, "line 42: TypeError")
		})

		t.Run(fmt.Sprint("page with Tailwind at ", width), func(t *testing.T) {
			u, styled := open(t, "tailwind.html")
			styled(el("p"), "padding", "16px")
			styled(el("p"), "color", "rgb(64, 80, 96)")
			styled(el("b"), "color", "rgb(1, 2, 3)")
			u.click(el("button"))
			styled(window, "backgroundColor", "rgb(16, 32, 48)")
		})

		t.Run(fmt.Sprint("component at ", width), func(t *testing.T) {
			u, styled := open(t, "themed.tsx")
			u.Expect(el("#all")+".offsetHeight - "+window+".offsetHeight", "0")
			styled(el("#sized"), "width", "100px")
			u.click(el("#sized"))
			styled(el("#sized"), "width", "200px")
			styled(el("rect"), "fill", "color(srgb 0.207843 0.411765 0.831373)")
			styled(el("#faded"), "backgroundColor", "color(srgb 1 0 0 / 0.25)")
			styled(el("#faded"), "color", "color(srgb 0 0 0 / 0.5)")
			styled(el("#faded"), "borderTopColor", "color(srgb 0 0 0 / 0.2)")
			styled(el("#night"), "backgroundColor", "rgb(0, 0, 0)")
			styled(el("#day"), "backgroundColor", "rgb(255, 255, 255)")
			u.click(el("#dark"))
			styled(el("#day"), "backgroundColor", "rgb(0, 0, 0)")

			pick := func(trigger, choice, want string) {
				u.click(el(trigger))
				// A menu is placed again once the worker has its real size.
				u.Expect(el("[data-radix-popper-content-wrapper]")+"?.getBoundingClientRect().right <= innerWidth", "true")
				if trigger == "#more" {
					middle := "((box) => box.x + box.width / 2)(%s.getBoundingClientRect())"
					u.Expect(fmt.Sprintf("Math.abs("+middle+" - "+middle+") < 2", el(choice)+".parentElement", el(trigger)), "true")
				}
				u.Expect("((e, box = e?.getBoundingClientRect()) => !!e?.contains("+shadow+".elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)))("+el(choice)+")", "true")
				u.Screenshot(fmt.Sprint("dialog-", want, "-", width))
				u.click(el(choice))
				u.sees("output", want)
			}
			u.click(el("#open"))
			pick("#fruit", "[data-pear]", "pear")
			u.Expect(el("[role=listbox]"), "null")
			pick("#more", "#plum", "plum")
			if refused := (<-u.mounts).Violations(); slices.ContainsFunc(refused, func(text string) bool { return strings.Contains(text, "<style>") }) {
				t.Errorf("an honest sheet was refused: %q", refused)
			}
		})
	}
}
