package smoke

import (
	"slices"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/wire"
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
