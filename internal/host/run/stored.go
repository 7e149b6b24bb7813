package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/postgres"
	"github.com/cellblock-run/cellblock/internal/host/run/sqlite"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// StoreOptions say where durable runs are kept.
type StoreOptions struct {
	// URL names a PostgreSQL database. Without one the store is SQLite, in Dir.
	URL, Dir string
	// Lease is how long a run stays with an owner that has gone silent, in PostgreSQL. Default: 10 s.
	Lease time.Duration
	// Address is where other hosts can reach this one, for the runs that it owns.
	Address string
}

// Complete takes the URL from CELLBLOCK_STORE if no place is named, and checks it without connecting.
func (o StoreOptions) Complete() (StoreOptions, error) {
	switch {
	case o.Lease < 0 || o.Lease > 0 && o.Lease < minLease:
		return o, fmt.Errorf("a lease of %s is too short: want %s or more", o.Lease, minLease)
	case o.URL != "":
		return o, postgres.Check(o.URL)
	case o.Dir == "":
		o.URL = strings.TrimSpace(os.Getenv("CELLBLOCK_STORE"))
	}
	if o.URL != "" {
		if err := postgres.Check(o.URL); err != nil {
			return o, fmt.Errorf("CELLBLOCK_STORE: %w", err)
		}
	}
	return o, nil
}

const minLease = 100 * time.Millisecond

// Shared reports whether other hosts may use the store too.
func (rn *Runner) Shared() bool { return rn.where.URL != "" }

// Lost is [store.Log.Lost]. It is nil for a run that can't lose its claim.
func (r *Run) Lost() <-chan struct{} {
	if r.stored == nil {
		return nil
	}
	return r.stored.Lost()
}

// Epoch is [store.Log.Epoch], or zero for a run that isn't durable.
func (r *Run) Epoch() int64 {
	if r.stored == nil {
		return 0
	}
	return r.stored.Epoch()
}

// openStore opens the store at first need. Unless create is set, a missing one is
// store.ErrNotFound, for the run with that id.
func (rn *Runner) openStore(id string, create bool) (*store.Store, error) {
	rn.mu.Lock()
	defer rn.mu.Unlock()
	if rn.open.Err() != nil {
		return nil, fmt.Errorf("the supervisor can't reach its runs: %w", ErrClosed)
	}
	var err error
	if rn.store == nil && rn.Shared() {
		rn.store, err = postgres.Open(rn.where.URL, postgres.Options{Lease: rn.where.Lease, Address: rn.where.Address})
	} else if rn.store == nil {
		rn.store, err = sqlite.Open(rn.where.Dir, create)
	}
	if errors.Is(err, store.ErrNotFound) {
		err = store.Named(id, err)
	}
	return rn.store, err
}

// withStore gives do the store. With none yet, the run with that id is not found.
func withStore[T any](ctx context.Context, rn *Runner, id string, do func(*store.Store, context.Context, string) (T, error)) (none T, err error) {
	s, err := rn.openStore(id, false)
	if err != nil {
		return none, err
	}
	return do(s, ctx, id)
}

// List sums up the stored runs under prefix.
func (rn *Runner) List(ctx context.Context, prefix string) ([]cell.RunInfo, error) {
	runs, err := withStore(ctx, rn, prefix, (*store.Store).List)
	if errors.Is(err, store.ErrNotFound) {
		return []cell.RunInfo{}, nil
	}
	return runs, err
}

// Rows is List, with each run's owner and epoch.
func (rn *Runner) Rows(ctx context.Context, prefix string) ([]store.Row, error) {
	rows, err := withStore(ctx, rn, prefix, (*store.Store).Rows)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return rows, err
}

// Find is Info, with the run's owner and epoch.
func (rn *Runner) Find(ctx context.Context, id string) (store.Row, error) {
	return withStore(ctx, rn, id, (*store.Store).Find)
}

// Info sums up one stored run.
func (rn *Runner) Info(ctx context.Context, id string) (cell.RunInfo, error) {
	return withStore(ctx, rn, id, (*store.Store).Info)
}

// Record reads the whole of a stored run.
func (rn *Runner) Record(ctx context.Context, id string) (cell.Record, error) {
	return withStore(ctx, rn, id, (*store.Store).Record)
}

// Scan reads a stored run a frame at a time, and returns its record without them.
func (rn *Runner) Scan(ctx context.Context, id string, visit func(cell.FrameRecord) error) (cell.Record, error) {
	s, err := rn.openStore(id, false)
	if err != nil {
		return cell.Record{}, err
	}
	return s.Scan(ctx, id, visit)
}

// Requested finds what the request with that key began, or gives store.ErrNotFound.
func (rn *Runner) Requested(ctx context.Context, key string) (store.Requested, error) {
	return withStore(ctx, rn, key, (*store.Store).Requested)
}

// RequestedFrame reads the frame that a request began.
func (rn *Runner) RequestedFrame(ctx context.Context, request store.Requested) (cell.FrameRecord, error) {
	s, err := rn.openStore(request.Run, false)
	if err != nil {
		return cell.FrameRecord{}, err
	}
	return s.RequestedFrame(ctx, request)
}

// Remove deletes a stored run that nobody owns.
func (rn *Runner) Remove(ctx context.Context, id string) error {
	s, err := rn.openStore(id, false)
	if err != nil {
		return err
	}
	return s.Remove(ctx, id)
}

// Prune deletes the unowned runs under prefix that were last changed before a time.
func (rn *Runner) Prune(ctx context.Context, prefix string, before time.Time) ([]string, error) {
	s, err := rn.openStore(prefix, false)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return s.Prune(ctx, prefix, before)
}
