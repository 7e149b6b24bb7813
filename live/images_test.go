package live

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/testing/testbrowser"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

func dataURL(format string, data []byte) string {
	return "data:image/" + format + ";base64," + base64.StdEncoding.EncodeToString(data)
}

// blue is a picture of one colour, in each format that Go writes.
func blue(t testing.TB, width, height int) (urls []string) {
	picture := image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{color.RGBA{0, 128, 255, 255}})
	var p, g, j bytes.Buffer
	if png.Encode(&p, picture) != nil || gif.Encode(&g, picture, nil) != nil || jpeg.Encode(&j, picture, nil) != nil {
		t.Fatal("can't write the picture")
	}
	return []string{dataURL("png", p.Bytes()), dataURL("gif", g.Bytes()), dataURL("jpeg", j.Bytes())}
}

// otherBlues is the same at 300 by 70, as lossy WebP, lossless WebP and AVIF.
var otherBlues = []string{
	"data:image/webp;base64,UklGRngAAABXRUJQVlA4IGwAAACwCACdASosAUYAPpFIoUylpCMiIGgAsBIJaW7hdflwH4AAAQ9lBDVUmyYh1VJsmIdVSbJiHVUmyYh1VJsmIdVSbJiHVUmyYh1VJsmIMAAA" +
		"/v6Ipf/+hJ+CT8En7p///52DYl2vAAAAAAAAAAA=",
	"data:image/webp;base64,UklGRiIAAABXRUJQVlA4TBYAAAAvK0ERAAdQwOh//wMAivT/v0T0PxUT",
	"data:image/avif;base64,AAAAIGZ0eXBhdmlmAAAAAGF2aWZtaWYxbWlhZk1BMUEAAADrbWV0YQAAAAAAAAAhaGRscgAAAAAAAAAAcGljdAAAAAAAAAAAAAAAAAAAAAAOcGl0bQAAAAAA" +
		"AQAAAB5pbG9jAAAAAEQAAAEAAQAAAAEAAAETAAAAIQAAAChpaW5mAAAAAAABAAAAGmluZmUCAAAAAAEAAGF2MDFDb2xvcgAAAABqaXBycAAAAEtpcGNvAAAAFGlzcGUAAAAAAAABLAAAAEYAAAAQcG" +
		"l4aQAAAAADCAgIAAAADGF2MUOBIAAAAAAAE2NvbHJuY2x4AAIAAgACgAAAABdpcG1hAAAAAAAAAAEAAQQBAoMEAAAAKW1kYXQSAAoGOCGlcXkkMhUT4AAAICAMgK4H5ry3Gy9SxfoRbiA=",
}

func TestImagesInChromium(t *testing.T) {
	browser := testbrowser.Start(t)
	canvas := el("canvas")
	// Chromium writes the extended form of WebP.
	extended := browser.Eval(`((c, pen = c.getContext("2d")) => (pen.fillStyle = "#0080ff", pen.fillRect(0, 0, 300, 60), c.toDataURL("image/webp")))
		(Object.assign(document.createElement("canvas"), { width: 300, height: 70 }))`)
	urls := slices.Concat(blue(t, 300, 70), otherBlues, []string{extended})
	isBlue := func(x, y int) string {
		return pixel(canvas, x, y) + ".every((n, i) => Math.abs(n - [0, 128, 255, 255][i]) < 12)"
	}

	onBothScreens(t, browser, "each format, drawn each way", func(t *testing.T, open opener) {
		u, c := open(Options{Source: withCanvas(`Promise.all("` + strings.Join(urls, " ") + `".split(" ").map((src) =>
			new Promise((resolve) => { const image = new Image(); image.src = src; image.onload = () => resolve(image) }))).then(async (images) => {
				images.forEach((image, i) => pen.drawImage(image, 40 * i, 0, 30, 30));
				pen.drawImage(images[0], 0, 40);
				pen.drawImage(images[1], 290, 0, 20, 20, 0, 120, 40, 20);
				pen.drawImage(await createImageBitmap(images[2]), 50, 120, 30, 20);
				pen.fillStyle = pen.createPattern(images[0], "repeat-x");
				pen.translate(0, 150);
				pen.fillRect(0, 0, 320, 90);
				// This comes in a drawing of its own, which must not overtake the one that waits for its images.
				setTimeout(() => { pen.fillStyle = "red"; pen.fillRect(0, 0, 9, 9) });
				show([...new Set(images.map((image) => [image.complete, image.width, image.naturalHeight].join()))].join(" "));
			})`)})
		u.sees("p", "true,300,70")
		u.Expect(pixel(canvas, 5, 155), "255,0,0,255")
		for i := range urls {
			u.Expect(isBlue(40*i+15, 10), "true")
		}
		for _, at := range [][2]int{{299, 109}, {15, 130}, {65, 130}, {315, 219}} {
			u.Expect(isBlue(at[0], at[1]), "true")
		}
		for _, at := range [][2]int{{300, 109}, {30, 130}, {315, 220}} {
			u.Expect(pixel(canvas, at[0], at[1]), "0,0,0,0")
		}
		u.picture("images")
		u.Expect(violationsShown, "")
		if len(c.Violations()) > 0 {
			t.Error(c.Violations())
		}
	})

	onBothScreens(t, browser, "what can't be drawn is told", func(t *testing.T, open opener) {
		trap := testbrowser.Trap(t)
		// An EXIF block that turns the picture on its side, so that the browser finds another size.
		const turn = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
		plain, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(urls[2], "data:image/jpeg;base64,")) // blue wrote it
		sources := []string{trap + "/a.png", dataURL("jpeg", slices.Concat(plain[:2], []byte(turn), plain[2:])), blue(t, 9000, 1)[0]}
		u, _ := open(Options{Source: withCanvas(fmt.Sprintf("%q", strings.Join(sources, " ")) + `.split(" ").forEach((src) => {
			const image = Object.assign(new Image(), { src });
			image.onload = image.onerror = ({ type }) => { pen.drawImage(image, 0, 0); pen.fillRect(9, 9, 1, 1); show((all) => all + type + " ") } })`)})
		u.sees("p", "error load load ")
		u.Expect(pixel(canvas, 9, 9), "0,0,0,255")
		u.Expect(pixel(canvas, 0, 0), "0,0,0,0")
		for _, want := range []string{"a.png\" is not loaded", "is not drawn, since it is no PNG", "another size", "8,192"} {
			u.Expect(fmt.Sprintf("%s.includes(%q)", violationsShown, want), "true")
		}
	})

	t.Run("an image that made room for others is sent again", func(t *testing.T) {
		u, _ := openAt(t, browser, screens[0], Options{Source: withCanvas(`const image = Object.assign(new Image(), { src: "` + urls[0] + `" });
			pen.drawImage(image, 0, 0);
			canvas.onclick = () => {
				for (const width of [4096, 4096]) new OffscreenCanvas(width, 4096).getContext("2d").fill();
				pen.drawImage(image, 0, 100);
			}`)})
		u.Expect(isBlue(9, 9), "true")
		u.click(canvas)
		u.Expect(isBlue(9, 109), "true")
		u.Expect(violationsShown, "")
	})
}

func TestEachImageEndsInAnEvent(t *testing.T) {
	t.Parallel()
	const listed = "https://listed.example"
	raster := blue(t, 3, 2)[0]
	inTree := func(src string) string {
		return `export default function App() { const [text, show] = useState("waits"); const end = (e) => show(e.type);
			return <p><img src="` + src + `" onLoad={end} onError={end} />{text}</p> }`
	}
	decoded := func(src string) string {
		return withCanvas(`const image = new Image(); image.src = ` + src + `; image.decode().then(() => show(image.width), (error) => show(error.name))`)
	}
	for _, test := range []struct{ source, want, refused string }{
		{inTree(raster), "load", ""},
		{inTree("https://other.example/a.png"), "error", "on a listed origin"},
		{inTree(listed + "/a.png"), "waits", "are not relayed"},
		{decoded(`"` + raster + `"`), "3", ""},
		{decoded(`"` + listed + `/a.png"`), "EncodingError", "is not loaded"},
		{decoded(`"data:image/svg+xml,<svg/>"`), "EncodingError", "no PNG"},
		{decoded(`"data:image/png;base64,AAAA"`), "EncodingError", "not an image"},
		{decoded(`"data:image/png;base64,<"`), "EncodingError", "not base64"},
		{decoded(`"` + raster + `" + " ".repeat(2 ** 20)`), "EncodingError", "past 1 MiB"},
		{`<!doctype html><img src="` + raster + `" onload="this.after(this.naturalHeight)">`, "2", ""},
		{`<!doctype html><template><img src="` + raster + `" onload="this.after('clone')"></template><body><script>
			document.body.append(document.querySelector("template").content.cloneNode(true))</script>`, "clone", ""},
		// Each error tries again, as a browser lets it.
		{withCanvas(`let n = 0; const image = new Image(); image.onerror = () => { image.src = "a.png"; show(Math.min(++n, 5)) }; image.src = "a.png"`), "5", "is not loaded"},
	} {
		c := mounted(t, Options{Source: test.source, ImageOrigins: []string{listed}})
		await(t, c, test.want)
		if test.refused != "" {
			awaitViolation(t, c, test.refused)
		} else if len(c.Violations()) > 0 {
			t.Errorf("%s: got %q", test.source, c.Violations())
		}
		c.Close()
	}
}

// FuzzImageHeader gives the worker's reader of headers any file. Each has two whole sides, or none.
func FuzzImageHeader(f *testing.F) {
	for _, url := range append(blue(f, 3, 2), otherBlues...) {
		_, text, _ := strings.Cut(url, ",")
		file, _ := base64.StdEncoding.DecodeString(text) // they are sound
		f.Add(file)
		f.Add(file[:len(file)/8])
	}
	f.Add([]byte("\xff\xd8\xff\xff\xff\xe0\x00\x00\xff"))
	f.Add([]byte("\x89PNG" + strings.Repeat("\xff", 20)))
	c, err := Mount(f.Context(), testrig.Open(f), Options{Budgets: roomy, Source: `const pen = document.createElement("canvas").getContext("2d");
		export default function App({ src = "" }) {
			const image = Object.assign(new Image(), { src }), sides = [image.width, image.height];
			pen.drawImage(image, 0, 0);
			return sides.every((n) => n === 0) || sides.every((n) => n > 0 && Number.isInteger(n)) ? "sound" : sides.join() }`})
	if err != nil {
		f.Fatal(err)
	}
	defer c.Close()
	f.Fuzz(func(t *testing.T, file []byte) {
		err := c.SetProps(t.Context(), map[string]string{"src": dataURL("png", file[:min(len(file), 32<<10)])})
		if got := c.Tree().TextContent(); err != nil || got != "sound" {
			t.Errorf("got %s, %v", got, err)
		}
	})
}
