package runs

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// ErrFull is joined to the refusal of a run that would pass its tenant's maxOpenRuns.
var ErrFull = errors.New("maxOpenRuns")

// storedCount is at least the number of a tenant's durable runs, those being opened
// included. It only rises, so it is taken again before a refusal.
type storedCount struct {
	mu    sync.Mutex // held from counting the tenant's runs until the new one is added
	known bool
	runs  int64
	// In a shared store, it is also taken again when it is old or stale.
	at    time.Time
	stale atomic.Bool
}

// addNew adds a new run, if its tenant's maxOpenRuns has room for it.
func (tb *Table) addNew(ctx context.Context, h *Handle) error {
	t := h.tenant
	if h.leased() {
		return tb.addLeased(h)
	}
	stored := tb.countOf(t)
	stored.mu.Lock()
	defer stored.mu.Unlock()

	// Memory comes first: a run that is being opened is there before it is in the store.
	durable, passing := map[string]bool{}, int64(0)
	for _, other := range tb.loaded(t) {
		if other.durable() {
			durable[other.options.ID] = true
		} else {
			passing++
		}
	}
	if stored.stale.Swap(false) || tb.shared() && time.Since(stored.at) > countAge {
		stored.known = false
	}
	if !stored.known || stored.runs+passing >= t.Terms().MaxOpenRuns {
		// A broken store stops only the runs that need it.
		list, err := unlessAway(ctx, h.durable(), tb, func(ctx context.Context) ([]cell.RunInfo, error) { return tb.sup.Runs().List(ctx, storePrefix(t)) })
		if err != nil && (h.durable() || ctx.Err() != nil) {
			return err
		}
		for _, info := range list {
			durable[info.ID] = true
		}
		stored.known, stored.runs, stored.at = err == nil, int64(len(durable)), time.Now()
	}
	if stored.runs+passing >= t.Terms().MaxOpenRuns {
		return explainFull(t, store.ErrTooMany)
	}
	_, err := tb.add(h)
	if err == nil && h.durable() {
		stored.runs++
	}
	return err
}

// countAge is how long a count stands that other hosts may have changed.
const countAge = time.Second

// addLeased leaves the count to the store, which makes it as it creates the run.
func (tb *Table) addLeased(h *Handle) error {
	room := h.tenant.Terms().MaxOpenRuns
	for _, other := range tb.loaded(h.tenant) {
		if !other.durable() {
			room--
		}
	}
	if room <= 0 {
		return store.ErrTooMany
	}
	h.options.Quota.Runs = int(room)
	_, err := tb.add(h)
	tb.countOf(h.tenant).stale.Store(true)
	return err
}

func (tb *Table) countOf(t *tenant.Tenant) *storedCount {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	if tb.stored[t] == nil {
		tb.stored[t] = new(storedCount)
	}
	return tb.stored[t]
}

func explainFull(t *tenant.Tenant, err error) error {
	if errors.Is(err, store.ErrTooMany) {
		return errors.Join(refusal.New(refusal.TooManyRuns, "This tenant has %d runs open (maxOpenRuns). Close some.", t.Terms().MaxOpenRuns), ErrFull)
	}
	return err
}

// Unless a run needs the store, one that is shared gets askTime to answer, and is then left alone for awayTime.
const askTime, awayTime = 2 * time.Second, 5 * time.Second

// unlessAway asks the store for a run that is being opened.
func unlessAway[T any](ctx context.Context, durable bool, tb *Table, ask func(context.Context) (T, error)) (answer T, err error) {
	if durable || !tb.shared() {
		return ask(ctx)
	} else if time.Now().UnixNano() < tb.awayUntil.Load() {
		return answer, store.ErrAway
	}
	brief, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	if answer, err = ask(brief); ctx.Err() == nil && (brief.Err() != nil || errors.Is(err, store.ErrAway)) {
		tb.awayUntil.Store(time.Now().Add(awayTime).UnixNano())
	}
	return answer, err
}
