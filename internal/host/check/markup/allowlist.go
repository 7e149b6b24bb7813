package markup

import (
	"strings"
	"sync"
)

// This file is the policy. Whatever it does not list is dropped.

// The HTML tags. Nothing here runs code, loads a document or enters the top layer.
const htmlTags = `a abbr address article aside b bdi bdo blockquote br button caption cite code col
	colgroup data dd del details dfn div dl dt em fieldset figcaption figure footer form h1 h2 h3 h4
	h5 h6 header hgroup hr i img input ins kbd label legend li main mark menu meter nav ol optgroup
	option output p pre progress q rp rt ruby s samp search section select small span strong sub
	summary sup table tbody td textarea tfoot th thead time tr u ul var wbr`

// What a live page adds. It never puts a dialog in the top layer, and the rest only style their text.
const liveTags = `dialog big center font strike tt`

// The SVG tags, for drawing only. Absent on purpose: a, image and feImage (URLs), foreignObject
// (HTML again), animate and set (they rewrite attributes), and use (it multiplies nodes past any cap).
const svgTags = `svg g defs title desc path rect circle ellipse line polyline polygon text tspan
	clipPath mask marker pattern linearGradient radialGradient stop filter feBlend feColorMatrix
	feComposite feDropShadow feFlood feGaussianBlur feMerge feMergeNode feOffset`

// A parser reads the content of these in another mode, so they may hold only text.
const textOnlyTags = `textarea option title desc`

// Tags that have no content and no end tag, allowed or not.
const voidTags = `area base br col embed hr img input link meta param source track wbr`

// Absent on purpose: password and file (they ask for secrets) and image (it loads a URL).
const inputTypes = `button checkbox color date datetime-local email hidden month number radio range
	reset search submit tel text time url week`

// A rule says what an attribute's value may be.
type rule uint8

const (
	plain    rule = iota + 1 // any text
	inert                    // never shown, and nothing is lost by that
	ids                      // ids or names, each of which gets the prefix
	classes                  // class names, which Tailwind turns into CSS
	style                    // CSS declarations
	cssValue                 // one CSS value
	link                     // an http, https or mailto URL
	image                    // a data URL that canvas.IsRaster takes, or one on a listed origin
	tabOrder                 // 0 or -1, so that the host page keeps its own order
	off                      // never shown, which loses nothing if it says "off"
)

// An attrRow allows some attributes on some tags: "*" is every tag, and "svg:*" every SVG tag.
type attrRow struct {
	tags  string
	rule  rule
	names string
}

// data-* and the aria-* names that are not listed here are plain.
var attrRows = []attrRow{
	{"*", plain, `role title lang dir hidden inert translate spellcheck inputmode enterkeyhint
		draggable autocapitalize autocorrect`},
	{"*", ids, `id aria-activedescendant aria-controls aria-describedby aria-details aria-errormessage
		aria-flowto aria-labelledby aria-owns`},
	{"*", classes, `class`},
	{"*", style, `style`},
	{"*", tabOrder, `tabindex`},
	{"*", inert, `autofocus xmlns xmlns:xlink`},
	{"*", off, `autocomplete`},

	{"a", link, `href`},
	{"a", inert, `target rel`},
	{"img", image, `src`},
	{"img", plain, `alt width height`},
	{"img", inert, `loading decoding`},
	{"font", plain, `color face size`},
	{"caption div h1 h2 h3 h4 h5 h6 p tr", plain, `align`},
	{"form", plain, `novalidate`},
	{"form", inert, `name`},
	// A bare name would shadow a property of its form, and could join a host page's radio group.
	{"button details fieldset input output select textarea", ids, `name form`},
	{"button fieldset input optgroup option select textarea", plain, `disabled`},
	{"button", plain, `type value`},
	{"input", plain, `type value checked min max step size multiple pattern`},
	{"input", ids, `list`},
	{"input textarea", plain, `placeholder readonly required minlength maxlength`},
	{"textarea", plain, `rows cols wrap value`},
	{"select", plain, `multiple required size value`},
	{"option optgroup", plain, `label value selected`},
	{"label output", ids, `for`},
	{"meter progress", plain, `value min max low high optimum`},
	{"details dialog", plain, `open`},
	{"ol", plain, `start reversed type`},
	{"li data", plain, `value`},
	{"time del ins", plain, `datetime`},
	{"table", plain, `border cellpadding cellspacing width`},
	{"td th", plain, `colspan rowspan scope abbr align valign width`},
	{"td th", ids, `headers`},
	{"col colgroup", plain, `span width`},

	{"svg:*", plain, `viewBox preserveAspectRatio d points pathLength x y x1 y1 x2 y2 cx cy r rx ry fx fy
		dx dy width height offset rotate textLength lengthAdjust transform focusable gradientUnits
		gradientTransform spreadMethod patternUnits patternContentUnits patternTransform clipPathUnits
		maskUnits maskContentUnits markerUnits markerWidth markerHeight refX refY orient filterUnits
		stdDeviation in in2 result mode operator type values k1 k2 k3 k4`},
	{"svg:*", cssValue, `fill fill-opacity fill-rule stroke stroke-width stroke-opacity stroke-linecap
		stroke-linejoin stroke-miterlimit stroke-dasharray stroke-dashoffset opacity color display
		visibility overflow cursor pointer-events clip-path clip-rule mask filter marker-start marker-mid
		marker-end stop-color stop-opacity flood-color flood-opacity font-family font-size font-style
		font-weight letter-spacing text-anchor text-decoration dominant-baseline alignment-baseline
		shape-rendering paint-order vector-effect transform-origin`},
	// Recharts copies these props of its own onto its elements.
	{"svg:*", inert, `name orientation radius index angle version top left z format scale`},
	{"div", inert, `width height`},
}

// The properties in which url(#id) names a part of the same drawing. Elsewhere it could be fetched.
const referenceProperties = `fill stroke clip-path mask filter marker marker-start marker-mid marker-end`

// Old browsers ran or loaded the values of these.
const refusedProperties = `behavior -moz-binding`

// The CSS functions. None takes a URL, or a string that stands for one.
const cssFunctions = `var env calc min max clamp round mod rem abs sign pow sqrt sin cos tan
	rgb rgba hsl hsla hwb lab lch oklab oklch color color-mix light-dark
	linear-gradient radial-gradient conic-gradient repeating-linear-gradient repeating-radial-gradient
	repeating-conic-gradient matrix matrix3d perspective translate translatex translatey translatez
	translate3d scale scalex scaley scalez scale3d rotate rotatex rotatey rotatez rotate3d skew skewx
	skewy blur brightness contrast drop-shadow grayscale hue-rotate invert opacity saturate sepia
	cubic-bezier steps linear repeat minmax fit-content rect inset circle ellipse polygon path counter`

// What else may open a bracket in a class name: selectors, and Tailwind's own functions.
// Absent on purpose: picker, which would style a select's list in the top layer.
const classFunctions = `not is where has nth-child nth-last-child nth-of-type nth-last-of-type
	theme spacing alpha media supports`

// The at-rules that a style sheet may have. Absent on purpose: import, font-face and counter-style
// (they load), namespace, scope and page, and view-transition (it acts on the whole document).
const atRules = `media supports container layer keyframes -webkit-keyframes property starting-style`

// The functions of selectors. Absent on purpose: host, host-context, slotted, part and picker.
const selectorFunctions = `not is where has nth-child nth-last-child nth-of-type nth-last-of-type lang dir`

// What a style sheet's values and conditions may call besides.
const sheetFunctions = `attr counters selector style`

// What a preview adds to SVG. The href of a referring tag may name a part of the same drawing.
const (
	previewSVGTags = `use symbol textPath feTurbulence feDisplacementMap feMorphology feComponentTransfer
		feFuncR feFuncG feFuncB feFuncA feDiffuseLighting feSpecularLighting feDistantLight fePointLight feSpotLight`
	previewSVGAttrs = `startOffset baseFrequency numOctaves seed scale radius xChannelSelector yChannelSelector tableValues
		slope intercept surfaceScale specularConstant specularExponent diffuseConstant azimuth elevation z primitiveUnits`
	referringTags = `use textPath linearGradient radialGradient`
)

// Tags that show nothing, so a preview leaves no gap for them.
const unseenTags = `head title meta link base script noscript template datalist map area source track param metadata`

// The labels of the gaps that a preview leaves.
var gapLabels = map[string]string{
	"canvas": "canvas", "iframe": "frame", "video": "video", "audio": "audio", "object": "embedded object", "embed": "embedded object", "math": "formula",
}

// An attr is an allowed attribute: its proper spelling, and its rule.
type attr struct {
	name string
	rule rule
}

// A set maps a word in lower case to its proper spelling.
type set map[string]string

func words(list string) set {
	s := set{}
	for word := range strings.FieldsSeq(list) {
		s[strings.ToLower(word)] = word
	}
	return s
}

func (s set) has(word string) bool { return s[word] != "" }

type index struct {
	html, live, svg, textOnly, void, inputTypes    set
	references, refused, functions, classFunctions set
	atRules, selectors, sheetFunctions             set
	previewSVG, previewAttrs, referring, unseen    set
	attrs                                          map[[2]string]attr // by tag and name
}

var allowed = sync.OnceValue(func() *index {
	x := &index{
		html: words(htmlTags), live: words(liveTags), svg: words(svgTags), textOnly: words(textOnlyTags), void: words(voidTags),
		inputTypes: words(inputTypes), references: words(referenceProperties), refused: words(refusedProperties),
		functions: words(cssFunctions), classFunctions: words(classFunctions), attrs: map[[2]string]attr{},
		atRules: words(atRules), selectors: words(selectorFunctions), sheetFunctions: words(sheetFunctions),
		previewSVG: words(previewSVGTags), previewAttrs: words(previewSVGAttrs), referring: words(referringTags), unseen: words(unseenTags),
	}
	for _, row := range attrRows {
		for tag := range strings.FieldsSeq(row.tags) {
			for lower, name := range words(row.names) {
				x.attrs[[2]string{tag, lower}] = attr{name, row.rule}
			}
		}
	}
	return x
})
