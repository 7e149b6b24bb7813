package live

import (
	"regexp"
	"strings"
	"testing"
)

var marks = regexp.MustCompile(`--__cellblockLaps<0&&__cellblockLap\((\d+)\),`)

func TestLoopsAreMarkedAndNothingElse(t *testing.T) {
	for code, want := range map[string]string{
		"for (; ; ) ;":      "for (;@1 true ; ) ;",
		"\ndo {} while(a);": "\ndo {} while(@2 a);",
		"for (let f = () => { a; while (b) ; }; c; d) ;": "for (let f = () => { a; while (@1 b) ; };@1  c; d) ;",
		"for (const a of b) { c; } f(() => { d; });":     "",
		"a.while (`while (${1}`, /for (;/);":             "",
	} {
		if want == "" {
			want = code
		}
		if got := marks.ReplaceAllString(markLoops(code, nil), "@$1 "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzMarksMoveNoLine(f *testing.F) {
	f.Add("for (var i = (1 in a);\n; ) do ; while (i); for await (x of y) l: for (k in o) while (a, b) /while (/")
	f.Fuzz(func(t *testing.T, code string) {
		if marked := markLoops(code, nil); len(marked) < len(code) || strings.Count(marked, "\n") != strings.Count(code, "\n") {
			t.Errorf("got %q", marked)
		}
	})
}
