package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
)

func (s *database) rows(ctx context.Context, where string, args ...any) ([]store.Row, error) {
	_ = s.catchUp() // what the older schema can answer is still answered
	locks, err := s.openLocks()
	if err != nil {
		return nil, s.Fault(err)
	}
	defer locks.Close()
	query := "SELECT run, id, label, state, frames, entries, created_ms, updated_ms, metadata, ifnull(parent, 0), parent_entries, parent_files FROM "
	where = " WHERE " + alive + " AND " + where
	rows, err := s.db.QueryContext(ctx, query+"runs"+where, args...)
	if s.unmigrated(err) {
		rows, err = s.db.QueryContext(ctx, query+"(SELECT *, '{}' AS metadata, 0 AS parent, 0 AS parent_entries, 0 AS parent_files FROM runs)"+where, args...)
	}
	if err != nil {
		return nil, s.Fault(err)
	}
	defer rows.Close()
	var found []store.Row
	for rows.Next() {
		var r store.Row
		var created, updated int64
		var metadata []byte
		err := rows.Scan(&r.Number, &r.ID, &r.Label, &r.State, &r.Frames, &r.Entries, &created, &updated, &metadata, &r.Origin.Parent, &r.Origin.Entries, &r.Origin.Files)
		if err = cmp.Or(err, r.Metadata.UnmarshalJSON(metadata)); err != nil {
			return nil, s.Fault(store.Damage(err.Error()))
		}
		r.Created, r.Updated, r.Busy = time.UnixMilli(created).UTC(), time.UnixMilli(updated).UTC(), claimed(locks, r.Number)
		found = append(found, r)
	}
	return found, s.Fault(rows.Err())
}

// Find implements store.Database.
func (s *database) Find(ctx context.Context, id string) (store.Row, error) {
	found, err := s.rows(ctx, "id = ?", id)
	if err != nil {
		return store.Row{}, err
	}
	if len(found) == 0 {
		return store.Row{}, store.Named(id, store.ErrNotFound)
	}
	return found[0], nil
}

// List implements store.Database.
func (s *database) List(ctx context.Context, prefix string) ([]store.Row, error) {
	return s.rows(ctx, "id >= ? AND id < ? ORDER BY run", prefix, store.PrefixEnd(prefix))
}

// Entries implements store.Database.
func (s *database) Entries(run, from, to int64, bytes int) ([]store.Entry, error) {
	rows, err := s.db.Query("SELECT seq, kind, crc, head, data FROM entries WHERE run = ? AND seq >= ? AND seq < ? ORDER BY seq", run, from, to)
	if err != nil {
		return nil, s.Fault(err)
	}
	defer rows.Close()
	var page []store.Entry
	for bytes > 0 && rows.Next() {
		var e store.Entry
		if rows.Scan(&e.Seq, &e.Kind, &e.CRC, &e.Head, &e.Data) != nil {
			return append(page, store.Entry{Seq: from + int64(len(page)), CRC: -1}), nil // which fails its checksum
		}
		page, bytes = append(page, e), bytes-len(e.Head)-len(e.Data)
	}
	return page, s.Fault(rows.Err())
}

// unmigrated reports that a query named what the schema lacks while it waits for its migration.
func (s *database) unmigrated(err error) bool {
	return err != nil && s.behind.Load() && strings.Contains(err.Error(), "no such ")
}

// found explains the error of reading one row.
func (s *database) found(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return store.ErrNotFound
	}
	return s.Fault(err)
}

// Snapshot implements store.Database.
func (s *database) Snapshot(run int64) (e store.Entry, err error) {
	err = s.db.QueryRow("SELECT seq, crc, head, data FROM snapshots WHERE run = ?", run).Scan(&e.Seq, &e.CRC, &e.Head, &e.Data)
	return e, s.found(err)
}

// Files implements store.Database.
func (s *database) Files(run, seq int64) (f store.FilesRow, err error) {
	err = s.db.QueryRow("SELECT seq, frame, crc, changes FROM files WHERE run = ? AND seq >= ? ORDER BY seq LIMIT 1", run, seq).
		Scan(&f.Seq, &f.Frame, &f.CRC, &f.Changes)
	if s.unmigrated(err) {
		return f, store.ErrNotFound // the first schema has no files
	}
	return f, s.found(err)
}

// Chunk implements store.Database.
func (s *database) Chunk(run int64, hash tree.Hash) (data []byte, err error) {
	err = s.db.QueryRow("SELECT data FROM run_chunks JOIN chunks USING (chunk) WHERE run = ? AND run_chunks.hash = ?", run, hash[:]).Scan(&data)
	return data, s.found(err)
}

// Requested implements store.Database.
func (s *database) Requested(ctx context.Context, key string) (r store.Requested, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT key, body, id, frame, seq FROM requests JOIN runs USING (run) WHERE key = ?", key).
		Scan(&r.Key, &r.Body, &r.Run, &r.Frame, &r.Seq)
	return r, s.found(err)
}
