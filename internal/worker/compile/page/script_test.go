package page

import (
	"strings"
	"testing"
)

func lineOf(code, word string) int {
	return strings.Count(code[:max(strings.Index(code, word), 0)], "\n") + 1
}

func TestCompiledCodeStaysOnItsLines(t *testing.T) {
	for _, s := range []Source{
		{Code: "a(`\n${b}\n`)\nmark()", JSX: true},
		{Code: "function f() {\n// 😀\nreturn (\n<p title='é😀'>\n{mark()}\n</p>\n)\n}", JSX: true},
		{Code: "interface A {\n}\nconst a = 1\nmark(a as A)", JSX: true, Types: true, Lowered: true},
		{Code: "import a, {\nb as c,\n} from 'x'\nexport {\nc }\nexport default\nmark()", Module: true},
	} {
		s.Line = 7
		code, fault := Compile(s)
		if want := lineOf(s.Code, "mark") + 6; fault != nil || lineOf(code, "mark") != want || strings.Contains(code, "return\n") {
			t.Errorf("%q: want mark on line %d of %q (%v)", s.Code, want, code, fault)
		}
	}
}

func TestModulesBecomeFunctions(t *testing.T) {
	code, _ := Compile(Source{Line: 1, Module: true, Code: "import a, {b as c} from 'x'; import * as d from 'y'\nexport const e = import('z'), f = { import(g) {} }"})
	for _, want := range []string{`"names":["default","b"]`, `"from":"y"`, "body(a,c,d)", " const e = $mport('z')", "{ import(g)"} {
		if !strings.Contains(code, want) {
			t.Errorf("%s lacks %s", code, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, code := range []string{"import {a as} from", "export default async", "export {} from ''", "import.meta;import(", "const <a>{`${1}`}</a>", "import,}*''"} {
		for flags := range byte(4) {
			f.Add(code, flags)
		}
	}
	f.Fuzz(func(t *testing.T, code string, flags byte) {
		s := Source{Code: code, Line: 2, Module: flags&1 != 0, JSX: flags&2 != 0, Lowered: flags&4 != 0}
		compiled, fault := Compile(s)
		if fault == nil && !s.JSX && strings.Count(compiled, "\n") < strings.Count(code, "\n")+1 {
			t.Errorf("%q lost lines: %q", code, compiled)
		}
		_ = Explain(s) // it must not panic
	})
}
