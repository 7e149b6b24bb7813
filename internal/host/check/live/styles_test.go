package live

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/wire"
)

func TestStylesKeepWhatIsAllowedAndNameTheRest(t *testing.T) {
	for name, test := range map[string]struct {
		sent, want wire.Styles
		refused    string
	}{
		"sheet": {wire.Styles{Sheets: []string{"#a { top: 0; background: url(x) }"}}, wire.Styles{Sheets: []string{"#cb-a{top:0;}"}}, "url(x)"},
		"root":  {wire.Styles{Root: []string{"class", "dark", "onclick"}}, wire.Styles{Root: []string{"class", "dark"}}, "onclick on <html>"},
		"theme": {wire.Styles{Theme: []string{"--a", "red", "--b", "red} p{top:0"}}, wire.Styles{Theme: []string{"--a", "red"}}, `"--b"`},
		"bytes": {wire.Styles{Sheets: []string{strings.Repeat(" ", wire.MaxSheetBytes), "a{}"}}, wire.Styles{Sheets: []string{"a{}"}}, "256 KiB"},
		"count": {wire.Styles{Sheets: slices.Repeat([]string{"a{}"}, wire.MaxSheets+1)}, wire.Styles{Sheets: slices.Repeat([]string{"a{}"}, wire.MaxSheets)}, "first 256"},
	} {
		got, refused := new(Styles).Apply(&test.sent)
		if !reflect.DeepEqual(*got, test.want) || len(refused) != 1 || !strings.Contains(refused[0], test.refused) {
			t.Errorf("%s: got %.200v, and refused %q", name, *got, refused)
		}
	}
}

func FuzzStyles(f *testing.F) {
	f.Add(`{"sheets":[":root{--a:1vh}@media (width<5px){#a::after{content:'};'}}","@import 'a';:host{top:0}"],"root":["class","dark","id"],"page":true}`)
	f.Add(`{"theme":["--color-a","rgb(1 2 3)","--font-a","'A;', b","--b","url(x)","c","d"],"root":["style","top:0;background:url(x)"]}`)
	quoted := regexp.MustCompile(`url\("#cb-[^"]*"\)|"[^"]*"`)
	reaches := regexp.MustCompile(`(?i)(^|[^\w\x{80}-\x{10ffff}#\\-])(url|src|image-set)\(|@(import|font-face)\b|:host\(`)
	f.Fuzz(func(t *testing.T, message string) {
		var sent wire.Styles
		if json.Unmarshal([]byte(message), &sent) != nil {
			return
		}
		kept, refused := new(Styles).Apply(&sent)
		if len(refused) > maxLosses || len(kept.Sheets) > wire.MaxSheets || len(kept.Root)%2 != 0 || len(kept.Theme)%2 != 0 {
			t.Fatalf("got %+v, and refused %d", kept, len(refused))
		}
		for _, text := range slices.Concat(kept.Sheets, kept.Theme) {
			if reaches.MatchString(quoted.ReplaceAllString(text, `""`)) {
				t.Fatalf("kept %q", text)
			}
		}
		if theme := strings.Join(kept.Theme, ""); strings.ContainsAny(theme, "{};") {
			t.Fatalf("the theme could leave its block: %q", theme)
		}
		if again, lost := new(Styles).Apply(kept); len(lost) > 0 && len(message) < wire.MaxSheetBytes/10 {
			t.Fatalf("a second check of %+v gave %+v, and refused %q", kept, again, lost)
		}
	})
}
