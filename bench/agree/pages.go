package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/evanw/esbuild/pkg/api"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/bench/cdn"
	"github.com/cellblock-run/cellblock/internal/testing/testpages"
	"github.com/cellblock-run/cellblock/smoke"
)

func readPages(files []string) (pages []testpages.Page, err error) {
	if len(files) == 0 {
		return testpages.Read("integration/testdata/pages")
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		pages = append(pages, testpages.Page{Name: filepath.Base(file), Source: string(source)})
	}
	return pages, nil
}

// comparePages sets the two statuses of each HTML page side by side. Chromium
// parses and runs the page itself, with the real Babel, so nothing of ours is on its side.
func comparePages(ctx context.Context, sup *cellblock.Supervisor, chromium *browser, wait time.Duration, files []string) error {
	pages, err := readPages(files)
	if err != nil {
		return err
	}
	server, err := cdn.Serve(kitDir)
	if err != nil {
		return err
	}
	defer server.Close()
	watcher := api.Build(api.BuildOptions{EntryPoints: []string{filepath.Join(kitDir, "agree", "html.ts")}, Bundle: true})
	if len(watcher.Errors) > 0 {
		return fmt.Errorf("bundle the watcher: %s", watcher.Errors[0].Text)
	}
	tab, closeTab := chromedp.NewContext(chromium.ctx)
	defer closeTab()
	if _, err := chromedp.Call(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: string(watcher.OutputFiles[0].Contents)}); err != nil {
		return err
	}

	const row = "%-52.52s %-13s %-13s %s\n"
	fmt.Printf(row, "page", "smoke", chromium.version, "")
	counts := map[string]int{}
	for i, p := range pages {
		name, interact := p.Name, p.Fault == nil || p.Fault.Interact
		if p.Fault != nil {
			name = fmt.Sprintf("%s: %q", name, p.Fault.To)
		}
		ours, err := smoke.Check(ctx, sup, smoke.Artifact{Name: p.Name, Source: p.Source}, smoke.Options{Interact: interact, Time: time.Minute})
		if err != nil {
			return err
		}
		theirs, err := judgePage(tab, server.Publish(fmt.Sprint(i), p.Source), wait, interact)
		if err != nil {
			return fmt.Errorf("%s in Chromium: %w", name, err)
		}
		result := compare(ours.Status, theirs.Status)
		if result == undecided && p.Fault != nil {
			result = missed // a planted fault must be found
		}
		counts[result]++
		fmt.Printf(row, name, ours.Status, theirs.Status, result)
		if result != agree {
			printMessage("smoke", ours)
			printMessage("Chromium", theirs)
		}
	}
	fmt.Printf("\n%d pages: %d agree, %d inconclusive, %d false failures, %d missed faults\n",
		len(pages), counts[agree], counts[undecided], counts[falseFailed], counts[missed])
	if wrong := counts[falseFailed] + counts[missed]; wrong > 0 {
		return fmt.Errorf("%d verdicts on pages are wrong", wrong)
	}
	return nil
}

func judgePage(tab context.Context, url string, wait time.Duration, click bool) (smoke.Verdict, error) {
	ctx, cancel := context.WithTimeout(tab, wait+2*time.Minute)
	defer cancel()
	if err := chromedp.Do(ctx, chromedp.Navigate(url)); err != nil {
		return smoke.Verdict{}, err
	}
	call := fmt.Sprintf("__judge(%d, %t)", wait.Milliseconds(), click)
	found, err := chromedp.Run(ctx, chromedp.Evaluate[map[string]string](call, chromedp.EvalAwaitPromise))
	return smoke.Verdict{Status: smoke.Status(found["status"]), Message: found["message"]}, err
}
