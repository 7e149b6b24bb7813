package postgres

import (
	"context"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
	"github.com/jackc/pgx/v5"
)

// busy is true of a run with a live owner.
const busy = "(owner IS NOT NULL AND expires > clock_timestamp())"

// rowColumns are what scanRow reads.
const rowColumns = "run, id, label, state, frames, entries, created_ms, updated_ms, epoch, address, metadata, coalesce(parent, 0), parent_entries, parent_files, " + busy

// text scans a bytea into a string.
type text struct{ to *string }

func (t text) ScanBytes(bytes []byte) error {
	*t.to = string(bytes)
	return nil
}

// raw is a string as a bytea, and never NULL.
func raw(s string) []byte { return append([]byte{}, s...) }

func scanRow(from pgx.CollectableRow) (r store.Row, err error) {
	var created, updated int64
	var metadata [][]byte
	err = from.Scan(&r.Number, text{&r.ID}, text{&r.Label}, &r.State, &r.Frames, &r.Entries, &created, &updated, &r.Epoch, &r.Address,
		&metadata, &r.Origin.Parent, &r.Origin.Entries, &r.Origin.Files, &r.Busy)
	if err == nil {
		r.Metadata, err = readMetadata(metadata)
	}
	if r.Created, r.Updated = time.UnixMilli(created).UTC(), time.UnixMilli(updated).UTC(); !r.Busy {
		r.Address = ""
	}
	return r, err
}

// collect reads all the rows of a query.
func collect[T any](ctx context.Context, d *database, e effort, scan pgx.RowToFunc[T], query string, args ...any) (found []T, err error) {
	err = d.do(ctx, e, func(ctx context.Context, conn *pgx.Conn) error {
		rows, _ := conn.Query(ctx, query, args...) // rows has the error too
		found, err = pgx.CollectRows(rows, scan)
		return err
	})
	return found, err
}

// one is the statement that reads a query's one row.
func one(query string, args []any, into ...any) statement {
	return func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, query, args...).Scan(into...)
	}
}

// exec is a statement whose rows are of no interest.
func exec(query string, args ...any) statement {
	return func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, query, args...)
		return err
	}
}

// Find implements store.Database.
func (d *database) Find(ctx context.Context, id string) (store.Row, error) {
	found, err := collect(ctx, d, brief, scanRow, "SELECT "+rowColumns+" FROM cellblock.runs WHERE id = $1 AND "+alive, raw(id))
	if err != nil {
		return store.Row{}, err
	} else if len(found) == 0 {
		return store.Row{}, store.Named(id, store.ErrNotFound)
	}
	return found[0], nil
}

// List implements store.Database.
func (d *database) List(ctx context.Context, prefix string) ([]store.Row, error) {
	return collect(ctx, d, bulky, scanRow, "SELECT "+rowColumns+" FROM cellblock.runs WHERE id >= $1 AND id < $2 AND "+alive+" ORDER BY run",
		raw(prefix), raw(store.PrefixEnd(prefix)))
}

// largeRow is about the most that one row holds.
const largeRow = 32 << 20

// Entries implements store.Database.
func (d *database) Entries(run, from, to int64, bytes int) ([]store.Entry, error) {
	return collect(d.life, d, d.patient(largeRow), func(row pgx.CollectableRow) (e store.Entry, err error) {
		err = row.Scan(&e.Seq, &e.Kind, &e.CRC, text{&e.Head}, &e.Data)
		return e, err
	}, `SELECT seq, kind, crc, head, data FROM (
			SELECT *, sum(octet_length(head) + coalesce(octet_length(data), 0)) OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS before
			FROM (SELECT * FROM cellblock.entries WHERE run = $1 AND seq >= $2 AND seq < $3 ORDER BY seq LIMIT 1024) AS first
		) AS sized WHERE coalesce(before, 0) < $4 ORDER BY seq`, run, from, to, bytes)
}

// Snapshot implements store.Database.
func (d *database) Snapshot(run int64) (e store.Entry, err error) {
	err = d.do(d.life, d.patient(largeRow), one("SELECT seq, crc, head, data FROM cellblock.snapshots WHERE run = $1", []any{run},
		&e.Seq, &e.CRC, text{&e.Head}, &e.Data))
	return e, err
}

// Files implements store.Database.
func (d *database) Files(run, seq int64) (f store.FilesRow, err error) {
	err = d.do(d.life, d.patient(0), one("SELECT seq, frame, crc, changes FROM cellblock.files WHERE run = $1 AND seq >= $2 ORDER BY seq LIMIT 1",
		[]any{run, seq}, &f.Seq, &f.Frame, &f.CRC, &f.Changes))
	return f, err
}

// Chunk implements store.Database.
func (d *database) Chunk(run int64, hash tree.Hash) (data []byte, err error) {
	err = d.do(d.life, d.patient(0), one("SELECT data FROM cellblock.run_chunks r JOIN cellblock.chunks USING (chunk) WHERE run = $1 AND r.hash = $2",
		[]any{run, hash[:]}, &data))
	return data, err
}

// Requested implements store.Database.
func (d *database) Requested(ctx context.Context, key string) (r store.Requested, err error) {
	err = d.do(ctx, brief, one("SELECT key, body, id, frame, seq FROM cellblock.requests JOIN cellblock.runs USING (run) WHERE key = $1", []any{raw(key)},
		text{&r.Key}, text{&r.Body}, text{&r.Run}, &r.Frame, &r.Seq))
	return r, err
}
