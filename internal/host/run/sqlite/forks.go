package sqlite

import (
	"context"
	"database/sql"
	"errors"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// alive is false of a deleted run whose forks share its rows. Its id has gained a space, which no other
// has, and its number. So its name is free, and its bytes still count under its prefix.
const alive = "instr(id, ' ') = 0"

// forksVersion is the first schema with forks.
const forksVersion = 3

// Origin implements store.Database.
func (s *database) Origin(run int64) (o store.Origin, err error) {
	err = s.db.QueryRow("SELECT ifnull(parent, 0), parent_entries, parent_files FROM runs WHERE run = ?", run).Scan(&o.Parent, &o.Entries, &o.Files)
	return o, s.found(err)
}

func checkParent(tx *sql.Tx, origin store.Origin) error {
	if origin.Parent == 0 {
		return nil
	}
	err := tx.QueryRow("SELECT 1 FROM runs WHERE run = ? AND "+alive, origin.Parent).Scan(new(int))
	if errors.Is(err, sql.ErrNoRows) {
		return store.ErrNotFound
	}
	return err
}

// deleteShared deletes a run if it still meets r's condition, and with it all that no fork shares.
func (r *removal) deleteShared(ctx context.Context, db session, run int64) (deleted bool, err error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback() }()
	err = tx.QueryRow("UPDATE runs SET id = id || ' ' || run, label = '', state = '', metadata = '{}' WHERE run = ? AND "+r.where+" RETURNING run",
		append([]any{run}, r.args...)...).Scan(&run)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	for err == nil && run != 0 {
		run, err = trim(tx, run)
	}
	if err == nil {
		err = tx.Commit()
	}
	return err == nil, err
}

// trim frees what no fork shares of a run, if that is deleted. Where this is all of it, it returns the run's parent.
func trim(tx *sql.Tx, run int64) (parent int64, err error) {
	var kept bool
	if err := tx.QueryRow("SELECT "+alive+", ifnull(parent, 0) FROM runs WHERE run = ?", run).Scan(&kept, &parent); err != nil || kept {
		return 0, err
	}
	var entries, files sql.NullInt64
	if err := tx.QueryRow("SELECT max(parent_entries), max(parent_files) FROM runs WHERE parent = ?", run).Scan(&entries, &files); err != nil {
		return 0, err
	}
	if !entries.Valid {
		_, err := tx.Exec("DELETE FROM runs WHERE run = ?", run)
		return parent, err
	}
	_, err = tx.Exec(`DELETE FROM snapshots WHERE run = ?1;
		DELETE FROM requests WHERE run = ?1;
		DELETE FROM entries WHERE run = ?1 AND seq >= ?2;
		DELETE FROM files WHERE run = ?1 AND seq >= ?3;
		DELETE FROM run_chunks WHERE run = ?1 AND seq >= ?3;
		UPDATE runs SET entries = ?2, bytes = (SELECT total(64 + octet_length(head) + ifnull(length(data), 0)) FROM entries WHERE run = ?1)
			+ (SELECT total(64 + length(frame) + length(changes)) FROM files WHERE run = ?1) WHERE run = ?1`, run, entries, files)
	return 0, err
}
