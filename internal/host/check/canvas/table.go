package canvas

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// This file is the policy. Whatever it does not list is dropped.

// The caps. Those that the guest keeps to are also in guest/kit/src/canvas/tape.ts.
const (
	// MaxDrawing is the size of one drawing, which is base64.
	MaxDrawing = 4 << 20

	maxNumbers  = 400_000 // in one drawing, the codes of its commands among them
	maxTexts    = 100_000 // in one drawing
	maxWork     = 1 << 30 // of one drawing, in pixels painted: cost.go
	maxCanvases = 1024
	maxSide     = 8192
	maxPixels   = 32 << 20 // of all canvases together, and again of the patterns that they hold
	maxDepth    = 256      // of save
	maxClips    = 64       // in force at once
	maxSegments = 1 << 16  // of one path
	maxHeld     = 1 << 20  // segments that all canvases hold, in paths and clips, as a drawing begins
	maxNesting  = 8        // of addPath
	maxStops    = 256      // of one gradient
	maxDashes   = 32       // of one pattern of dashes
	maxText     = 4 << 10
	maxPathText = 64 << 10
	maxImage    = 1 << 20 // the bytes of a data URL
	maxValue    = 256     // the bytes of a colour, a font or a filter
	maxFontSize = 2048    // pixels
	maxBlur     = 512     // pixels
	maxFilters  = 8
)

// An operation's place in the table is its code. Each letter of args is one argument:
//
//	n  a finite number    r  one that is not negative    i  a canvas's number    *  a count, and so many of r
//	t  any text           c  a colour                    f  a font               x  a filter
//	l  a length           p  SVG path data               w  one of words          u  an image's data URL
type operation struct{ name, args, words string }

// operations is mirrored by guest/kit/src/canvas/operations.json.
var operations = [...]operation{
	{name: "use", args: "i"}, // the canvas of the commands that follow
	{name: "size", args: "rr"},
	{name: "save"},
	{name: "restore"},
	{name: "unwind"}, // restores every save

	{name: "translate", args: "nn"},
	{name: "scale", args: "nn"},
	{name: "rotate", args: "n"},
	{name: "transform", args: "nnnnnn"},
	{name: "setTransform", args: "nnnnnn"},

	{name: "beginPath"},
	{name: "closePath"},
	{name: "moveTo", args: "nn"},
	{name: "lineTo", args: "nn"},
	{name: "quadraticCurveTo", args: "nnnn"},
	{name: "bezierCurveTo", args: "nnnnnn"},
	{name: "arcTo", args: "nnnnr"},
	{name: "arc", args: "nnrnnn"},
	{name: "ellipse", args: "nnrrnnnn"},
	{name: "rect", args: "nnnn"},
	{name: "roundRect", args: "nnnnrrrrrrrr"},
	// A Path2D is sent whole at each use: openPath, its segments, and then endPath if it is a part of another, or else fill, stroke or clip.
	{name: "openPath", args: "nnnnnn"},
	{name: "svgPath", args: "p"},
	{name: "endPath"},
	{name: "dropPath"},

	{name: "fill", args: "n"}, // 1 for the even-odd rule
	{name: "stroke"},
	{name: "clip", args: "n"},
	{name: "clearRect", args: "nnnn"},
	{name: "fillRect", args: "nnnn"},
	{name: "strokeRect", args: "nnnn"},
	{name: "fillText", args: "tnnn"}, // the last is the greatest width, or negative
	{name: "strokeText", args: "tnnn"},
	{name: "drawImage", args: "innnnnnnn"},
	{name: "putImageData", args: "nnrr"}, // and the next width × height × 4 bytes
	{name: "image", args: "u"},           // drawn at the origin; the page decodes it only if it has the canvas's size

	// So is a gradient or a pattern: one of the first four, any stops, and one of the last two.
	{name: "createLinearGradient", args: "nnnn"},
	{name: "createRadialGradient", args: "nnrnnr"},
	{name: "createConicGradient", args: "nnn"},
	{"createPattern", "iwnnnnnn", "repeat repeat-x repeat-y no-repeat"},
	{name: "addColorStop", args: "rc"},
	{name: "fillPaint"},
	{name: "strokePaint"},

	{name: "setLineDash", args: "*"},
	{name: "fillStyle", args: "c"},
	{name: "strokeStyle", args: "c"},
	{name: "shadowColor", args: "c"},
	{name: "font", args: "f"},
	{name: "filter", args: "x"},
	{name: "letterSpacing", args: "l"},
	{name: "wordSpacing", args: "l"},
	{name: "globalAlpha", args: "n"},
	{name: "lineWidth", args: "n"},
	{name: "lineDashOffset", args: "n"},
	{name: "miterLimit", args: "n"},
	{name: "shadowBlur", args: "n"},
	{name: "shadowOffsetX", args: "n"},
	{name: "shadowOffsetY", args: "n"},
	{name: "imageSmoothingEnabled", args: "n"},
	{"imageSmoothingQuality", "w", "low medium high"},
	{"lineCap", "w", "butt round square"},
	{"lineJoin", "w", "miter round bevel"},
	{"textAlign", "w", "start end left right center"},
	{"textBaseline", "w", "alphabetic top hanging middle ideographic bottom"},
	{"direction", "w", "ltr rtl inherit"},
	{"fontKerning", "w", "auto normal none"},
	{"textRendering", "w", "auto optimizeSpeed optimizeLegibility geometricPrecision"},
	{"globalCompositeOperation", "w", wholeCanvasModes + ` source-over source-atop destination-over destination-out lighter xor multiply
		screen overlay darken lighten color-dodge color-burn hard-light soft-light difference exclusion hue saturation color luminosity`},
}

func codeOf(name string) int {
	return slices.IndexFunc(operations[:], func(o operation) bool { return o.name == name })
}

// These change the pixels outside a shape too.
const wholeCanvasModes = "copy source-in source-out destination-in destination-atop"

// None of these takes a URL.
const (
	colourFunctions = "rgb rgba hsl hsla hwb lab lch oklab oklch color color-mix"
	filterFunctions = colourFunctions + " blur brightness contrast drop-shadow grayscale hue-rotate invert opacity saturate sepia"
)

var patterns = sync.OnceValue(func() (p struct{ font, length, number *regexp.Regexp }) {
	p.font = regexp.MustCompile(`^(?:(?:[a-zA-Z-]+|\d{1,4}) )*(\d+(?:\.\d+)?)px [\pL\pN ,'"._-]+$`)
	p.length = regexp.MustCompile(`^-?\d{1,4}(?:\.\d+)?(?:px|em)$`)
	p.number = regexp.MustCompile(`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`)
	return p
})

// wanted says what text of that kind must be, or gives "" if it is.
func (o *operation) wanted(kind byte, text string) string {
	switch {
	case kind == 't' && len(text) > maxText:
		return "at most 4 KiB of text"
	case kind == 'c' && !plainCSS(text, colourFunctions):
		return "a colour, with no var() or url()"
	case kind == 'f' && fontSize(text) < 0:
		return "a font of at most 2,048 pixels"
	case kind == 'x' && (!plainCSS(text, filterFunctions) || strings.Count(text, "(") > maxFilters):
		return "at most 8 filter functions, with no url()"
	case kind == 'l' && (len(text) > maxValue || !patterns().length.MatchString(text)):
		return "a length in px or em"
	case kind == 'p' && (len(text) > maxPathText || strings.Trim(text, "MmZzLlHhVvCcSsQqTtAaEe0123456789+-., \t\r\n") != ""):
		return "at most 64 KiB of path data"
	case kind == 'u' && (len(text) > maxImage || !IsRaster(text)):
		return "a raster data URL of at most 1 MiB"
	case kind == 'w' && !hasWord(o.words, text):
		return "one of its keywords"
	}
	return ""
}

// IsRaster reports whether url is a data URL that a browser may show or draw. None of these types can load or run anything.
func IsRaster(url string) bool {
	return slices.ContainsFunc([]string{"png", "jpeg", "gif", "webp", "avif"}, func(format string) bool {
		return strings.HasPrefix(url, "data:image/"+format+";base64,")
	})
}

func hasWord(words, word string) bool {
	for listed := range strings.FieldsSeq(words) {
		if listed == word {
			return true
		}
	}
	return false
}

// plainCSS reports whether text has no string, escape or comment, and calls only those functions.
func plainCSS(text, functions string) bool {
	if len(text) > maxValue {
		return false
	}
	word := 0
	for i, b := range []byte(text) {
		switch {
		case 'a' <= b|0x20 && b|0x20 <= 'z', '0' <= b && b <= '9', b == '-':
			continue
		case b == '(' && hasWord(functions, strings.ToLower(text[word:i])):
		case !slices.Contains([]byte(" \t\n#%.,/+)"), b):
			return false
		}
		word = i + 1
	}
	return true
}

// fontSize is negative for a font that is not allowed. The guest has put the size in pixels.
func fontSize(font string) float64 {
	if len(font) > maxValue {
		return -1
	}
	if match := patterns().font.FindStringSubmatch(font); match != nil {
		if size, err := strconv.ParseFloat(match[1], 64); err == nil && size <= maxFontSize {
			return size
		}
	}
	return -1
}
