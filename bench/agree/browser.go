package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
	"github.com/cellblock-run/cellblock/smoke"
)

// browser is Chromium, and the loopback server that its one page comes from.
type browser struct {
	ctx     context.Context
	url     string
	version string
	close   func()
}

func openBrowser(ctx context.Context) (*browser, error) {
	html, script, err := buildPage()
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		// Whatever address an artifact names, nothing but this server is asked.
		w.Header().Set("Content-Security-Policy", "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'none'")
		fmt.Fprint(w, html)
	})
	mux.HandleFunc("GET /kit.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		w.Header().Set("Cache-Control", "max-age=3600")
		_, _ = w.Write(script) // the page reports a script that is cut short
	})
	server := httptest.NewServer(mux)

	// The default options turn off background networking and syncing.
	ctx, stopProcess := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.WindowSize(1280, 800), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("enable-unsafe-swiftshader", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	ctx, stopTab := chromedp.NewContext(ctx)
	b := &browser{ctx: ctx, url: server.URL, close: func() { stopTab(); stopProcess(); server.Close() }}
	version, err := chromedp.Call(ctx, cdpbrowser.GetVersion, cdp.Empty{})
	if err != nil {
		b.close()
		return nil, fmt.Errorf("start Chromium, which must be on PATH: %w", err)
	}
	b.version, _, _ = strings.Cut(version.Product, ".")
	return b, nil
}

// judge runs an artifact on a new page. Source that doesn't compile never gets there.
func (b *browser) judge(a smoke.Artifact, wait time.Duration, click bool) (v smoke.Verdict, err error) {
	script, err := artifact.Compile(a.Name, a.Source)
	if fault, ok := errors.AsType[*artifact.Error](err); ok {
		return smoke.Verdict{Status: smoke.Failed, Message: fault.Message}, nil
	} else if err != nil {
		return v, err
	}
	ctx, cancel := context.WithTimeout(b.ctx, wait+2*time.Minute)
	defer cancel()
	if err := chromedp.Do(ctx, chromedp.Navigate(b.url), chromedp.Evaluate[chromedp.Void](script.Code)); err != nil {
		return v, err
	}
	call := fmt.Sprintf("judge(%d, %t)", wait.Milliseconds(), click)
	found, err := chromedp.Run(ctx, chromedp.Evaluate[map[string]string](call, chromedp.EvalAwaitPromise))
	v = smoke.Verdict{Status: smoke.Status(found["status"]), Message: found["message"]}
	if kind := found["finding"]; kind != "" {
		v.Findings = []smoke.Finding{{Kind: smoke.FindingKind(kind)}}
	}
	return v, err
}
