package postgres

import (
	"context"
	"errors"
	"math"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/jackc/pgx/v5"
)

// remove reports whether it deleted the run, which it does if that is unowned and last changed before a time.
func (d *database) remove(ctx context.Context, id string, beforeMs int64) (removed bool, err error) {
	e, unsure := bulky, false
	e.unsure = &unsure
	gone, err := collect(ctx, d, e, pgx.RowTo[int64], `WITH found AS MATERIALIZED (
			SELECT run FROM cellblock.runs WHERE id = $1 AND `+alive+` AND updated_ms < $2 AND (NOT `+busy+` OR owner = ANY ($3)) FOR UPDATE
		) SELECT cellblock.remove_run(run) FROM found`,
		raw(id), beforeMs, d.endedOwners(id))
	if err == nil && len(gone) == 0 && unsure {
		if _, err = d.Find(ctx, id); errors.Is(err, store.ErrNotFound) {
			return true, nil
		}
	}
	return len(gone) > 0, err
}

// Remove implements store.Database.
func (d *database) Remove(ctx context.Context, id string) error {
	for {
		if removed, err := d.remove(ctx, id, math.MaxInt64); removed || err != nil {
			return err
		}
		if row, err := d.Find(ctx, id); err != nil {
			return err
		} else if row.Busy {
			return store.Named(id, &store.BusyError{Address: row.Address})
		}
	}
}

// Prune implements store.Database. Each run has its own transaction, so that its tenant is not held up for long.
func (d *database) Prune(ctx context.Context, prefix string, beforeMs int64) (removed []string, err error) {
	old, err := collect(ctx, d, bulky, pgx.RowTo[[]byte], "SELECT id FROM cellblock.runs WHERE id >= $1 AND id < $2 AND updated_ms < $3 AND "+alive+" ORDER BY run",
		raw(prefix), raw(store.PrefixEnd(prefix)), beforeMs)
	for _, id := range old {
		if done, err := d.remove(ctx, string(id), beforeMs); err != nil {
			return removed, err
		} else if done {
			removed = append(removed, string(id))
		}
	}
	return removed, err
}
