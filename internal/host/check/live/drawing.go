package live

import (
	"errors"

	"github.com/cellblock-run/cellblock/internal/host/check/canvas"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// drawing gathers an entry's drawing from the parts of its answer.
type drawing struct {
	canvases canvas.Checker
	pieces   []byte
}

// keep gives the last part the whole of the checked drawing.
func (d *drawing) keep(kept *wire.Update, u wire.Update) error {
	if len(d.pieces)+len(u.Draw) > canvas.MaxDrawing {
		return errors.New("a drawing is past 4 MiB")
	}
	if d.pieces = append(d.pieces, u.Draw...); u.More || len(d.pieces) == 0 {
		return nil
	}
	clean, refused, err := d.canvases.Check(string(d.pieces))
	kept.Draw, kept.Refused, d.pieces = clean, append(kept.Refused, refused...), nil
	return err
}
