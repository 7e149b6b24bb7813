package live

import (
	"slices"

	"github.com/cellblock-run/cellblock/internal/wire"
)

// farthest is past the end of anything that a browser lays out.
const farthest = 1e9

var alignments = []string{"start", "center", "end", "nearest"}

func (c *Checker) keepScrolls(kept *wire.Update, scrolls []wire.Scroll) {
	if len(scrolls) > wire.MaxScrolls {
		kept.Refused = append(kept.Refused, "scrolls past 64 in one entry are dropped")
		scrolls = scrolls[:wire.MaxScrolls]
	}
	for _, s := range scrolls {
		_, shown := c.Tree.Shown(s.ID)
		aligned := s.Block+s.Inline == "" || slices.Contains(alignments, s.Block) && slices.Contains(alignments, s.Inline)
		if !shown || !aligned {
			kept.Refused = append(kept.Refused, "a scroll of an element that is not shown, or to an unknown alignment, is dropped")
			continue
		}
		for _, to := range []*float64{s.Left, s.Top} {
			if to != nil {
				*to = min(max(*to, -farthest), farthest)
			}
		}
		kept.Scrolls = append(kept.Scrolls, s)
	}
}
