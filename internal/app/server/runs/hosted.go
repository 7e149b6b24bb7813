package runs

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/flows/dispatch"
	"github.com/cellblock-run/cellblock/internal/host/flows/schema"
)

// gatherTime lets concurrent calls that were issued together reach the client together.
const gatherTime = 2 * time.Millisecond

// Result answers one call, with a value or a failure.
type Result struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
	Error *cell.Failure   `json:"error"`
}

func (r Result) resolve() (json.RawMessage, error) {
	if r.Error != nil {
		return nil, r.Error
	}
	return r.Value, nil
}

func (r Result) bytes() int64 {
	if r.Error != nil {
		return int64(len(r.Error.Message) + len(r.Error.Hint))
	}
	return int64(len(r.Value))
}

type pending struct {
	call   cell.Call
	result chan Result
}

// host checks the flows that a client answers, and has their calls put to it.
func (h *Handle) host(hosted cell.Catalog) (cell.Catalog, error) {
	return checkHosted(hosted, h.tenant.Terms().Flows, h.ask)
}

// Catalog is what a run with these flows of the client's would have. It is to be described, and none of those is called.
func Catalog(hosted cell.Catalog, flows *tenant.Flows) (cell.Catalog, error) {
	own, err := checkHosted(hosted, flows, nil)
	return joined(own, flows), err
}

func checkHosted(hosted cell.Catalog, flows *tenant.Flows, ask func(context.Context, cell.Call, bool) (json.RawMessage, error)) (cell.Catalog, error) {
	own := cell.Catalog{}
	for name, flow := range hosted {
		if _, taken := flows.Catalog[name]; taken {
			return nil, refusal.New(refusal.InvalidRequest, "This tenant has a flow named %q already.", name)
		}
		var err error
		if flow.Input, err = schema.Bound(flow.Input); err != nil {
			return nil, refusal.New(refusal.InvalidRequest, "flow %q: %v.", name, err)
		}
		flow.Run = func(ctx context.Context, call cell.Call) (json.RawMessage, error) {
			return ask(ctx, call, flow.Concurrent)
		}
		own[name] = flow
	}
	if _, err := dispatch.Prepare(own); err != nil {
		return nil, refusal.New(refusal.InvalidRequest, "%v.", err)
	}
	return own, nil
}

// setFlows makes the run's catalog: the tenant's flows and the client's.
func (h *Handle) setFlows(hosted cell.Catalog) (err error) {
	if h.hostedFlows, err = h.host(hosted); err == nil {
		h.frameFlows, h.tenantFlows = h.hostedFlows, h.tenant.Terms().Flows
		h.options.Flows = joined(h.hostedFlows, h.tenantFlows)
	}
	return err
}

// joined lets a flow that the tenant has been given since take the name of the client's.
func joined(hosted cell.Catalog, flows *tenant.Flows) cell.Catalog {
	if len(hosted) == 0 {
		return flows.Catalog
	}
	catalog := maps.Clone(hosted)
	maps.Copy(catalog, flows.Catalog)
	return catalog
}

// nextFlows is the catalog of a cell that brings hosted, which may be nil. It is nil if the run's own still holds.
func (h *Handle) nextFlows(hosted cell.Catalog) cell.Catalog {
	flows, same := h.tenant.Terms().Flows, hosted == nil
	if same {
		hosted = h.hostedFlows
	}
	h.mu.Lock()
	h.frameFlows = hosted
	h.mu.Unlock()
	if same && flows == h.tenantFlows {
		return nil
	}
	return joined(hosted, flows)
}

// labelledFlows is run.Options.FlowsOf.
func (h *Handle) labelledFlows(text string) (cell.Catalog, error) {
	stored, err := readLabel(h.tenant, text)
	if err != nil {
		return nil, err
	}
	hosted, err := h.host(stored.Hosted)
	return joined(hosted, h.tenant.Terms().Flows), err
}

// ask shows a call to the client until it is answered or abandoned.
func (h *Handle) ask(ctx context.Context, call cell.Call, concurrent bool) (json.RawMessage, error) {
	p := &pending{call: call, result: make(chan Result, 1)}
	h.mu.Lock()
	if late := h.lateResult(call.Key); late != nil {
		h.mu.Unlock()
		return late.resolve()
	}
	h.calls = append(h.calls, p)
	slices.SortFunc(h.calls, func(a, b *pending) int { return a.call.Index - b.call.Index })
	h.mu.Unlock()
	if concurrent {
		time.Sleep(gatherTime)
	}
	h.mu.Lock()
	h.announce()
	h.mu.Unlock()

	select {
	case result := <-p.result:
		return result.resolve()
	case <-ctx.Done():
		h.mu.Lock()
		defer h.mu.Unlock()
		h.calls = slices.DeleteFunc(h.calls, func(other *pending) bool { return other == p })
		return nil, ctx.Err()
	}
}

// Answer delivers every result whose call still waits, and refuses the rest. An
// interrupted frame goes on once it lacks none.
func (h *Handle) Answer(ctx context.Context, results []Result) (Step, error) {
	h.mu.Lock()
	if err := h.departed(); err != nil {
		h.mu.Unlock()
		return Step{}, err
	}
	err := h.deliver(results)
	interrupted := h.state() == Interrupted
	if interrupted && err == nil {
		h.work.told = true // the state says what the client needs to know
	}
	step, goOn, ended := h.current(), interrupted && !h.lacksResults(), h.life.Err() != nil
	h.mu.Unlock()
	switch {
	case ended:
		return Step{}, h.gone() // not a conflict: after a restart they may be taken
	case err == nil && goOn:
		return h.Continue(ctx)
	}
	return step, err
}

// deliver needs h.mu.
func (h *Handle) deliver(results []Result) error {
	if h.life.Err() != nil {
		return nil
	}
	full := func(key string) error {
		return refusal.New(refusal.TooManyRuns, "This tenant's open runs hold too much for the result of %q (maxKeptBytes). Close some, and post it again.", key)
	}
	var stale []string
	for _, result := range results {
		if late := h.late[result.Key]; late != nil && (late.result == nil || !h.busy) {
			// The first stands. A repeat is no conflict while the frame has still to go on.
			if late.result == nil {
				if !h.tenant.Kept.Take(result.bytes()) {
					return full(result.Key)
				}
				late.result, h.kept.last = &result, h.kept.last+result.bytes()
			}
			continue
		}
		i := slices.IndexFunc(h.calls, func(p *pending) bool { return p.call.Key == result.Key })
		if i < 0 {
			stale = append(stale, result.Key)
			continue
		}
		if !h.keep(result.bytes()) {
			return full(result.Key)
		}
		h.calls[i].result <- result
		h.calls = slices.Delete(h.calls, i, i+1)
	}
	if len(stale) > 0 {
		return refusal.New(refusal.Conflict, "No call waits for %d of the results, the first with the key %.100q: it was answered already, it timed out, or its frame went on without it. "+
			"Any others were delivered. Wait for the run to see what it needs.", len(stale), stale[0])
	}
	return nil
}
