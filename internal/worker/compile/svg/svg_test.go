package svg

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

const start = `<svg xmlns="http://www.w3.org/2000/svg">`

func corpus(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("../../../../integration/testdata/drawings/svg.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestTheCorpusHoweverItIsSaved(t *testing.T) {
	for _, file := range corpus(t) {
		text := string(file.Data)
		for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSuffix(text, "\n")} {
			got := ".ok"
			drawing, fault := Parse(text, 0, 1000)
			if fault != nil {
				got = fmt.Sprint(".", fault.Line)
			} else if drawing.Bare > 0 {
				got = fmt.Sprint(".", drawing.Bare)
			}
			if got != path.Ext(file.Name) || fault != nil && fault.Unsure {
				t.Errorf("%s: got %s, %v", file.Name, got, fault)
			}
		}
	}
}

func TestEveryCutIsAFault(t *testing.T) {
	for _, file := range corpus(t) {
		text := string(file.Data)
		for n := range strings.LastIndex(text, "</svg>") + 1 {
			if _, fault := Parse(text[:n], 0, 0); fault == nil && strings.HasSuffix(file.Name, ".ok") {
				t.Errorf("%s passed with %d bytes", file.Name, n)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	doubling := func(first string, levels int) string {
		dtd := `<!DOCTYPE svg [<!ENTITY e0 "` + first + `">`
		for n := range levels {
			dtd += fmt.Sprintf(`<!ENTITY e%d "%s">`, n+1, strings.Repeat(fmt.Sprintf("&e%d;", n), 10))
		}
		return dtd + "]>" + start
	}
	for name, text := range map[string]string{
		"text":     doubling("ha", 12) + "&e12;</svg>",
		"nothing":  doubling("", 12) + "&e12;</svg>",
		"value":    doubling("ha", 12) + `<g id="&e12;"/></svg>`,
		"chain":    doubling("", 40) + "&e40;</svg>",
		"defaults": `<!DOCTYPE svg [<!ATTLIST g id CDATA "` + strings.Repeat("a", 9999) + `">]>` + start + strings.Repeat("<g/>", 9999) + "</svg>",
		"open tag": doubling("<g>", 0) + "&e0;</g></svg>",
		"xmlns":    `<svg xmlns="a" xmlns="a"/>`,
		"depth":    start + strings.Repeat("<g>", 1<<20),
	} {
		if _, fault := Parse(text, 0, 1000); fault == nil || !fault.Unsure {
			t.Errorf("%s: got %v", name, fault)
		}
	}
}

func TestMarkupHasOnlyWhatIsDrawn(t *testing.T) {
	got, fault := Parse(`<!DOCTYPE svg [<!ENTITY a "&#38;lt;b">]><s:svg xmlns:s="http://www.w3.org/2000/svg"><g><s:g/></g><s:text xml:lang="en" id='"&a;'>&a;<![CDATA[<]]></s:text></s:svg>`, 0, 1000)
	const want = `<svg xmlns:s="http://www.w3.org/2000/svg"><text id="&#34;&lt;b">&lt;b&lt;</text></svg>`
	if fault != nil || got.Markup != want {
		t.Errorf("got %s, %v", got.Markup, fault)
	}
}

// What passes here must pass encoding/xml, which is laxer in all but DTDs, declarations and names beyond ASCII.
func FuzzParse(f *testing.F) {
	for _, file := range corpus(f) {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, fault := Parse(text, 0, 1000)
		if fault != nil || strings.Contains(text, "<!D") || strings.Contains(text, "<?") || strings.ContainsFunc(text, func(r rune) bool { return r > 127 }) ||
			strings.Contains(text, "]]>") {
			return
		}
		for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
			if _, err := decoder.Token(); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				t.Fatalf("%q: %v", text, err)
			}
		}
	})
}
