package live

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cellblock-run/cellblock/internal/testing/testbrowser"
)

const violationsShown = `document.querySelector("#violations").textContent`

type screen struct {
	name  string
	width int64
	ratio float64
}

var screens = []screen{{"desktop", 1000, 1}, {"phone", 375, 3}}

// A viewer is a user at one of the screens.
type viewer struct {
	user
	screen
}

func (v viewer) picture(name string) { v.Screenshot(name + "-" + v.name) }

// openAt sizes the tab before it loads the page, so that the component's first render is for that screen.
func openAt(t *testing.T, browser *testbrowser.Tab, s screen, options Options) (viewer, *Component) {
	mounts := make(chan *Component, 8)
	h, url := serve(t, HandlerOptions{Component: options, OnMount: func(_ *http.Request, c *Component) { mounts <- c }})
	u := user{browser.Open(t, "about:blank"), h, mounts}
	testbrowser.Run(u.Tab, chromedp.EmulateViewport(s.width, 660, chromedp.EmulateScale(s.ratio)))
	testbrowser.Run(u.Tab, chromedp.Navigate(url))
	u.Expect(state, "live")
	return viewer{u, s}, <-mounts
}

type opener func(Options) (viewer, *Component)

func onBothScreens(t *testing.T, browser *testbrowser.Tab, name string, test func(*testing.T, opener)) {
	for _, s := range screens {
		t.Run(name+" on a "+s.name, func(t *testing.T) {
			test(t, func(options Options) (viewer, *Component) { return openAt(t, browser, s, options) })
		})
	}
}
