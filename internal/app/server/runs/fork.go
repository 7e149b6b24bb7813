package runs

import (
	"context"
	"errors"
	"maps"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/run"
)

// fork is Open for a spec with a Parent. The fork gets its worker with its first cell, so it waits for no admission.
func (tb *Table) fork(ctx context.Context, t *tenant.Tenant, spec Spec) (*Handle, error) {
	parent, err := tb.Find(ctx, t, spec.Parent)
	if err != nil {
		return nil, err
	}
	h := tb.newHandle(t, NewID(), parent.durable(), parent.options.Limits)
	h.busy, h.options.Profile = true, parent.options.Profile
	attached, err := parent.lend(h)
	if err == nil {
		err = tb.addNew(ctx, h)
	}
	if err == nil {
		o := h.options
		o.Seed, o.Metadata, o.Request = spec.Options.Seed, spec.Options.Metadata, spec.Options.Request
		if h.durable() {
			err = h.forkStored(context.WithoutCancel(ctx), parent, attached, o)
		} else {
			err = h.forkInMemory(attached, o)
		}
	}
	if errors.Is(err, run.ErrClosed) {
		err = parent.whyClosed()
	}
	if err != nil {
		h.unload()
		return nil, explainFull(t, err)
	}
	t.Log.Info().Str("run", h.id).Str("parent", parent.id).Bool("durable", h.durable()).Msg("run forked")
	return h, nil
}

// lend gives a new fork what it has from h, which must be idle, and returns h's run if that is attached.
// It does not make h busy, so that a client can ask for several forks at once.
func (h *Handle) lend(fork *Handle) (*run.Run, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if errors.Is(h.left, ErrMoved) {
		return nil, h.departed()
	} else if state := h.state(); state != Idle {
		return nil, refusal.New(refusal.Conflict, "The run's state is %q, and only an idle run can be forked. %s", state, nextMove[state])
	}
	fork.last, fork.openingBytes = h.last, h.openingBytes
	if h.durable() {
		return h.run, nil
	} else if h.run == nil { // its opening failed
		return nil, errNotFound
	}
	return h.run, fork.setFlows(withoutTenants(h.tenant, maps.Clone(h.hostedFlows)))
}

// whyClosed explains a run that left memory before it could be forked.
func (h *Handle) whyClosed() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.departed(); err != nil {
		return err
	}
	return h.gone()
}

// forkStored leaves the fork in the store alone, for whichever host is asked next. h then serves only to show it.
func (h *Handle) forkStored(ctx context.Context, parent *Handle, attached *run.Run, o run.Options) error {
	fork := func() (cell.RunInfo, error) { return h.table.sup.Runs().Fork(ctx, parent.options.ID, o) }
	if attached != nil {
		fork = func() (cell.RunInfo, error) { return attached.ForkStored(ctx, o) }
	}
	info, err := fork()
	if err != nil {
		return err
	}
	h.unload()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stored, h.created = info, info.Created
	h.forked(info.Metadata)
	return nil
}

// forkInMemory counts all that the fork holds, though it shares that for as long as its parent lasts.
func (h *Handle) forkInMemory(parent *run.Run, o run.Options) error {
	o.Clock = parent.ForkOptions().Clock
	if err := h.attach(parent.Fork, o); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	status := h.run.Status()
	bytes := h.openingBytes + status.JournalBytes + status.FileBytes
	if h.life.Err() != nil {
		return h.gone()
	} else if !h.tenant.Kept.Take(bytes) {
		return errKeptTooMuch
	}
	h.kept.journal += bytes
	h.forked(h.run.Metadata())
	return nil
}

// forked ends the making of a fork. h.mu is held.
func (h *Handle) forked(metadata cell.Metadata) {
	if h.metadata = metadata; h.last != nil && h.last.Index != h.frames()-1 {
		h.last = nil // the parent took a cell meanwhile
	}
	h.rest()
}
