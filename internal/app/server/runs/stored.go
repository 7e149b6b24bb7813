package runs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

func summarise(t *tenant.Tenant, info cell.RunInfo) Summary {
	state := Idle
	switch info.State {
	case cell.RunUnfinished:
		state = Interrupted
	case cell.RunWaitingApproval:
		state = Approval
	}
	return Summary{
		ID: strings.TrimPrefix(info.ID, storePrefix(t)), Durable: true, State: state, Frames: info.Frames,
		Created: info.Created.UTC(), Updated: info.Updated.UTC(), Metadata: info.Metadata,
	}
}

// load brings a stored run into memory, without a worker.
func (tb *Table) load(ctx context.Context, t *tenant.Tenant, id string) (*Handle, error) {
	h, err := tb.read(ctx, t, id)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	h.rest()
	h.mu.Unlock()
	winner, err := tb.add(h)
	if winner != h {
		h.unload()
	}
	return winner, err
}

// read makes a handle of a stored run, which is not yet in the table.
func (tb *Table) read(ctx context.Context, t *tenant.Tenant, id string) (*Handle, error) {
	t.Reading.Lock()
	defer t.Reading.Unlock()
	record, err := tb.sup.Runs().Latest(ctx, storePrefix(t)+id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, errNotFound
	} else if err != nil {
		return nil, err
	}
	stored, err := readLabel(t, record.Run.Label)
	if err != nil {
		return nil, err
	}
	h := tb.newHandle(t, id, true, record.Limits)
	h.created, h.stored, h.metadata = record.Run.Created, record.Run, record.Run.Metadata
	var last *cell.FrameRecord
	if len(record.Frames) > 0 {
		last = &record.Frames[0]
	}
	h.options.Profile, h.options.Clock = record.Profile, PinnedClock(stored.Pinned)
	if last != nil && !h.interrupted() {
		h.last = recall(*last)
	}
	if err := h.setFlows(stored.Hosted); err != nil {
		return nil, err
	}
	if last != nil && h.interrupted() {
		if own, err := readLabel(t, last.Label); err == nil {
			h.frameFlows = own.Hosted
		}
		h.expectRecorded(*last)
	}
	return h, nil
}

// Delete closes one of the tenant's runs. It reads no record, so a damaged run can go too.
func (tb *Table) Delete(ctx context.Context, t *tenant.Tenant, id string) error {
	if h := tb.inMemory(t, id); h != nil {
		// A frame is not ended for a removal that the store can't make.
		if h.leased() {
			if _, err := tb.Owner(ctx, h.options.ID); err != nil {
				return err
			}
		}
		return h.Close(ctx)
	}
	if !wellFormed(id) {
		return errNotFound
	}
	err := tb.remove(ctx, t, id)
	if errors.Is(err, store.ErrNotFound) {
		return errNotFound
	} else if err == nil {
		t.Log.Info().Str("run", id).Msg("run closed")
	}
	return err
}

func (tb *Table) remove(ctx context.Context, t *tenant.Tenant, id string) error {
	err := tb.sup.Runs().Remove(ctx, storePrefix(t)+id)
	// A request may have loaded it meanwhile.
	if again := tb.inMemory(t, id); again != nil && err == nil {
		again.unload()
	}
	return tb.elsewhere(t, id, err)
}

// recall makes a frame of a record that has ended or waits for approval. A record has no bindings.
func recall(record cell.FrameRecord) *cell.Frame {
	frame := &cell.Frame{Index: record.Index, Prints: record.Prints, Usage: record.Usage, Warnings: record.Warnings, Trace: record.Trace, Files: record.Files, Bindings: []cell.Binding{}}
	if record.Outcome != nil {
		frame.Outcome = *record.Outcome
		return frame
	}
	for _, call := range record.Calls {
		if !call.Sent && call.Result == nil {
			frame.Outcome = cell.Outcome{
				Type: cell.Parked, Reason: cell.WaitingApproval, Call: &call.Call,
				Message: fmt.Sprintf("The call to %q needs a person's approval, and has not been sent.", call.Flow),
			}
			return frame
		}
	}
	return nil
}

// Scan gives visit each frame that the store has of a durable run.
func (h *Handle) Scan(ctx context.Context, visit func(cell.FrameRecord) error) error {
	_, err := h.table.sup.Runs().Scan(ctx, h.options.ID, visit)
	return err
}

// Recover goes on with the tenant's frames that the last process left unfinished.
// One that can't be admitted now is finished when a client waits for it.
func (tb *Table) Recover(ctx context.Context, t *tenant.Tenant) error {
	stored, err := tb.sup.Runs().List(ctx, storePrefix(t))
	for _, info := range stored {
		summary := summarise(t, info)
		if summary.State != Interrupted || info.Busy {
			continue
		}
		h, err := tb.Find(ctx, t, summary.ID)
		if err == nil {
			err = h.recover(ctx)
		}
		t.Log.Info().Str("run", summary.ID).Bool("admitted", err == nil).Msg("run was interrupted")
	}
	return err
}
