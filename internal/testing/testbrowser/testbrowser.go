// Package testbrowser drives a real Chromium for tests.
package testbrowser

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// patience is long, because a passing test never waits it out.
const patience = 90 * time.Second

// Tab is a browser tab. Its methods fail the test on any error.
type Tab struct {
	t   testing.TB
	ctx context.Context
	// Close closes the tab, as a user would.
	Close context.CancelFunc
}

// Start starts Chromium from PATH.
func Start(t testing.TB) *Tab {
	t.Helper()
	ctx, cancel, err := Allocate(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cancel)
	return (&Tab{ctx: ctx}).Open(t, "about:blank")
}

// Allocate gives a context whose first tab starts Chromium.
func Allocate(ctx context.Context) (context.Context, context.CancelFunc, error) {
	var path string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, _ = exec.LookPath(name); path != "" {
			break
		}
	}
	if path == "" {
		return nil, nil, errors.New("this needs Chromium, and there is none on PATH")
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1000, 760),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// Tests talk to their own loopback servers only.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// Sandboxed frames then stay in their page's process, where a test can look inside them.
		chromedp.Flag("disable-features", "Translate,IsolateSandboxedIframes"),
	})
	ctx, cancel := chromedp.NewExecAllocator(ctx, options...)
	return ctx, cancel, nil
}

// Open opens url in a new tab of the same browser, for the length of t.
func (tab *Tab) Open(t testing.TB, url string) *Tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(tab.ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx, chromedp.Navigate(url)); err != nil {
		t.Fatal(err)
	}
	return &Tab{t: t, ctx: ctx, Close: cancel}
}

// Run runs an action and returns its result.
func Run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		tab.t.Fatal(err)
	}
	return result
}

// Eval gives an expression's value as text.
func (tab *Tab) Eval(expression string) string {
	tab.t.Helper()
	return Run(tab, chromedp.Evaluate[string]("String("+expression+")"))
}

// Expect waits for an expression to have a value.
func (tab *Tab) Expect(expression, want string) {
	tab.t.Helper()
	var got string
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if got = tab.Eval(expression); got == want {
			return
		}
	}
	tab.t.Fatalf("%s: got %q, want %q\nthe page says: %s", expression, got, want, tab.Eval("document.body.innerText"))
}

// Screenshot writes the tab to $CELLBLOCK_SCREENSHOTS/name.png, if that is set.
func (tab *Tab) Screenshot(name string) {
	tab.t.Helper()
	if dir := os.Getenv("CELLBLOCK_SCREENSHOTS"); dir != "" {
		if err := os.WriteFile(dir+"/"+name+".png", Run(tab, chromedp.CaptureScreenshot()), 0o644); err != nil {
			tab.t.Fatal(err)
		}
	}
}

// Trap starts a loopback server that nothing should reach, and returns its URL.
// The test fails if so much as a connection is made to it.
func Trap(t testing.TB) string {
	var connections atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a request was made for %s", r.URL)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(func() {
		if server.Close(); connections.Load() > 0 {
			t.Errorf("%d connections were made to a forbidden server", connections.Load())
		}
	})
	return server.URL
}
