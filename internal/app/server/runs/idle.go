package runs

import (
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/admit"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
)

// rest ends a stretch of work. The worker stays until the host needs its room or
// the run has been idle for long. h.mu is held.
func (h *Handle) rest() {
	h.busy = false
	h.announce()
	if slot := h.slot; slot != nil && h.resident() {
		vacate := func() { h.vacate(slot) }
		if h.run.Status().Pinned {
			vacate = nil
		}
		slot.Rest(h.tracker.PrivateBytes(), vacate)
	} else {
		slot.Release()
		h.slot = nil
	}
	if h.life.Err() == nil {
		h.recount()
		h.timer.Reset(min(h.table.config.Idle, h.table.config.Expire))
	}
	if h.leased() && h.table.leaving.Load() {
		h.depart(ErrMoved)
	}
}

// age takes the worker or the lease of a run that has been idle, and unloads one that has expired.
func (h *Handle) age() {
	h.mu.Lock()
	busy, slot, left := h.busy, h.slot, h.table.config.Expire-time.Since(h.updated)
	switch {
	case busy || h.life.Err() != nil:
		h.mu.Unlock()
	case h.leased() && h.giveUp != nil && h.run == nil: // it waits for late results
		h.timer.Reset(h.table.config.Idle)
		h.mu.Unlock()
	case h.leased():
		h.depart(ErrMoved) // so that any host can take it
		h.mu.Unlock()
	case left > 0:
		h.timer.Reset(left)
		h.mu.Unlock()
		h.vacate(slot)
	default:
		h.end() // under the lock, so that no frame begins
		h.mu.Unlock()
		h.unload()
		h.tenant.Log.Info().Str("run", h.id).Bool("durable", h.durable()).Msg("run expired")
	}
}

// vacate gives up the worker that slot stands for. A realm that could not be
// rebuilt keeps its worker, and so its room.
func (h *Handle) vacate(slot *admit.Slot) {
	h.mu.Lock()
	if slot == nil || h.slot != slot || h.busy || h.vacating != nil || h.life.Err() != nil {
		h.mu.Unlock()
		return
	}
	attached := h.run
	h.vacating = make(chan struct{})
	h.mu.Unlock()
	err := attached.Release() // unlocked, since it may take a snapshot

	h.mu.Lock()
	defer h.mu.Unlock()
	close(h.vacating)
	if h.vacating = nil; h.life.Err() != nil {
		return
	}
	h.recount()
	if err != nil {
		slot.Rest(h.tracker.PrivateBytes(), nil)
		return
	}
	h.slot = nil
	slot.Release()
}

// unload takes the run out of memory. It may be called again.
func (h *Handle) unload() {
	h.mu.Lock()
	h.end()
	attached, slot := h.run, h.slot
	h.timer.Stop()
	if h.giveUp != nil {
		h.giveUp.Stop()
	}
	h.tenant.Kept.Give(h.kept.total())
	h.kept = keptBytes{}
	h.mu.Unlock()
	if attached != nil {
		attached.Suspend()
	}
	h.endWorkers()
	if claim := h.options.Claimed; claim != nil {
		claim.Close()
	}
	slot.Release()
	h.table.forget(h)
}

// keptBytes is an estimate of the supervisor's memory that a run holds.
type keptBytes struct{ journal, last, files, newFiles int64 }

func (k keptBytes) total() int64 { return k.journal + k.last + k.files + k.newFiles }

// maxJournalBytes is where a run that is not durable stops remembering.
const maxJournalBytes = 2*journal.MaxMemoryBytes + cell.MaxValueBytes

// keep reports whether the tenant's runs may remember that much more. h.mu is held.
func (h *Handle) keep(bytes int64) bool {
	if h.durable() {
		return true
	}
	bytes = max(0, min(bytes, maxJournalBytes-h.kept.journal))
	if !h.tenant.Kept.Take(bytes) {
		return false
	}
	h.kept.journal += bytes
	return true
}

// recount replaces the estimates made during a frame with what the run now holds. That
// is there already, so it is the tenant's next request that may be refused. h.mu is held.
func (h *Handle) recount() {
	var now keptBytes
	if !h.durable() && h.run != nil {
		now.journal = h.openingBytes + h.run.Status().JournalBytes
	}
	if h.run != nil {
		now.files = h.run.Status().FileBytes
	}
	if h.last != nil {
		now.last = int64(len(h.last.Outcome.Value)+2*len(h.last.Prints)) + weighNotes(h.last)
	}
	now.last += h.keyed.bytes()
	for _, late := range h.late {
		if late.result != nil {
			now.last += late.result.bytes()
		}
	}
	h.tenant.Kept.Give(h.kept.total() - now.total())
	h.kept = now
}
