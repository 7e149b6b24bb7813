package runs

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/config"
	"github.com/cellblock-run/cellblock/internal/app/server/admit"
	"github.com/cellblock-run/cellblock/internal/app/server/metrics"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/share"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host"
	"github.com/cellblock-run/cellblock/internal/host/run"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// rig is a table on a host with room for one worker. Its tenant own has the given quotas.
type rig struct {
	*testing.T
	table      *Table
	gate       *admit.Gate
	own, other *tenant.Tenant
}

func newRig(t *testing.T, quotas config.Tenant) *rig {
	sup := testrig.Open(t, func(o *cellblock.Options) { o.StateDir = t.TempDir() })
	r := &rig{T: t, table: NewTable((*host.Supervisor)(sup), Config{Idle: time.Hour, Expire: time.Hour})}
	r.gate = admit.New(admit.Config{Capacity: admit.Size{Workers: 1, Bytes: 1 << 40}, MaxQueue: 8, MaxWait: time.Minute})
	tenants, err := tenant.Open(t.Context(), config.Tenants{"a": quotas, "b": {}}, tenant.Shared{
		Gate: r.gate, Meter: share.New(1<<10, time.Minute), Metrics: metrics.New(),
	})
	r.must(err)
	r.own, r.other = tenants.All()[0], tenants.All()[1]
	t.Cleanup(func() {
		r.table.Close()
		tenants.Close()
		if used, _ := r.gate.Load(); used != (admit.Size{}) {
			t.Errorf("a closed table holds %+v", used)
		}
	})
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) refused(err error, want refusal.Code) {
	r.Helper()
	if got, ok := errors.AsType[*refusal.Error](err); !ok || got.Code != want {
		r.Fatalf("got %v, want %s", err, want)
	}
}

func (r *rig) tryOpen(durable bool) (*Handle, error) {
	return r.table.Open(r.Context(), r.own, Spec{
		Options: run.Options{Limits: r.own.Terms().Defaults(cell.Minimal)}, Durable: durable, Hosted: cell.Catalog{"ask": {Idempotent: true}, "pay": {Approval: true}},
	})
}

func (r *rig) open(durable bool) *Handle {
	r.Helper()
	h, err := r.tryOpen(durable)
	r.must(err)
	return h
}

func (r *rig) began(step Step, err error) Step {
	r.Helper()
	r.must(err)
	return step
}

func failure(_ Step, err error) error { return err }

// await checks the state in which the run next needs its client, after a step that began.
func (r *rig) await(step Step, want State) View {
	r.Helper()
	view, err := step.Await(r.Context(), nil)
	if err != nil || view.State != want {
		r.Fatalf("got %+v and %v, want the state %q", view, err, want)
	}
	return view
}

func (r *rig) feed(h *Handle, source string, want State) View {
	r.Helper()
	return r.await(r.began(h.Feed(r.Context(), cell.Cell{Source: source})), want)
}

func (r *rig) answer(h *Handle, calling View, value string) View {
	r.Helper()
	return r.await(r.began(h.Answer(r.Context(), []Result{{Key: calling.Calls[0].Key, Value: json.RawMessage(value)}})), Idle)
}

func (r *rig) wantValue(view View, frames int, value string) {
	r.Helper()
	if view.Frames != frames || string(view.Frame.Outcome.Value) != value {
		r.Fatalf("got %d frames and %+v, want %d and %s", view.Frames, view.Frame.Outcome, frames, value)
	}
}

// restart returns the run as a new table finds it.
func (r *rig) restart(h *Handle, want State, frames int) *Handle {
	r.Helper()
	r.table.Close()
	r.table = NewTable(r.table.sup, r.table.config)
	found, err := r.table.Find(r.Context(), r.own, h.id)
	r.must(err)
	if view := found.View(); view.State != want || view.Frames != frames || view.Resident {
		r.Fatalf("got %+v, want it %s after %d frames, with no worker", view, want, frames)
	}
	return found
}

// until polls for what announces nothing.
func (r *rig) until(holds func() bool) {
	r.Helper()
	for end := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			r.Fatal("it never came true")
		}
	}
}

func TestClientAnswersOrCancelsAFrame(t *testing.T) {
	r := newRig(t, config.Tenant{})
	h := r.open(false)
	calling := r.feed(h, `const n = await ctx.call("ask", 1); ctx.done(n)`, Calling)
	if calling.Frames != 0 || !calling.Resident || calling.Frame != nil {
		t.Errorf("in its first frame: %+v", calling)
	}
	r.refused(failure(h.Feed(t.Context(), cell.Cell{Source: "1"})), refusal.Conflict)
	r.refused(failure(h.Answer(t.Context(), []Result{{Key: "stale"}})), refusal.Conflict)
	r.wantValue(r.answer(h, calling, "7"), 1, "7")

	r.feed(h, `await ctx.call("ask", 2)`, Calling)
	r.must(h.Cancel(t.Context()))
	if view := h.View(); view.Frame.Outcome.Reason != cell.KilledCancelled || view.Resident || r.gate.Running() != 0 {
		t.Errorf("once cancelled: %+v", view)
	}
	r.until(func() bool { return h.View().State == Idle })
	r.wantValue(r.feed(h, "ctx.done(n)", Idle), 3, "7")
}

func TestOnlyItsTenantReachesARun(t *testing.T) {
	r := newRig(t, config.Tenant{})
	h := r.open(true)
	for _, id := range []string{h.id, "../a/" + h.id} {
		_, err := r.table.Find(t.Context(), r.other, id)
		r.refused(err, refusal.NotFound)
		r.refused(r.table.Delete(t.Context(), r.other, id), refusal.NotFound)
	}
	for who, want := range map[*tenant.Tenant]int{r.own: 1, r.other: 0} {
		if list, err := r.table.List(t.Context(), who); err != nil || len(list) != want {
			t.Errorf("%s lists %v, %v", who.Name, list, err)
		}
	}
	r.must(r.table.Delete(t.Context(), r.own, h.id))
	_, err := r.table.Find(t.Context(), r.own, h.id)
	r.refused(err, refusal.NotFound)
}

func TestIdleRunGivesWayAndKeepsItsRealm(t *testing.T) {
	r := newRig(t, config.Tenant{})
	first := r.open(false)
	r.feed(first, "let n = 5", Idle)
	second := r.open(false)
	r.until(func() bool { return !first.View().Resident })
	r.wantValue(r.feed(first, "ctx.done(n)", Idle), 2, "5")
	r.until(func() bool { return !second.View().Resident })
}

func TestUnusedRunExpiresUnlessDurable(t *testing.T) {
	r := newRig(t, config.Tenant{})
	r.table.config.Expire = time.Millisecond
	passing, durable := r.open(false), r.open(true)
	r.until(func() bool { return r.table.Len() == 0 })
	r.refused(failure(passing.Feed(t.Context(), cell.Cell{Source: "1"})), refusal.NotFound)
	if list, err := r.table.List(t.Context(), r.own); err != nil || len(list) != 1 || list[0].ID != durable.id {
		t.Errorf("got %+v and %v, want the durable run alone", list, err)
	}
}

func TestDurableRunGoesOnAfterRestarts(t *testing.T) {
	r := newRig(t, config.Tenant{})
	h := r.open(true)
	before := r.feed(h, `const n = await ctx.call("ask", 1); ctx.done(n)`, Calling)
	closed := r.table
	h = r.restart(h, Interrupted, 1)
	_, err := closed.Open(t.Context(), r.own, Spec{})
	r.refused(err, refusal.Draining)
	r.must(r.table.Recover(t.Context(), r.own))
	if state := h.View().State; state == Interrupted {
		t.Error("it did not go on by itself")
	}
	again := r.await(r.began(h.Continue(t.Context())), Calling)
	if again.Calls[0].Key != before.Calls[0].Key {
		t.Errorf("the call was %+v, and is %+v", before.Calls, again.Calls)
	}
	r.wantValue(r.answer(h, again, "7"), 1, "7")

	key := r.feed(h, `ctx.done(n + await ctx.call("pay", 1))`, Approval).Frame.Outcome.Call.Key
	h = r.restart(h, Approval, 2)
	r.refused(failure(h.Decide(t.Context(), "another", cell.Approval{Approve: true})), refusal.Conflict)
	r.wantValue(r.answer(h, r.await(r.began(h.Decide(t.Context(), key, cell.Approval{Approve: true})), Calling), "2"), 2, "9")
}

func TestTenantIsHeldToItsQuotas(t *testing.T) {
	r := newRig(t, config.Tenant{MaxOpenRuns: 2, MaxKeptBytes: 64 << 10, MaxStoredBytes: 64 << 10})
	inMemory, durable := r.open(false), r.open(true)
	_, err := r.tryOpen(false)
	r.refused(err, refusal.TooManyRuns)

	large := cell.Cell{Source: "// " + strings.Repeat("x", 40<<10)}
	r.feed(inMemory, large.Source, Idle)
	r.refused(failure(inMemory.Feed(t.Context(), large)), refusal.TooManyRuns)
	r.must(inMemory.Close(t.Context()))
	r.feed(r.open(false), large.Source, Idle)

	r.feed(durable, large.Source, Idle)
	durable = r.restart(durable, Idle, 1)
	if _, err := r.began(durable.Feed(t.Context(), large)).Await(t.Context(), nil); !errors.Is(err, store.ErrQuota) {
		t.Errorf("a resumed run past maxStoredBytes got %v", err)
	}
	if r.own.CPU.Total() == 0 || r.other.CPU.Total() != 0 {
		t.Errorf("its workers were charged %v to it, and %v to the other", r.own.CPU.Total(), r.other.CPU.Total())
	}
}
