package live

import (
	"errors"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/tree"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Measure is Apply for the change that comes with a question. If the component may go on, the page may have the question.
func (c *Checker) Measure(m wire.Measure) (wire.Update, tree.Delta, *cell.Outcome) {
	if c.measures++; c.measures > wire.MaxMeasures || len(m.Question.IDs) > wire.MaxMeasured || len(m.Question.Canvases) > wire.MaxCanvases {
		return wire.Update{}, tree.Delta{}, c.lied(errors.New("it asked for too many measurements"))
	}
	kept, delta, end := c.change(m.Set, m.Styles)
	return clipped(kept), delta, end
}
