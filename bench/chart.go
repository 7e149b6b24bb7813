package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// drawChart shows each ratio that has a target as a bar from 1, on a log scale,
// with a tick at the target.
func drawChart(rows []row) string {
	const width, line, top, one, decade = 1000, 34, 46, 770, 100
	x := func(ratio float64) float64 { return one + decade*math.Log10(min(max(ratio, 0.01), 100)) }
	var body strings.Builder
	y := top
	for _, r := range rows {
		target := max(r.atMost, r.atLeast)
		if target == 0 || r.peer.value == 0 {
			continue
		}
		colour := map[bool]string{true: "#2a7f62", false: "#c2410c"}[r.met()]
		fmt.Fprintf(&body, `<text x="8" y="%d">%s</text><text x="8" y="%d" fill="#666" font-size="11">beside %s</text>`,
			y+10, html.EscapeString(r.work), y+23, html.EscapeString(r.beside))
		fmt.Fprintf(&body, `<text x="555" y="%d" text-anchor="end" fill="%s">%.3g×</text>`, y+16, colour, r.ratio())
		fmt.Fprintf(&body, `<rect x="%.1f" y="%d" width="%.1f" height="14" fill="%s"/><path d="M%.1f %dv22" stroke="#000" stroke-width="2"/>`+"\n",
			min(x(1), x(r.ratio())), y+5, math.Abs(x(r.ratio())-x(1)), colour, x(target), y+1)
		y += line
	}
	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13">`+
		`<rect width="100%%" height="100%%" fill="#fff"/>`+
		`<text x="8" y="20" font-weight="bold">Cellblock's figure over its peer's. The tick is the target; orange misses it.</text>`+"\n", width, y+8)
	for _, ratio := range []float64{0.01, 0.1, 1, 10, 100} {
		fmt.Fprintf(&out, `<path d="M%.0f %dV%d" stroke="#ccc"/><text x="%.0f" y="%d" text-anchor="middle" fill="#666">%g×</text>`+"\n",
			x(ratio), top-4, y, x(ratio), top-10, ratio)
	}
	return out.String() + body.String() + "</svg>\n"
}
