package postgres

import (
	"context"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// Abandoned is [store.Store.Abandoned]. An index on state would make every write dearer.
func (d *database) Abandoned(ctx context.Context, prefix string) ([]store.Row, error) {
	return collect(ctx, d, bulky, scanRow, "SELECT "+rowColumns+" FROM cellblock.runs WHERE id >= $1 AND id < $2 AND state = $3 AND NOT "+busy,
		raw(prefix), raw(store.PrefixEnd(prefix)), string(cell.RunUnfinished))
}
