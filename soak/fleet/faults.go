package fleet

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// A fault befalls one host, or the database, and is over when it returns.
type fault struct {
	name string
	// share is how many of every 20 faults are of this kind.
	share int
	do    func(ctx context.Context, f *fleet, h *host) error
}

var faults = []fault{
	{"SIGKILL", 3, func(ctx context.Context, f *fleet, h *host) error {
		h.kill()
		return f.timeTakeOvers(ctx, "SIGKILL", h, func() error { return h.start(ctx) })
	}},
	{"SIGSTOP past the lease", 3, func(ctx context.Context, f *fleet, h *host) error {
		err := h.process.Signal(syscall.SIGSTOP)
		return errors.Join(err, f.timeTakeOvers(ctx, "SIGSTOP", h, nil), h.process.Signal(syscall.SIGCONT))
	}},
	{"cut off from the database past the lease", 1, func(ctx context.Context, f *fleet, h *host) error {
		h.database.cut(true)
		defer h.database.cut(false)
		return f.timeTakeOvers(ctx, "being cut off", h, nil)
	}},
	{"connections of clients and hosts cut", 6, func(_ context.Context, _ *fleet, h *host) error {
		h.api.cut(false)
		return nil
	}},
	{"connections to the database cut", 6, func(_ context.Context, _ *fleet, h *host) error {
		h.database.cut(false)
		return nil
	}},
	{"database restart, every other one by a crash", 1, func(_ context.Context, f *fleet, _ *host) error {
		if f.restarts++; f.restarts%2 == 0 {
			f.database.Crash()
		}
		err := f.database.Restart()
		f.rows.Reset()
		return err
	}},
}

// strike deals the faults from shuffled decks, each once the clients have got somewhere since the last.
func (f *fleet) strike(ctx context.Context) error {
	random := rand.New(rand.NewPCG(f.Seed, clients))
	var deck []fault
	for _, kind := range faults {
		for range kind.share {
			deck = append(deck, kind)
		}
	}
	for n := range f.Faults {
		if n%len(deck) == 0 {
			random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		select {
		case f.progress <- struct{}{}:
		case <-time.After(stuckTime):
			return fmt.Errorf("no frame was acknowledged for %v, before fault %d", stuckTime, n)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		time.Sleep(time.Duration(random.Int64N(int64(40 * time.Millisecond))))
		kind := deck[n%len(deck)]
		err := kind.do(ctx, f, f.hosts[random.IntN(len(f.hosts))])
		for _, h := range f.hosts {
			err = errors.Join(err, h.alive())
		}
		if err != nil {
			return fmt.Errorf("fault %d (%s): %w", n, kind.name, err)
		}
		if f.count("faults: " + kind.name); (n+1)%100 == 0 {
			fmt.Fprintf(os.Stderr, "three hosts: %d faults\n", n+1)
		}
	}
	return nil
}

// heldRun is a row of the store.
type heldRun struct {
	ID, State string
	Epoch     int64
}

// timeTakeOvers waits until each run that a host had has a new owner, and at least until its lease has
// lapsed. Only a request moves a run that has no unfinished frame, so it sends one. restart, if there is one, brings the host back.
func (f *fleet) timeTakeOvers(ctx context.Context, fault string, h *host, restart func() error) error {
	began := time.Now()
	ctx, cancel := context.WithTimeoutCause(ctx, stuckTime, errors.New("a run was never taken over"))
	var asking sync.WaitGroup
	defer asking.Wait()
	defer cancel()
	held := func() ([]heldRun, error) {
		rows, _ := f.rows.Query(ctx, "SELECT convert_from(id, 'UTF8'), state, epoch FROM cellblock.runs WHERE address LIKE $1", h.url()+"#%")
		return pgx.CollectRows(rows, pgx.RowToStructByPos[heldRun])
	}
	first, err := held()
	if err != nil {
		return err
	}
	// Half the time it is back at once, at the same address, while its old leases still stand.
	early := restart != nil && rand.IntN(2) == 0
	restarted := make(chan error, 1)
	if early {
		go func() { restarted <- restart() }()
	}
	other := f.hosts[0]
	if other == h {
		other = f.hosts[1]
	}
	waiting, asked := map[string]int64{}, map[string]bool{}
	for _, run := range first {
		waiting[run.ID] = run.Epoch
	}
	for ; len(waiting) > 0 && err == nil; time.Sleep(10 * time.Millisecond) {
		var now []heldRun
		now, err = held()
		still := map[string]int64{}
		for _, run := range now {
			if waiting[run.ID] != run.Epoch {
				continue
			}
			if still[run.ID] = run.Epoch; run.State != "unfinished" && !asked[run.ID] {
				asked[run.ID] = true
				asking.Go(func() {
					for ctx.Err() == nil && retryable(send(ctx, other.url(), request{method: "GET", path: "/v1/runs/" + path.Base(run.ID)})) {
						time.Sleep(10 * time.Millisecond)
					}
				})
			}
		}
		for range len(waiting) - len(still) {
			f.tookOver(fault, float64(time.Since(began))/float64(f.Lease))
		}
		waiting = still
	}
	if early {
		return errors.Join(err, context.Cause(ctx), <-restarted)
	} else if restart != nil {
		return errors.Join(err, context.Cause(ctx), restart())
	}
	// The old owner is to come back after the new one has had time to go on.
	time.Sleep(max(f.Lease*9/8-time.Since(began), rand.N(f.Lease/3)))
	return errors.Join(err, context.Cause(ctx))
}
