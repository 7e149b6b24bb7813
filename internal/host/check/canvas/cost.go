package canvas

import "math"

// This file estimates a browser's work, in pixels painted. It errs on the high side.

const (
	paintWork    = 2000    // any command that paints
	parseWork    = 50_000  // a font or a filter
	imageWork    = 1 << 20 // loading one, whatever its size
	decodeWeight = 8       // a decoded pixel
	segmentWork  = 200
	glyphWork    = 500
	dashWork     = 200
	blurWeight   = 12 // a blurred or filtered pixel
)

// A matrix is a, b, c, d, e and f, as in setTransform.
type matrix [6]float64

func (m matrix) times(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[2]*n[1], m[1]*n[0] + m[3]*n[1], m[0]*n[2] + m[2]*n[3], m[1]*n[2] + m[3]*n[3],
		m[0]*n[4] + m[2]*n[5] + m[4], m[1]*n[4] + m[3]*n[5] + m[5],
	}
}

// stretches gives bounds on how much m shortens and lengthens a line.
func (m matrix) stretches() (least, most float64) {
	most = math.Sqrt(m[0]*m[0] + m[1]*m[1] + m[2]*m[2] + m[3]*m[3])
	return math.Abs(m[0]*m[3]-m[1]*m[2]) / most, most
}

// An outline is a path's size, and its bounds on the canvas.
type outline struct {
	segments                 float64
	left, top, right, bottom float64
	begun                    bool
}

func (o *outline) add(m matrix, x, y float64) {
	x, y = m[0]*x+m[2]*y+m[4], m[1]*x+m[3]*y+m[5]
	if !o.begun {
		o.left, o.top, o.right, o.bottom, o.begun = x, y, x, y, true
	}
	o.left, o.top, o.right, o.bottom = min(o.left, x), min(o.top, y), max(o.right, x), max(o.bottom, y)
}

func (o *outline) addRect(m matrix, x, y, width, height float64) {
	o.add(m, x, y)
	o.add(m, x+width, y)
	o.add(m, x, y+height)
	o.add(m, x+width, y+height)
}

func (o *outline) addAround(m matrix, x, y, radius float64) {
	o.addRect(m, x-radius, y-radius, 2*radius, 2*radius)
}

// atMost is min, but takes a NaN for too much.
func atMost(n, most float64) float64 {
	if n < most {
		return n
	}
	return most
}

// spend reports whether the drawing has that much work left.
func (c *Checker) spend(work float64) bool {
	if work = atMost(work, 2*maxWork); c.work+work > maxWork {
		return c.refuse("what is too costly to draw at once is dropped: use fewer or smaller shadows, filters, dashes and shapes")
	}
	c.work += work
	return true
}

// cover spends the work of painting an outline, with the effects that are in force.
func (c *Checker) cover(o outline, stroked bool, extra float64) bool {
	s := c.on
	least, most := s.matrix.stretches()
	width, height, margin := o.right-o.left, o.bottom-o.top, 2.0
	if stroked {
		margin += s.lineWidth * most
	}
	within := func(margin float64) float64 { return atMost(width+margin, s.width) * atMost(height+margin, s.height) }
	work := within(margin)
	if length := 4 * max(o.segments, 1) * (width + height); stroked {
		work = atMost(length*margin+margin*margin, work)
		if s.dashStep > 0 && length > 0 {
			// A browser gives up on a path of more than a million dashes.
			work += (dashWork + atMost(margin*margin, s.area())) * atMost(length/(s.dashStep*least), 1e6) / 4
		}
	}
	// Segments that cross are sorted against each other.
	segments := o.segments + s.clipSegments
	work += paintWork + extra + segments*(segmentWork+atMost(height+margin, s.height)+segments/8)
	if s.shadow || s.blur > 0 {
		work += work + blurWeight*within(margin+3*s.blur)
	}
	if s.wholeCanvas || !s.used {
		work += s.area()
	}
	if !c.spend(work + s.filters*blurWeight*s.area()/2) {
		return false
	}
	s.used = true
	return true
}

func (c *Checker) paintPath(name string, o outline) bool {
	if name == "clip" && c.on.clips == maxClips {
		return c.refuse("at most 64 clips can be in force: is a restore missing?")
	}
	if name == "clip" && c.heldSegments > maxHeld {
		return c.refuse("the canvases hold too many segments to clip")
	}
	if !c.cover(o, name == "stroke", 0) {
		return false
	}
	if name == "clip" {
		c.on.clips, c.on.clipSegments = c.on.clips+1, c.on.clipSegments+o.segments
	}
	return true
}

func (c *Checker) paint(name string, cmd *command) bool {
	var o outline
	s, n, extra := c.on, cmd.numbers, 0.0
	switch name {
	case "putImageData":
		return c.spend(paintWork + float64(len(cmd.pixels)) + s.area()/16)
	case "image":
		if s.area() == 0 {
			return c.refuse("an image is not drawn, since its canvas is not shown")
		}
		o.addRect(s.matrix, 0, 0, s.width, s.height)
		extra = imageWork + decodeWeight*s.area()
	case "drawImage":
		o.addRect(s.matrix, n[5], n[6], n[7], n[8])
		// A canvas that is drawn on itself is copied first.
		source := c.surface(n[0])
		if extra = atMost(math.Abs(n[3]*n[4]), source.area()); source == s || !source.used {
			extra = source.area()
		}
	case "fillText", "strokeText":
		glyphs := float64(len(cmd.text))
		_, most := s.matrix.stretches()
		o.addRect(s.matrix, n[0], n[1], glyphs*s.fontSize, 2*s.fontSize)
		extra = glyphs * (glyphWork + atMost(s.fontSize*s.fontSize*most*most, s.area()))
		if name == "strokeText" {
			o.segments = 4 * glyphs
		}
	default:
		o.addRect(s.matrix, n[0], n[1], n[2], n[3])
	}
	return c.cover(o, name == "strokeRect" || name == "strokeText", extra)
}
