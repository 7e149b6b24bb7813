package markup

import (
	"strings"

	"github.com/cellblock-run/cellblock/internal/host/check/canvas"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// maxDrawings bounds the work of one preview, which may join the pages of many components.
const maxDrawings = 8

// Drawn gives markup to put before a page's, by which [Preview] keeps a drawing for
// the page's canvases and lists what the drawing lacks.
func Drawn(drawing string, lacks []string) string {
	var out strings.Builder
	for _, lack := range lacks[:min(len(lacks), maxNotes)] {
		WriteStart(&out, "meta", []Attr{{"name", "left-out"}, {"content", lack[:min(len(lack), 200)]}})
	}
	if drawing != "" {
		WriteStart(&out, "meta", []Attr{{"name", "drawing"}, {"content", drawing}})
	}
	return out.String()
}

// drawing writes what is allowed of a drawing, or an empty one so that the last is not taken for it.
func (p *previewer) drawing(given string) {
	var clean string
	if p.drawings++; p.drawings <= maxDrawings && len(given) <= wire.MaxPreviewDrawing {
		var refused []string
		clean, refused, _ = new(canvas.Checker).Check(given) // a malformed one gives nothing
		for _, loss := range refused {
			p.note(loss)
		}
	}
	if clean == "" || len(clean) > wire.MaxPreviewDrawing {
		clean = ""
		p.note("a canvas's drawing")
	}
	WriteStart(&p.out, "meta", []Attr{{"name", "drawing"}, {"content", clean}})
}
