package svg

import (
	"html"
	"strings"
)

type element struct {
	name, local string
	at          int
	binds       []string // prefixes
	drawn       bool     // it and all around it are SVG's
}

type attribute struct {
	name, value string
	at          int
}

// content reads until only depth elements are open, or, in an entity, to the end of its text.
func (p *parser) content(depth int) {
	for p.rest != "" && (len(p.open) > depth || p.expanding > 0) {
		switch {
		case p.comment(), p.instruction():
		case p.take("<![CDATA["):
			p.text(p.until("]]>", "CDATA section"))
		case p.take("</"):
			p.endTag(depth)
		case p.take("<"):
			p.startTag()
		case p.take("&"):
			p.text(p.resolve(func() { p.content(len(p.open)) }))
		default:
			text := p.run("<&")
			if at := strings.Index(text, "]]>"); at >= 0 {
				p.failAt(max(0, p.at()-len(text)+at), `Text can't hold "]]>": write ]]&gt;.`)
			}
			p.text(text)
		}
	}
	if len(p.open) > depth && p.expanding > 0 {
		p.giveUp("An entity leaves an element open, which only some browsers accept.")
	} else if len(p.open) > depth && p.fault == nil {
		last := p.open[len(p.open)-1]
		p.fail("The text ends, and <%s> from line %d is not closed. Was it cut short?", brief(last.name), p.line(last.at))
	}
}

// run takes the text before the first of stops.
func (p *parser) run(stops string) string {
	n := strings.IndexAny(p.rest, stops)
	if n < 0 {
		n = len(p.rest)
	}
	text := p.rest[:n]
	p.rest = p.rest[n:]
	return text
}

func (p *parser) startTag() {
	e := element{at: p.at()}
	e.name = p.name(`a tag's name after "<" (in text, write &lt;)`)
	attributes := p.attributes(e.name)
	for _, a := range attributes {
		if a.name == "xmlns" || strings.HasPrefix(a.name, "xmlns:") {
			e.binds = append(e.binds, p.bind(a))
		}
	}
	var namespace string
	namespace, e.local = p.qualify(e.name, e.at)
	if len(p.open) >= maxDepth {
		p.giveUp("Elements are nested more than %d deep.", maxDepth)
	} else if len(p.open) == 0 {
		p.root(e, namespace)
	}
	e.drawn = (namespace == svgNamespace || namespace == "" && p.drawing.Bare > 0) && (len(p.open) == 0 || p.open[len(p.open)-1].drawn)
	p.open = append(p.open, e)
	p.drawing.Scripted = p.drawing.Scripted || e.local == "script"

	p.write("<", e.local)
	seen := map[[2]string]bool{}
	for _, a := range attributes {
		namespace, local := "", a.name
		if strings.Contains(a.name, ":") && !strings.HasPrefix(a.name, "xmlns:") {
			namespace, local = p.qualify(a.name, a.at)
			if seen[[2]string{namespace, local}] {
				p.failAt(a.at, "The attribute %s is given twice, under two prefixes.", brief(local))
			}
			seen[[2]string{namespace, local}] = true
		}
		if namespace == "" || namespace == xlinkNamespace {
			p.write(" ", local, `="`, html.EscapeString(a.value), `"`)
		}
	}
	p.write(">")
	if p.take("/>") {
		p.close()
	} else if !p.take(">") {
		p.expected(`a space, ">" or "/>"`)
	}
}

func (p *parser) root(e element, namespace string) {
	switch {
	case e.local != "svg":
		p.failAt(e.at, "The root element is <%s>, and must be <svg>.", brief(e.name))
	case namespace == "":
		p.drawing.Bare = p.line(e.at)
	case namespace != svgNamespace:
		p.failAt(e.at, "The root element's namespace is %q, and must be %q.", brief(namespace), svgNamespace)
	}
}

func (p *parser) attributes(tag string) (list []attribute) {
	seen := map[string]bool{}
	for p.space() && p.rest != "" && p.rest[0] != '>' && p.rest[0] != '/' {
		a := attribute{at: p.at()}
		if a.name = p.name("an attribute's name, or the end of the tag"); seen[a.name] && strings.HasPrefix(a.name, "xmlns") {
			p.giveUp("The attribute %s is given twice, which only some browsers accept.", brief(a.name))
		} else if seen[a.name] {
			p.fail("The attribute %s is given twice.", brief(a.name))
		}
		p.equals(a.name)
		a.value, seen[a.name] = p.value(), true
		list = append(list, a)
	}
	for _, a := range p.defaults[tag] {
		if a.at = p.at(); p.spend(len(a.name)+len(a.value)) && !seen[a.name] {
			list, seen[a.name] = append(list, a), true
		}
	}
	return list
}

func (p *parser) value() string {
	var value strings.Builder
	var read func(quote string)
	read = func(quote string) {
		for {
			value.WriteString(p.run("<&" + quote))
			if p.take("<") {
				p.fail(`An attribute's value can't hold "<": write &lt;, or close its quotes.`)
			} else if !p.take("&") {
				return
			}
			text := p.resolve(func() { read("") })
			value.WriteString(text)
		}
	}
	quote := p.quote()
	if read(quote); !p.take(quote) {
		p.expected("the value's closing quote")
	}
	return value.String()
}

func (p *parser) bind(a attribute) (prefix string) {
	_, prefix, prefixed := strings.Cut(a.name, ":")
	switch {
	case prefixed && (!isLocalName(prefix) || a.value == ""), prefix == "xmlns", a.value == xmlnsNamespace,
		(prefix == "xml") != (a.value == xmlNamespace):
		p.failAt(a.at, "%s=%q does not declare a namespace.", brief(a.name), brief(a.value))
	}
	p.prefixes[prefix] = append(p.prefixes[prefix], a.value)
	return prefix
}

func isLocalName(name string) bool { return nameLength(name) > 0 && !strings.Contains(name, ":") }

func (p *parser) qualify(name string, at int) (namespace, local string) {
	prefix, local, prefixed := strings.Cut(name, ":")
	if !prefixed {
		prefix, local = "", name
	} else if prefix == "" || !isLocalName(local) {
		p.failAt(at, "%s is not a valid name.", brief(name))
	}
	if bound := p.prefixes[prefix]; len(bound) > 0 {
		return bound[len(bound)-1], local
	}
	uri := "..."
	if prefix == "xlink" {
		uri = xlinkNamespace
	}
	p.failAt(at, "The prefix of %s is not declared: add xmlns:%s=%q to <svg>.", brief(name), brief(prefix), uri)
	return "", local
}

func (p *parser) endTag(depth int) {
	name := p.name("a tag's name")
	if len(p.open) <= depth {
		p.giveUp("An entity closes <%s>, which it did not open.", brief(name))
	} else if last := p.open[len(p.open)-1]; last.name != name {
		p.fail("Found </%s>, but <%s> from line %d is still open.", brief(name), brief(last.name), p.line(last.at))
	} else {
		p.close()
	}
	p.space()
	p.need(">")
}

func (p *parser) close() {
	e := p.open[len(p.open)-1]
	p.write("</", e.local, ">")
	for _, prefix := range e.binds {
		p.prefixes[prefix] = p.prefixes[prefix][:len(p.prefixes[prefix])-1]
	}
	p.open = p.open[:len(p.open)-1]
}

func (p *parser) text(text string) { p.write(html.EscapeString(text)) }

// write adds to the markup of the innermost element.
func (p *parser) write(parts ...string) {
	if len(p.open) > 0 && p.open[len(p.open)-1].drawn && p.maxMarkup > 0 && p.markup.Len() <= p.maxMarkup {
		for _, part := range parts {
			p.markup.WriteString(part)
		}
	}
}
