package main

import (
	"bytes"
	"fmt"
	"time"

	"github.com/coder/websocket"

	"github.com/cellblock-run/cellblock/live"
)

const particles = `export default function Particles() {
	const canvas = useRef();
	useEffect(() => {
		const pen = canvas.current.getContext("2d"), any = (most) => Math.random() * most;
		const dots = Array.from({ length: 300 }, () => ({ x: any(800), y: any(600), dx: any(4) - 2, dy: any(4) - 2, colour: "hsl(" + Math.round(any(360)) + ", 80%, 60%)" }));
		(function frame() {
			pen.clearRect(0, 0, 800, 600);
			for (const dot of dots) {
				dot.x += dot.dx;
				dot.y += dot.dy;
				if (dot.x < 0 || dot.x > 800) dot.dx = -dot.dx;
				if (dot.y < 0 || dot.y > 600) dot.dy = -dot.dy;
				pen.beginPath();
				pen.arc(dot.x, dot.y, 3, 0, 2 * Math.PI);
				pen.fillStyle = dot.colour;
				pen.fill();
			}
			requestAnimationFrame(frame);
		})();
	}, []);
	return <canvas ref={canvas} width={800} height={600} />;
}`

// measureLiveCanvas counts the checked frames that reach a page, under the default budgets.
func measureLiveCanvas(r *rig) ([]row, error) {
	page, closePage, err := r.openPage(live.HandlerOptions{Component: live.Options{Source: particles}})
	if err != nil {
		return nil, err
	}
	defer closePage()
	frame := func() error {
		_, message, err := page.Read(r.ctx)
		if err != nil {
			return err
		}
		// A dot is eleven numbers of four bytes.
		if !bytes.Contains(message, []byte(`"draw"`)) || bytes.Contains(message, []byte(`"violations"`)) || len(message) < 300*11*4 {
			return fmt.Errorf("the page got %.200s, want a whole frame", message)
		}
		return page.Write(r.ctx, websocket.MessageText, []byte(`{"type":"drawn"}`))
	}
	if err := frame(); err != nil {
		return nil, err
	}
	// Longer than the share's window, so that no burst can carry it.
	frames, start := 0, time.Now()
	for ; time.Since(start) < time.Duration(r.rounds(25))*time.Second; frames++ {
		if err := frame(); err != nil {
			return nil, err
		}
	}
	rate := number(float64(frames)/time.Since(start).Seconds(), "frames/s")
	return []row{{work: "A live canvas of 300 particles, inside the default CPU share", ours: rate, beside: "the target", peer: number(30, "frames/s"), atLeast: 1}}, nil
}
