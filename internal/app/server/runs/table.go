// Package runs holds the service's long-lived runs between requests. A frame
// goes on by itself once it has begun; requests start it, answer its calls, and
// wait for it to need them.
package runs

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host"
	"github.com/cellblock-run/cellblock/internal/host/run"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// Config says how long an unused run keeps what it has.
type Config struct {
	// Idle is the time until it gives up its worker.
	Idle time.Duration
	// Expire is the time until it leaves memory, which ends it unless it is durable.
	Expire time.Duration
	// Lease is that of a shared store, and Forwards says that requests can be passed to its other hosts.
	Lease    time.Duration
	Forwards bool
}

// Table is safe for concurrent use.
type Table struct {
	sup    *host.Supervisor
	config Config
	frames sync.WaitGroup
	// leaving is set by Leave.
	leaving atomic.Bool
	// awayUntil, in Unix nanoseconds, is when a store that failed is next asked about a run that doesn't need it.
	awayUntil atomic.Int64

	mu     sync.Mutex
	open   map[*tenant.Tenant]map[string]*Handle
	stored map[*tenant.Tenant]*storedCount
	// openings, by key, are those under way and those of the runs that aren't durable.
	openings map[string]*opening
	closed   bool
}

// NewTable returns an empty table.
func NewTable(sup *host.Supervisor, config Config) *Table {
	return &Table{
		sup: sup, config: config, open: map[*tenant.Tenant]map[string]*Handle{},
		stored: map[*tenant.Tenant]*storedCount{}, openings: map[string]*opening{},
	}
}

// NewID returns a run id of 130 random bits.
func NewID() string { return strings.ToLower(rand.Text()) }

// storePrefix starts the stored id of each of a tenant's runs. No tenant's name
// has a slash, so no id that a client sends can name another's run.
func storePrefix(t *tenant.Tenant) string { return "serve/" + t.Name + "/" }

// Spec is a run to open.
type Spec struct {
	// Options has the profile, limits, input, clock, seed, metadata, approver and request.
	Options run.Options
	Durable bool
	// Parent is the id of a run to fork. Only the seed, the metadata and the request then count.
	Parent string
	// Hosted are the flows that the client answers.
	Hosted cell.Catalog
	// Pinned is the time that Options.Clock always gives, if it is such a clock.
	Pinned time.Time
}

// PinnedClock always gives that time. For the zero time it is nil.
func PinnedClock(at time.Time) func() time.Time {
	if at.IsZero() {
		return nil
	}
	return func() time.Time { return at }
}

// Open starts a run. ctx bounds only the wait for admission.
func (tb *Table) Open(ctx context.Context, t *tenant.Tenant, spec Spec) (*Handle, error) {
	if spec.Parent != "" {
		return tb.fork(ctx, t, spec)
	}
	h := tb.newHandle(t, NewID(), spec.Durable, spec.Options.Limits)
	h.busy, h.options.Profile, h.options.Approve = true, spec.Options.Profile, spec.Options.Approve
	stored, err := label{spec.Hosted, spec.Pinned}.text(spec.Durable)
	if err == nil {
		h.metadata, err = run.Metadata(spec.Options.Metadata, h.options.Secrets)
	}
	if err == nil {
		err = h.setFlows(spec.Hosted)
	}
	if err == nil {
		err = tb.addNew(ctx, h)
	}
	if err == nil {
		h.openingBytes = int64(len(spec.Options.Input) + len(stored))
		err = h.admit(ctx, h.openingBytes)
	}
	if err == nil {
		options := h.options
		options.Input, options.Clock, options.Seed = spec.Options.Input, spec.Options.Clock, spec.Options.Seed
		if options.Metadata = spec.Options.Metadata; spec.Durable {
			options.Label, options.Request = stored, spec.Options.Request
		}
		err = h.attach(tb.sup.Runs().Start, options)
		h.mu.Lock()
		if err == nil && h.leased() {
			h.epoch.Store(h.run.Epoch())
			h.watchLease(h.run.Lost())
		}
		h.rest()
		h.mu.Unlock()
	}
	if err != nil {
		h.unload()
		return nil, explainFull(t, err)
	}
	t.Log.Info().Str("run", h.id).Bool("durable", h.durable()).Msg("run opened")
	return h, nil
}

func (tb *Table) newHandle(t *tenant.Tenant, id string, durable bool, limits cell.Limits) *Handle {
	h := &Handle{
		table: tb, tenant: t, id: id, tracker: t.CPU.Tracker(), created: time.Now(), updated: time.Now(), changed: make(chan struct{}),
		work: &work{done: true, told: true}, keyedTurn: make(chan struct{}, 1), late: map[string]*lateCall{},
	}
	h.options = run.Options{Limits: limits, Checkpoint: t.Terms().Flows.Checkpoint, Secrets: t.Terms().Flows.Secrets, OnPrint: h.print, HasResult: h.hasResult}
	h.unsent, h.options.FlowsOf, h.options.FileRoom = t.Unsent.Claim(), h.labelledFlows, h.fileRoom
	h.options.AwaitRoom = func(ctx context.Context, bytes int64) { _ = h.unsent.Cover(ctx, bytes) }
	if durable {
		h.options.ID, h.options.Quota = storePrefix(t)+id, store.Quota{Prefix: storePrefix(t), Bytes: t.Terms().MaxStoredBytes}
	}
	h.life, h.end = context.WithCancel(context.Background())
	h.workers, h.endWorkers = context.WithCancel(context.Background())
	h.timer = time.AfterFunc(time.Hour, h.age)
	h.timer.Stop() // until it first rests
	return h
}

// add returns the run that has h's id, which is h unless another got there first.
func (tb *Table) add(h *Handle) (*Handle, error) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	own := tb.open[h.tenant]
	switch {
	case tb.closed:
		return nil, refusal.ErrDraining
	case own[h.id] != nil:
		return own[h.id], nil
	case own == nil:
		own = map[string]*Handle{}
		tb.open[h.tenant] = own
	}
	own[h.id] = h
	return h, nil
}

func (tb *Table) forget(h *Handle) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	if tb.open[h.tenant][h.id] == h {
		delete(tb.open[h.tenant], h.id)
		delete(tb.openings, h.openingKey)
	}
}

// Find returns one of the tenant's runs, from the store if need be. It starts no worker.
// In a shared store it takes the run's lease, or gives an [Elsewhere].
func (tb *Table) Find(ctx context.Context, t *tenant.Tenant, id string) (*Handle, error) {
	if tb.shared() {
		return tb.own(ctx, t, id)
	}
	if h := tb.inMemory(t, id); h != nil {
		return h, nil
	}
	if !wellFormed(id) {
		return nil, errNotFound
	}
	return tb.load(ctx, t, id)
}

func (tb *Table) inMemory(t *tenant.Tenant, id string) *Handle {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	return tb.open[t][id]
}

func wellFormed(id string) bool {
	return len(id) <= 64 && !strings.ContainsFunc(id, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
}

var errNotFound = refusal.New(refusal.NotFound, "This tenant has no such run. One that is not durable ends when it goes unused for long, or the service restarts.")

// List returns the tenant's runs, oldest first.
func (tb *Table) List(ctx context.Context, t *tenant.Tenant) ([]Summary, error) {
	stored, err := tb.sup.Runs().Rows(ctx, storePrefix(t))
	if err != nil {
		return nil, err
	}
	all := map[string]Summary{}
	for _, h := range tb.loaded(t) {
		if !h.leased() {
			all[h.id] = h.View().Summary
		}
	}
	for _, row := range stored {
		summary := tb.summaryOf(t, row)
		all[summary.ID] = summary
	}
	list := slices.AppendSeq([]Summary{}, maps.Values(all))
	slices.SortFunc(list, func(a, b Summary) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return list, nil
}

// loaded returns one tenant's runs in memory, or with nil everyone's.
func (tb *Table) loaded(only *tenant.Tenant) (runs []*Handle) {
	tb.mu.Lock()
	defer tb.mu.Unlock()
	for t, own := range tb.open {
		if only == nil || t == only {
			runs = slices.AppendSeq(runs, maps.Values(own))
		}
	}
	return runs
}

// Len is the number of runs in memory.
func (tb *Table) Len() int64 { return int64(len(tb.loaded(nil))) }

// Unload ends one tenant's runs in memory, or with nil everyone's.
func (tb *Table) Unload(t *tenant.Tenant) {
	for _, h := range tb.loaded(t) {
		h.unload()
	}
}

// Close ends the runs in memory. A durable one's unfinished frame stays unfinished in the store.
func (tb *Table) Close() {
	tb.mu.Lock()
	tb.closed = true
	tb.mu.Unlock()
	tb.Unload(nil)
	tb.frames.Wait()
}
