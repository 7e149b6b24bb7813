package runs

import (
	"context"
	"errors"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// In a store that hosts share, a durable run is in the table only while this host has its
// lease. It is read after the lease is taken, and each request checks that nobody has taken
// it since. So nothing in memory is stale, and all of a run's requests meet in one place.

// Elsewhere refuses a request, before it has had any effect, for a run that has another owner.
type Elsewhere struct {
	// Run is the id in the store.
	Run string
	// Address is the owner's. It is empty if the run has just changed hands, and must be looked for again.
	Address string
}

func (e *Elsewhere) Error() string { return "another host has the run " + e.Run }

var (
	// ErrLeaving is why a host that drains takes no run.
	ErrLeaving = refusal.New(refusal.Draining, "This host is shutting down. Another will take the run.")
	// ErrMoved ends a request whose run left this host under it.
	ErrMoved = refusal.New(refusal.Unavailable, "The run's host lost it while this request was under way, so the request may or may not have had its effect. "+
		"All that was recorded is kept. Send it again, with the same Idempotency-Key.")

	errNotHere = refusal.New(refusal.NotFound, "This tenant has no such run. One that is not durable is known only to the host that opened it, "+
		"and ends when it goes unused for long, or that host restarts.")
)

func (tb *Table) shared() bool { return tb.sup.Runs().Shared() }

// leased reports whether other hosts could serve the run too.
func (h *Handle) leased() bool { return h.durable() && h.table.shared() }

// elsewhere turns the store's refusal into an Elsewhere, if the owner is a host that can be asked.
func (tb *Table) elsewhere(t *tenant.Tenant, id string, err error) error {
	if busy, ok := errors.AsType[*store.BusyError](err); ok && busy.Address != "" && tb.config.Forwards {
		return &Elsewhere{Run: storePrefix(t) + id, Address: busy.Address}
	}
	return err
}

// Owner returns the address of the host that has a run's lease, or "".
func (tb *Table) Owner(ctx context.Context, stored string) (string, error) {
	row, err := tb.sup.Runs().Find(ctx, stored)
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	}
	return row.Address, err
}

// summaryOf is a stored run as a list shows it: from memory, unless another host has had it since.
func (tb *Table) summaryOf(t *tenant.Tenant, row store.Row) Summary {
	summary := summarise(t, row.RunInfo)
	if h := tb.inMemory(t, summary.ID); h != nil && h.epoch.Load() == row.Epoch {
		return h.View().Summary
	} else if row.Address != "" && summary.State == Interrupted {
		summary.State = Running
	}
	return summary
}

// own is Find for a shared store.
func (tb *Table) own(ctx context.Context, t *tenant.Tenant, id string) (*Handle, error) {
	h := tb.inMemory(t, id)
	if h != nil && h.epoch.Load() == 0 {
		return h, nil // it isn't durable, or is being opened
	} else if !wellFormed(id) {
		return nil, errNotHere
	}
	row, err := tb.sup.Runs().Find(ctx, storePrefix(t)+id)
	if h != nil && (err == nil || errors.Is(err, store.ErrNotFound)) {
		if row.Epoch == h.epoch.Load() && h.life.Err() == nil {
			return h, nil
		}
		h.loseLease()
	}
	if err == nil && row.Busy {
		err = &store.BusyError{Address: row.Address}
	} else if err == nil {
		h, err = tb.take(ctx, t, id)
	}
	switch err = tb.elsewhere(t, id, err); {
	case errors.Is(err, store.ErrNotFound):
		return nil, errNotHere
	case errors.Is(err, store.ErrBusy):
		// Its owner takes no requests. This copy serves one that only reads.
		if h, err = tb.read(ctx, t, id); err == nil {
			h.leave(store.ErrBusy)
		}
	}
	return h, err
}

// take makes this host the owner of a stored run.
func (tb *Table) take(ctx context.Context, t *tenant.Tenant, id string) (*Handle, error) {
	if tb.leaving.Load() {
		return nil, ErrLeaving
	}
	claim, err := tb.sup.Runs().Claim(ctx, tb.newHandle(t, id, true, cell.Limits{}).options)
	if err != nil {
		return nil, err
	}
	h, err := tb.read(ctx, t, id)
	if err != nil {
		claim.Close()
		return nil, err
	}
	h.options.Claimed = claim
	h.epoch.Store(claim.Epoch())
	if old := tb.inMemory(t, id); old != nil && old.epoch.Load() < claim.Epoch() {
		old.loseLease()
	}
	if winner, err := tb.add(h); winner != h {
		h.unload()
		return winner, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watchLease(claim.Lost())
	if !h.busy {
		h.rest()
	}
	t.Log.Info().Str("run", id).Int64("epoch", claim.Epoch()).Msg("run taken over")
	return h, nil
}

// watchLease unloads the run when it leaves this host, which kills its worker and frees its lease. h.mu is held.
func (h *Handle) watchLease(lost <-chan struct{}) {
	if h.life.Err() != nil && h.left == nil {
		return
	}
	h.table.frames.Go(func() {
		select {
		case <-lost:
			h.loseLease()
		case <-h.life.Done():
		}
		h.mu.Lock()
		left := h.left != nil
		h.mu.Unlock()
		if left {
			h.unload()
		}
	})
}

func (h *Handle) loseLease() {
	if h.life.Err() == nil {
		h.tenant.Log.Warn().Str("run", h.id).Int64("epoch", h.epoch.Load()).Msg("the run's lease was lost")
	}
	h.leave(ErrMoved)
}

func (h *Handle) leave(why error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.depart(why)
}

// depart ends the run's time on this host. Work that is done still gets its answer. h.mu is held.
func (h *Handle) depart(why error) {
	if h.life.Err() == nil {
		h.left, h.work.cut = why, !h.work.done
		h.end()
	}
	h.table.forget(h)
}

// departed refuses a request that has yet to do anything, if the run has left. h.mu is held.
func (h *Handle) departed() error {
	if errors.Is(h.left, ErrMoved) {
		return &Elsewhere{Run: h.options.ID}
	}
	return h.left
}

// cutShort is why the run left, if that was under its latest work. h.mu is held.
func (h *Handle) cutShort() error {
	if h.work.cut {
		return h.left
	}
	return nil
}

// Leave gives up the lease of each run that is at rest, and of each other when it comes to rest.
func (tb *Table) Leave() {
	tb.leaving.Store(true)
	for _, h := range tb.loaded(nil) {
		h.mu.Lock()
		if h.leased() && !h.busy {
			h.depart(ErrMoved)
		}
		h.mu.Unlock()
	}
}
