package canvas

import (
	"math"
	"strconv"
	"strings"
)

// A surface is as much of a canvas as its caps and costs depend on.
type surface struct {
	state
	width, height float64
	saved         []state
	path          outline
	// used is set once the browser has had to find memory for the pixels.
	used bool
}

type state struct {
	matrix                              matrix
	lineWidth, fontSize, blur, dashStep float64
	clips, clipSegments, filters        float64
	// patterns has the pixels of those that were chosen for fills and strokes since the last save.
	patterns            [2]float64
	shadow, wholeCanvas bool
}

func newSurface(width, height float64) surface {
	return surface{width: width, height: height, state: state{matrix: matrix{1, 0, 0, 1, 0, 0}, lineWidth: 1, fontSize: 10}}
}

func (s *surface) area() float64 { return s.width * s.height }

func (c *Checker) surface(number float64) *surface {
	if c.canvases == nil {
		c.canvases = map[int]*surface{}
	}
	if c.canvases[int(number)] == nil {
		c.canvases[int(number)] = new(newSurface(0, 0))
	}
	return c.canvases[int(number)]
}

// allow follows a command whose arguments are sound, and reports whether the browser may have it.
func (c *Checker) allow(name string, cmd *command) bool {
	if allowed, is := c.trace(name, cmd); is {
		return allowed
	}
	if len(c.open) > 0 {
		return c.closeObject(name, cmd)
	}
	s, n := c.on, cmd.numbers
	switch name {
	case "use":
		c.on = c.surface(n[0])
	case "size":
		c.resize(n)
	case "save":
		if len(s.saved) == maxDepth {
			return c.refuse("save is more than 256 deep")
		}
		s.saved, s.patterns = append(s.saved, s.state), [2]float64{}
	case "restore", "unwind":
		if len(s.saved) == 0 {
			return false // it does nothing in a browser
		}
		for more := true; more; more = name == "unwind" && len(s.saved) > 0 {
			c.heldPixels -= s.patterns[0] + s.patterns[1]
			s.state, s.saved = s.saved[len(s.saved)-1], s.saved[:len(s.saved)-1]
		}
	case "translate":
		s.matrix = s.matrix.times(matrix{1, 0, 0, 1, n[0], n[1]})
	case "scale":
		s.matrix = s.matrix.times(matrix{n[0], 0, 0, n[1], 0, 0})
	case "rotate":
		sin, cos := math.Sincos(n[0])
		s.matrix = s.matrix.times(matrix{cos, sin, -sin, cos, 0, 0})
	case "transform":
		s.matrix = s.matrix.times(matrix(n))
	case "setTransform":
		s.matrix = matrix(n)
	case "beginPath":
		s.path = outline{}
	case "fill", "stroke", "clip":
		return c.paintPath(name, s.path)
	case "clearRect", "fillRect", "strokeRect", "fillText", "strokeText", "drawImage", "putImageData", "image":
		return c.paint(name, cmd)
	default:
		return c.style(name, cmd)
	}
	return true
}

// countHeld adds up what outlives a drawing, which could otherwise grow from one to the next.
func (c *Checker) countHeld() {
	c.heldSegments, c.heldPixels, c.pattern = 0, 0, 0
	for _, s := range c.canvases {
		c.heldSegments += s.path.segments + s.clipSegments
		c.heldPixels += s.patterns[0] + s.patterns[1]
		for i := range s.saved {
			c.heldPixels += s.saved[i].patterns[0] + s.saved[i].patterns[1]
		}
	}
}

// hold puts the last pattern in place of another. Each is a copy of a canvas.
func (c *Checker) hold(pixels *float64) bool {
	if c.heldPixels+c.pattern-*pixels > maxPixels {
		return c.refuse("patterns past 32 Mi pixels in all are dropped")
	}
	c.heldPixels, *pixels = c.heldPixels+c.pattern-*pixels, c.pattern
	return true
}

// resize empties a canvas that is too large, so that what was meant for it is not drawn at its old size.
func (c *Checker) resize(size []float64) {
	c.pixels -= c.on.area()
	if !whole(size[0], maxSide) || !whole(size[1], maxSide) {
		c.refuse("a canvas past 8,192 pixels a side is not shown")
		clear(size)
	} else if c.pixels+size[0]*size[1] > maxPixels {
		c.refuse("canvases past 32 Mi pixels in all are not shown")
		clear(size)
	}
	*c.on = newSurface(size[0], size[1])
	c.pixels += c.on.area()
}

func (c *Checker) style(name string, cmd *command) bool {
	s, n := c.on, cmd.numbers
	switch name {
	case "createLinearGradient", "createRadialGradient", "createConicGradient":
		c.stops, c.pattern = 0, 0
	case "createPattern":
		if !c.spend(parseWork + c.surface(n[0]).area()) {
			return false
		}
		c.pattern = c.surface(n[0]).area()
	case "fillPaint":
		return c.hold(&s.patterns[0])
	case "strokePaint":
		return c.hold(&s.patterns[1])
	case "addColorStop":
		if c.stops++; c.stops > maxStops || n[0] > 1 {
			return c.refuse("a gradient takes at most 256 stops, from 0 to 1")
		}
	case "setLineDash":
		s.dashStep = 0
		for _, dash := range n[1:] {
			s.dashStep += dash / n[0]
		}
	case "lineWidth":
		if n[0] > 0 {
			s.lineWidth = n[0]
		}
	case "shadowBlur":
		if n[0] > maxBlur {
			return c.refuse("shadowBlur takes at most 512")
		} else if n[0] >= 0 {
			s.blur = n[0]
		}
	case "shadowOffsetX", "shadowOffsetY":
		s.shadow = s.shadow || n[0] != 0
	case "globalCompositeOperation":
		s.wholeCanvas = hasWord(wholeCanvasModes, cmd.text)
	case "font", "filter":
		// The page resets these first, so one that a browser can't read leaves no costly one in force.
		if !c.spend(parseWork) {
			return false
		} else if name == "font" {
			s.fontSize = max(fontSize(cmd.text), 10)
		} else {
			s.filters = float64(strings.Count(cmd.text, "("))
		}
	}
	return true
}

// trace follows a command that adds to a path, if this is one.
func (c *Checker) trace(name string, cmd *command) (allowed, is bool) {
	if c.on == nil {
		return false, false
	}
	path, m, n := c.on.path, c.on.matrix, cmd.numbers
	into := &c.on.path
	if len(c.open) > 0 {
		path, m, into = c.object, c.open[len(c.open)-1], &c.object
	}
	switch name {
	case "closePath":
	case "moveTo", "lineTo", "quadraticCurveTo", "bezierCurveTo":
		for ; len(n) > 0; n = n[2:] {
			path.add(m, n[0], n[1])
		}
	case "arcTo":
		path.addAround(m, n[0], n[1], n[4])
		path.add(m, n[2], n[3])
	case "arc":
		path.addAround(m, n[0], n[1], n[2])
	case "ellipse":
		path.addAround(m, n[0], n[1], max(n[2], n[3]))
	case "rect", "roundRect":
		path.addRect(m, n[0], n[1], n[2], n[3])
	case "svgPath":
		if len(c.open) == 0 {
			return c.refuse("path data needs a Path2D"), true
		}
		// No point is further out than all of the numbers together.
		reach := 0.0
		for _, text := range patterns().number.FindAllString(cmd.text, -1) {
			number, _ := strconv.ParseFloat(text, 64) // infinite if too large
			reach, path.segments = reach+number, path.segments+0.5
		}
		path.addAround(m, 0, 0, reach)
	case "openPath", "endPath":
		return c.nest(name, m, n), true
	default:
		return false, false
	}
	if path.segments++; path.segments > maxSegments {
		return c.refuse("a path takes at most 65,536 segments: is a beginPath missing?"), true
	}
	if c.heldSegments > maxHeld {
		return c.refuse("the canvases hold too many segments in paths and clips: is a beginPath or a restore missing?"), true
	}
	*into = path
	return true, true
}

func (c *Checker) nest(name string, m matrix, by []float64) bool {
	switch {
	case name == "endPath" && len(c.open) < 2:
		return false
	case name == "endPath":
		c.open = c.open[:len(c.open)-1]
		return true
	case len(c.open) == maxNesting:
		return c.refuse("addPath is more than 8 deep")
	case len(c.open) == 0:
		c.object = outline{}
	}
	c.open = append(c.open, m.times(matrix(by)))
	return true
}

// closeObject takes the command that follows a Path2D's segments.
func (c *Checker) closeObject(name string, cmd *command) bool {
	if name != "fill" && name != "stroke" && name != "clip" && name != "dropPath" {
		return c.refuse(name + " is inside a Path2D")
	}
	if c.open = c.open[:0]; name != "dropPath" && !c.paintPath(name, c.object) {
		// The page must still close it.
		cmd.code, cmd.numbers = codeOf("dropPath"), cmd.numbers[:0]
	}
	return true
}
