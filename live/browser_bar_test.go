package live

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cellblock-run/cellblock/internal/testing/testbrowser"
)

func command[P any](u user, method cdp.Command[P, cdp.Empty], params P) {
	testbrowser.Run(u.Tab, func(ctx context.Context, target *chromedp.Target) (cdp.Empty, error) {
		return cdp.Call(ctx, target, method, params)
	})
}

func inBar(selector string) string {
	return fmt.Sprintf("document.querySelector(%q)", "#offers "+selector)
}

func (u user) wheel(element string, down float64) {
	x, y := u.centre(element)
	// The typed parameters leave out a delta of zero, which Chromium requires.
	untyped := cdp.Command[map[string]any, cdp.Empty]{Method: input.CommandDispatchMouseEvent}
	command(u, untyped, map[string]any{"type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": down})
}

func (u user) dragTo(from, to string) {
	u.hover(from)
	x, y := u.centre(from)
	toX, toY := u.centre(to)
	mouse := func(kind input.DispatchMouseEventType, x, y float64) {
		command(u, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: x, Y: y, Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1})
	}
	mouse(input.DispatchMouseEventTypeMousePressed, x, y)
	for step := 1.0; step <= 6; step++ {
		mouse(input.DispatchMouseEventTypeMouseMoved, x+(toX-x)*step/6, y+(toY-y)*step/6)
	}
	mouse(input.DispatchMouseEventTypeMouseReleased, toX, toY)
}

func TestGesturesAndTheBarInChromium(t *testing.T) {
	browser := testbrowser.Start(t)
	for screen, width := range map[string]int64{"desktop": 1000, "phone": 375} {
		open := func(t *testing.T, options Options) user {
			h, url := serve(t, HandlerOptions{Component: options})
			u := user{Tab: browser.Open(t, url), handler: h}
			testbrowser.Run(u.Tab, chromedp.EmulateViewport(width, 660, chromedp.EmulateTouch))
			command(u, cdppage.BringToFront, cdp.Empty{})
			return u
		}
		const lastViolation = `document.querySelector("#violations li:last-child")?.textContent`

		t.Run("gestures on a "+screen, func(t *testing.T) {
			u := open(t, Options{Source: source(t, "testdata/gestures.tsx")})
			u.wheel(el("ul"), 48)
			u.sees("#at", "48 0 0")
			u.click(el("#more"))
			u.sees("#at", "864 0 0")
			u.click(el("#find"))
			u.sees("#at", "120 0 0")

			u.dragTo(el("#card"), el("#closed"))
			u.sees("output", "ended none")
			u.dragTo(el("#card"), el("#done"))
			u.sees("output", "ended move")
			x, y := u.centre(el("#done"))
			outside := &input.DragData{Items: []*input.DragDataItem{{MimeType: "text/plain", Data: "a secret"}}, DragOperationsMask: 1}
			for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
				command(u, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: x, Y: y, Data: outside})
			}
			u.Expect(lastViolation, "drop: files and text from outside the component are not passed on")
			u.sees("#done", "Done: milk")

			u.hover(el("#pad"))
			x, y = u.centre(el("#pad"))
			testbrowser.Run(u.Tab, chromedp.MouseClickXY(x, y, chromedp.ButtonRight))
			u.sees("output", "menu 2")
			for element, prevented := range map[string]string{"#pad": "true", "#at": "false"} {
				u.hover(el(element))
				u.Expect("!"+el(element)+`.dispatchEvent(new MouseEvent("contextmenu", { bubbles: true, cancelable: true }))`, prevented)
			}

			command(u, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: 50, Y: y}}})
			u.sees("output", "start 1")
			command(u, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchMove", TouchPoints: []*input.TouchPoint{{X: 150, Y: y}}})
			u.sees("output", "move 150")
			command(u, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}})
			u.sees("output", "move 150 end 0 150")

			for _, want := range []string{"open true", "open false"} {
				u.click(el("summary"))
				u.sees("output", want)
			}
			u.click(el("#measure"))
			u.sees("output", u.Eval(el("textarea")+".scrollHeight"))

			u.click(el("#down"))
			u.sees("#at", "120 50 0")
			// Once the component has prevented one turn of the wheel, the page prevents the next.
			u.Eval(el("#pad") + `.dispatchEvent(new WheelEvent("wheel", { bubbles: true, deltaY: 1 }))`)
			u.sees("#at", "120 50 1")
			u.wheel(el("#pad"), 30)
			u.sees("#at", "120 50 31")
			u.Screenshot("gestures-" + screen)
		})

		t.Run("offers on a "+screen, func(t *testing.T) {
			u := open(t, Options{Source: source(t, "testdata/offers.tsx")})
			u.click(el("#alert"))
			u.Expect(inBar("pre")+"?.textContent", "<b>Saved</b>\nAll of it")
			u.keys(kb.Enter)
			u.sees("output", "alert undefined")
			for button, want := range map[string]string{".yes": "confirm true", ".no": "confirm false"} {
				u.click(el("#confirm"))
				u.click(inBar(button))
				u.sees("output", want)
			}

			u.click(el("#copy"))
			u.click(el("#blob"))
			u.Expect(inBar("form + form pre")+"?.textContent", "table.csv")
			u.Screenshot("offers-" + screen)
			folder := t.TempDir()
			command(u, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
			u.click(inBar("form + form .yes:enabled"))
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
				if saved, err := os.ReadFile(filepath.Join(folder, "table.csv")); string(saved) == "é,b\n\x00\xff" {
					break
				} else if time.Now().After(deadline) {
					t.Fatalf("the file has %q (%v)", saved, err)
				}
			}
			u.click(inBar(".yes:enabled"))

			u.click(el("#prompt"))
			u.Expect(inBar("input")+"?.value", "Ada")
			u.Screenshot("prompt-" + screen)
			command(u, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}})
			u.keys(kb.Enter)
			u.sees("output", "prompt naïve <i>text</i>")
			u.click(el("#prompt"))
			u.Expect(inBar("input")+"?.value", "Ada")
			u.keys(kb.Escape)
			u.sees("output", "prompt null")

			u.click(el("#plain"))
			u.click(el("#prevented"))
			u.sees("output", "prevented")
			u.Expect(`document.querySelector("#link").href`, "https://example.com/plain")
			u.click(el("#data"))
			u.Expect(inBar("pre")+"?.textContent", "note.txt")
		})
	}

	t.Run("a question before the first render, and a restart during it", func(t *testing.T) {
		_, url := serve(t, HandlerOptions{Component: Options{Source: "const name = prompt('Who?', 'Ada'); export default () => <p>{name}</p>"}})
		u := user{Tab: browser.Open(t, url)}
		u.Expect(inBar("input")+"?.value", "Ada")
		u.Eval(inBar("input") + `.value = "old"`)
		u.click(`document.querySelector("#restart")`)
		u.Expect(inBar("input")+"?.value", "Ada")
		u.click(inBar(".yes"))
		u.sees("p", "Ada")
	})

	t.Run("an answer behind more events than can wait", func(t *testing.T) {
		_, url := serve(t, HandlerOptions{Component: Options{Source: onClick("show(`${confirm('Sure?')}`)")}})
		u := user{Tab: browser.Open(t, url)}
		u.Expect(state, "live")
		u.Eval("(() => { " + el("button") + ".click(); for (let i = 0; i < 1000; i++) " + el("button") + `.dispatchEvent(new MouseEvent("dblclick", { bubbles: true })) })()`)
		u.click(inBar(".yes"))
		u.sees("button", "true")
	})
}
