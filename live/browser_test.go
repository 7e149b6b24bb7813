package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cellblock-run/cellblock/internal/testing/testbrowser"
)

// user acts on a live page with real mouse and key events.
type user struct {
	*testbrowser.Tab
	handler *Handler
	mounts  chan *Component
}

const (
	shadow = `document.querySelector("#box > div")?.shadowRoot`
	state  = `document.body.dataset.state`
)

// el is the expression for an element of the component.
func el(selector string) string {
	return fmt.Sprintf("%s?.querySelector(%q)", shadow, strings.ReplaceAll(selector, "#", "#cb-"))
}

func (u user) centre(element string) (x, y float64) {
	u.Expect("!!"+element, "true")
	box := testbrowser.Run(u.Tab, chromedp.Evaluate[map[string]float64](element+".getBoundingClientRect().toJSON()"))
	return box["x"] + box["width"]/2, box["y"] + box["height"]/2
}

func (u user) hover(element string) {
	x, y := u.centre(element)
	testbrowser.Run(u.Tab, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
}

func (u user) click(element string) {
	u.hover(element)
	testbrowser.Run(u.Tab, chromedp.MouseClickXY(u.centre(element)))
}

func (u user) keys(keys string)           { testbrowser.Run(u.Tab, chromedp.KeyEvent(keys)) }
func (u user) sees(selector, text string) { u.Expect(el(selector)+"?.textContent", text) }

func TestInChromium(t *testing.T) {
	browser := testbrowser.Start(t)
	open := func(t *testing.T, options Options) user {
		mounts := make(chan *Component, 8)
		h, url := serve(t, HandlerOptions{Component: options, OnMount: func(_ *http.Request, c *Component) { mounts <- c }})
		u := user{browser.Open(t, url), h, mounts}
		u.Expect(state, "live")
		return u
	}

	t.Run("counter", func(t *testing.T) {
		u := open(t, Options{Source: source(t, "testdata/counter.tsx")})
		for range 3 {
			u.click(el("button"))
		}
		u.sees("button", "Count: 3")
		for property, want := range map[string]string{"backgroundColor": "rgb(37, 99, 235)", "padding": "16px", "borderTopWidth": "1px", "borderRadius": "8px"} {
			u.Expect("getComputedStyle("+el("button")+")."+property, want)
		}
		c := <-u.mounts
		u.Close()
		select {
		case <-c.Done():
		case <-time.After(time.Minute):
			t.Error("closing the tab did not end the worker")
		}
	})

	t.Run("form under delay", func(t *testing.T) {
		u := open(t, Options{Source: source(t, "testdata/form.tsx"), Props: map[string]int{"delay": 60}})
		u.click(el("#name"))
		u.keys("held" + kb.ArrowLeft + kb.ArrowLeft + "llo worx" + kb.Backspace)
		u.sees("#echo", "hello world")
		u.Expect(el("#name")+".value + "+el("#name")+".selectionStart", "hello world9")
		u.keys("\tad" + kb.ArrowLeft + "b1c")
		u.Expect(el("#code")+".value + "+el("#code")+".selectionStart", "ABCD3")
		u.keys("\tn\t" + kb.ArrowDown)
		u.click(el("label"))
		u.click(el("textarea"))
		u.keys("one\rtwo\rthree")
		u.sees("#lines", "one|two/three")
		u.Expect(el("textarea")+".value", "three")
		u.click(el("#send"))
		u.sees("output", `{"name":"hello world","code":"ABCD","plan":"team","terms":true,"note":"n"}`)
		u.Expect(el("select")+".value + "+el("#terms")+".checked", "teamtrue")
		u.click(el("#back"))
		u.sees("output", "back")
		u.Expect(shadow+".activeElement.id", "cb-back")
	})

	t.Run("focus when allowed and already there", func(t *testing.T) {
		u := open(t, Options{Source: source(t, "testdata/form.tsx"), AllowFocus: true})
		c := <-u.mounts
		do(t, c, "#back", click)
		u.sees("output", "back")
		u.Expect(shadow+".activeElement", "null")
		u.click(el("#back"))
		u.Expect(shadow+".activeElement?.id", "cb-name")
	})

	t.Run("table", func(t *testing.T) {
		u := open(t, Options{Source: source(t, "testdata/table.tsx")})
		var scores []string
		for i := range 100 {
			scores = append(scores, fmt.Sprint(i))
		}
		u.click(el("#sort"))
		u.Expect("[..."+shadow+`.querySelectorAll("td + td")].map((td) => td.textContent)`, strings.Join(scores, ","))
		u.click(el("#sort"))
		u.sees("td + td", "99")
	})

	t.Run("chart", func(t *testing.T) {
		u := open(t, Options{Source: source(t, "../examples/live/dashboard.tsx"), Name: "dashboard.tsx"})
		testbrowser.Run(u.Tab, chromedp.EmulateViewport(760, 450))
		width := ".getBoundingClientRect().width"
		u.Expect(el(".recharts-wrapper > svg")+"?"+width+" === "+el(".recharts-responsive-container")+width, "true")
		u.click(el("button:nth-of-type(2)"))
		u.Expect(el(".recharts-area-curve")+`?.getAttribute("d").split("C").length`, "30")
		u.Expect(el("svg.lucide path")+".getBBox().width > 0 && "+el("#fade")+" instanceof SVGLinearGradientElement", "true")
		u.hover(el(".recharts-wrapper"))
		u.sees(".recharts-tooltip-label", "15")
		u.Screenshot("live")
		if refused := (<-u.mounts).Violations(); len(refused) > 0 {
			t.Errorf("an honest chart was refused %q", refused)
		}
	})

	t.Run("menu and slider", func(t *testing.T) {
		u := open(t, Options{Source: source(t, "testdata/menu.tsx"), AllowFocus: true})
		u.click(el("#size"))
		u.sees("output", "apple 5")
		u.click(el("#fruit"))
		u.Expect("Math.abs("+el("[role=listbox]")+"?.getBoundingClientRect().y - "+el("#fruit")+".getBoundingClientRect().bottom) < 12", "true")
		u.Screenshot("menu")
		u.click(el("[data-pear]"))
		u.sees("output", "pear 5")
		u.click(el("#fruit"))
		u.sees("[role=listbox]", "ApplePear")
		u.click(`document.querySelector("#box")`)
		u.Expect(el("[role=listbox]"), "null")
	})

	t.Run("timer and reload", func(t *testing.T) {
		u := open(t, Options{Source: source(t, "testdata/timer.tsx")})
		u.sees("p", "Lift-off")
		reload := func(source string) {
			if err := u.handler.Reload(source); err != nil {
				t.Fatal(err)
			}
		}
		reload("\nexport default <")
		u.Expect(`document.querySelector("#why").textContent.slice(0, 7)`, "line 2:")
		reload("export default () => <p>mended</p>")
		u.sees("p", "mended")
	})

	t.Run("forbidden", func(t *testing.T) {
		trap := testbrowser.Trap(t)
		u := open(t, Options{Source: source(t, "testdata/forbidden.tsx"), Props: map[string]string{"trap": trap}})
		u.sees("output", "TypeError")
		u.Eval(`["click", "keydown", "mousedown", "pointerdown", "input"].map((type) => addEventListener(type, () => window.bubbled = type))`)
		// The allowlist must do the work alone: the CSP behind it has nothing to report.
		u.Eval(`new ReportingObserver((reports) => window.blocked = reports[0].body.blockedURL, { buffered: true }).observe()`)
		for _, selector := range []string{"#handler", "#script-link", "#link", "#submit", "form input", "#restart"} {
			u.click(el(selector))
			u.keys("a")
		}
		u.sees("output", "clicked")
		u.Screenshot("forbidden")
		u.Expect(`[window.ran, window.bubbled, window.blocked, location.pathname]`, ",,,/any/path")
		u.Expect(el("script, iframe, object, embed, style, link, meta, base, video, input[type], image, use, foreignObject, [src], [onclick]"), "null")
		u.Expect(`document.querySelector("#link").href`, trap+"/link")
		u.Expect("getComputedStyle("+el("#cover")+").position + document.elementFromPoint(5, 5).localName", "fixedheader")
		refused := (<-u.mounts).Violations()
		u.Expect(`document.querySelectorAll("#violations li").length`, fmt.Sprint(len(refused)))
		for _, want := range strings.Fields(`<script> <iframe> <style> onclick password file href src style class fill action`) {
			if !strings.Contains(strings.Join(refused, "\n"), want) {
				t.Errorf("no violation names %s: %q", want, refused)
			}
		}
	})

	t.Run("embedded by a listed origin only", func(t *testing.T) {
		var page string
		host := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<!doctype html><iframe src="%s"></iframe>`, page)
		})
		listed, other := httptest.NewUnstartedServer(host), httptest.NewUnstartedServer(host)
		defer listed.Close()
		defer other.Close()
		mounts := make(chan *Component, 2)
		_, page = serve(t, HandlerOptions{
			Component: Options{Source: onClick("")}, FrameOrigins: []string{"http://" + listed.Listener.Addr().String()},
			OnMount: func(_ *http.Request, c *Component) { mounts <- c },
		})
		listed.Start()
		other.Start()
		for url, want := range map[string]bool{listed.URL: true, other.URL: false} {
			frames := testbrowser.Run(browser.Open(t, url), func(ctx context.Context, target *chromedp.Target) ([]*cdppage.FrameTree, error) {
				tree, err := cdp.Call(ctx, target, cdppage.GetFrameTree, cdp.Empty{})
				return tree.FrameTree.ChildFrames, err
			})
			// A refused frame holds an error page, which may be in another process and so not listed.
			if shown := len(frames) == 1 && frames[0].Frame.URL == page; shown != want {
				t.Errorf("%s: shown is %v", url, shown)
			}
		}
		select {
		case <-mounts:
		case <-time.After(time.Minute):
			t.Error("the framed page did not connect")
		}
	})

	t.Run("listed image origin", func(t *testing.T) {
		asked, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		images := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if cancel(); r.Referer() != "" {
				t.Errorf("the image's server was told %s", r.Referer())
			}
		}))
		defer images.Close()
		open(t, Options{Source: `export default () => <img src="` + images.URL + `/a.png" />`, ImageOrigins: []string{images.URL}})
		if <-asked.Done(); !errors.Is(asked.Err(), context.Canceled) {
			t.Error("the image was not loaded")
		}
	})
}
