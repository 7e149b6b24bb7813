package artifact

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func freeNames(scripts ...string) string {
	var names Names
	for _, code := range scripts {
		names.Trust(code)
		names.Read(code, func(line, _ int) int { return line })
	}
	var found []string
	for _, use := range names.Free() {
		found = append(found, fmt.Sprintf("%s:%d", use.Name, use.Line()))
	}
	return strings.Join(found, " ")
}

func TestFreeNamesFollowScopes(t *testing.T) {
	for code, want := range map[string]string{
		"function f(a) { return a }\nfunction g() {\nreturn a }": "a:3",
		"{ let a }\na()": "a:2",
		"f(); function f() { v; if (1) { var v } arguments }":                             "",
		"const {a: b, c = d, ...e} = {}, [f] = []; ({a, b, c, e, f, key: 1}).member":      "a:1 d:1",
		"try {} catch ({message}) { message }\nmessage":                                   "message:2",
		"(function self() { self }); (class K { m() { K } static s = t })":                "t:1",
		"out: for (const x of []) { x; break out }\nx":                                    "x:2",
		"(a, {b}, [c], ...d) => [a, b, c, d]; async e => e; (p, q)":                       "p:1 q:1",
		"if (typeof ga !== 'undefined') ga(); typeof (x); x; typeof y.z":                  "y:1",
		"n = 1; [a, b] = [n, 2]; ({c} = {}); for (k in {}) k; a + b + c; m += 1":          "m:1",
		"window.a = 1; window['b'] = 1; Object.assign(window, {c, d() {}}); a; b; d":      "Object:1 window:1",
		"import a, {b as c} from 'x'; import * as d from 'y'; export const e = [a,b,c,d]": "b:1",
		"`${a} b`; /c/; 'd' // e":                                "a:1",
		"/* global Plotly, L */ Plotly; L; __VERSION__; process": "",
		"with (a) b": "",
		"a +":        "",
		"function f() { const a = 1 }\n\nfunction g() { b }\nfunction h() { return b, a }": "a:4 b:3",
	} {
		if got := freeNames(code); got != want {
			t.Errorf("%s\ngot %q, want %q", code, got, want)
		}
	}
	if got := freeNames("function f() { g(n, h) }", "const n = 1; function g() { const h = f }"); got != "h:1" {
		t.Errorf("across scripts: got %q", got)
	}
}

func FuzzNames(f *testing.F) {
	f.Add("const {a = b} = c; class D extends E { f = (g) => `${h}` }; window['i'] = typeof j; jsxDEV(K)")
	f.Fuzz(func(_ *testing.T, code string) {
		freeNames(code)
		Says(code, "NaN")
		new(Names).ReadHandlers(code)
	})
}

func TestSaysReadsOnlyTextsThatMayBeShown(t *testing.T) {
	for code, want := range map[string]bool{
		`show("NaN means")`: true, "`${a} NaN`": true, `a ? "NaN" : 1`: true,
		`x = NaN // NaN`: false, `s === "NaN"`: false, `"NaN" != s`: false, `switch (s) { case "NaN": }`: false,
	} {
		if Says(code, "NaN") != want {
			t.Errorf("%s: want %t", code, want)
		}
	}
}

func TestAStrayAngleBracketHasItsOwnLine(t *testing.T) {
	const head = "export default () => (\n<div>\n"
	for source, want := range map[string]string{
		head + "</div>>\n\n);":              `3 Unexpected ">"`,
		head + "</div>\r\n>\r\n);":          `4 Unexpected ">"`,
		head + "a\nb > c\n<b>\n</div>);":    "4 The character",
		head + "<p>></p>\n\n<b></i></div>)": "also an error on line 5",
	} {
		_, err := Compile("a.jsx", source)
		if fault, ok := errors.AsType[*Error](err); !ok || !strings.Contains(fmt.Sprint(fault.Line, " ", fault.Message), want) {
			t.Errorf("%q: got %#v, want %s", source, err, want)
		}
	}
	script, err := Compile("a.jsx", head+"a\n<p>b</p>>\n</div>);")
	if err != nil || len(script.Warnings) != 1 || !strings.HasPrefix(script.Warnings[0], `line 4: The character ">"`) {
		t.Errorf("got %+v, %v", script, err)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add("a.jsx", "export default () => (\r<p>é</p>\u2028>\n);")
	f.Add("a.md", "```tsx\nimport { A } from 'b'\nexport const C = () => <A>></A>\n```")
	f.Fuzz(func(t *testing.T, name, source string) {
		if _, err := Compile(name, source); err != nil && err.Error() == "" {
			t.Error("an error says nothing")
		}
	})
}
