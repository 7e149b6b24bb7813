package markup

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/cellblock-run/cellblock/internal/host/check/canvas"
)

// MaxPreviewBytes is the most that Preview takes or gives. Labels and escapes make markup grow.
const MaxPreviewBytes = 4 * MaxBytes

const maxNotes = 20

// Preview is [Sanitize] for a picture of the page, to be shown in a frame of its own. It gives a
// whole document, which keeps the page's style sheets as [Sheet] leaves them.
//
// An element that is dropped leaves one with data-gap and a label, and one that lost a style gets
// data-lost. A <meta name="left-out"> names each loss, and a <meta name="drawing"> has the
// checked commands of the canvases that follow it. The root has data-tailwind if the markup is
// a component's, or a page's that loads Tailwind.
func Preview(given string) (page string, ok bool) {
	if len(given) > MaxPreviewBytes {
		return "", false
	}
	p := &previewer{copies: newCopies()}
	if ok = p.read(given); ok && !p.copies.bounded() {
		p = &previewer{copies: newCopies(), noCopies: true}
		ok = p.read(given)
	}
	if page = p.document(); !ok || len(page) > MaxPreviewBytes {
		return "", false
	}
	return page, true
}

type previewer struct {
	sanitizer
	sheets, notes []string
	roots         [2][]Attr // of <html> and <body>
	page          bool
	tailwind      bool
	sheetAt       int    // the depth of the last style element that counts
	media         string // of the style element that is open
	copies        *copies
	noCopies      bool
	drawings      int
}

func (p *previewer) read(given string) bool {
	return p.walk(given, p.element, func(text string) {
		if len(p.open) == p.sheetAt && p.top().token == "style" {
			p.sheet(html.UnescapeString(text)) // the worker escapes it like any text
		} else {
			p.text(text)
		}
	})
}

func (p *previewer) sheet(text string) {
	if p.media != "" {
		text = "@media " + p.media + "{" + text + "}"
	}
	clean, dropped := Sheet(text)
	if clean != "" {
		p.sheets = append(p.sheets, clean)
	}
	for _, part := range dropped {
		p.note("style " + part)
	}
}

func (p *previewer) note(loss string) {
	if len(p.notes) == maxNotes {
		p.notes = append(p.notes, "and more")
	} else if len(p.notes) < maxNotes && loss != "" && !slices.Contains(p.notes, loss) {
		p.notes = append(p.notes, loss)
	}
}

func (p *previewer) document() string {
	var out strings.Builder
	root := slices.DeleteFunc(p.roots[0], func(a Attr) bool { return a.Name == "data-tailwind" })
	if p.tailwind || !p.page {
		root = append(root, Attr{"data-tailwind", ""})
	}
	WriteStart(&out, "html", root)
	for _, note := range p.notes {
		WriteStart(&out, "meta", []Attr{{"name", "left-out"}, {"content", note}})
	}
	for _, sheet := range p.sheets {
		out.WriteString("<style>" + sheet + "</style>")
	}
	WriteStart(&out, "body", p.roots[1])
	return out.String() + p.out.String() + "</body></html>"
}

func valueOf(attrs []Attr, name string) (value string, found bool) {
	if at := slices.IndexFunc(attrs, func(a Attr) bool { return a.Name == name }); at >= 0 {
		return attrs[at].Value, true
	}
	return "", false
}

// element widens the policy by what is harmless in a frame that runs nothing.
func (p *previewer) element(in Context, tag string, attrs []Attr) Element {
	get := func(name string) string { value, _ := valueOf(attrs, name); return value }
	has := func(name string) bool { _, found := valueOf(attrs, name); return found }
	x := allowed()
	if in == TextOnly {
		return Element{}
	}
	switch {
	case tag == "html" || tag == "body":
		p.page, p.tailwind = true, p.tailwind || has("data-tailwind")
		p.roots[map[string]int{"body": 1}[tag]] = p.judge(HTML, "div", attrs).Attrs
	case tag == "style":
		p.sheetAt, p.media = len(p.open)+1, get("media")
	case tag == "meta" && get("name") == "left-out":
		p.note(get("content")[:min(len(get("content")), 200)])
	case tag == "meta" && get("name") == "drawing":
		p.drawing(get("content"))
	case (tag == "script" || tag == "link") && strings.Contains(get("src")+get("href"), "tailwind"):
		p.tailwind = true
	case tag == "link" && strings.EqualFold(get("rel"), "stylesheet"):
		p.note("style sheet " + brief(get("href")))
	case in == SVG:
		return p.drawn(tag, attrs)
	case x.unseen.has(tag), tag == "dialog" && !has("open"):
	case tag == "img" && !canvas.IsRaster(get("src")):
		return p.gap(tag, strings.TrimSuffix("image: "+brief(get("alt")), ": "), attrs)
	case tag == "input" && has("type") && !x.inputTypes.has(lowerASCII(get("type"))):
		return p.gap(tag, brief(lowerASCII(get("type")))+" field", attrs)
	case tag == "canvas" && get("data-canvas") == "webgl":
		return p.gap(tag, "WebGL canvas", attrs)
	case gapLabels[tag] != "":
		return p.gap(tag, gapLabels[tag], attrs)
	case x.html.has(tag) || tag == "svg":
		return p.judge(in, tag, attrs)
	case tag == "dialog" || tag == "center":
		return p.judge(in, "div", attrs)
	default:
		return p.judge(in, "span", attrs)
	}
	return Element{}
}

// judge applies the policy, and marks an element that loses some of its look.
func (p *previewer) judge(in Context, tag string, attrs []Attr) Element {
	e := Policy{}.Element(in, tag, attrs)
	for _, loss := range e.Dropped {
		if what, ok := strings.CutSuffix(loss, couldLoad); ok {
			p.note(strings.TrimSuffix(what, ": the value"))
			if _, marked := valueOf(e.Attrs, "data-lost"); !marked {
				e.Attrs = append(e.Attrs, Attr{"data-lost", "style left out"})
			}
		}
	}
	if e.Inside == SVG {
		id, _ := valueOf(e.Attrs, "id")
		p.copies.element(len(p.open), id)
	}
	return e
}

// gap writes a labelled box with the element's own id, classes and size.
func (p *previewer) gap(tag, label string, attrs []Attr) Element {
	// A canvas that names a picture may yet be drawn.
	if number, _ := valueOf(attrs, "data-canvas"); label != "canvas" || number == "" || p.drawings == 0 {
		p.note(label)
	}
	var style string
	for _, side := range []string{"width", "height"} {
		value, _ := valueOf(attrs, side)
		if n, err := strconv.ParseUint(value, 10, 16); err == nil {
			style += fmt.Sprintf("--gap-%s:%dpx;", side, n)
		}
	}
	own, _ := valueOf(attrs, "style")
	WriteStart(&p.out, "span", p.judge(HTML, "span", append([]Attr{{"data-gap", tag}, {"style", style + own}}, attrs...)).Attrs)
	WriteText(&p.out, label)
	p.out.WriteString("</span>")
	return Element{}
}

// drawn judges an element inside <svg>.
func (p *previewer) drawn(tag string, attrs []Attr) Element {
	x := allowed()
	proper := x.svg[tag] + x.previewSVG[tag]
	switch {
	case tag == "image" || tag == "foreignobject" || tag == "use" && p.noCopies:
		return p.drawnGap(map[string]string{"image": "image", "foreignobject": "HTML", "use": "copy"}[tag], attrs)
	case tag == "a" || tag == "switch":
		proper = "g"
	case proper == "":
		if !x.unseen.has(tag) {
			p.note("<" + brief(tag) + ">")
		}
		return Element{}
	}
	e := p.judge(SVG, "g", attrs)
	if e.Tag = proper; x.textOnly.has(tag) {
		e.Inside = TextOnly
	}
	extra := map[string]string{}
	for _, a := range slices.Backward(attrs) {
		if id, local := strings.CutPrefix(a.Value, "#"); local && (a.Name == "href" || a.Name == "xlink:href") && x.referring.has(tag) {
			if strings.Trim(lowerASCII(id), nameBytes+"_.:") == "" { // a browser decodes other characters
				extra["href"] = "#" + prefixed(id)
			}
		} else if name := x.previewAttrs[a.Name]; name != "" {
			extra[name] = a.Value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		e.Attrs = append(e.Attrs, Attr{name, extra[name]})
	}
	if tag == "use" && extra["href"] == "" {
		return p.drawnGap("copy", attrs)
	} else if tag == "use" {
		p.copies.use(extra["href"][1:])
	}
	return e
}

func (p *previewer) drawnGap(label string, attrs []Attr) Element {
	p.note(label + " in a drawing")
	box := []Attr{{"data-gap", "drawn"}}
	for _, side := range [...]Attr{{"x", "0"}, {"y", "0"}, {"width", "48"}, {"height", "24"}} {
		if value, found := valueOf(attrs, side.Name); found {
			side.Value = value
		}
		box = append(box, side)
	}
	WriteStart(&p.out, "svg", p.judge(SVG, "svg", box).Attrs)
	p.out.WriteString(`<rect width="100%" height="100%"></rect><text x="50%" y="50%">` + label + `</text></svg>`)
	return Element{}
}
