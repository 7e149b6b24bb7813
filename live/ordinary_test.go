package live

import (
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/cellblock-run/cellblock/internal/testing/testbrowser"
)

// hold keeps a key down until then has returned.
func (u user) hold(key string, then func()) {
	command(u, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Key: key, Code: key})
	then()
	command(u, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyUp", Key: key, Code: key})
}

func TestOrdinaryUseInChromium(t *testing.T) {
	browser := testbrowser.Start(t)

	onBothScreens(t, browser, "a canvas game is steered by keys", func(t *testing.T, open opener) {
		// The default share, over a window that the game outlasts.
		budgets := Budgets{Boot: roomy.Boot, Entry: roomy.Entry, Window: 500 * time.Millisecond}
		u, c := open(Options{Source: source(t, "testdata/game.jsx"), Props: map[string]string{"sprite": blue(t, 20, 20)[0]}, Budgets: budgets})
		const ship, space, gold = "0,128,255,255", "17,34,51,255", "255,215,0,255"
		at := func(x, y int, want string) { u.Expect(pixel(el("canvas"), x+10, y+10), want) }
		at(0, 0, ship)
		u.hold("ArrowRight", func() { at(300, 0, ship) })
		at(0, 0, space)
		at(300, 200, gold)
		u.picture("game")
		u.hold("ArrowDown", func() { u.sees("p", "Score: 1") })
		at(300, 200, ship)
		for before := c.worker.CPUTime(); c.Err() == nil && c.worker.CPUTime()-before < 300*time.Millisecond; {
			at(300, 200, ship)
		}
		u.Expect(state+" + "+violationsShown+` + document.querySelector("#box > div").scrollTop`, "live0")
	})

	onBothScreens(t, browser, "typing and dragging a slider beside a chart", func(t *testing.T, open opener) {
		u, _ := open(Options{Source: source(t, "testdata/sales.jsx"), Budgets: Budgets{Boot: roomy.Boot, Entry: roomy.Entry}})
		const sentence = "sales by month, in thousands of kilos"
		u.click(el("#title"))
		u.keys(sentence)
		if got := u.Eval(el("#title") + ".value"); got != sentence {
			t.Errorf("the field has %q", got)
		}
		u.dragTo(el("#months"), el("output"))
		u.sees("h1", sentence)
		u.sees("output", "12")
		u.Expect(shadow+`.querySelectorAll(".recharts-bar-rectangle path").length`, "12")
		u.picture("sales")
		u.Expect(state+" + "+violationsShown, "live")
	})

	onBothScreens(t, browser, "a stop is told in words", func(_ *testing.T, open opener) {
		u, _ := open(Options{Source: onClick("for (;;);") + "\ndocument.body.className = '[&_button]:p-9'", Budgets: Budgets{Boot: roomy.Boot, Entry: time.Second}})
		u.click(el("button"))
		const why = `document.querySelector("#why")`
		u.Expect(why+`.textContent.split(".")[0]`, "line 2: The component froze: it was busy for more than 1s without a break")
		u.Expect(why+".scrollWidth <= "+why+".clientWidth && "+why+".getBoundingClientRect().right <= innerWidth", "true")
		u.picture("stop")
		u.click(`document.querySelector("#restart")`)
		u.Expect(state, "live")
	})

	onBothScreens(t, browser, "Tailwind 3's other opacities", func(_ *testing.T, open opener) {
		u, _ := open(Options{Source: `export default () => <div className="m-4 space-y-4">
			<p id="ring" className="p-2 ring-8 ring-[#ff0000] ring-opacity-25">Ring</p>
			<ul className="divide-y-8 divide-black divide-opacity-20"><li>One</li><li>Two</li></ul>
			<input className="border p-2 placeholder-[#0000ff] placeholder-opacity-40" placeholder="Placeholder" /></div>`})
		u.Expect("getComputedStyle("+el("#ring")+`).boxShadow.includes("color(srgb 1 0 0 / 0.25) 0px 0px 0px 8px")`, "true")
		u.Expect("getComputedStyle("+el("li")+").borderBottom", "8px solid color(srgb 0 0 0 / 0.2)")
		u.Expect("getComputedStyle("+el("input")+`, "::placeholder").color`, "color(srgb 0 0 1 / 0.4)")
		u.picture("opacities")
	})

	onBothScreens(t, browser, "a handler that will never run is listed", func(_ *testing.T, open opener) {
		u, _ := open(Options{Source: `export default function App() { const [armed, arm] = useState(false);
			return <button className="m-4 border p-2" onClick={() => arm(true)} onCopy={armed ? () => {} : undefined}>Arm</button> }`})
		u.Expect(violationsShown, "")
		u.click(el("button"))
		u.Expect(violationsShown, "The copy event is not relayed, so its handler never runs")
		u.click(`document.querySelector("#count")`)
		u.picture("unrelayed")
	})
}
