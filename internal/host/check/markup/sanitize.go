package markup

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/cellblock-run/cellblock/internal/wire"
)

// MaxBytes is the most markup that Sanitize takes or gives.
const MaxBytes = wire.MaxMarkup

// maxDepth is where browsers stop nesting too.
const maxDepth = 512

// Sanitize returns what the allowlist leaves of a fragment of HTML, with every
// element closed. If the fragment or the result is past MaxBytes, or is nested
// past all reason, it is dropped whole and ok is false.
func Sanitize(fragment string) (clean string, ok bool) {
	if len(fragment) > MaxBytes {
		return "", false
	}
	var s sanitizer
	if !s.walk(fragment, Policy{}.Element, s.text) || s.out.Len() > MaxBytes {
		return "", false
	}
	return s.out.String(), true
}

type sanitizer struct {
	out  strings.Builder
	open []openElement // open[0] stands for the fragment itself
}

// A judge says what is left of an element.
type judge func(in Context, tag string, attrs []Attr) Element

// walk writes what judge leaves of the fragment's elements, and reports whether their depth was in bounds.
func (s *sanitizer) walk(fragment string, judge judge, text func(string)) bool {
	// Tokens, not html.Parse: its repair of misnested tags can multiply a small input.
	tokens := html.NewTokenizer(strings.NewReader(strings.ToValidUTF8(fragment, "\uFFFD")))
	s.open = []openElement{{shown: true}}
	for tokens.Next() != html.ErrorToken {
		switch t := tokens.Token(); t.Type {
		case html.TextToken:
			text(t.Data)
		case html.StartTagToken, html.SelfClosingTagToken:
			s.start(t, judge)
		case html.EndTagToken:
			s.end(t.Data)
		}
		if len(s.open) > maxDepth {
			return false
		}
	}
	s.closeFrom(1)
	return true
}

func (s *sanitizer) text(text string) {
	if s.top().shown {
		WriteText(&s.out, text)
	}
}

type openElement struct {
	token  string // as the tokenizer spells it
	tag    string
	inside Context
	shown  bool
}

func (s *sanitizer) top() openElement { return s.open[len(s.open)-1] }

func (s *sanitizer) start(t html.Token, judge judge) {
	parent := s.top()
	var e Element
	if parent.shown {
		attrs := make([]Attr, len(t.Attr))
		for i, a := range t.Attr {
			attrs[i] = Attr{a.Key, a.Val}
		}
		e = judge(parent.inside, t.Data, attrs)
	}
	if e.Tag != "" {
		WriteStart(&s.out, e.Tag, e.Attrs)
	}
	// A page's own frame is not kept, but what it holds is.
	if IsVoid(t.Data) || t.Data == "html" || t.Data == "head" || t.Data == "body" {
		return
	}
	s.open = append(s.open, openElement{t.Data, e.Tag, e.Inside, e.Tag != ""})
	if t.Type == html.SelfClosingTagToken {
		s.closeFrom(len(s.open) - 1)
	}
}

func (s *sanitizer) end(token string) {
	for i, e := range slices.Backward(s.open) {
		if i > 0 && e.token == token {
			s.closeFrom(i)
			return
		}
	}
}

func (s *sanitizer) closeFrom(depth int) {
	for _, e := range slices.Backward(s.open[depth:]) {
		if e.shown {
			s.out.WriteString("</" + e.tag + ">")
		}
	}
	s.open = s.open[:depth]
}

// IsVoid reports whether a tag is written without content or an end tag.
func IsVoid(tag string) bool { return allowed().void.has(tag) }

// WriteStart writes the start tag of an element that a Policy has passed.
func WriteStart(out *strings.Builder, tag string, attrs []Attr) {
	out.WriteString("<" + tag)
	for _, a := range attrs {
		out.WriteString(" " + a.Name + `="`)
		WriteText(out, a.Value)
		out.WriteByte('"')
	}
	out.WriteByte('>')
}

// WriteText writes text so that it stays text, in content or in a quoted attribute.
func WriteText(out *strings.Builder, text string) {
	out.WriteString(html.EscapeString(strings.ReplaceAll(text, "\x00", "\uFFFD")))
}
