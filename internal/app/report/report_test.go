package report

import (
	"encoding/json"
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func render(t *testing.T, format Format, items ...Item) string {
	t.Helper()
	var out strings.Builder
	w := New(&out, format, "smoke")
	for _, item := range items {
		if err := w.Write(item); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var items = []Item{
	{Level: Pass, Label: "ok", File: "a.tsx", Elapsed: 41 * time.Millisecond, Warnings: []string{"no key"}, JSON: 1},
	{Level: Error, Label: "failed", File: "b,c.tsx", Line: 12, Name: "render", Message: "100% <bad>", Detail: "at App", JSON: "<b>"},
	{Level: Skipped, Label: "inconclusive", File: "d.tsx", Message: "no WebGL"},
}

func TestFormats(t *testing.T) {
	for format, want := range map[Format]string{
		Text: `ok      a.tsx (41 ms)
  | warning: no key
failed  b,c.tsx:12 [render]
  | 100% <bad>
  | at App
inconclusive d.tsx
  | no WebGL
`,
		JSON: "1\n\"<b>\"\nnull\n",
		GitHub: `ok      a.tsx (41 ms)
::warning file=a.tsx,title=smoke warning::no key
failed  b,c.tsx:12 [render]
::error file=b%2Cc.tsx,line=12,title=smoke failed%3A render::100%25 <bad>%0Aat App
inconclusive d.tsx
::warning file=d.tsx,title=smoke inconclusive::no WebGL
`,
		JUnit: xml.Header + `<testsuites>
  <testsuite name="smoke" tests="3" failures="1" skipped="1" time="0.041">
    <testcase name="a.tsx" classname="smoke" file="a.tsx" time="0.041">
      <system-out>warning: no key</system-out>
    </testcase>
    <testcase name="b,c.tsx" classname="smoke" file="b,c.tsx" line="12" time="0.000">
      <failure message="100% &lt;bad&gt;" type="render">b,c.tsx:12&#xA;100% &lt;bad&gt;&#xA;at App</failure>
    </testcase>
    <testcase name="d.tsx" classname="smoke" file="d.tsx" time="0.000">
      <skipped message="no WebGL">d.tsx&#xA;no WebGL</skipped>
    </testcase>
  </testsuite>
</testsuites>
`,
	} {
		if got := render(t, format, items...); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", format, got, want)
		}
	}
}

func TestJUnitNamesAreUnique(t *testing.T) {
	var repeats []Item
	for _, name := range []string{"x", "x", "x (2)", "y", "x", "x (2)"} {
		repeats = append(repeats, Item{Level: Error, File: "p.ts", Case: name})
	}
	var doc struct {
		Cases []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(render(t, JUnit, repeats...)), &doc); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range doc.Cases {
		got = append(got, strings.TrimPrefix(c.Name, "p.ts: "))
	}
	if want := []string{"x", "x (3)", "x (2)", "y", "x (4)", "x (2) (2)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestItemsStreamAndAreCounted(t *testing.T) {
	var out strings.Builder
	w := New(&out, Text, "smoke")
	for _, item := range append(items, items[0]) {
		before := out.Len()
		if err := w.Write(item); err != nil || out.Len() == before {
			t.Fatalf("%s was not written at once: %v", item.File, err)
		}
	}
	if got, want := w.Summary(), "2 ok, 1 failed, 1 inconclusive"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnknownFormat(t *testing.T) {
	var f Format
	if err := f.Set("tap"); err == nil || !strings.Contains(err.Error(), `"tap"`) {
		t.Errorf("got %v", err)
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, s := range []string{"\x1b[2J\u009b1m", "a\n::error::b\r::stop-commands::c", "###[error]a", "]]></failure>\x00\xff", "\u202eab"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		item := Item{Level: Error, Label: "failed", File: s, Name: s, Case: s, Message: s, Detail: s, Warnings: []string{s}, JSON: s}
		for format, wantCommands := range map[Format]int{Text: 0, JSON: 0, JUnit: 0, GitHub: 2} {
			out := render(t, format, item)
			if strings.ContainsAny(out, "\x00\x1b\r\u009b\u202e") || strings.Contains(out, "##[") || !utf8.ValidString(out) {
				t.Fatalf("%s: %q", format, out)
			}
			commands := 0
			for line := range strings.Lines(out) {
				if strings.HasPrefix(strings.TrimSpace(line), "::") {
					commands++
				}
			}
			if commands != wantCommands {
				t.Fatalf("%s: %d commands in %q", format, commands, out)
			}
		}
		var back string
		if err := json.Unmarshal([]byte(render(t, JSON, item)), &back); err != nil || utf8.ValidString(s) && back != s {
			t.Fatalf("JSON gave %q, %v", back, err)
		}
		var doc struct {
			Failures []string `xml:"testsuite>testcase>failure"`
		}
		if err := xml.Unmarshal([]byte(render(t, JUnit, item)), &doc); err != nil || len(doc.Failures) != 1 {
			t.Fatalf("JUnit gave %q, %v", doc.Failures, err)
		}
	})
}

func TestFindingsAppearOnceInEachFormat(t *testing.T) {
	item := Item{Level: Error, Label: "failed", File: "a.tsx", Line: 2, Message: "blank-page: empty", Findings: []Finding{
		{Kind: "blank-page", Message: "empty", Line: 2, Fatal: true}, {Kind: "junk-text", Message: "NaN\n::error::x", Line: 5},
	}}
	for format, want := range map[Format]string{
		Text:   "  | junk-text: line 5: NaN\n  | ::error::x\n",
		GitHub: "::warning file=a.tsx,line=5,title=smoke finding%3A junk-text::NaN%0A::error::x\n",
		JUnit:  "<system-out>junk-text: line 5: NaN&#xA;::error::x</system-out>",
	} {
		if got := render(t, format, item); !strings.Contains(got, want) || strings.Contains(got, "line 2: empty") || strings.Contains(got, "finding%3A blank") {
			t.Errorf("%s: got\n%s", format, got)
		}
	}
}
