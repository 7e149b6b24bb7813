package smoke

import (
	"slices"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/ipc"
)

func TestFindingsAreKeptInBounds(t *testing.T) {
	junk := wire.Finding{Kind: wire.JunkText, Message: strings.Repeat("x", 2*wire.MaxText), Line: 99}
	kept, err := findings(append(slices.Repeat([]wire.Finding{junk}, 50), wire.Finding{Kind: wire.BlankPage, Line: -1}), 7)
	if err != nil || len(kept) != wire.MaxFindings+1 {
		t.Fatalf("got %d findings, %v", len(kept), err)
	}
	if first, last := kept[0], kept[wire.MaxFindings]; len(first.Message) > wire.MaxText || first.Line != 7 || last != (wire.Finding{Kind: wire.BlankPage}) {
		t.Errorf("got %d bytes at line %d, and last %+v", len(first.Message), first.Line, last)
	}
	if _, err := findings([]wire.Finding{{Kind: "::error"}}, 1); err == nil {
		t.Error("an unknown kind was accepted")
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"Status":"failed","Line":9,"Findings":[{"Kind":"junk-text","Line":-1}],"components":["A"],"doubt":{"props":["a"]}}`, "<p onclick=a()><script>")
	f.Add(`{"Status":"fine"}`, "")
	f.Fuzz(func(t *testing.T, body, blob string) {
		const lines = 5
		v, page, err := Read(wire.KindSmoke, ipc.Message{Kind: wire.KindVerdict, Body: []byte(body), Blob: []byte(blob)}, lines, true)
		if err != nil {
			return
		}
		astray := func(f wire.Finding) bool { return f.Line < 0 || f.Line > lines || len(f.Message) > wire.MaxText }
		if !slices.Contains([]string{"ok", "failed", "inconclusive"}, v.Status) || astray(wire.Finding{Line: v.Line, Message: v.Message}) ||
			slices.ContainsFunc(v.Findings, astray) || strings.Contains(page.Markup+page.Preview, "<script") {
			t.Errorf("got %+v, %+v", v, page)
		}
	})
}
