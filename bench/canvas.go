package main

import "time"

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

// countDots has the page count the dots that it fills.
const countDots = `const pen = CanvasRenderingContext2D.prototype, { fill } = pen;
	window.dots = 0;
	pen.fill = function (...args) { dots++; fill.apply(this, args) };
	return 0`

// measureLiveCanvas counts the frames that Chromium draws, under the default budgets.
func measureLiveCanvas(r *rig) ([]row, error) {
	tab, err := r.openTab(particles)
	if err != nil {
		return nil, err
	}
	defer tab.close()
	start := time.Now()
	if _, err := tab.number(countDots); err != nil {
		return nil, err
	}
	// Longer than the share's window, so that no burst can carry it.
	time.Sleep(time.Duration(r.rounds(25)) * time.Second)
	dots, err := tab.number("return dots")
	rate := number(dots/300/time.Since(start).Seconds(), "frames/s")
	return []row{{work: "A live canvas of 300 particles, inside the default CPU share", ours: rate, beside: "the target", peer: number(30, "frames/s"), atLeast: 1}}, err
}
