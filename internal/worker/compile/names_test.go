package compile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
	"pgregory.net/rapid"
)

// shadowyCode draws statements whose few names shadow each other and look like
// the names that esbuild makes up.
func shadowyCode(t *rapid.T, depth int) (code string) {
	name := func() string { return rapid.SampledFrom([]string{"x", "x2", "x22", "x3", "y"}).Draw(t, "name") }
	for range rapid.IntRange(1, 3).Draw(t, "statements") {
		switch kind := rapid.IntRange(0, min(6, 2+4*depth)).Draw(t, "kind"); kind {
		case 0:
			code += fmt.Sprintf("var %s = %s;", name(), name())
		case 1:
			code += fmt.Sprintf("use({%s}, o.%s);", name(), name())
		case 2:
			code += fmt.Sprintf("(%s => [%s, %s]);", name(), name(), name())
		case 3:
			code += fmt.Sprintf("{ let %s; %s }", name(), shadowyCode(t, depth-1))
		case 4:
			code += fmt.Sprintf("use(class %s { m({%s}) { %s } });", name(), name(), shadowyCode(t, depth-1))
		default:
			code += fmt.Sprintf("function %s(%s) { %s }", name(), name(), shadowyCode(t, depth-1))
		}
	}
	return code
}

// anonymous names each local after its declaration alone. esbuild picks letters
// by how common they are, so a long string fixes their order.
func anonymous(code string) string {
	var letters strings.Builder
	for i, letter := range "abcdefghijklmnpqrstuvw" {
		letters.WriteString(strings.Repeat(string(letter), 500*(30-i)))
	}
	o := cellOptions(api.LoaderJS)
	o.MinifyIdentifiers, o.MinifyWhitespace = true, true
	return strings.Replace(string(api.Transform(code+"use('"+letters.String()+"')", o).Code), letters.String(), "", 1)
}

func TestRestoringNamesChangesNoMeaning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := shadowyCode(t, 3)
		out, errs := transform(source, cellOptions(api.LoaderTS))
		want := anonymous(out.code)
		if errs != nil || want == "" {
			return // it declares a name twice
		}
		restored := restoreNames(lexed{}, source, out)
		if first := restoreNames(edition1{}, source, out); first != restored {
			t.Fatalf("%s\nbecame\n%s\nand in edition 1\n%s", out.code, restored, first)
		}
		if anonymous(restored) != want {
			t.Fatalf("%s\nbecame\n%s", out.code, restored)
		}
	})
}

func TestOnlyEdition1ScansCommentsAndStrings(t *testing.T) {
	const shadows = "function f() {}\n{ const f = () => 1; use(f); }\n"
	for source, editionsAgree := range map[string]bool{
		shadows + "// the module f is ours": false,
		shadows + "'enum f'":                false,
		"enum E { A }\nnamespace N.M { export const a = 1 }\n-1; /* end */ // too": true,
	} {
		now, _, _ := Minimal.stripTypes(source)
		first, _, _ := Released.stripTypes(source)
		if (now == first) != editionsAgree || strings.Contains(now, "f2") || strings.Contains(now, "(E ||") || now == "" {
			t.Errorf("%s\nbecame\n%s\nand in edition 1\n%s", source, now, first)
		}
	}
}
