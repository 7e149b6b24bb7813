package sqlite

import (
	"cmp"
	"database/sql"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// Export implements store.Exporter.
func (s *database) Export(run int64) (e store.Export, err error) {
	if err := s.catchUp(); err != nil {
		return e, s.Fault(err)
	}
	var created, updated int64
	var metadata []byte
	err = s.db.QueryRow(`SELECT run, id, label, state, frames, entries, created_ms, updated_ms, bytes, metadata,
		ifnull(parent, 0), parent_entries, parent_files, NOT `+alive+` FROM runs WHERE run = ?`, run).
		Scan(&e.Number, &e.ID, &e.Label, &e.State, &e.Frames, &e.Entries, &created, &updated, &e.Bytes, &metadata,
			&e.Origin.Parent, &e.Origin.Entries, &e.Origin.Files, &e.Deleted)
	if err != nil {
		return e, s.found(err)
	}
	e.Created, e.Updated = time.UnixMilli(created).UTC(), time.UnixMilli(updated).UTC()
	return e, s.Fault(cmp.Or(
		e.Metadata.UnmarshalJSON(metadata),
		s.each("SELECT key, body, frame, seq FROM requests WHERE run = ?", run, func(rows *sql.Rows) error {
			r := store.Requested{Run: e.ID}
			err := rows.Scan(&r.Key, &r.Body, &r.Frame, &r.Seq)
			e.Requests = append(e.Requests, r)
			return err
		}),
		s.each("SELECT hash, seq FROM run_chunks WHERE run = ?", run, func(rows *sql.Rows) error {
			var use store.ChunkUse
			var hash []byte
			err := rows.Scan(&hash, &use.Seq)
			copy(use.Hash[:], hash)
			e.Chunks = append(e.Chunks, use)
			return err
		})))
}

func (s *database) each(query string, run int64, scan func(*sql.Rows) error) error {
	rows, err := s.db.Query(query, run)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return store.Damage(err.Error())
		}
	}
	return rows.Err()
}
