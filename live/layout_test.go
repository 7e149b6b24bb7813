package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check"
	"github.com/cellblock-run/cellblock/internal/testing/liar"
	"github.com/cellblock-run/cellblock/internal/testing/testbrowser"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/ipc"
)

func TestLayoutInChromium(t *testing.T) {
	browser := testbrowser.Start(t)
	open := func(t *testing.T, name, text string) (user, *Component) {
		mounts := make(chan *Component, 8)
		options := Options{Name: name, Source: text, AllowFocus: true}
		h, url := serve(t, HandlerOptions{Component: options, OnMount: func(_ *http.Request, c *Component) { mounts <- c }})
		u := user{browser.Open(t, url), h, mounts}
		u.Expect(state, "live")
		return u, <-mounts
	}

	t.Run("page", func(t *testing.T) {
		u, c := open(t, "layout.html", source(t, "testdata/layout.html"))
		u.sees("#sizes", "20,10px,15,outer,47,70,50,inner,0")
		u.sees("#shape", "70,40,30,20,2,150")
		u.Expect("getComputedStyle("+el("#old")+").color", "rgb(0, 128, 0)")
		u.Expect("getComputedStyle("+el("#tried")+").fontSize", "13px")
		u.Expect(el("#relative")+`.matches(":any-link")`, "true")

		u.hover(el("#held"))
		u.sees("#crossed", "mouseenter ")
		u.dragTo(el("#held"), el("#other"))
		u.hover(el("#go"))
		u.sees("#crossed", "mouseenter pointerleave ")
		u.Expect("getSelection().type === 'Range'", "false")
		u.Expect(el("#pad")+".title", "0")

		// The dialog holds the entry where a style has been set only to measure.
		u.click(el("#go"))
		u.Expect(inBar("pre")+"?.textContent", "70")
		u.Expect(el("#folded")+".offsetHeight", "0")
		u.Expect(inBar(".yes")+".disabled", "false")
		u.click(inBar(".yes"))
		u.sees("#tried", "70,0")
		if refused := c.Violations(); len(refused) > 0 {
			t.Errorf("refused %q", refused)
		}
		u.click(el("#relative"))
		u.Expect(`document.querySelector("#violations").textContent.includes('"/pricing" is not offered')`, "true")

		u.sees("#seen", "false ")
		u.Eval(el("#far") + ".scrollIntoView()")
		u.sees("#seen", "false true ")
		testbrowser.Run(u.Tab, chromedp.EmulateViewport(290, 700))
		u.sees("#narrow", "true")
	})

	t.Run("libraries", func(t *testing.T) {
		u, c := open(t, "layout.tsx", source(t, "testdata/layout.tsx"))
		// Recharts keeps the top label inside the chart, by half of the 24 pixels that it measures.
		u.Expect("[..."+shadow+`.querySelectorAll("text")].at(-1)?.getAttribute("y")`, "12")

		u.click(el("textarea"))
		u.keys("one two three")
		u.Expect(el("textarea")+".offsetHeight + ' ' + "+el("textarea")+".scrollTop", "68 0")
		u.keys("\r")
		u.Expect(el("textarea")+".offsetHeight + ' ' + "+el("textarea")+".scrollTop", "38 0")

		u.dragTo(el("#one"), el("#three"))
		u.sees("output", "three")

		u.hover(el("#grows"))
		u.Expect(el("#grows")+".getBoundingClientRect().width", "120")
		u.click(el("#grows"))
		u.Expect("getComputedStyle("+el("[data-sonner-toast]")+" ?? document.body).color", "rgb(0, 138, 46)")

		u.Eval(fmt.Sprintf(`window.places = new Set(), new MutationObserver(() => {
			const tip = %s?.getBoundingClientRect(), help = %s.getBoundingClientRect();
			if (tip?.y > help.y) places.add(Math.abs(tip.x + tip.width / 2 - help.x - help.width / 2) < 1);
		}).observe(%s, { subtree: true, attributes: true, childList: true })`, el("#tip"), el("#help"), shadow))
		u.click(el("#help"))
		u.Expect("[...places]", "true")
		if refused := c.Violations(); len(refused) > 0 {
			t.Errorf("refused %q", refused)
		}
	})

	t.Run("a press waits for the timers of the last", func(t *testing.T) {
		u, c := open(t, "a.html", `<button id=a onclick="setTimeout(() => window.addEventListener('pointerdown', () => b.textContent = 'closed'))">Open</button><p id=b>open</p>`)
		holdUp(c, func() {
			u.click(el("#a"))
			u.click(el("#b"))
		})
		u.sees("#b", "closed")
	})

	t.Run("past the cap", func(t *testing.T) {
		u, c := open(t, "a.html", `<p id=a></p><script>
			for (let i = 1; i <= 300; i++) a.style.width = i + "px", a.textContent = a.offsetWidth</script>`)
		u.sees("#a", "256")
		if refused := c.Violations(); len(refused) != 1 || !strings.Contains(refused[0], "past 256 measurements") {
			t.Errorf("refused %q", refused)
		}
	})
}

// asking mounts a worker that asks a question, and then goes on with `next`. Its page knows no element.
func asking(t *testing.T, question string, next ipc.Message) (shown []pageMessage, err error) {
	options, err := Options{Budgets: roomy, display: &display{gauge: newGauge()}}.settled()
	if err != nil {
		t.Fatal(err)
	}
	c := &Component{options: options, show: func(m pageMessage) {
		if shown = append(shown, m); m.Question != nil {
			options.display.gauge.answered([]byte("[]"))
		}
	}}
	t.Cleanup(func() { c.Close() })
	worker := liar.New(ipc.Message{Kind: wire.KindMeasure, Blob: []byte(question)}, next)
	err = c.boot(t.Context(), func() (*check.Conn, error) { return &check.Conn{Worker: worker}, nil })
	return shown, err
}

var emptyUpdate = ipc.Message{Kind: wire.KindUpdate, Blob: []byte("{}")}

func TestTheSupervisorKeepsTheCapsOnQuestions(t *testing.T) {
	for question, next := range map[string]ipc.Message{
		`{}`: {Kind: wire.KindMeasure, Blob: []byte("{}")},
		`{"question":{"ids":` + list(257, "#") + `}}`:             emptyUpdate,
		`{"question":{"canvases":` + list(1025, "[#,1,1]") + `}}`: emptyUpdate,
		`{"set":[{"id":1,"tag":"div","kids":[1]}]}`:               emptyUpdate,
		`{"question":{"ids":["a"]}}`:                              emptyUpdate,
	} {
		_, err := asking(t, question, next)
		if why, ok := errors.AsType[*Stopped](err); !ok || why.Outcome.Reason != cell.KilledProtocol {
			t.Errorf("%.60s: got %v", question, err)
		}
	}
}

func TestAPageThatDoesNotAnswerIsNotAskedAgain(t *testing.T) {
	g := newGauge()
	go func() { g.stalled <- struct{}{} }()
	if g.await(t.Context(), time.Hour) != nil || g.ready() {
		t.Error("a page whose answer is behind its events can still be asked")
	}
	if g.answered([]byte("[]")); !g.ready() || g.await(t.Context(), 0) != nil {
		t.Error("a late answer was not discarded")
	}
}

func FuzzMeasure(f *testing.F) {
	f.Add(`{"set":[{"id":1,"tag":"div","kids":[2,3]},{"id":2,"tag":"script"},{"id":3,"tag":"p","attrs":["onclick","a"]}],"question":{"ids":[2,3]}}`)
	f.Add(`{"styles":{"sheets":["p{background:url(a)}"]},"question":{"point":[1,2],"canvases":[[1,2,3]],"other":"url(a)"}}`)
	f.Fuzz(func(t *testing.T, question string) {
		shown, err := asking(t, question, emptyUpdate)
		if err != nil {
			return
		}
		if len(shown) != 2 || !shown[0].Midway || shown[0].Question == nil || !shown[1].Settled {
			t.Fatalf("the page got %+v", shown)
		}
		var m wire.Measure
		_ = json.Unmarshal([]byte(question), &m) // the supervisor has read it
		update, _ := json.Marshal(wire.Update{Set: m.Set, Styles: m.Styles})
		c, _, err := lie(t, Options{}, string(update))
		if err != nil {
			t.Fatal(err)
		}
		// A question passes on no more than an update would.
		for _, e := range shown[0].Set {
			if want, _ := c.checker.Tree.Shown(e.ID); fmt.Sprint(e) != fmt.Sprint(want) {
				t.Errorf("the page got %v, want %v", e, want)
			}
		}
		if styles := shown[0].Styles; styles != nil && fmt.Sprint(*styles) != fmt.Sprint(c.checker.Styles.Shown) {
			t.Errorf("the page got %v", *styles)
		}
	})
}
