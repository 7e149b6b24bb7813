package postgres

import (
	"cmp"
	"errors"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
)

// afterRun is the rest of a call of cellblock.write.
const afterRun = "$2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27, $28, $29, $30)"

// arguments are what cellblock.write takes for the next write, and about how many bytes that is.
func (l *lease) arguments(w store.Write) (args []any, bytes int64) {
	args = []any{l.run, l.owner, l.epoch, l.writes + 1, l.db.Lease, l.quota.Bytes, w.Room, w.Bytes, string(w.State), w.Frames}
	args = append(args, entryColumns(l.run, w.Entries)...)
	if r := w.Request; r.Key != "" {
		args = append(args, raw(r.Key), raw(r.Body), r.Frame, r.Seq)
	} else {
		args = append(args, nil, nil, nil, nil)
	}
	if f := w.Files; f != nil {
		args = append(args, f.Seq, f.Frame, f.Entry().Sum(l.run), f.Changes)
	} else {
		args = append(args, nil, nil, nil, nil)
	}
	if e := w.Snapshot; e != nil {
		args = append(args, e.Seq, e.Sum(l.run), raw(e.Head), e.Data)
	} else {
		args = append(args, nil, nil, nil, nil)
	}
	hashes, weights, datas := chunkColumns(w.Chunks)
	return append(args, hashes, weights, datas), max(w.Room, w.Bytes, int64(len(datas))*tree.ChunkBytes)
}

func entryColumns(run int64, entries []store.Entry) []any {
	var seqs, crcs []int64
	var kinds []string
	var heads, datas [][]byte
	for _, e := range entries {
		seqs, kinds, crcs = append(seqs, e.Seq), append(kinds, e.Kind), append(crcs, e.Sum(run))
		heads, datas = append(heads, raw(e.Head)), append(datas, e.Data)
	}
	return []any{seqs, kinds, crcs, heads, datas}
}

func chunkColumns(chunks []*tree.Chunk) (hashes [][]byte, weights []int64, datas [][]byte) {
	for _, chunk := range chunks {
		hashes, weights, datas = append(hashes, chunk.Hash[:]), append(weights, store.WeighChunk(chunk)), append(datas, chunk.Data)
	}
	return hashes, weights, datas
}

// Create implements store.Database.
func (d *database) Create(id, label string, quota store.Quota, first store.Write) (store.Claim, store.Row, error) {
	l := d.newLease(id, quota)
	// The number comes first, because the checksums cover it.
	if err := d.do(d.life, brief, one("SELECT nextval('cellblock.run_numbers')", nil, &l.run)); err != nil {
		return nil, store.Row{}, err
	}
	room, unsure := first.Room, false
	l.epoch, first.Room = 1, 0
	args, bytes := l.arguments(first)
	e := d.patient(bytes)
	e.unsure = &unsure
	err := d.do(d.life, e, exec("SELECT cellblock.write(cellblock.create_run($1, $31, $32, $33, $2, $34, $35, $36, $6, $37, $38, $39, $40), "+afterRun,
		append(args, raw(id), raw(cmp.Or(quota.Prefix, store.TenantOf(id))), raw(label), d.Address, quota.Runs, room,
			metadataPairs(first.Metadata), first.Origin.Parent, first.Origin.Entries, first.Origin.Files)...))
	if l.settle(err, unsure); err != nil {
		return nil, store.Row{}, named(id, err)
	}
	l.writes++
	return l, store.Row{Number: l.run, Epoch: l.epoch}, nil
}

// Write implements store.Claim.
func (l *lease) Write(w store.Write) error {
	if !l.isHeld() {
		return errFenced()
	}
	args, bytes := l.arguments(w)
	e, unsure := l.db.patient(bytes), false
	e.unsure = &unsure
	err := l.db.do(l.db.life, e, exec("SELECT cellblock.write($1, "+afterRun, args...))
	if err != nil && unsure && !errors.Is(err, store.ErrAway) {
		// Whatever this attempt was told, an earlier one may have committed, or may yet.
		err = l.db.away(errors.New("the answer to a write was lost, and then: " + err.Error()))
	}
	if err == nil {
		l.writes++
	} else if errors.Is(err, store.ErrAway) || errors.Is(err, store.ErrFenced) {
		l.lose()
	}
	return err
}

// Admit implements store.Claim.
func (l *lease) Admit(chunks []*tree.Chunk) error {
	if l.quota.Bytes == 0 {
		return nil
	}
	hashes, weights, _ := chunkColumns(chunks)
	var over bool
	err := l.db.do(l.db.life, l.db.patient(0), one(`SELECT EXISTS (SELECT FROM cellblock.runs r WHERE run = $1 AND cellblock.check_quota(tenant, 0, 0, (
			SELECT coalesce(sum(bytes), 0)::bigint FROM unnest($2::bytea[], $3::bigint[]) AS given (hash, bytes)
			WHERE NOT EXISTS (SELECT FROM cellblock.chunks c WHERE c.tenant = r.tenant AND c.hash = given.hash)
		), $4) IS NOT NULL)`, []any{l.run, hashes, weights, l.quota.Bytes}, &over))
	if over {
		return store.ErrQuota
	}
	return err
}
