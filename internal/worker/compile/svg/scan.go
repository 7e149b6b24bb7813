package svg

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/cellblock-run/cellblock/internal/shared/clip"
)

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// parser keeps its first fault, and then has nothing left to read, which ends every loop.
type parser struct {
	file   string
	rest   string // of the file, or of an entity's text
	offset int
	fault  *Error

	entities   map[string]*entity
	defaults   map[string][]attribute // by element
	parameters bool                   // the DTD uses parameter entities, which are not followed
	expanding  int                    // how many entities are open
	reference  int                    // where in the file the outermost is named
	expansion  int                    // how many more bytes entities and defaults may add

	open     []element
	prefixes map[string][]string // each one's bindings, innermost last

	drawing   Drawing
	markup    strings.Builder
	maxMarkup int
}

func (p *parser) at() int {
	if p.expanding > 0 {
		return p.reference
	}
	return len(p.file) - len(p.rest)
}

func (p *parser) line(at int) int {
	return p.offset + 1 + strings.Count(strings.TrimSuffix(p.file, "\n")[:max(0, min(at, len(p.file)-1))], "\n")
}

func (p *parser) failAt(at int, format string, args ...any) {
	if p.fault == nil {
		p.fault = &Error{Message: fmt.Sprintf(format, args...), Line: p.line(at)}
	}
	p.rest = ""
}

func (p *parser) fail(format string, args ...any) { p.failAt(p.at(), format, args...) }

func (p *parser) giveUp(format string, args ...any) {
	first := p.fault == nil
	if p.fail(format, args...); first {
		p.fault.Unsure = true
	}
}

func (p *parser) expected(what string) {
	if p.rest == "" {
		p.fail("The text ends where %s should be.", what)
		return
	}
	found, _, _ := strings.Cut(p.rest, "\n")
	p.fail("Expected %s, but found %q.", what, clip.Text(found, 30))
}

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *parser) need(prefix string) {
	if !p.take(prefix) {
		p.expected(fmt.Sprintf("%q", prefix))
	}
}

func (p *parser) space() bool {
	n := 0
	for n < len(p.rest) && isSpace(p.rest[n]) {
		n++
	}
	p.rest = p.rest[n:]
	return n > 0
}

func (p *parser) needSpace() {
	if !p.space() {
		p.expected("a space")
	}
}

// until takes the text before end, and end.
func (p *parser) until(end, what string) string {
	text, rest, ok := strings.Cut(p.rest, end)
	if !ok {
		p.fail("This %s is never closed.", what)
	}
	p.rest = rest
	return text
}

func (p *parser) equals(name string) {
	if p.space(); !p.take("=") {
		p.fail(`The attribute %s has no value: XML needs %[1]s="...".`, brief(name))
	}
	p.space()
}

func (p *parser) quote() string {
	for _, quote := range []string{`"`, `'`} {
		if p.take(quote) {
			return quote
		}
	}
	p.expected("a value in quotes")
	return `"`
}

func (p *parser) literal() string { return p.until(p.quote(), "value") }

func (p *parser) name(what string) string {
	n := nameLength(p.rest)
	if n == 0 {
		p.expected(what)
	}
	name := p.rest[:n]
	p.rest = p.rest[n:]
	return name
}

func nameLength(text string) int {
	for at, r := range text {
		if !startsName(r) && (at == 0 || !continuesName(r)) {
			return at
		}
	}
	return len(text)
}

// The character classes of XML 1.0, fifth edition.

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func isChar(r rune) bool {
	return utf8.ValidRune(r) && r != 0xFFFE && r != 0xFFFF && (r >= ' ' || isSpace(byte(r)))
}

func startsName(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || r == '_' || r == ':'
	}
	for _, span := range [...][2]rune{
		{0xC0, 0xD6}, {0xD8, 0xF6}, {0xF8, 0x2FF}, {0x370, 0x37D}, {0x37F, 0x1FFF}, {0x200C, 0x200D}, {0x2070, 0x218F},
		{0x2C00, 0x2FEF}, {0x3001, 0xD7FF}, {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD}, {0x10000, 0xEFFFF},
	} {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	return false
}

func continuesName(r rune) bool {
	return '0' <= r && r <= '9' || r == '-' || r == '.' || r == 0xB7 || 0x300 <= r && r <= 0x36F || r == 0x203F || r == 0x2040
}

func brief(s string) string { return clip.Text(s, 60) }
