package markup

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

var sheets = []struct {
	name, given, want string
	dropped           int
}{
	{"rules", "/* a */ body > p:not(.a), #b::after { color : #abc !important;\n margin: 0 }", `body > p:not(.a), #cb-b::after{color:#abc !important;margin:0;}`, 0},
	{"nesting", `@layer a, b; @media (width <= 60em) and (hover: none) { a { &:hover { --x: 1 } } }`, `@layer a, b;@media (width <= 60em) and (hover: none){a{&:hover{--x:1;}}}`, 0},
	{"keyframes", `@keyframes spin { 50% { rotate: 1turn } to {} }`, `@keyframes spin{50%{rotate:1turn;}to{}}`, 0},
	{"escapes", `.md\:flex[a^='b'] { content: '\2713 \'' attr(title) }`, `.md\:flex[a^="b"]{content:"\002713 \000027 " attr(title);}`, 0},
	{"references", `a { fill: url(#g); background: url(#g) }`, `a{fill:url("#cb-g");}`, 1},
	{"imports", `@charset "utf-8"; @import url(a.css?b;c); @import "b.css"; @\69mport "c"; a{}`, `a{}`, 3},
	{"fonts", `@font-face { font-family: a; src: url(a) } @counter-style a { symbols: "x" } b { color: red }`, `b{color:red;}`, 2},
	{"disguised URLs", `a { b: URL(x); c: \75rl(x); d: image-set("x" 1x); --e: src("x"); f: u/**/rl(x); color: red }`, `a{color:red;}`, 5},
	{"out of a shadow tree", `:host { a: b } :HOST(.a) { a: b } ::slotted(p) { a: b } :\68ost { a: b } :/**/host { a: b } .host { a: b }`, `.host{a:b;}`, 5},
	{"out of the element", `a { content: "</style><img>"; b: </style> }`, `a{content:"\00003c /style>\00003c img>";}`, 1},
	{"unbalanced", `} a { b: calc(1; c: d } e { f: "g`, `a{c:d;}e{}`, 2},
	{"deep", strings.Repeat("a{", 99), strings.Repeat("a{", 32) + strings.Repeat("}", 32), 1},
}

func TestSheet(t *testing.T) {
	for _, s := range sheets {
		if got, dropped := Sheet(s.given); got != s.want || len(dropped) != s.dropped {
			t.Errorf("%s:\n got %s, without %q\nwant %s", s.name, got, dropped, s.want)
		}
	}
}

var (
	plainString = regexp.MustCompile(`url\("#cb-[^"\\]*"\)|"([^"\\\n]|\\[0-9a-f]{6} )*"`)
	activeCSS   = regexp.MustCompile(`(?i)\b(url|image-set|image|src|slotted|part)\(|@(import|font-face|namespace)|:host($|[^\w\\[:^ascii:]-])|\\[^:/.\[\]%!]|["']|/\*`)
)

// checkSheet is an oracle with a denylist and no tokenizer.
func checkSheet(t *testing.T, clean string) {
	if bare := plainString.ReplaceAllString(clean, " "); activeCSS.MatchString(bare) || strings.Contains(clean, "</") ||
		strings.Count(bare, "{") != strings.Count(bare, "}") {
		t.Fatalf("active: %q", clean)
	}
}

func FuzzSheet(f *testing.F) {
	for _, s := range sheets {
		f.Add(s.given)
	}
	f.Fuzz(func(t *testing.T, given string) {
		clean, _ := Sheet(given)
		checkSheet(t, clean)
		if again, dropped := Sheet(clean); again != clean || len(dropped) > 0 {
			t.Fatalf("not stable:\n%q\n%q", clean, again)
		}
	})
}

var previews = []struct{ name, given, want string }{
	{"a component", `<p>a</p>`, `<html data-tailwind=""><body><p>a</p></body></html>`},
	{"a page", `<html lang=en onload=x><head><title>t</title><style media=print>a&gt;b{c:d}</style></head><body class=a><my-tag>b</my-tag><dialog>c</dialog></body></html>`,
		`<html lang="en"><style>@media print{a>b{c:d;}}</style><body class="a"><span>b</span></body></html>`},
	{"Tailwind's script", `<script src="https://cdn.tailwindcss.com"></script><body>`, `<html data-tailwind=""><body></body>`},
	{"a canvas", `<canvas id=a width=80 class=b>c</canvas>`, `<span data-gap="canvas" style="--gap-width:80px" id="cb-a" class="b">canvas</span></body>`},
	{"a password", `<input type=password value=secret>`, `<meta name="left-out" content="password field"><body><span data-gap="input">password field</span>`},
	{"an image", `<img src=a.png alt="<b>">`, `<span data-gap="img">image: &lt;b&gt;</span>`},
	{"a style", `<p style="background:url(a);color:red">`, `<p style="color:red" data-lost="style left out">`},
	{"copies", `<svg><g id=a /><use xlink:href=#a x=1 /><style>g{fill:red}</style></svg>`, `<style>g{fill:red;}</style><body><svg><g id="cb-a"></g><use x="1" href="#cb-a"></use></svg>`},
	{"a copy from elsewhere", `<svg><use href="b.svg#a"/></svg>`, `>copy</text>`},
	{"a copy of itself", `<svg><g id=a><use href=#a /></g></svg>`, `>copy</text>`},
}

func TestPreview(t *testing.T) {
	for _, p := range previews {
		if got, ok := Preview(p.given); !ok || !strings.Contains(got, p.want) {
			t.Errorf("%s:\n got %s\nwant %s", p.name, got, p.want)
		}
	}
}

func TestCopiesCannotMultiplyADrawing(t *testing.T) {
	drawing := `<svg><path id="a0"/>`
	for n := range 30 {
		drawing += fmt.Sprintf(`<g id="a%d"><use href="#a%d"/><use href="#a%[2]d"/></g>`, n+1, n)
		if got, ok := Preview(drawing); !ok || n < 10 && !strings.Contains(got, "<use") || n > 15 && strings.Contains(got, "<use") {
			t.Fatalf("at %d steps: %.200s", n, got)
		}
	}
}

func FuzzPreview(f *testing.F) {
	for _, s := range slices.Concat(samples, previews) {
		f.Add(s.given)
	}
	kept := []string{"style", "meta", "use"}
	f.Fuzz(func(t *testing.T, given string) {
		clean, ok := Preview(given)
		doc, err := html.Parse(strings.NewReader(clean))
		if !ok || err != nil {
			return
		}
		for n := range doc.Descendants() {
			if tag := strings.ToLower(n.Data); n.Type == html.ElementNode && slices.Contains(activeTags, tag) && !slices.Contains(kept, tag) {
				t.Fatalf("<%s> in %q", n.Data, clean)
			} else if n.Type == html.TextNode && n.Parent.Data == "style" {
				checkSheet(t, n.Data)
			}
			for _, a := range n.Attr {
				if isActive(a) && a != (html.Attribute{Key: "name", Val: "left-out"}) && (a.Key != "href" || !strings.HasPrefix(a.Val, "#cb-")) {
					t.Fatalf("%s=%q in %q", a.Key, a.Val, clean)
				}
			}
		}
	})
}
