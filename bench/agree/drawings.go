package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"time"

	"github.com/chromedp/chromedp"
	"golang.org/x/tools/txtar"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/smoke"
)

// Chromium's side of each kind. Each gives what is wrong with the text at an address, or nothing.
const (
	judgeSVG = `(url => new Promise(resolve => document.body.append(Object.assign(document.createElement("iframe"), {src: url, onload() {
		const page = this.contentDocument;
		resolve(page.querySelector("parsererror")?.textContent ?? (page.documentElement?.constructor.name === "SVGSVGElement" ? "" : "The root is not SVG's."));
		this.remove();
	}}))))`
	judgeMermaid = `(url => fetch(url).then(r => r.text()).then(text => mermaid.render("diagram", text)).then(() => "", e => e.message))`
)

// compareDrawings has Chromium load each SVG as a document, and draw each diagram with the kit's copy of Mermaid.
func compareDrawings(ctx context.Context, sup *cellblock.Supervisor, chromium *browser) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self' 'unsafe-inline'")
		fmt.Fprint(w, `<!doctype html><meta charset="utf-8"><body><script src="/mermaid.js"></script>`)
	})
	mux.HandleFunc("GET /mermaid.js", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(kitDir, "node_modules/mermaid/dist/mermaid.min.js"))
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	tab, cancel := context.WithTimeout(chromium.ctx, 10*time.Minute)
	defer cancel()
	if err := chromedp.Do(tab, chromedp.Navigate(server.URL)); err != nil {
		return err
	}

	wrong := 0
	for _, kind := range []struct{ extension, mime, judge string }{{"svg", "image/svg+xml", judgeSVG}, {"mermaid", "text/plain", judgeMermaid}} {
		archive, err := txtar.ParseFile("integration/testdata/drawings/" + kind.extension + ".txtar")
		if err != nil {
			return err
		}
		counts := map[string]int{}
		for _, file := range archive.Files {
			name := file.Name + "." + kind.extension
			mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", kind.mime)
				w.Header().Set("Content-Security-Policy", "default-src 'none'")
				_, _ = w.Write(file.Data) // Chromium reports what is cut short
			})
			ours, err := smoke.Check(ctx, sup, smoke.Artifact{Name: name, Source: string(file.Data)}, smoke.Options{Time: time.Minute})
			if err != nil {
				return err
			}
			theirs := smoke.Verdict{Status: smoke.OK}
			if theirs.Message, err = chromedp.Run(tab, chromedp.Evaluate[string](fmt.Sprintf("%s(%q)", kind.judge, name), chromedp.EvalAwaitPromise)); err != nil {
				return fmt.Errorf("%s in Chromium: %w", name, err)
			} else if theirs.Message != "" {
				theirs.Status = smoke.Failed
			}
			result := compare(ours.Status, theirs.Status)
			if counts[result]++; result != agree {
				fmt.Println(name, result)
				printMessage("smoke", ours)
				printMessage("Chromium", theirs)
			}
		}
		fmt.Printf("%d %s files beside %s: %d agree, %d inconclusive, %d false failures, %d missed faults\n",
			len(archive.Files), kind.extension, chromium.version, counts[agree], counts[undecided], counts[falseFailed], counts[missed])
		wrong += counts[falseFailed] + counts[missed]
	}
	if wrong > 0 {
		return fmt.Errorf("%d verdicts on drawings are wrong", wrong)
	}
	return nil
}
