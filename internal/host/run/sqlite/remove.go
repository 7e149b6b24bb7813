package sqlite

import (
	"context"
	"database/sql"
	"errors"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// Deleting is the remedy for a full disk, where a migration may still be waiting
// for room. So this file's SQL must suit every version of the schema.

// session is a *sql.DB or a *sql.Conn.
type session interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	QueryRowContext(context.Context, string, ...any) *sql.Row
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
}

// removal is the runs that meet a condition, and what became of them.
type removal struct {
	where string
	args  []any

	removed []string
	owned   bool // one was passed over
}

// Remove implements store.Database.
func (s *database) Remove(ctx context.Context, id string) error {
	r := &removal{where: alive + " AND id = ?", args: []any{id}}
	switch err := s.remove(ctx, r); {
	case err != nil || len(r.removed) > 0:
		return err
	case r.owned:
		return store.Named(id, &store.BusyError{})
	}
	return store.Named(id, store.ErrNotFound)
}

// Prune implements store.Database.
func (s *database) Prune(ctx context.Context, prefix string, beforeMs int64) ([]string, error) {
	r := &removal{where: alive + " AND id >= ? AND id < ? AND updated_ms < ?", args: []any{prefix, store.PrefixEnd(prefix), beforeMs}}
	err := s.remove(ctx, r)
	return r.removed, err
}

// remove tries three ways, each of which needs less room on the store's disk than the last.
func (s *database) remove(ctx context.Context, r *removal) error {
	err := s.delete(ctx, s.db, r)
	wasFull := full(err)
	if wasFull {
		checkpoint(ctx, s.db) // first, since one that fails takes all the room there is
		s.dropReserve()
		err = s.deleteSparingly(ctx, r)
	}
	if full(err) {
		done := len(r.removed)
		if err = s.rewrite(ctx, func(copied session) error { return s.delete(ctx, copied, r) }); err != nil {
			r.removed = r.removed[:done]
		}
	} else if len(r.removed) > 0 {
		s.shrink(ctx, wasFull)
	}
	s.keepReserve()
	return s.Fault(err)
}

// deleteSparingly does not zero the freed pages, each of which would be written to the WAL.
func (s *database) deleteSparingly(ctx context.Context, r *removal) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err = conn.ExecContext(ctx, "PRAGMA secure_delete = FAST"); err == nil {
		err = s.delete(ctx, conn, r)
	}
	_, restored := conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA secure_delete = ON")
	return errors.Join(err, restored)
}

func (s *database) delete(ctx context.Context, db session, r *removal) error {
	version, err := schemaVersion(ctx, db)
	if err != nil || version == 0 {
		return err
	}
	deleteOne := r.deleteShared
	if version < forksVersion {
		deleteOne = r.deleteAlone
	}
	runs, err := r.find(ctx, db)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if err := ctx.Err(); err != nil {
			return err
		}
		held, err := s.lock(run.Number, false)
		if errors.Is(err, store.ErrBusy) {
			r.owned = true
			continue
		} else if err != nil {
			return err
		}
		// Its last owner may have changed it meanwhile.
		deleted, err := deleteOne(context.WithoutCancel(ctx), db, run.Number)
		held.release()
		if err != nil {
			return err
		}
		if deleted {
			r.removed = append(r.removed, run.ID)
		}
	}
	return nil
}

func (r *removal) deleteAlone(ctx context.Context, db session, run int64) (bool, error) {
	result, err := db.ExecContext(ctx, "DELETE FROM runs WHERE run = ? AND "+r.where, append([]any{run}, r.args...)...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

func (r *removal) find(ctx context.Context, db session) (found []store.Row, err error) {
	rows, err := db.QueryContext(ctx, "SELECT run, id FROM runs WHERE "+r.where+" ORDER BY run", r.args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var run store.Row
		if err := rows.Scan(&run.Number, &run.ID); err != nil {
			return nil, store.Damage(err.Error())
		}
		found = append(found, run)
	}
	return found, rows.Err()
}
