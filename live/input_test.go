package live

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cellblock-run/cellblock/internal/host/check/tree"
	"github.com/cellblock-run/cellblock/internal/testing/testbrowser"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// holdUp keeps the component from its input until then has returned, as a long render would.
func holdUp(c *Component, then func()) {
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	then()
}

func (u user) paste(text string) { u.Eval(`document.execCommand("insertText", false, ` + text + `)`) }

func TestInputInChromium(t *testing.T) {
	browser := testbrowser.Start(t)
	open := func(t *testing.T, width int64, options Options) (user, *Component) {
		mounts := make(chan *Component, 8)
		h, url := serve(t, HandlerOptions{Component: options, OnMount: func(_ *http.Request, c *Component) { mounts <- c }})
		u := user{Tab: browser.Open(t, url), handler: h, mounts: mounts}
		testbrowser.Run(u.Tab, chromedp.EmulateViewport(width, 700))
		u.Expect(state, "live")
		return u, <-mounts
	}
	const focused = shadow + ".activeElement?.id"

	onBothScreens(t, browser, "behind a slow render", func(t *testing.T, open opener) {
		var mu sync.Mutex
		var edits int
		var keys string
		u, c := open(Options{Source: source(t, "testdata/typing.tsx"), Props: map[string]int{"delay": 30}, OnEmit: func(_ *Component, e Emitted) {
			mu.Lock()
			defer mu.Unlock()
			var key string
			if e.Name == "edit" {
				edits++
			} else if json.Unmarshal(e.Data, &key) == nil {
				keys += key
			}
		}})
		const sentence = "the quick brown fox jumps over a lazy dog"
		u.click(el("#text"))
		holdUp(c, func() {
			u.keys(sentence)
			u.Expect(el("#text")+".value", sentence)
			u.keys("\r")
		})
		u.sees("output", "|"+sentence+"|||0")
		u.Expect(el("button")+".disabled", "true")
		holdUp(c, func() {
			u.paste(`"pasted"`)
			u.keys("\r")
		})
		sent := "|" + sentence + ",pasted|"
		u.sees("output", sent+"||0")
		mu.Lock()
		if edits > 10 || !strings.HasPrefix(keys, sentence+"Enter") {
			t.Errorf("got %d edits, and the keys %q", edits, keys)
		}
		mu.Unlock()

		holdUp(c, func() { u.keys("\t12a34b5\tred,green,\t" + strings.Repeat(kb.ArrowRight, 20)) })
		u.sees("output", sent+"12345|red,green|20")
		u.Expect(el("#digits")+".value + "+el("#tag")+".value + "+el("#scale")+".value", "1234520")
		mu.Lock()
		if edits > 20 {
			t.Errorf("got %d edits with the slider's", edits)
		}
		mu.Unlock()

		u.click(el("#text"))
		u.keys("a")
		u.paste(`"x".repeat(2 ** 20)`)
		u.keys("b")
		u.sees("output", "ab"+sent+"12345|red,green|20")
		u.Expect(`document.querySelector("#error").textContent.includes("too much text")`, "true")
	})

	for _, width := range []int64{1000, 390} {
		t.Run(fmt.Sprint("keys on the window at ", width), func(t *testing.T) {
			u, _ := open(t, width, Options{Source: source(t, "testdata/keys.tsx")})
			const scrolled = `document.querySelector("#box > div").scrollTop`
			u.keys(kb.ArrowDown + " ")
			seen := "+ArrowDown-ArrowDown+Space-Space"
			u.sees("output", seen)
			u.Expect(scrolled, "0")
			u.keys(kb.PageDown)
			u.Expect(scrolled+" > 300", "true")
			u.Eval(shadow + `.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "w", code: "KeyW", bubbles: true })) + dispatchEvent(new Event("blur"))`)
			u.sees("output", seen+"+PageDown-PageDown+KeyW-KeyW")
		})

		t.Run(fmt.Sprint("menu and dialog by keyboard at ", width), func(t *testing.T) {
			u, c := open(t, width, Options{Source: source(t, "testdata/keyboard.tsx"), AllowFocus: true})
			u.Eval(el("#menu") + ".focus()")
			u.keys("\r")
			u.Expect(shadow+".activeElement?.textContent", "apple")
			u.keys(kb.ArrowDown)
			u.Expect(shadow+".activeElement?.textContent", "pear")
			u.Screenshot(fmt.Sprint("keyboard-menu-", width))
			holdUp(c, func() { u.keys(kb.ArrowDown + "\r") })
			u.sees("output", "plum/")
			u.Expect(focused, "cb-menu")
			u.keys("\t")
			holdUp(c, func() { u.keys("\rear") })
			u.Expect(focused, "cb-name")
			u.keys("ly")
			u.Expect(el("#name")+".value", "early")
			u.Screenshot(fmt.Sprint("keyboard-dialog-", width))
			u.keys(kb.Escape)
			u.Expect(focused, "cb-rename")
			u.sees("output", "plum/early")
			if slices.Contains(c.Violations(), focusElsewhere) {
				t.Errorf("got %q", c.Violations())
			}
		})
	}

	t.Run("a focus that the browser can't follow takes no keys", func(t *testing.T) {
		u, _ := open(t, 1000, Options{AllowFocus: true, Source: `export default function App() {
			const [text, setText] = useState("");
			const edit = ({ target }) => { setText(target.value); target.nextSibling.focus() };
			return <p><input id="a" value={text} onChange={edit} /><button hidden /><output onPointerMove={({ target }) => target.setAttribute("title", "hovered")}>{text}</output></p> }`})
		u.click(el("#a"))
		u.keys("a")
		u.sees("output", "a")
		// The page sends a movement only once it has heard all that went before.
		u.hover(el("output"))
		u.Expect(el("output")+".title", "hovered")
		u.keys("b")
		u.sees("output", "ab")
	})

	t.Run("a canvas game's keys don't scroll", func(t *testing.T) {
		u, _ := open(t, 390, Options{Source: `export default function Game() {
			const [seen, setSeen] = useState("");
			useEffect(() => { addEventListener("keyup", (e) => setSeen((all) => all + e.code)); addEventListener("keydown", () => {}) }, []);
			return <div className="h-[4000px]"><canvas /><output>{seen}</output></div> }`})
		u.keys(kb.ArrowDown + " ")
		u.sees("output", "ArrowDownSpace")
		u.keys("a")
		u.sees("output", "ArrowDownSpaceKeyA")
		u.Expect(`document.querySelector("#box > div").scrollTop`, "0")
	})

	onBothScreens(t, browser, "focus is not taken", func(_ *testing.T, open opener) {
		u, _ := open(Options{Source: `export default () => <input id="a" autoFocus />`, AllowFocus: true})
		u.Expect(`document.querySelector("#violations").textContent.includes("`+focusElsewhere+`")`, "true")
		u.Expect(shadow+".activeElement", "null")
		u.keys("hi")
		u.Expect(el("#a")+".value", "hi")
	})
}

func TestAForbiddenFocusIsAViolation(t *testing.T) {
	c := mounted(t, Options{Source: onClick(`document.querySelector("button").focus()`)})
	if do(t, c, "button", click); !slices.Equal(c.Violations(), []string{focusForbidden}) {
		t.Errorf("got %q", c.Violations())
	}
}

// FuzzInput has a page and a worker both say what they like about input.
func FuzzInput(f *testing.F) {
	f.Add(`{"type":"keyup","target":9,"seq":1,"scrolls":true}`, `{"waiting":-4,"unused":[1,2]}`)
	f.Add(`{"type":"focusrefused","seq":-7}`, `{"waiting":9e9,"unused":`+list(300, "#")+`}`)
	f.Fuzz(func(t *testing.T, sent, update string) {
		var event pageEvent
		c, _, err := lie(t, Options{}, update)
		if err != nil || json.Unmarshal([]byte(sent), &event) != nil {
			return
		}
		var u wire.Update
		_ = json.Unmarshal([]byte(update), &u) // the supervisor has read it
		var got batch
		holdUp(c, func() {
			if kept, _, end := c.checker.Apply(u); end == nil && (kept.Waiting < 0 || len(kept.Unused) > wire.MaxUnused) {
				t.Errorf("kept %d, and %d keys", kept.Waiting, len(kept.Unused))
			}
			err = json.Unmarshal((&feed{c: c, p: &page{}, next: &event}).collect(), &got)
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, data := range got.Events {
			if json.Unmarshal(data, &event) != nil || event.Type == focusRefused || event.Target != tree.Root && !c.shows(event.Target) {
				t.Errorf("the guest got %s", data)
			}
		}
	})
}

func TestAStopNamesAPagesLoop(t *testing.T) {
	c := mounted(t, Options{Name: "page.html", Budgets: Budgets{Boot: roomy.Boot, Entry: time.Second},
		Source: "<!doctype html><button onclick='spin()'>Go</button><script>\nfunction spin() {\n  while(true){}\n}</script>"})
	err := c.Dispatch(t.Context(), Event{Type: "click", Target: find(t, c, "button").ID})
	if err == nil || !strings.HasPrefix(err.Error(), "line 3: The component froze") {
		t.Errorf("got %v", err)
	}
}
