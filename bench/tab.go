package main

import (
	"context"
	"net/http/httptest"

	"github.com/chromedp/chromedp"

	"github.com/cellblock-run/cellblock/internal/testing/testbrowser"
	"github.com/cellblock-run/cellblock/live"
)

// A tab shows a live component in a Chromium of its own.
type tab struct {
	ctx   context.Context
	close func()
}

func (r *rig) openTab(source string) (*tab, error) {
	ctx, quit, err := testbrowser.Allocate(r.ctx)
	if err != nil {
		return nil, err
	}
	handler, err := live.NewHandler(r.ctx, r.sup, live.HandlerOptions{Component: live.Options{Source: source}})
	if err != nil {
		quit()
		return nil, err
	}
	server := httptest.NewServer(handler)
	ctx, leave := chromedp.NewContext(ctx)
	t := &tab{ctx, func() { leave(); quit(); handler.Close(); server.Close() }}
	if err = chromedp.Do(ctx, chromedp.Navigate(server.URL+"?token="+handler.Token())); err == nil {
		_, err = t.number(`while (!["live", "stopped"].includes(document.body.dataset.state)) await new Promise((go) => setTimeout(go, 20)); return 0`)
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// number runs the body of an async function. It fails if the component has stopped by its end, or has had anything dropped.
func (t *tab) number(body string) (float64, error) {
	return chromedp.Run(t.ctx, chromedp.Evaluate[float64](`(async () => {`+body+`})().then((n) => {
		if (document.body.dataset.state !== "live" || document.querySelector("#violations").textContent) throw new Error(document.body.innerText);
		return n;
	})`, chromedp.EvalAwaitPromise))
}
