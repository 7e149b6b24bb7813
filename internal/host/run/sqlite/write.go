package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
)

// writer is a store.Claim.
type writer struct {
	db    *database
	run   int64
	quota store.Quota
	held  *claim
}

// Create implements store.Database.
func (s *database) Create(id, label string, quota store.Quota, first store.Write) (store.Claim, store.Row, error) {
	w := &writer{db: s, quota: quota}
	err := s.write(func(tx *sql.Tx) error {
		origin := first.Origin
		if err := checkParent(tx, origin); err != nil {
			return err
		}
		if err := w.admitRun(tx); err != nil {
			return err
		}
		if err := w.admit(tx, first.Room); err != nil {
			return err
		}
		err := tx.QueryRow(`INSERT INTO runs (id, label, state, frames, entries, created_ms, updated_ms, metadata, parent, parent_entries, parent_files)
			VALUES (?1, ?2, '', 0, ?6, ?3, ?3, ?4, nullif(?5, 0), ?6, ?7) ON CONFLICT (id) DO NOTHING RETURNING run`,
			id, label, time.Now().UnixMilli(), first.Metadata.String(), origin.Parent, origin.Entries, origin.Files).Scan(&w.run)
		if err != nil {
			return err
		}
		// Before the commit, so that nobody else can get there first.
		if w.held, err = s.lock(w.run, false); err != nil {
			return err
		}
		return w.apply(tx, first)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, store.Row{}, store.Named(id, store.ErrExists)
	} else if err != nil {
		w.Release()
		return nil, store.Row{}, s.Fault(err)
	}
	return w, store.Row{Number: w.run}, nil
}

// Claim implements store.Database.
func (s *database) Claim(ctx context.Context, id string, quota store.Quota) (store.Claim, store.Row, error) {
	for {
		found, err := s.Find(ctx, id)
		if err != nil {
			return nil, found, err
		}
		held, err := s.lock(found.Number, false)
		if errors.Is(err, store.ErrBusy) {
			return nil, found, store.Named(id, &store.BusyError{})
		} else if err != nil {
			return nil, found, s.Fault(err)
		}
		if now, err := s.Find(ctx, id); err == nil && now.Number == found.Number {
			return &writer{s, now.Number, quota, held}, now, nil
		}
		held.release() // it was removed meanwhile
	}
}

// Lost implements store.Claim. A kernel lock is never lost.
func (w *writer) Lost() <-chan struct{} { return nil }

// Release implements store.Claim.
func (w *writer) Release() {
	if w.held != nil {
		w.held.release()
		w.held = nil
	}
}

// Write implements store.Claim.
func (w *writer) Write(change store.Write) error {
	return w.db.Fault(w.db.write(func(tx *sql.Tx) error {
		if change.Room > 0 {
			if err := w.admit(tx, change.Room); err != nil {
				return err
			}
		}
		return w.apply(tx, change)
	}))
}

func (w *writer) apply(tx *sql.Tx, change store.Write) (err error) {
	exec := func(statement string, args ...any) {
		if err == nil {
			_, err = tx.Exec(statement, args...)
		}
	}
	if r := change.Request; r.Key != "" {
		err = tx.QueryRow("INSERT INTO requests (key, body, run, frame, seq) VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO NOTHING RETURNING key",
			r.Key, r.Body, w.run, r.Frame, r.Seq).Scan(new(string))
		if errors.Is(err, sql.ErrNoRows) {
			return store.ErrRepeat
		}
	}
	if f := change.Files; f != nil {
		exec("INSERT INTO files (run, seq, frame, crc, changes) VALUES (?, ?, ?, ?, ?)", w.run, f.Seq, f.Frame, f.Entry().Sum(w.run), f.Changes)
	}
	if e := change.Snapshot; e != nil {
		exec("INSERT OR REPLACE INTO snapshots (run, seq, crc, head, data) VALUES (?, ?, ?, ?, ?)", w.run, e.Seq, e.Sum(w.run), e.Head, e.Data)
	}
	for _, e := range change.Entries {
		exec("INSERT INTO entries (run, seq, kind, crc, head, data) VALUES (?, ?, ?, ?, ?, ?)", w.run, e.Seq, e.Kind, e.Sum(w.run), e.Head, e.Data)
	}
	if n := len(change.Entries); n > 0 {
		exec("UPDATE runs SET state = ?, frames = max(frames, ?), entries = max(entries, ?), updated_ms = ?, bytes = bytes + ? WHERE run = ?",
			string(change.State), change.Frames, change.Entries[n-1].Seq+1, time.Now().UnixMilli(), change.Bytes, w.run)
	} else if change.Bytes > 0 {
		exec("UPDATE runs SET updated_ms = ?, bytes = bytes + ? WHERE run = ?", time.Now().UnixMilli(), change.Bytes, w.run)
	}
	for _, chunk := range change.Chunks {
		exec("INSERT INTO chunks (owner, hash, bytes, data) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
			w.quota.Prefix, chunk.Hash[:], store.WeighChunk(chunk), chunk.Data)
		exec(`INSERT INTO run_chunks (run, hash, chunk, seq)
			SELECT ?1, ?3, chunk, ifnull((SELECT max(seq) + 1 FROM files WHERE run = ?1), (SELECT parent_files FROM runs WHERE run = ?1))
			FROM chunks WHERE owner = ?2 AND hash = ?3 ON CONFLICT DO NOTHING`, w.run, w.quota.Prefix, chunk.Hash[:])
	}
	if err == nil && len(change.Chunks) > 0 {
		return w.admit(tx, 0) // other runs may have written since Admit
	}
	return err
}

// Admit implements store.Claim.
func (w *writer) Admit(chunks []*tree.Chunk) error {
	if w.quota.Bytes == 0 {
		return nil
	}
	return w.db.Fault(w.db.write(func(tx *sql.Tx) error {
		var bytes int64
		for _, chunk := range chunks {
			var has bool
			if err := tx.QueryRow("SELECT count(*) FROM chunks WHERE owner = ? AND hash = ?", w.quota.Prefix, chunk.Hash[:]).Scan(&has); err != nil {
				return err
			} else if !has {
				bytes += store.WeighChunk(chunk)
			}
		}
		return w.admit(tx, bytes)
	}))
}

func (w *writer) admit(tx *sql.Tx, bytes int64) error {
	q := w.quota
	if q.Bytes == 0 {
		return nil
	}
	var used int64
	err := tx.QueryRow(`SELECT ifnull(sum(bytes + ifnull(octet_length(head) + length(data), 0)), 0) + ifnull((SELECT chunk_bytes FROM owners WHERE owner = ?1), 0)
		FROM runs LEFT JOIN snapshots USING (run) WHERE id >= ?1 AND id < ?2`, q.Prefix, store.PrefixEnd(q.Prefix)).Scan(&used)
	if err == nil && used+bytes > q.Bytes {
		return store.ErrQuota
	}
	return err
}

func (w *writer) admitRun(tx *sql.Tx) error {
	q := w.quota
	if q.Runs == 0 {
		return nil
	}
	var runs int
	err := tx.QueryRow("SELECT count(*) FROM runs WHERE id >= ? AND id < ? AND "+alive, q.Prefix, store.PrefixEnd(q.Prefix)).Scan(&runs)
	if err == nil && runs >= q.Runs {
		return store.ErrTooMany
	}
	return err
}
