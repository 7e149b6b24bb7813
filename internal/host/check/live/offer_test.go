package live

import (
	"encoding/json"
	"math"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/cellblock-run/cellblock/internal/host/check/markup"
	"github.com/cellblock-run/cellblock/internal/wire"
)

func TestFileNames(t *testing.T) {
	for given, want := range map[string]string{
		"Report 2025.CSV": "Report 2025.CSV", "données.json": "données.json", "": "download.txt", ".csv": "download.csv",
		"../../a.txt": "_.._a.txt", `C:\a.bat`: "C__a.bat.txt", "page.html": "page.html.txt", ".bashrc": "bashrc.txt",
		"a\u202etxt.exe": "a_txt.exe.txt", "a.exe\x00.png": "a.exe_.png", strings.Repeat("é", 99) + ".csv": strings.Repeat("é", 58) + ".csv",
	} {
		if got := fileName(given); got != want {
			t.Errorf("%q: got %q, want %q", given, got, want)
		}
	}
}

func TestOffersPastACapAreViolations(t *testing.T) {
	c := New(nil, markup.Policy{}, 0)
	for _, o := range []wire.Offer{
		{Kind: wire.OfferCopy, Text: strings.Repeat("a", wire.MaxCopy+1)}, {Kind: wire.OfferDownload, Data: make([]byte, wire.MaxDownload+1)},
		{Kind: wire.OfferLink, Text: "javascript:a()"}, {Kind: "print"},
	} {
		c.Begin(wire.KindEvent)
		_, ok := c.Offer(o)
		if u, _, _ := c.Apply(wire.Update{}); ok || len(u.Refused) != 1 {
			t.Errorf("%s: offered is %v, with the violations %q", o.Kind, ok, u.Refused)
		}
	}
	c.Begin(wire.KindEvent)
	for i := range wire.MaxOffers + 1 {
		if _, ok := c.Offer(wire.Offer{Kind: wire.OfferCopy}); ok != (i < wire.MaxOffers) {
			t.Errorf("copy %d: offered is %v", i, ok)
		}
	}
}

func FuzzOffer(f *testing.F) {
	f.Add(`{"kind":"download","text":"../a\u202e.exe","data":"aGk="}`)
	f.Add(`{"kind":"link","text":"https://a.example/\\b"}`)
	f.Add(`{"kind":"prompt","text":"a","default":"b","data":"aGk="}`)
	f.Fuzz(func(t *testing.T, text string) {
		var sent wire.Offer
		if json.Unmarshal([]byte(text), &sent) != nil {
			return
		}
		kept, why := checkOffer(sent)
		sound := kept.Kind == wire.OfferDownload || kept.Data == nil
		switch name := kept.Text; kept.Kind {
		case wire.OfferDownload:
			sound = len(name) <= maxFileName && name[0] != '.' && !strings.ContainsAny(name, `/\:`) && fileName(name) == name &&
				!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) &&
				slices.Contains(strings.Fields(dataTypes), strings.ToLower(path.Ext(name)))
		case wire.OfferLink:
			scheme, _, _ := strings.Cut(strings.ToLower(name), ":")
			sound = sound && slices.Contains([]string{"http", "https", "mailto"}, scheme)
		}
		if lost := kept.Kind == "" || kept.Text != sent.Text; !sound || lost && why == "" {
			t.Errorf("kept %q, and said %q", kept, why)
		}
	})
}

func FuzzScrolls(f *testing.F) {
	f.Add(`[{"id":1,"top":1e300,"by":true},{"id":2},{"id":1,"block":"up"},{"id":1,"block":"end","inline":"nearest"}]`)
	f.Add("[" + strings.Repeat(`{"id":1},`, wire.MaxScrolls) + `{"id":1}]`)
	f.Fuzz(func(t *testing.T, text string) {
		sent := wire.Update{Set: []wire.Element{{ID: 1, Tag: "div"}}}
		if json.Unmarshal([]byte(text), &sent.Scrolls) != nil {
			return
		}
		kept, _, end := New(nil, markup.Policy{}, 0).Apply(sent)
		if end != nil || len(kept.Scrolls) > wire.MaxScrolls || len(kept.Scrolls) < len(sent.Scrolls) && len(kept.Refused) == 0 {
			t.Fatalf("kept %d of %d, with the violations %q (%v)", len(kept.Scrolls), len(sent.Scrolls), kept.Refused, end)
		}
		for _, s := range kept.Scrolls {
			if s.ID != 1 || s.Top != nil && math.Abs(*s.Top) > farthest || s.Block != "" && !slices.Contains(alignments, s.Block) {
				t.Errorf("kept %+v", s)
			}
		}
	})
}
