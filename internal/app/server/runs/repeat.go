package runs

import (
	"context"
	"errors"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/budget"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// A request with a key is carried out once. Its key is kept only if it began something:
// in the store, in the same transaction, or for a run that isn't durable in memory.

var errAnotherBody = refusal.New(refusal.Conflict, "This Idempotency-Key was used here with another body. Give each request its own key.")

// opening is a keyed request to open a run.
type opening struct {
	body string
	// done is closed once handle is set, or the opening has been forgotten.
	done   chan struct{}
	handle *Handle
}

// OpenOnce is Open, but for a repeat of spec's Request it returns the first one's run.
func (tb *Table) OpenOnce(ctx context.Context, t *tenant.Tenant, spec Spec) (h *Handle, repeat bool, err error) {
	request := spec.Options.Request
	if request.Key == "" {
		h, err = tb.Open(ctx, t, spec)
		return h, false, err
	}
	own := &opening{body: request.Body, done: make(chan struct{})}
	for {
		tb.mu.Lock()
		first := tb.openings[request.Key]
		if first == nil {
			tb.openings[request.Key] = own
		}
		tb.mu.Unlock()
		if first == nil {
			break
		}
		select {
		case <-first.done:
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
		if first.handle == nil {
			continue
		} else if first.body != request.Body {
			return nil, false, errAnotherBody
		}
		return first.handle, true, nil
	}
	h, repeat, err = tb.findOrOpen(ctx, t, spec)
	tb.mu.Lock()
	defer tb.mu.Unlock()
	if err == nil && !h.durable() && h.life.Err() == nil {
		own.handle, h.openingKey = h, request.Key
	} else {
		delete(tb.openings, request.Key)
	}
	close(own.done)
	return h, repeat, err
}

func (tb *Table) findOrOpen(ctx context.Context, t *tenant.Tenant, spec Spec) (*Handle, bool, error) {
	h, repeat, err := tb.findOpened(ctx, t, spec)
	if repeat || err != nil {
		return h, repeat, err
	}
	h, refused := tb.Open(ctx, t, spec)
	// The first may have been under way on another host, and may have taken the last place.
	if errors.Is(refused, store.ErrRepeat) || errors.Is(refused, ErrFull) || errors.Is(refused, store.ErrQuota) {
		if h, repeat, err = tb.findOpened(ctx, t, spec); repeat || err != nil {
			return h, repeat, err
		}
	}
	return h, false, explainRepeat(refused)
}

// findOpened finds the durable run that spec's key opened, if there is one.
func (tb *Table) findOpened(ctx context.Context, t *tenant.Tenant, spec Spec) (h *Handle, found bool, err error) {
	first, err := unlessAway(ctx, spec.Durable, tb, func(ctx context.Context) (store.Requested, error) {
		return tb.sup.Runs().Requested(ctx, spec.Options.Request.Key)
	})
	switch {
	case err == nil && first.Body != spec.Options.Request.Body:
		return nil, false, errAnotherBody
	case err == nil:
		h, err = tb.Find(ctx, t, first.Run[len(storePrefix(t)):])
		return h, true, err
	case spec.Durable && !errors.Is(err, store.ErrNotFound): // a broken store stops only the runs that need it
		return nil, false, err
	}
	return nil, false, nil
}

func explainRepeat(err error) error {
	if errors.Is(err, store.ErrRepeat) {
		return refusal.New(refusal.Conflict, "Another process has just carried out the request with this Idempotency-Key.")
	}
	return err
}

// FeedOnce is Feed, but for a repeat of the request it joins the first one's frame.
func (h *Handle) FeedOnce(ctx context.Context, c cell.Cell, request journal.Request) (Step, error) {
	if request.Key == "" {
		return h.Feed(ctx, c)
	}
	// From the search until the frame has begun, so that a repeat finds the first.
	select {
	case h.keyedTurn <- struct{}{}:
		defer func() { <-h.keyedTurn }()
	case <-ctx.Done():
		return Step{}, ctx.Err()
	}
	first, err := h.requested(ctx, request.Key)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return h.feed(ctx, c, request)
	case err != nil:
		return Step{}, err
	case first.Body != request.Body:
		return Step{}, errAnotherBody
	}
	step, err := h.rejoin(ctx, first)
	step.Repeat = true
	return step, err
}

// requested finds the frame that a key began. Work under way may not be recorded yet, so it comes first.
func (h *Handle) requested(ctx context.Context, key string) (firstRequest, error) {
	h.mu.Lock()
	w, underWay, kept := h.work, !h.work.done, h.keyed.byKey[key]
	h.mu.Unlock()
	switch {
	case underWay && w.request.Key == key:
		return firstRequest{Requested: store.Requested{Request: w.request}, work: w}, nil
	case kept != nil:
		return firstRequest{Requested: store.Requested{Request: kept.request, Frame: kept.index}, kept: kept}, nil
	case !h.durable():
		return firstRequest{}, store.ErrNotFound
	}
	stored, err := h.table.sup.Runs().Requested(ctx, key)
	return firstRequest{Requested: stored}, err
}

// firstRequest has work if that was under way, and kept if the run isn't durable.
type firstRequest struct {
	store.Requested
	work *work
	kept *keyedFrame
}

func (h *Handle) rejoin(ctx context.Context, first firstRequest) (Step, error) {
	if first.work != nil {
		return Step{handle: h, work: first.work}, nil
	}
	var frame *cell.Frame
	var unsent *budget.Claim
	h.mu.Lock()
	latest := h.work
	underWay := !latest.done && latest.index == first.Frame
	interrupted := !h.busy && h.interrupted() && h.frames()-1 == first.Frame
	if h.last != nil && h.last.Index == first.Frame {
		frame = h.last
	} else if first.kept != nil {
		frame = first.kept.frame
	}
	h.mu.Unlock()
	switch {
	case underWay:
		return Step{handle: h, work: latest}, nil
	case interrupted:
		return h.Continue(ctx)
	case frame == nil && h.durable():
		// Each repeat reads a copy of its own, whose size is not known yet.
		unsent = h.tenant.Unsent.Claim()
		if err := unsent.Cover(ctx, cell.MaxValueBytes); err != nil {
			return Step{}, err
		}
		record, err := h.table.sup.Runs().RequestedFrame(ctx, first.Requested)
		if err != nil {
			unsent.Release()
			return Step{}, err
		}
		if frame = recall(record); frame == nil {
			unsent.Release()
		}
	}
	if frame == nil {
		return Step{}, refusal.New(refusal.Conflict, "The cell with this Idempotency-Key ran as frame %d, and was not run again. That frame is no longer at hand.", first.Frame)
	}
	ended := &work{done: true, frame: frame}
	if frame.Prints != "" {
		ended.prints = []string{frame.Prints}
	}
	return Step{handle: h, work: ended, Unsent: unsent}, nil
}
