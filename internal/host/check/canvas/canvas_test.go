package canvas

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
)

// cmd is an operation's name, and then its numbers, text and pixels.
type cmd []any

func drawingOf(commands ...cmd) string {
	out := tape{texts: []string{}}
	for _, parts := range commands {
		c := command{code: codeOf(parts[0].(string))}
		for _, part := range parts[1:] {
			switch part := part.(type) {
			case int:
				c.numbers = append(c.numbers, float64(part))
			case float64:
				c.numbers = append(c.numbers, part)
			case string:
				c.text = part
			case []byte:
				c.pixels = part
			}
		}
		out.write(&c)
	}
	drawing, _ := out.encode()
	return drawing
}

func onCanvas(commands ...[]cmd) string {
	return drawingOf(append([]cmd{{"use", 1}, {"size", 2000, 1000}}, slices.Concat(commands...)...)...)
}

func times(n int, commands ...cmd) []cmd { return slices.Repeat(commands, n) }
func once(commands ...cmd) []cmd         { return commands }

const raster = "data:image/png;base64,AAAA"

var particle = once(cmd{"fillStyle", "hsla(200, 80%, 50%, .5)"}, cmd{"beginPath"}, cmd{"arc", 50, 50, 4, 0, 7, 0}, cmd{"fill", 0})

func TestTheGuestHasTheSameTable(t *testing.T) {
	data, err := os.ReadFile("../../../../guest/kit/src/canvas/operations.json")
	var theirs, ours [][2]string
	if err != nil || json.Unmarshal(data, &theirs) != nil {
		t.Fatalf("can't read the table: %v", err)
	}
	for _, op := range operations {
		ours = append(ours, [2]string{op.name, op.args})
	}
	if !slices.Equal(ours, theirs) {
		t.Errorf("got %v, want %v", theirs, ours)
	}
}

func TestOrdinaryDrawingsPassWhole(t *testing.T) {
	for name, drawing := range map[string]string{
		"glowing particles": onCanvas(once(cmd{"shadowBlur", 20}), times(2000, particle...)),
		"long lines":        onCanvas(times(3000, cmd{"beginPath"}, cmd{"moveTo", 0, 0}, cmd{"lineTo", 2000, 1000}, cmd{"stroke"})),
		"a dashed series":   onCanvas(once(cmd{"setLineDash", 2, 4, 4}, cmd{"moveTo", 0, 0}), times(5000, cmd{"lineTo", 2000, 1000}), once(cmd{"stroke"})),
		"labels":            onCanvas(times(1000, cmd{"font", `italic 600 12.5px "Helvetica Neue", 宋体, sans-serif`}, cmd{"fillText", "<a label>", 9, 9, -1})),
		"a filter":          onCanvas(once(cmd{"filter", "blur(2px) drop-shadow(0 0 4px rgb(0 0 0 / 50%))"}), times(20, particle...)),
		"patterns":          onCanvas(times(99, cmd{"save"}, cmd{"createPattern", 1, "repeat", 1, 0, 0, 1, 0, 0}, cmd{"fillPaint"}, cmd{"restore"})),
		"images":            onCanvas(times(20, cmd{"image", raster})),
		"pixels":            onCanvas(once(cmd{"putImageData", 0, 0, 1, 2, []byte("12345678")})),
	} {
		if clean, refused, err := new(Checker).Check(drawing); clean != drawing || refused != nil || err != nil {
			t.Errorf("%s: got %d of %d bytes, %q, %v", name, len(clean), len(drawing), refused, err)
		}
	}
}

func TestWhatBreaksARuleIsDroppedAndTold(t *testing.T) {
	whole, open := cmd{"fillRect", 0, 0, 2000, 1000}, cmd{"openPath", 1, 0, 0, 1, 0, 0}
	for i, c := range []struct {
		commands []cmd
		want     string
	}{
		{once(cmd{"filter", "url(#a)"}), "filter takes"},
		{once(cmd{"filter", `blur(1px) \75rl(a)`}), "filter takes"},
		{once(cmd{"filter", strings.Repeat("blur(1px)", 9)}), "filter takes"},
		{once(cmd{"fillStyle", "var(--a)"}), "a colour"},
		{once(cmd{"font", "9999px a"}), "a font"},
		{once(cmd{"font", "900em a10px b"}), "a font"},
		{once(cmd{"letterSpacing", "calc(1px)"}), "a length"},
		{once(cmd{"lineCap", "butt round"}), "keywords"},
		{once(cmd{"fillText", strings.Repeat("a", maxText+1), 0, 0, -1}), "4 KiB"},
		{once(cmd{"arc", 0, 0, -1, 0, 1, 0}), "negative"},
		{once(cmd{"image", "https://a.example/a.png"}), "a raster data URL"},
		{once(cmd{"image", "data:image/svg+xml;base64,AAAA"}), "a raster data URL"},
		{once(cmd{"image", raster + strings.Repeat("A", maxImage)}), "1 MiB"},
		{once(cmd{"use", 2}, cmd{"image", raster}), "its canvas is not shown"},
		{times(60, cmd{"image", raster}), "too costly"},
		{append(once(cmd{"size", 1, 1}), times(1100, cmd{"image", raster})...), "too costly"},
		{once(cmd{"shadowBlur", 513}), "512"},
		{once(cmd{"size", 8193, 1}), "8,192"},
		{once(cmd{"use", 2}, cmd{"size", 8192, 4096}), "32 Mi"},
		{times(maxDepth+1, cmd{"save"}), "256 deep"},
		{times(maxClips+1, cmd{"clip", 0}), "64 clips"},
		{times(maxSegments+1, cmd{"lineTo", 1, 1}), "segments"},
		{times(maxStops+1, cmd{"addColorStop", 0, "red"}), "256 stops"},
		{times(maxNesting+1, open), "8 deep"},
		{once(open, cmd{"size", 1, 1}), "inside a Path2D"},
		{times(17, cmd{"save"}, cmd{"createPattern", 1, "repeat", 1, 0, 0, 1, 0, 0}, cmd{"fillPaint"}), "patterns past"},
		{times(600, whole), "too costly"},
		{times(600, open, cmd{"svgPath", "M0 0H2000V1000H0z"}, cmd{"fill", 0}), "too costly"},
		{append(once(cmd{"scale", 2000, 1000}), times(600, cmd{"fillRect", 0, 0, 1, 1})...), "too costly"},
		{append(once(cmd{"shadowBlur", 500}), times(60, particle...)...), "too costly"},
		{append(once(cmd{"filter", "blur(9px)"}), times(100, particle...)...), "too costly"},
		{append(once(cmd{"globalCompositeOperation", "copy"}), times(600, particle...)...), "too costly"},
		{append(once(cmd{"setLineDash", 1, 0.001}, cmd{"rect", 0, 0, 999, 9}), times(30, cmd{"stroke"})...), "too costly"},
		{times(600, cmd{"size", 2000, 1000}, cmd{"fillRect", 0, 0, 1, 1}), "too costly"},
		{times(600, cmd{"drawImage", 1, 0, 0, 1, 1, 0, 0, 1, 1}), "too costly"},
	} {
		drawing := onCanvas(c.commands)
		clean, refused, err := new(Checker).Check(drawing)
		if err != nil || clean == drawing || len(refused) != 1 || !strings.Contains(refused[0], c.want) {
			t.Errorf("case %d: got %q, %v, want %q", i, refused, err, c.want)
		}
	}
}

func TestPathsCannotPileUpAcrossDrawings(t *testing.T) {
	var c Checker
	path := times(maxSegments, cmd{"closePath"})
	for n := 1; n <= 18; n++ {
		_, refused, err := c.Check(drawingOf(append(once(cmd{"use", n}), path...)...))
		if err != nil || (len(refused) > 0) != (n == 18) {
			t.Fatalf("canvas %d: got %q, %v", n, refused, err)
		}
	}
}

func TestANumberThatIsNotFiniteIsIgnoredAsInABrowser(t *testing.T) {
	clean, refused, err := new(Checker).Check(onCanvas(once(cmd{"lineTo", math.NaN(), 0}, cmd{"fillText", "a", math.Inf(1), 0, -1}), particle))
	if clean != onCanvas(particle) || refused != nil || err != nil {
		t.Errorf("got %s, %q, %v", clean, refused, err)
	}
}

func TestAMalformedDrawingIsAnError(t *testing.T) {
	for i, drawing := range []string{
		"", "<", "/////wAAAAA=", strings.Repeat("A", MaxDrawing+4), drawingOf(cmd{"fill", 0}), drawingOf(cmd{"use", 1025}), drawingOf(cmd{"use", 0.5}),
		onCanvas(once(cmd{"save", 999})), onCanvas(once(cmd{"lineTo", 1})), onCanvas(once(cmd{"setLineDash", 33})),
		onCanvas(once(cmd{"putImageData", 0, 0, 9, 9, []byte("1234")})), onCanvas(times(maxNumbers, cmd{"stroke"})),
	} {
		if clean, _, err := new(Checker).Check(drawing); err == nil || clean != "" {
			t.Errorf("case %d passed", i)
		}
	}
}

// FuzzCheck makes small whole numbers of bytes, since few other floats are an operation's code.
func FuzzCheck(f *testing.F) {
	for code := range byte(len(operations)) {
		f.Add([]byte{code, 1, 2, 3, 4, 5, 6, 7, 8, 9, 2, 2, 2}, "rgb(1,2,3)\x00url(a)\x009px a", []byte("12345678"))
	}
	f.Add([]byte{byte(codeOf("image")), byte(codeOf("image"))}, raster+"\x00//a.example/a.png", []byte{})
	odd := []float64{math.NaN(), math.Inf(1), -1, 0.5, 1e30, -1e30, 1e-30, 8192}
	f.Fuzz(func(t *testing.T, numbers []byte, texts string, pixels []byte) {
		_, _, _ = new(Checker).Check(base64.StdEncoding.EncodeToString(numbers)) // it must not panic
		in := tape{texts: strings.Split(texts, "\x00"), pixels: pixels}
		for _, b := range append([]byte{0, 1, 1, 200, 200}, numbers...) {
			n := float64(b)
			if int(b) >= 256-len(odd) {
				n = odd[255-b]
			}
			in.numbers = binary.LittleEndian.AppendUint32(in.numbers, math.Float32bits(float32(n)))
		}
		drawing, _ := in.encode()
		var c Checker
		clean, _, err := c.Check(drawing)
		if err != nil {
			return
		}
		if !(c.work <= maxWork && c.pixels <= maxPixels) {
			t.Fatalf("%v of work and %v pixels passed", c.work, c.pixels)
		}
		out, err := decode(clean)
		for cmd := (command{}); err == nil && len(out.numbers) > 0; {
			err = out.read(&cmd)
			name := operations[cmd.code].name
			loads := !strings.HasSuffix(name, "Text") && strings.Contains(strings.ToLower(cmd.text), "url(")
			if name == "image" {
				loads = !strings.HasPrefix(cmd.text, "data:image/") || strings.HasPrefix(cmd.text, "data:image/svg")
			}
			if cmd.ignored || cmd.wanted != "" || loads {
				t.Fatalf("%+v passed", cmd)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
