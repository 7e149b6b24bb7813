// Package canvas decides which drawing commands may reach a browser's 2D canvas.
//
// A drawing is base64 of: two little-endian uint32s, the count of numbers and the size of
// the texts; the numbers, as float32; the texts, as a JSON array; and pixels. A command is
// its code and its numbers, and takes its texts and pixels from the front of what is left.
// [Checker.Check] writes a new drawing of the commands that table.go allows.
package canvas

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cellblock-run/cellblock/internal/shared/clip"
	"github.com/cellblock-run/cellblock/internal/shared/value"
)

// Checker follows the canvases of one page. The zero Checker has none. It is not safe for concurrent use.
type Checker struct {
	canvases map[int]*surface
	pixels   float64

	// The rest is about the drawing in hand.
	on      *surface
	work    float64
	stops   int
	refused []string
	// What the browser keeps for the canvases' states, and the size of the last pattern made.
	heldSegments, heldPixels, pattern float64
	// open has the matrix of each Path2D that is open, and object is their outline.
	open   []matrix
	object outline
}

// A tape is a drawing's three parts.
type tape struct {
	numbers []byte
	texts   []string
	pixels  []byte
}

type command struct {
	code    int
	numbers []float64
	text    string
	pixels  []byte
	// ignored is set for a number that is not finite: a browser ignores such a call too.
	ignored bool
	wanted  string
}

var errCut = errors.New("a drawing ends inside a command")

// Check gives what is allowed of a drawing, and says what it dropped. An error
// means that the drawing is malformed, and leaves the Checker of no more use.
func (c *Checker) Check(drawing string) (clean string, refused []string, err error) {
	in, err := decode(drawing)
	if err != nil {
		return "", nil, err
	}
	c.on, c.work, c.stops, c.refused, c.open = nil, 0, 0, nil, nil
	c.countHeld()
	out := tape{numbers: make([]byte, 0, len(in.numbers)), texts: []string{}}
	for cmd := (command{}); len(in.numbers) > 0; {
		if err := in.read(&cmd); err != nil {
			return "", nil, err
		}
		switch name := operations[cmd.code].name; {
		case c.on == nil && name != "use":
			return "", nil, errors.New("a drawing names no canvas")
		case cmd.ignored:
		case cmd.wanted != "":
			c.refuse(name + " takes " + cmd.wanted)
		case c.allow(name, &cmd):
			out.write(&cmd)
		}
	}
	clean, err = out.encode()
	return clean, c.refused, err
}

// refuse notes why a command is dropped, and gives false.
func (c *Checker) refuse(why string) bool {
	if why = "canvas: " + why; len(c.refused) < 20 && !slices.Contains(c.refused, why) {
		c.refused = append(c.refused, why)
	}
	return false
}

func decode(drawing string) (t tape, err error) {
	if len(drawing) > MaxDrawing {
		return t, errors.New("a drawing is past 4 MiB")
	}
	data, err := base64.StdEncoding.DecodeString(drawing)
	if err != nil || len(data) < 8 {
		return t, errors.New("a drawing is not base64, or has no head")
	}
	numbers, texts := 4*int64(binary.LittleEndian.Uint32(data)), int64(binary.LittleEndian.Uint32(data[4:]))
	if data = data[8:]; numbers > 4*maxNumbers || numbers+texts > int64(len(data)) {
		return t, errors.New("a drawing's head is out of bounds")
	}
	t.numbers, t.pixels = data[:numbers], data[numbers+texts:]
	if json.Unmarshal(data[numbers:numbers+texts], &t.texts) != nil || len(t.texts) > maxTexts {
		return t, errors.New("a drawing's texts are no list, or too many")
	}
	return t, nil
}

func (t *tape) encode() (string, error) {
	texts, err := value.Marshal(t.texts)
	head := binary.LittleEndian.AppendUint32(nil, uint32(len(t.numbers)/4)) //nolint:gosec // at most maxNumbers
	head = binary.LittleEndian.AppendUint32(head, uint32(len(texts)))       //nolint:gosec // a few times MaxDrawing at most
	return base64.StdEncoding.EncodeToString(slices.Concat(head, t.numbers, texts, t.pixels)), err
}

func (t *tape) number() (float64, bool) {
	if len(t.numbers) == 0 {
		return 0, false
	}
	n := math.Float32frombits(binary.LittleEndian.Uint32(t.numbers))
	t.numbers = t.numbers[4:]
	return float64(n), true
}

func whole(n, most float64) bool { return n >= 0 && n <= most && n == math.Trunc(n) }

// read takes the next command, and holds its arguments to the table.
func (t *tape) read(cmd *command) error {
	code, _ := t.number()
	if !whole(code, float64(len(operations)-1)) {
		return fmt.Errorf("a drawing has the unknown operation %v", code)
	}
	*cmd = command{code: int(code), numbers: cmd.numbers[:0]}
	op := &operations[cmd.code]
	for _, kind := range []byte(op.args) {
		if isText(kind) {
			if len(t.texts) == 0 {
				return errCut
			}
			cmd.text, t.texts = t.texts[0], t.texts[1:]
			if wanted := op.wanted(kind, cmd.text); wanted != "" {
				cmd.wanted = fmt.Sprintf("%s, not %q", wanted, clip.Text(cmd.text, 40))
			}
		} else if err := t.readNumber(kind, cmd); err != nil {
			return err
		}
	}
	if op.name == "putImageData" {
		width, height := cmd.numbers[2], cmd.numbers[3]
		if !whole(width, MaxDrawing) || !whole(height, MaxDrawing) || 4*width*height > float64(len(t.pixels)) {
			return errCut
		}
		size := int(4 * width * height)
		cmd.pixels, t.pixels, cmd.ignored = t.pixels[:size], t.pixels[size:], cmd.ignored || size == 0
	}
	return nil
}

func isText(kind byte) bool { return kind != 'n' && kind != 'r' && kind != 'i' && kind != '*' }

func (t *tape) readNumber(kind byte, cmd *command) error {
	n, ok := t.number()
	cmd.numbers = append(cmd.numbers, n)
	switch {
	case !ok:
		return errCut
	case kind == 'i' && !whole(n, maxCanvases), kind == '*' && !whole(n, maxDashes):
		return fmt.Errorf("a drawing has %v for a canvas or a count", n)
	case kind == '*':
		for range int(n) {
			if err := t.readNumber('r', cmd); err != nil {
				return err
			}
		}
	case math.IsNaN(n) || math.IsInf(n, 0):
		cmd.ignored = true
	case kind == 'r' && n < 0:
		cmd.wanted = "no negative size"
	}
	return nil
}

func (t *tape) write(cmd *command) {
	t.numbers = binary.LittleEndian.AppendUint32(t.numbers, math.Float32bits(float32(cmd.code)))
	for _, n := range cmd.numbers {
		t.numbers = binary.LittleEndian.AppendUint32(t.numbers, math.Float32bits(float32(n)))
	}
	if slices.ContainsFunc([]byte(operations[cmd.code].args), isText) {
		t.texts = append(t.texts, cmd.text)
	}
	t.pixels = append(t.pixels, cmd.pixels...)
}
