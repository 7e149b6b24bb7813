package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
	"github.com/jackc/pgx/v5"
)

// Import implements store.Importer. It alone keeps a transaction open between statements, and the tenant's writes wait for it.
func (d *database) Import(ctx context.Context, parent int64, line []store.Export) (numbers []int64, err error) {
	bytes := int64(largeRow)
	for _, run := range line {
		bytes += run.Bytes + int64(len(run.Chunks))*tree.ChunkBytes
	}
	numbers = make([]int64, len(line))
	err = d.do(ctx, d.patient(bytes), func(ctx context.Context, conn *pgx.Conn) error {
		return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = '30s'; SELECT cellblock.sync()")
			above := parent
			for n := 0; n < len(line) && err == nil; n++ {
				numbers[n], err = importRun(ctx, tx, above, line[n])
				above = numbers[n]
			}
			return err
		})
	})
	return numbers, err
}

func importRun(ctx context.Context, tx pgx.Tx, parent int64, e store.Export) (run int64, err error) {
	tenant := raw(store.TenantOf(e.ID))
	if err = tx.QueryRow(ctx, "SELECT nextval('cellblock.run_numbers'), cellblock.lock_tenant($1)", tenant).Scan(&run, nil); err != nil {
		return 0, err
	}
	id := e.ID
	if e.Deleted {
		name, _, _ := strings.Cut(id, " ")
		id = fmt.Sprint(name, " ", run)
	}
	added, err := tx.Exec(ctx, `INSERT INTO cellblock.runs
		(run, id, tenant, label, state, frames, entries, created_ms, updated_ms, bytes, metadata, parent, parent_entries, parent_files)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, nullif($12::bigint, 0), $13, $14) ON CONFLICT (id) DO NOTHING`,
		run, raw(id), tenant, raw(e.Label), string(e.State), e.Frames, e.Entries, e.Created.UnixMilli(), e.Updated.UnixMilli(), e.Bytes,
		metadataPairs(e.Metadata), parent, e.Origin.Entries, e.Origin.Files)
	if err == nil && added.RowsAffected() == 0 {
		return 0, store.ErrExists
	}
	send := func(statement string, args ...any) {
		if err == nil {
			_, err = tx.Exec(ctx, statement, append([]any{run}, args...)...)
		}
	}
	for part, failed := range e.Parts() {
		if err != nil {
			return 0, err
		}
		switch err = failed; {
		case part.Entries != nil:
			send("INSERT INTO cellblock.entries SELECT $1, * FROM unnest($2::bigint[], $3::text[], $4::bigint[], $5::bytea[], $6::bytea[])", entryColumns(run, part.Entries)...)
		case part.Files != nil:
			send("INSERT INTO cellblock.files VALUES ($1, $2, $3, $4, $5)", part.Files.Seq, part.Files.Frame, part.Files.Entry().Sum(run), part.Files.Changes)
		case part.Chunks != nil:
			hashes, weights, datas := chunkColumns(part.Chunks)
			send("SELECT cellblock.add_chunks($1, $2, $3, $4, $5)", tenant, hashes, weights, datas)
		case part.Snapshot != nil:
			send("INSERT INTO cellblock.snapshots VALUES ($1, $2, $3, $4, $5)", part.Snapshot.Seq, part.Snapshot.Sum(run), raw(part.Snapshot.Head), part.Snapshot.Data)
		}
	}
	var hashes, keys, bodies [][]byte
	var firstSeqs, frames, seqs []int64
	for _, use := range e.Chunks {
		hashes, firstSeqs = append(hashes, use.Hash[:]), append(firstSeqs, use.Seq)
	}
	for _, r := range e.Requests {
		keys, bodies, frames, seqs = append(keys, raw(r.Key)), append(bodies, raw(r.Body)), append(frames, int64(r.Frame)), append(seqs, r.Seq)
	}
	if hashes != nil {
		send("UPDATE cellblock.run_chunks r SET seq = given.seq FROM unnest($2::bytea[], $3::bigint[]) AS given (hash, seq) WHERE run = $1 AND r.hash = given.hash", hashes, firstSeqs)
	}
	if keys != nil {
		send(`INSERT INTO cellblock.requests (run, key, body, frame, seq)
			SELECT $1, * FROM unnest($2::bytea[], $3::bytea[], $4::bigint[], $5::bigint[]) ON CONFLICT DO NOTHING`, keys, bodies, frames, seqs)
	}
	return run, err
}
