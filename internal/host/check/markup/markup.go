// Package markup decides what untrusted markup may reach a browser.
//
// There is one allowlist, in allowlist.go. [Sanitize] applies it to a string of
// HTML, [Preview] to a page, [Sheet] to a style sheet, and [Policy.Element] to one
// element of a tree. What passes runs no code and loads nothing but images on
// listed origins. It can still position itself anywhere, so whoever shows it must
// put it in a frame or a contained box.
package markup

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cellblock-run/cellblock/internal/host/check/canvas"
	"github.com/cellblock-run/cellblock/internal/shared/clip"
)

// IDPrefix starts every id and name, and every reference to one.
const IDPrefix = "cb-"

// Policy is the allowlist and its settings. The zero Policy allows no request at all.
type Policy struct {
	// ImageOrigins lists where images may come from, each as [Origin] gives it.
	ImageOrigins []string
	// Live keeps what only a live page can show: a few more tags, and links to "#id" or to nowhere.
	Live bool
	// Canvas allows an empty canvas with no size: package canvas checks its size and its picture.
	Canvas bool
}

// Context is what an element's parent may hold.
type Context uint8

// The contexts. A fragment starts in HTML.
const (
	HTML Context = iota
	SVG
	TextOnly
	Void
)

// Attr is one attribute.
type Attr struct{ Name, Value string }

// Element is what is left of an element.
type Element struct {
	// Tag is in its proper case, or empty if the element is dropped with all that it holds.
	Tag   string
	Attrs []Attr
	// Inside is the context of its children.
	Inside Context
	// Dropped describes each part that was taken away, for people.
	Dropped []string
}

// Element judges an element whose parent gives it the context in.
func (p Policy) Element(in Context, tag string, attrs []Attr) Element {
	x, lower := allowed(), lowerASCII(tag)
	var e Element
	switch {
	case in == SVG || in == HTML && lower == "svg":
		e.Tag, e.Inside = x.svg[lower], SVG
	case in == HTML && lower == "canvas" && p.Canvas:
		e.Tag, e.Inside = lower, Void
	case in == HTML && x.live.has(lower) && p.Live:
		e.Tag = lower
	case in == HTML:
		e.Tag = x.html[lower]
	}
	if e.Tag == "" {
		return Element{Dropped: []string{fmt.Sprintf("<%s> is not allowed here", brief(tag))}}
	}
	svg := e.Inside == SVG
	if x.textOnly.has(lower) {
		e.Inside = TextOnly
	} else if x.void.has(lower) {
		e.Inside = Void
	}

	seen := make(map[string]bool, min(len(attrs), 8))
	for _, given := range attrs {
		name := lowerASCII(given.Name)
		if lower == "input" && name == "type" && !x.inputTypes.has(lowerASCII(given.Value)) {
			return Element{Dropped: []string{fmt.Sprintf("<input type=%q> is not allowed", brief(given.Value))}}
		}
		a := x.attr(lower, name, svg)
		if seen[name] || a.rule == inert {
			continue
		}
		seen[name] = true
		value, keep, why := p.value(a, given.Value)
		if why != "" {
			e.Dropped = append(e.Dropped, fmt.Sprintf("%s on <%s>: %s", brief(given.Name), e.Tag, why))
		}
		if keep {
			e.Attrs = append(e.Attrs, Attr{a.name, value})
		}
	}
	return e
}

func (x *index) attr(tag, name string, svg bool) attr {
	if svg {
		tag = "svg:*"
	}
	for _, on := range [...]string{tag, "*"} {
		if a, ok := x.attrs[[2]string{on, name}]; ok {
			return a
		}
	}
	open := strings.HasPrefix(name, "data-") || strings.HasPrefix(name, "aria-")
	if open && len(name) <= 64 && strings.Trim(name, nameBytes+"_") == "" {
		return attr{name, plain}
	}
	return attr{}
}

const nameBytes = "abcdefghijklmnopqrstuvwxyz0123456789-"

// value applies a rule. why is set if anything was lost, even if the rest is kept.
func (p Policy) value(a attr, given string) (value string, keep bool, why string) {
	switch a.rule {
	case plain:
		return given, true, ""
	case ids:
		list := strings.Fields(given)
		for i, id := range list {
			list[i] = prefixed(id)
		}
		return strings.Join(list, " "), len(list) > 0, ""
	case classes:
		value, why = cleanClasses(given)
		return value, value != "", why
	case style:
		value, why = cleanStyle(given)
		return value, value != "", why
	case cssValue:
		if value, keep = cleanValue(a.name, given, inlineValue); keep {
			return value, true, ""
		}
		return "", false, "the value" + couldLoad
	case tabOrder:
		if strings.HasPrefix(given, "-") {
			return "-1", true, ""
		}
		if place, _ := strconv.Atoi(given); place > 0 {
			why = "a place in the tab order is taken as 0"
		}
		return "0", true, why
	case off:
		if lowerASCII(given) != "off" {
			why = "the browser's saved entries are never offered"
		}
		return "", false, why
	case link:
		if id, local := strings.CutPrefix(given, "#"); local && p.Live {
			return "#" + prefixed(id), true, ""
		}
		if IsLink(given) {
			return given, true, ""
		}
		// It still looks and acts like a link, as a router needs. A click that nothing prevents is refused as an offer.
		if u, ok := parseURL(given); ok && p.Live && slices.Contains([]string{"", "tel", "sms"}, u.Scheme) {
			return "#" + IDPrefix, true, ""
		}
		return "", false, "a link must be http, https or mailto"
	case image:
		if canvas.IsRaster(given) || Origin(given) != "" && slices.Contains(p.ImageOrigins, Origin(given)) {
			return given, true, ""
		}
		return "", false, "an image must be a raster data URL or on a listed origin"
	default:
		return "", false, "the attribute is not allowed"
	}
}

// IsLink reports whether a person may be offered the URL.
func IsLink(rawURL string) bool {
	u, ok := parseURL(rawURL)
	return ok && (u.Scheme == "mailto" || Origin(rawURL) != "")
}

// prefixed leaves a prefixed id alone, so that cleaning twice changes nothing.
func prefixed(id string) string { return IDPrefix + strings.TrimPrefix(id, IDPrefix) }

// Origin returns the scheme, host and port of an http or https URL, or "" for anything else.
func Origin(rawURL string) string {
	u, ok := parseURL(rawURL)
	if !ok || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil {
		return ""
	}
	host := lowerASCII(u.Host)
	if strings.Trim(host, nameBytes+"_.:[]") != "" {
		return ""
	}
	usual := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(host, usual)
}

// parseURL refuses the characters that browsers and net/url read differently.
func parseURL(raw string) (*url.URL, bool) {
	u, err := url.Parse(raw)
	return u, err == nil && !strings.ContainsFunc(raw, func(r rune) bool { return r < ' ' || r == '\\' })
}

// lowerASCII folds case as HTML does: strings.ToLower would turn a Kelvin sign into a k.
func lowerASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, s)
}

// clip bounds untrusted text that is quoted in a message.
func brief(s string) string { return clip.Text(s, 60) }
