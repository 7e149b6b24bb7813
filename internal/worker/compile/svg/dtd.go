package svg

import (
	"html"
	"strconv"
	"strings"
)

// entity is a general entity. An external one has no text: nothing is loaded.
type entity struct {
	text string
	open bool
}

var predefined = map[string]string{"lt": "<", "gt": ">", "amp": "&", "quot": `"`, "apos": "'"}

// resolve reads what follows an "&". It gives a character, or has read take a declared entity's text.
func (p *parser) resolve(read func()) string {
	if p.take("#") {
		return p.character()
	}
	name := p.entityName()
	e := p.entities[name]
	switch {
	case predefined[name] != "":
		return predefined[name]
	case e == nil:
		return p.undeclared(name)
	case e.open:
		p.fail("The entity &%s; refers to itself.", brief(name))
	case p.expanding >= maxEntityDepth:
		p.giveUp("Entities are nested more than %d deep.", maxEntityDepth)
	case p.spend(len(e.text)):
		after := p.rest
		p.reference, p.rest, e.open = p.at(), e.text, true
		p.expanding++
		read()
		p.expanding--
		if e.open = false; p.fault == nil {
			p.rest = after
		}
	}
	return ""
}

func (p *parser) entityName() string {
	n := nameLength(p.rest)
	name := p.rest[:n]
	if p.rest = p.rest[n:]; n == 0 || !p.take(";") {
		p.fail(`An "&" starts no entity here: write &amp;.`)
	}
	return name
}

func (p *parser) undeclared(name string) string {
	written := "&" + name + ";"
	inHTML := []rune(html.UnescapeString(written))
	switch {
	case p.parameters:
		p.giveUp("The entity %s may come from a parameter entity, which the check does not follow.", brief(written))
	case len(inHTML) == 1:
		p.fail("The entity %s is HTML's, and XML lacks it: write &#%d;.", written, inHTML[0])
	default:
		p.fail("The entity %s is not declared.", brief(written))
	}
	return ""
}

func (p *parser) character() string {
	base, allowed := 10, digits
	if p.take("x") {
		base, allowed = 16, digits+"abcdefABCDEF"
	}
	rest := strings.TrimLeft(p.rest, allowed)
	code, err := strconv.ParseUint(p.rest[:len(p.rest)-len(rest)], base, 31)
	if p.rest = rest; err != nil || !p.take(";") || !isChar(rune(code)) {
		p.fail("This &#...; is not a character that XML allows.")
		return ""
	}
	return string(rune(code))
}

// spend counts text that the file did not spell out. Even an empty entity is work.
func (p *parser) spend(bytes int) bool {
	if p.expansion -= bytes + 4; p.expansion < 0 {
		p.giveUp("The DTD expands the drawing by more than %d MiB.", maxExpansion>>20)
	}
	return p.fault == nil
}

func (p *parser) doctype() {
	p.space()
	p.name("the root element's name")
	p.space()
	p.externalID()
	if p.space(); p.take("[") {
		for p.misc(); p.fault == nil && !p.take("]"); p.misc() {
			p.markupDeclaration()
		}
		p.space()
	}
	p.need(">")
}

func (p *parser) externalID() bool {
	if p.take("PUBLIC") {
		p.needSpace()
		p.literal()
	} else if !p.take("SYSTEM") {
		return false
	}
	p.needSpace()
	p.literal()
	return true
}

func (p *parser) markupDeclaration() {
	switch {
	case p.take("<!ENTITY"):
		p.entityDeclaration()
	case p.take("<!ATTLIST"):
		p.attributeList()
	case p.take("<!ELEMENT"), p.take("<!NOTATION"):
		// These say what is valid, which no browser asks.
		for p.needSpace(); p.run(`"'<>`) != "" && p.rest != "" && (p.rest[0] == '"' || p.rest[0] == '\''); {
			p.literal()
		}
	case p.take("%"):
		p.entityName()
		p.parameters = true
		return
	default:
		p.expected(`a declaration or "]>"`)
	}
	p.space()
	p.need(">")
}

func (p *parser) entityDeclaration() {
	p.needSpace()
	parameter := p.take("%")
	p.space()
	name, e := p.name("an entity's name"), &entity{}
	if p.needSpace(); !p.externalID() {
		e.text = p.entityText()
	} else if p.space() && p.take("NDATA") {
		p.needSpace()
		p.name("a notation's name")
	}
	if !parameter && p.entities[name] == nil {
		p.entities[name] = e
	}
}

// entityText replaces characters now, and leaves entities until it is used.
func (p *parser) entityText() string {
	var text strings.Builder
	quote := p.quote()
	for {
		text.WriteString(p.run("&%" + quote))
		switch {
		case p.take("&#"):
			text.WriteString(p.character())
		case p.take("&"):
			text.WriteString("&" + p.entityName() + ";")
		case p.take("%"):
			p.fail(`An entity's value can't hold "%%": write &#37;.`)
		default:
			p.need(quote)
			return text.String()
		}
	}
}

// attributeList keeps the defaults, which may declare a namespace.
func (p *parser) attributeList() {
	p.needSpace()
	tag := p.name("an element's name")
	for p.space() && nameLength(p.rest) > 0 {
		a := attribute{name: p.name("")}
		if p.needSpace(); p.take("NOTATION") {
			p.needSpace()
		}
		if p.take("(") {
			p.until(")", "list")
		} else {
			p.name("an attribute's type")
		}
		if p.needSpace(); p.take("#REQUIRED") || p.take("#IMPLIED") {
			continue
		}
		if p.take("#FIXED") {
			p.needSpace()
		}
		a.value = p.value()
		p.defaults[tag] = append(p.defaults[tag], a)
	}
}
