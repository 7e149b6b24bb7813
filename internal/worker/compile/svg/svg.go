// Package svg judges a drawing as a browser judges an SVG document: it must be
// well-formed XML with namespaces, whose root is SVG's own element.
//
// encoding/xml would not do. It reads no DTD, and passes unbound prefixes,
// repeated attributes and a second root.
package svg

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	svgNamespace   = "http://www.w3.org/2000/svg"
	xlinkNamespace = "http://www.w3.org/1999/xlink"
	xmlNamespace   = "http://www.w3.org/XML/1998/namespace"
	xmlnsNamespace = "http://www.w3.org/2000/xmlns/"
)

// Past these a drawing is not judged, since browsers have limits of their own.
const (
	maxDepth       = 1000
	maxEntityDepth = 16
	maxExpansion   = 1 << 20 // bytes, beyond four times the file's own
)

// Drawing is a well-formed document.
type Drawing struct {
	// Markup is its SVG elements as HTML, not sanitised. It stops once it is past the size asked for.
	Markup string
	// Bare is the line of a root that lacks xmlns, and so draws only inside a page; or else 0.
	Bare int
	// Scripted is whether it has a script element, which is not run.
	Scripted bool
}

// Error says why a text is no Drawing.
type Error struct {
	Message string
	Line    int
	// Unsure is set if the check gave up, and a browser might not.
	Unsure bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Parse reads a document in time that is linear in its size. offset is how many
// lines of its file come before it.
func Parse(text string, offset, maxMarkup int) (Drawing, *Error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	p := &parser{
		file: text, rest: text, offset: offset, maxMarkup: maxMarkup, expansion: maxExpansion + 4*len(text),
		entities: map[string]*entity{}, defaults: map[string][]attribute{},
		prefixes: map[string][]string{"xml": {xmlNamespace}, "": {""}},
	}
	p.characters()
	p.document()
	if p.fault != nil {
		return Drawing{}, p.fault
	}
	p.drawing.Markup = p.markup.String()
	return p.drawing, nil
}

// characters refuses what XML allows nowhere.
func (p *parser) characters() {
	for at, r := range p.file {
		if r == utf8.RuneError && !strings.HasPrefix(p.file[at:], "\ufffd") {
			p.failAt(at, "Byte 0x%02X is not valid UTF-8.", p.file[at])
			return
		} else if !isChar(r) {
			p.failAt(at, "XML does not allow the character %U.", r)
			return
		}
	}
}

func (p *parser) document() {
	if len(p.rest) > 5 && strings.HasPrefix(p.rest, "<?xml") && isSpace(p.rest[5]) {
		p.declaration()
	}
	p.misc()
	if p.take("<!DOCTYPE") {
		p.doctype()
		p.misc()
	}
	if !p.take("<") {
		p.expected("the <svg> element")
	}
	p.startTag()
	p.content(0)
	if p.misc(); p.rest != "" {
		p.fail("There is more after the root element has ended.")
	}
}

func (p *parser) declaration() {
	p.take("<?xml")
	for _, name := range []string{"version", "encoding", "standalone"} {
		before := p.rest
		if !p.space() || !p.take(name) {
			if p.rest = before; name == "version" {
				p.fail(`The XML declaration must start with version="1.0".`)
				return
			}
			continue
		}
		p.equals(name)
		value := p.literal()
		valid := value == "yes" || value == "no"
		switch name {
		case "version":
			valid = strings.HasPrefix(value, "1.") && strings.Trim(value[2:], digits) == ""
		case "encoding":
			valid = value != "" && strings.Contains(letters, value[:1]) && strings.Trim(value, letters+digits+"._-") == ""
		}
		if !valid {
			p.fail("The XML declaration's %s can't be %q.", name, brief(value))
			return
		}
	}
	p.space()
	p.need("?>")
}

// misc passes what may stand around the root.
func (p *parser) misc() {
	for more := true; more; {
		more = p.space() || p.comment() || p.instruction()
	}
}

func (p *parser) comment() bool {
	if !p.take("<!--") {
		return false
	}
	if p.until("--", "comment"); !p.take(">") {
		p.fail(`A comment can't hold "--".`)
	}
	return true
}

func (p *parser) instruction() bool {
	if !p.take("<?") {
		return false
	}
	switch target := p.name("a name after <?"); {
	case strings.EqualFold(target, "xml"):
		p.fail("The XML declaration must be the very first thing in the file, with not even a space before it.")
	case strings.Contains(target, ":"):
		p.fail("The name after <? can't hold a colon.")
	case p.space():
		p.until("?>", "instruction")
	default:
		p.need("?>")
	}
	return true
}
