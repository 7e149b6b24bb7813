package htmlreport_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/cellblock-run/cellblock/internal/app/report"
	"github.com/cellblock-run/cellblock/internal/testing/testbrowser"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
	"github.com/cellblock-run/cellblock/smoke"
)

func TestPreviewsShowWhatCanvasesDrew(t *testing.T) {
	var verdicts []verdict
	for _, artifact := range []smoke.Artifact{
		{Name: "chart.jsx", Source: `import "chart.js/auto"; import { Bar } from "react-chartjs-2";
			export default () => <div><Bar data={{ labels: ["a", "b", "c"], datasets: [{ label: "Sales", data: [9, 10, 7], backgroundColor: "#36c" }] }} /></div>`},
		// More frames than a drawing has room for, with a colour that was chosen before them.
		{Name: "game.html", Source: `<!doctype html><canvas id="a"></canvas><canvas id="b"></canvas><script>
			const pen = a.getContext("2d"); b.getContext("webgl"); pen.fillStyle = "teal";
			for (let n = 0; n <= 150; n++) { pen.clearRect(0, 0, 300, 150); for (let y = 0; y < 150; y++) pen.fillRect(n, y, 9, 1) }
			pen.filter = "url(#a)"</script>`},
		{Name: "sprite.html", Source: `<!doctype html><canvas id="a"></canvas><script>const sprite = new Image();
			sprite.src = "data:image/webp;base64,UklGRiIAAABXRUJQVlA4TBYAAAAvK0ERAAdQwOh//wMAivT/v0T0PxUT"; a.getContext("2d").drawImage(sprite, 0, 0)</script>`},
	} {
		v, err := smoke.Check(t.Context(), testrig.Open(t), artifact, smoke.Options{Preview: true, Time: time.Minute})
		if err != nil || v.Status != smoke.OK {
			t.Fatal(v.Message, err)
		}
		verdicts = append(verdicts, verdict{report.Item{Label: "ok", File: v.File}, v.Preview})
	}
	tab := open(t, verdicts...)
	const look = `((img) => { if (!img.naturalWidth) throw "not yet";
		const pen = new OffscreenCanvas(1, 1).getContext("2d");
		pen.drawImage(img, -Math.round(img.naturalWidth / 2) - 2, -Math.round(img.naturalHeight / 3));
		return [...pen.getImageData(0, 0, 1, 1).data, img.getBoundingClientRect().right <= innerWidth, document.body.innerText.trim()].join();
	})(document.querySelector("img[data-drawn]"))`
	for _, width := range []int64{375, 1000} {
		testbrowser.Run(tab, chromedp.EmulateViewport(width, 1800))
		for n, want := range []string{"51,102,204,255,true,", "0,128,128,255,true,WebGL canvas", "0,128,255,255,true,"} {
			if got := testbrowser.Run(tab, inPreview(n, look)); got != want {
				t.Errorf("preview %d at %d: got %s, want %s", n, width, got, want)
			}
		}
		tab.Screenshot(fmt.Sprint("report-canvas-", width))
	}
	if got := tab.Eval(`[...document.querySelectorAll(".left-out")].map((p) => p.textContent).join("|")`); strings.Contains(got, "|") || !strings.Contains(got, "filter takes") {
		t.Errorf("left out: %s", got)
	}
}
