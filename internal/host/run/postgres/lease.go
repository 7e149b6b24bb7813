package postgres

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/jackc/pgx/v5"
)

// lease is a store.Claim. Its expiry only lets others take the run: what fences a write is that they have.
type lease struct {
	db *database
	id string
	// owner is random, and the lease's name in the run's row.
	owner      string
	run, epoch int64
	quota      store.Quota
	writes     int64
	lost       chan struct{}
}

func (d *database) newLease(id string, quota store.Quota) *lease {
	return &lease{db: d, id: id, owner: rand.Text(), quota: quota, lost: make(chan struct{})}
}

// settle starts to renew a lease that was asked for. If it is not known to have been given, it is given back.
func (l *lease) settle(err error, unsure bool) {
	l.db.mu.Lock()
	defer l.db.mu.Unlock()
	if err == nil {
		l.db.held[l] = true
	} else if unsure {
		l.db.ended[l] = true
	}
}

// Claim implements store.Database.
func (d *database) Claim(ctx context.Context, id string, quota store.Quota) (store.Claim, store.Row, error) {
	for l := d.newLease(id, quota); ; {
		if err := ctx.Err(); err != nil {
			return nil, store.Row{}, err
		}
		unsure := false
		// Not under ctx: a lease that was given must be heard of.
		taken, err := collect(d.life, d, effort{patience: brief.patience, unsure: &unsure}, scanRow, `UPDATE cellblock.runs
			SET epoch = epoch + (owner IS DISTINCT FROM $2)::int, writes = CASE WHEN owner = $2 THEN writes ELSE 0 END,
				owner = $2, address = $3, expires = clock_timestamp() + $4
			WHERE id = $1 AND `+alive+` AND (NOT `+busy+` OR owner = $2 OR owner = ANY ($5)) AND cellblock.sync() RETURNING `+rowColumns,
			raw(id), l.owner, d.Address, d.Lease, d.endedOwners(id))
		if err != nil {
			l.settle(err, unsure)
			return nil, store.Row{}, err
		} else if len(taken) > 0 {
			l.run, l.epoch = taken[0].Number, taken[0].Epoch
			l.settle(nil, false)
			return l, taken[0], nil
		}
		if row, err := d.Find(ctx, id); err != nil {
			return nil, row, err
		} else if row.Busy {
			return nil, row, store.Named(id, &store.BusyError{Address: row.Address})
		}
	}
}

// endedOwners are our own leases on a run that are over, though the database may not have heard.
func (d *database) endedOwners(id string) (owners []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for l := range d.ended {
		if l.id == id {
			owners = append(owners, l.owner)
		}
	}
	return owners
}

// Lost implements store.Claim.
func (l *lease) Lost() <-chan struct{} { return l.lost }

// end stops its renewal and its writes, and reports whether it was held until now.
func (l *lease) end() bool {
	l.db.mu.Lock()
	defer l.db.mu.Unlock()
	held := l.db.held[l]
	if delete(l.db.held, l); held {
		l.db.ended[l] = true
	}
	return held
}

func (l *lease) isHeld() bool {
	l.db.mu.Lock()
	defer l.db.mu.Unlock()
	return l.db.held[l]
}

func (l *lease) lose() {
	if l.end() {
		close(l.lost)
	}
}

// Release implements store.Claim. If the database is away, keepLeases tells it later.
func (l *lease) Release() {
	if l.end() {
		ctx, cancel := context.WithTimeout(l.db.life, l.db.Timeout)
		defer cancel()
		_ = l.db.do(ctx, effort{}, l.db.giveBack([]*lease{l}))
	}
}

func (d *database) giveBack(leases []*lease) statement {
	return func(ctx context.Context, conn *pgx.Conn) error {
		ids, owners := make([][]byte, len(leases)), make([]string, len(leases))
		for n, l := range leases {
			ids[n], owners[n] = raw(l.id), l.owner
		}
		_, err := conn.Exec(ctx, "UPDATE cellblock.runs SET owner = NULL, address = '' WHERE id = ANY ($1) AND owner = ANY ($2)", ids, owners)
		if err == nil {
			d.mu.Lock()
			defer d.mu.Unlock()
			for _, l := range leases {
				delete(d.ended, l)
			}
		}
		return err
	}
}

// renew loses those that others have taken. It skips a row that is locked: a write renews its own lease.
func (d *database) renew(leases []*lease) statement {
	return func(ctx context.Context, conn *pgx.Conn) error {
		runs, owners := make([]int64, len(leases)), make([]string, len(leases))
		for n, l := range leases {
			runs[n], owners[n] = l.run, l.owner
		}
		rows, _ := conn.Query(ctx, `WITH ours AS (SELECT * FROM unnest($1::bigint[], $2::text[]) WITH ORDINALITY AS o (run, owner, place)),
			renewed AS (UPDATE cellblock.runs SET expires = clock_timestamp() + $3 WHERE run IN (
				SELECT r.run FROM cellblock.runs r JOIN ours USING (run, owner) FOR NO KEY UPDATE OF r SKIP LOCKED))
			SELECT place - 1 FROM ours WHERE NOT EXISTS (SELECT FROM cellblock.runs r WHERE r.run = ours.run AND r.owner = ours.owner)`, runs, owners, d.Lease)
		gone, err := pgx.CollectRows(rows, pgx.RowTo[int])
		for _, n := range gone {
			leases[n].lose()
		}
		return err
	}
}

// keepLeases renews all of this host's leases four times in a lease time, until Close.
func (d *database) keepLeases() {
	ticker := time.NewTicker(max(d.Lease/4, time.Millisecond))
	defer ticker.Stop()
	try := func(run statement) {
		ctx, cancel := context.WithTimeout(d.life, max(d.Lease/3, time.Second))
		defer cancel()
		if again, _ := d.attempt(ctx, d.leasePool, effort{}, run); again {
			_, _ = d.attempt(ctx, d.leasePool, effort{}, run) // the connection may have been stale
		}
	}
	for {
		select {
		case <-d.life.Done():
			return
		case <-ticker.C:
		}
		d.mu.Lock()
		held, ended := slices.Collect(maps.Keys(d.held)), slices.Collect(maps.Keys(d.ended))
		d.mu.Unlock()
		if len(held) > 0 {
			try(d.renew(held))
		}
		if len(ended) > 0 {
			try(d.giveBack(ended))
		}
	}
}
