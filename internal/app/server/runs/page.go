package runs

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// Query asks for one page of runs.
type Query struct {
	// Tenant is a name. Empty stands for all, those that have left the config file too.
	Tenant   string
	Metadata cell.Metadata
	After    store.Place
	Limit    int
}

func (q Query) stored(state cell.RunState) store.Query {
	prefix := "serve/"
	if q.Tenant != "" {
		prefix += q.Tenant + "/"
	}
	// One more tells whether this page is the last.
	return store.Query{Prefix: prefix, After: q.After, Limit: q.Limit + 1, Metadata: q.Metadata, State: state}
}

// ownerOf gives the tenant that has a stored run, or a stand-in with only its name. It is nil if the run is not the service's.
func ownerOf(row store.Row, tenants []*tenant.Tenant) *tenant.Tenant {
	prefix := store.TenantOf(row.ID)
	if at := slices.IndexFunc(tenants, func(t *tenant.Tenant) bool { return storePrefix(t) == prefix }); at >= 0 {
		return tenants[at]
	} else if prefix == "" {
		return nil
	}
	return &tenant.Tenant{Name: strings.Split(prefix, "/")[1]}
}

// Page lists runs oldest first, each with its Tenant. next is zero after the last.
func (tb *Table) Page(ctx context.Context, tenants []*tenant.Tenant, q Query) (page []Summary, next store.Place, err error) {
	asked := q.stored("")
	rows, err := tb.sup.Runs().Page(ctx, asked)
	if err != nil {
		return nil, next, err
	}
	type listed struct {
		store.Place
		Summary
	}
	var all []listed
	add := func(place store.Place, t *tenant.Tenant, summary Summary) {
		summary.Tenant, summary.Created = t.Name, time.UnixMilli(place.CreatedMs).UTC()
		all = append(all, listed{place, summary})
	}
	for _, row := range rows {
		if t := ownerOf(row, tenants); t != nil {
			add(row.Place(), t, tb.summaryOf(t, row))
		} else {
			all = append(all, listed{Place: row.Place()})
		}
	}
	for _, h := range tb.loaded(nil) {
		if h.durable() || !strings.HasPrefix(storePrefix(h.tenant), asked.Prefix) {
			continue
		}
		summary := h.View().Summary
		place := store.Place{CreatedMs: summary.Created.UnixMilli(), ID: storePrefix(h.tenant) + h.id}
		if place.Compare(q.After) > 0 && summary.Metadata.Has(q.Metadata) {
			add(place, h.tenant, summary)
		}
	}
	slices.SortFunc(all, func(a, b listed) int { return a.Compare(b.Place) })
	if len(all) > q.Limit {
		all, next = all[:q.Limit], all[q.Limit-1].Place
	}
	page = []Summary{}
	for _, each := range all {
		if each.Tenant != "" {
			page = append(page, each.Summary)
		}
	}
	return page, next, nil
}

// Waiting is a call that awaits approval.
type Waiting struct {
	Run      string        `json:"run"`
	Tenant   string        `json:"tenant"`
	Metadata cell.Metadata `json:"metadata,omitzero"`
	Since    time.Time     `json:"since"`
	Call     cell.Call     `json:"call"`
}

// pageInputBytes is the size of its calls' inputs at which a page of approvals ends early.
const pageInputBytes = 4 << 20

// Approvals lists the calls that wait, in their runs' order. It reads the store alone, and takes no run from its host.
func (tb *Table) Approvals(ctx context.Context, q Query) (page []Waiting, next store.Place, err error) {
	rows, err := tb.sup.Runs().Page(ctx, q.stored(cell.RunWaitingApproval))
	page, bytes := []Waiting{}, 0
	for n, row := range rows {
		if n == q.Limit || bytes >= pageInputBytes {
			return page, rows[n-1].Place(), nil
		}
		t := ownerOf(row, nil)
		record, err := tb.sup.Runs().Latest(ctx, row.ID)
		if errors.As(err, new(store.Damage)) {
			tb.sup.Workers().Log.Error().Err(err).Msg("a damaged run is left out of the approvals")
		} else if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, next, err
		}
		// It may have been decided or deleted since.
		if t == nil || record.Run.State != cell.RunWaitingApproval || len(record.Frames) == 0 {
			continue
		}
		if frame := recall(record.Frames[0]); frame != nil && frame.Outcome.Call != nil {
			call := *frame.Outcome.Call
			bytes += len(call.Input)
			page = append(page, Waiting{strings.TrimPrefix(row.ID, storePrefix(t)), t.Name, row.Metadata, record.Run.Updated, call})
		}
	}
	return page, next, err
}

// TenantOf finds which of the tenants has a run. It gives nil if none does.
func (tb *Table) TenantOf(ctx context.Context, tenants []*tenant.Tenant, id string) (*tenant.Tenant, error) {
	for _, t := range tenants {
		if tb.inMemory(t, id) != nil {
			return t, nil
		}
	}
	for _, t := range tenants {
		if !wellFormed(id) {
			break
		} else if _, err := tb.sup.Runs().Find(ctx, storePrefix(t)+id); !errors.Is(err, store.ErrNotFound) {
			return t, err
		}
	}
	return nil, nil
}
