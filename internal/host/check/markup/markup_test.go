package markup

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

var samples = []struct{ name, given, want string }{
	{"text", `a &lt; b <b>c</b>`, `a &lt; b <b>c</b>`},
	{"script", `<p>a<script>alert("<b>")</script>b</p>`, `<p>ab</p>`},
	{"handler", `<div onclick="x()" ONLOAD=y title=t>a</div>`, `<div title="t">a</div>`},
	{"frames and sheets", `<iframe src=x></iframe><style>*{}</style><link href=x><meta><object><b>a</b></object>z`, `z`},
	{"secret inputs", `<input type=PassWord><input type=file><input type=image><input type=text>`, `<input type="text">`},
	{"repeated type", `<input type=text type=password>`, `<input type="text">`},
	{"links", `<a href="https://a.example/x?y=1&amp;z">a</a><a href="mailto:a@a.example">b</a>`,
		`<a href="https://a.example/x?y=1&amp;z">a</a><a href="mailto:a@a.example">b</a>`},
	{"bad links", `<a href="java&#9;script:x()"></a><a href="//a.example"></a><a href="/x" ping=y></a>`, `<a></a><a></a><a></a>`},
	{"images", `<img src="data:image/png;base64,AA"><img src="data:image/svg+xml;base64,AA"><img src="https://a.example/a" srcset=b>`,
		`<img src="data:image/png;base64,AA"><img><img>`},
	{"forms", `<form action="https://a.example"><button formaction=x popovertarget=y name=submit>a</button></form>`,
		`<form><button name="cb-submit">a</button></form>`},
	{"ids", `<label for=a id=b aria-describedby="c d" tabindex=7></label>`,
		`<label for="cb-a" id="cb-b" aria-describedby="cb-c cb-d" tabindex="0"></label>`},
	{"style", `<p style="color: rgb(1,2,3); background: URL(x); --w: calc(2*(1px + 2%))"></p>`, `<p style="color:rgb(1,2,3);--w:calc(2*(1px + 2%))"></p>`},
	{"disguised URLs", `<p style="a:\75rl(x);b:image-set('x' 1x);--c:url(#x);background:url(#x);d:u/**/rl(x);e:'x"></p>`, `<p></p>`},
	{"classes", `<p class="p-2 bg-[url(x)] w-[calc(1vh-var(--x))] bg-(--y) [&:not(a)]:flex bg-[theme(x,url)(y)] [@import_'x']:flex"></p>`,
		`<p class="p-2 w-[calc(1vh-var(--x))] bg-(--y) [&amp;:not(a)]:flex"></p>`},
	{"drawing", `<svg viewBox="0 0 1 1"><linearGradient id=g /><path d="M0 0" fill="url(#g)" stroke="url(//a.example)"/></svg>`,
		`<svg viewBox="0 0 1 1"><linearGradient id="cb-g"></linearGradient><path d="M0 0" fill="url(&#34;#cb-g&#34;)"></path></svg>`},
	{"more than drawing", `<svg><use href=#a /><image href=x /><a>x</a><set/><foreignObject><p>x</p></foreignObject><desc><g/>d</desc></svg>`,
		`<svg><desc>d</desc></svg>`},
	{"raw text", `<textarea><img src=x></textarea>`, `<textarea>&lt;img src=x&gt;</textarea>`},
	{"a whole page", `<!doctype html><html><head><title>t</title><style>p{}</style><body class=a><p>a</p></body></html>`, `<p>a</p>`},
	{"unbalanced", `</div><div><b>a</div><!-- c --><i>`, `<div><b>a</b></div><i></i>`},
}

func TestSanitize(t *testing.T) {
	for _, s := range samples {
		if got, ok := Sanitize(s.given); !ok || got != s.want {
			t.Errorf("%s:\n got %s (%v)\nwant %s", s.name, got, ok, s.want)
		}
	}
}

func TestOversizedMarkupIsDroppedWhole(t *testing.T) {
	if got, ok := Sanitize(strings.Repeat("a", MaxBytes)); !ok || len(got) != MaxBytes {
		t.Errorf("at the cap: got %d bytes, %v", len(got), ok)
	}
	for name, given := range map[string]string{
		"input":  strings.Repeat("a", MaxBytes+1),
		"output": strings.Repeat(">", MaxBytes/2),
		"depth":  strings.Repeat("<b>", 1000),
	} {
		if got, ok := Sanitize(given); ok || got != "" {
			t.Errorf("%s: got %d bytes, %v", name, len(got), ok)
		}
	}
}

func TestImageOrigins(t *testing.T) {
	p := Policy{ImageOrigins: []string{"https://img.example"}}
	for src, want := range map[string]bool{
		"https://img.example/a.png":         true,
		"HTTPS://IMG.example:443/a.png":     true,
		"http://img.example/a.png":          false,
		"https://img.example.b.example/":    false,
		"https://img.example@b.example/":    false,
		`https://b.example\@img.example/`:   false,
		"https://img.example:8443/a.png":    false,
		"blob:https://img.example/3a5f-00c": false,
	} {
		e := p.Element(HTML, "img", []Attr{{"src", src}})
		if kept := len(e.Attrs) == 1; kept != want || kept == (len(e.Dropped) == 1) {
			t.Errorf("%s: got %+v, want kept=%v", src, e, want)
		}
	}
}

var (
	activeTags = strings.Fields(`script style iframe frame object embed link meta base template noscript math
		use image animate set foreignobject feimage video audio dialog`)
	quoted  = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	loading = regexp.MustCompile(`(?i)\b(url|image-set|image|src)\(|\\[^_]`)
	local   = regexp.MustCompile(`url\("#cb-[^"]*"\)`)
)

// The oracle is a full HTML parser and a denylist, so it shares nothing with the code under test.
func FuzzSanitize(f *testing.F) {
	for _, s := range samples {
		f.Add(s.given)
	}
	f.Fuzz(func(t *testing.T, given string) {
		clean, ok := Sanitize(given)
		if !ok {
			return
		}
		if again, _ := Sanitize(clean); again != clean {
			t.Fatalf("not stable:\n%q\n%q", clean, again)
		}
		doc, err := html.Parse(strings.NewReader(clean))
		if err != nil {
			return // too deep for the oracle
		}
		for n := range doc.Descendants() {
			if n.Type == html.ElementNode && slices.Contains(activeTags, strings.ToLower(n.Data)) {
				t.Fatalf("<%s> in %q", n.Data, clean)
			}
			for _, a := range n.Attr {
				if isActive(a) {
					t.Fatalf("%s=%q in %q", a.Key, a.Val, clean)
				}
			}
		}
	})
}

func isActive(a html.Attribute) bool {
	value := strings.ToLower(a.Val)
	switch a.Key {
	case "href":
		return !strings.HasPrefix(value, "http") && !strings.HasPrefix(value, "mailto:")
	case "src":
		return !strings.HasPrefix(value, "data:image/") || strings.HasPrefix(value, "data:image/svg")
	case "id", "name", "for":
		return !strings.HasPrefix(value, IDPrefix)
	case "style", "class", "fill", "stroke", "filter", "mask", "cursor":
		return loading.MatchString(quoted.ReplaceAllString(local.ReplaceAllString(a.Val, " "), " "))
	}
	return strings.HasPrefix(a.Key, "on")
}

func FuzzStyle(f *testing.F) {
	for _, s := range []string{`color:red;fill:url(#a)`, `a:"x;b:url(y)`, `a:var(--x,url(y))`, `--a:[(]);b:c`} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, given string) {
		clean, _ := cleanStyle(given)
		if isActive(html.Attribute{Key: "style", Val: clean}) {
			t.Fatalf("%q gave %q", given, clean)
		}
		if again, why := cleanStyle(clean); again != clean || why != "" {
			t.Fatalf("not stable: %q, then %q (%s)", clean, again, why)
		}
	})
}
