package integration

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/internal/testing/testpages"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
	"github.com/cellblock-run/cellblock/smoke"
)

func checkPages(t *testing.T, wanted func(testpages.Page) bool, interact bool, judge func(testpages.Page, smoke.Verdict)) {
	t.Helper()
	pages, err := testpages.Read("testdata/pages")
	if err != nil {
		t.Fatal(err)
	}
	pages = slices.DeleteFunc(pages, func(p testpages.Page) bool { return !wanted(p) })
	var artifacts []smoke.Artifact
	for _, p := range pages {
		artifacts = append(artifacts, smoke.Artifact{Name: p.Name, Source: p.Source})
	}
	n := 0
	for v, err := range smoke.CheckAll(t.Context(), testrig.Open(t), slices.Values(artifacts), smoke.Options{Interact: interact, Time: 2 * time.Minute}) {
		if err != nil {
			t.Fatal(err)
		}
		judge(pages[n], v)
		n++
	}
	if n == 0 || n != len(pages) {
		t.Errorf("got %d verdicts for %d pages", n, len(pages))
	}
}

func TestSoundPagesPass(t *testing.T) {
	checkPages(t, func(p testpages.Page) bool { return p.Fault == nil }, true, func(p testpages.Page, v smoke.Verdict) {
		if v.Status != smoke.OK || len(v.Findings)+len(v.Warnings) > 0 {
			t.Errorf("%s: got %+v", p.Name, v)
		}
	})
}

func TestFaultsInPagesFailAtTheirLines(t *testing.T) {
	for _, interact := range []bool{false, true} {
		checkPages(t, func(p testpages.Page) bool { return p.Fault != nil && p.Fault.Interact == interact }, interact, func(p testpages.Page, v smoke.Verdict) {
			if v.Status != smoke.Failed || v.Line != p.Line || !strings.Contains(v.Message, p.Fault.Says) {
				t.Errorf("%s with %q: got %s at line %d: %s\nwant failed at line %d: %s", p.Name, p.Fault.To, v.Status, v.Line, v.Message, p.Line, p.Fault.Says)
			}
		})
	}
}
