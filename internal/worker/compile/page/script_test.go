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

func TestARedeclarationIsAtItsDeclaration(t *testing.T) {
	for _, code := range []string{
		"function f() { a.push(1) }\nconst a = 1", "const b = a, c = [a],\na = 2", "a()\nasync function a() {}", "let b = a\nconst { a } = b",
	} {
		if got := lineOfName(code, "a"); got != 2 {
			t.Errorf("%q: got line %d", code, got)
		}
	}
}

func TestAConstructorsErrorIsAtItsNew(t *testing.T) {
	const stack = "    at thrower (kit.js:1:1)\n    at <eval> (<artifact>:3:4)\n"
	for code, want := range map[string]int{
		"\nnew A.B(1, {\nx: f(),\ny: v => g(v), z() { h() } })": 2,
		"new A(\nnew B({\nx: f() }))":                           2,
		"\nnew A({\nx: thrower() })":                            0,
		"\nnew A({\nx: f(),\ny: g() })":                         0,
		"\nnew A(() =>\n   f())":                                0,
		"\nnew A(function () {\n   f() })":                      0,
		"new A\nB({\nx: f() })":                                 0,
	} {
		if got := (&Runner{Ran: []string{code}}).LineOfNew(stack); got != want {
			t.Errorf("%q: got line %d, want %d", code, got, want)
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
		// None may panic.
		_ = Explain(s)
		lineOfName(code, "a")
		(&Runner{Ran: []string{code}}).LineOfNew("at f\nat <artifact>:1:9")
	})
}
