package live

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/testing/testbrowser"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// withCanvas is a component that runs code with its canvas and that canvas's pen.
func withCanvas(code string) string {
	return `export default function App() { const ref = useRef(); const [text, show] = useState("");
		useEffect(() => { const canvas = ref.current, pen = canvas.getContext("2d"); ` + code + ` }, []);
		return <><canvas ref={ref} width={320} height={240}>fallback</canvas><p>{text}</p></> }`
}

func pixel(canvas string, x, y int) string {
	return fmt.Sprintf(`%s?.getContext("2d").getImageData(%d, %d, 1, 1).data`, canvas, x, y)
}

func TestCanvasInChromium(t *testing.T) {
	browser := testbrowser.Start(t)
	open := func(t *testing.T, source string, width int64, ratio float64) (viewer, *Component) {
		return openAt(t, browser, screen{width: width, ratio: ratio}, Options{Source: source})
	}
	canvas := el("canvas")

	onBothScreens(t, browser, "the same pixels as the browser's own", func(t *testing.T, open opener) {
		paint := source(t, "testdata/drawing.js")
		u, _ := open(Options{Source: paint + withCanvas(`paint(canvas); show("done")`)})
		u.sees("p", "done")
		u.picture("canvas")
		u.Expect(`(() => { `+paint+`
			const own = Object.assign(document.createElement("canvas"), { width: 320, height: 240 });
			paint(own);
			const [ours, theirs] = [`+canvas+`, own].map((c) => c.getContext("2d").getImageData(0, 0, 320, 240).data);
			const cells = new Set();
			ours.forEach((n, i) => Math.abs(n - theirs[i]) * theirs[i | 3] > 16 * 255 && cells.add(Math.floor(i / 320 % 4) + 4 * Math.floor(i / 1280 / 80)));
			return [ours.filter(Boolean).length > 50000, ...cells];
		})()`, "true")
		u.Expect(violationsShown, "")
	})

	for name, screen := range map[string][2]int64{"desktop": {1000, 1}, "phone": {375, 3}} {
		t.Run("Chart.js on a "+name, func(t *testing.T) {
			u, _ := open(t, `import "chart.js/auto"; import { Bar } from "react-chartjs-2";
				const data = { labels: ["January", "February", "March"], datasets: [{ label: "Sales", data: [9, 10, 7], backgroundColor: "#36c" }] };
				export default () => <><div className="p-4"><Bar data={data} /></div><div id="low" className="h-24"><Bar data={data} /></div></>`, screen[0], float64(screen[1]))
			u.Expect("["+canvas+"?.clientWidth, "+canvas+"?.width]", fmt.Sprintf("%d,%d", screen[0]-32, (screen[0]-32)*screen[1]))
			u.Expect(pixel(canvas, int(screen[0]*screen[1]/2), int(screen[0]*screen[1]/6)), "51,102,204,255")
			u.Expect(el("#low canvas")+".clientHeight", "96")
			// The lowest bar reaches its height only at the end of the animation.
			u.Expect(pixel(el("#low canvas"), int(165*screen[1]), int(46*screen[1])), "51,102,204,255")
			u.Screenshot("chartjs-" + name)
			u.Expect(violationsShown, "")
		})
	}

	t.Run("drawn before it is attached, and kept when it comes back", func(t *testing.T) {
		u, _ := open(t, `const early = Object.assign(document.createElement("canvas"), { width: 800, height: 600 });
			const image = new ImageData(800, 600);
			new Uint32Array(image.data.buffer).fill(0xff0000ff);
			early.getContext("2d").putImageData(image, 0, 0);
			export default () => <button onClick={() => early.isConnected ? early.remove() : document.body.append(early)}>flip</button>`, 375, 2)
		for _, want := range []string{"255,0,0,255", "undefined", "255,0,0,255"} {
			u.click(el("button"))
			u.Expect(pixel(canvas, 799, 599), want)
		}
	})

	t.Run("an animation goes on, and waits for a page that is behind", func(t *testing.T) {
		u, c := open(t, withCanvas(`let n = 0; setInterval(() => { pen.fillRect(++n, 0, 1, 1); show(n) }, 4)`), 1000, 1)
		u.Expect(pixel(canvas, 10, 0), "0,0,0,255")
		u.Eval(`WebSocket.prototype.send = () => {}`)
		display := c.options.display
		for waiting := false; !waiting; {
			u.Eval("0")
			display.mu.Lock()
			if waiting = display.wakeWaiting; display.unpainted > maxUnpainted+1 {
				t.Errorf("the page is %d drawings behind", display.unpainted)
				waiting = true
			}
			display.mu.Unlock()
		}
	})

	onBothScreens(t, browser, "what is refused is told, and the rest is drawn", func(t *testing.T, open opener) {
		trap := testbrowser.Trap(t)
		u, _ := open(Options{Source: withCanvas(`pen.filter = "url(` + trap + `/f.svg#a)"; pen.getImageData(0, 0, 1, 1); canvas.toDataURL();
			pen.drawImage(document.createElement("video"), 0, 0);
			Object.assign(document.createElement("canvas"), { width: 9000 }).getContext("2d").fill();
			const gl = document.body.appendChild(document.createElement("canvas")); gl.id = "gl"; gl.getContext("webgl");
			for (let i = 0; i < 300; i++) pen.save();
			for (let i = 0; i < 70000; i++) pen.clearRect(0, 0, 1, 1);
			pen.fillStyle = "red";
			setTimeout(() => pen.fillRect(0, 0, 9, 9))`)})
		u.Expect(pixel(canvas, 5, 5), "255,0,0,255")
		u.Expect(pixel(el("#gl"), 1, 1)+"[3]", "68")
		u.picture("canvas-refused")
		for _, want := range []string{"filter takes", "getImageData", "toDataURL", "drawImage takes", "8,192", "WebGL", "256 deep", "too much was drawn"} {
			u.Expect(fmt.Sprintf("%s.includes(%q)", violationsShown, want), "true")
		}
	})
}

func TestCanvasesThatHaveLeftMakeRoom(t *testing.T) {
	c := mounted(t, Options{Source: `export default function App() { const [n, set] = useState(0);
		return <button onClick={() => set(n + 1)}><canvas key={n} width={3000} height={3000} /></button> }`})
	for range 12 {
		do(t, c, "button", click)
	}
	if refused := c.Violations(); len(refused) > 0 {
		t.Error(refused)
	}
}

func TestTextIsMeasuredByItsLettersAndFont(t *testing.T) {
	c := mounted(t, Options{Source: withCanvas(`show([["20px Arial", "Will"], ["20px Arial", "WWWW"], ["15pt monospace", "Will"]]
		.map(([font, text]) => (pen.font = font, Math.round(pen.measureText(text).width))).join())`)})
	await(t, c, "32,75,48")
}

func TestAMalformedDrawingEndsTheComponent(t *testing.T) {
	if _, _, err := lie(t, Options{}, `{"draw":"<script>"}`); err == nil || !strings.Contains(err.Error(), "not base64") {
		t.Errorf("got %v", err)
	}
}

func FuzzScreen(f *testing.F) {
	for _, seed := range []string{"375,600,3", "1,1,NaN", "9,9,+Inf", "0,0,1", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		r.URL.RawQuery = "screen=" + text
		s := newDisplay(r).size()
		if s != nil && !(s.Width > 0 && s.Height > 0 && s.Ratio >= 0.25 && s.Ratio <= 4) {
			t.Errorf("got %+v", s)
		}
		wire.Message(wire.KindMount, wire.LiveEntry{Screen: s}, nil) // which panics at what JSON can't hold
	})
}
