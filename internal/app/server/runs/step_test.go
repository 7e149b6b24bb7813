package runs

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/config"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/host/run"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

func TestCellIsAnsweredWithItsOwnFrameOrFailure(t *testing.T) {
	r := newRig(t, config.Tenant{MaxStoredBytes: 16 << 10})
	h := r.open(true)
	first := r.began(h.Feed(t.Context(), cell.Cell{Source: "ctx.done(1)"}))
	r.await(first, Idle)
	r.feed(h, "ctx.done(2)", Idle)
	r.wantValue(r.await(first, Idle), 1, "1")

	request := journal.Request{Key: "key", Body: "body"}
	refused := r.began(h.FeedOnce(t.Context(), cell.Cell{Source: "// " + strings.Repeat("x", 32<<10)}, request))
	for _, step := range []Step{r.began(h.Continue(t.Context())), refused} {
		if view, err := step.Await(t.Context(), nil); !errors.Is(err, store.ErrQuota) {
			t.Errorf("got %+v and %v", view.Frame, err)
		}
	}
	// The key was not recorded without its cell.
	r.wantValue(r.await(r.began(h.FeedOnce(t.Context(), cell.Cell{Source: "ctx.done(3)"}, request)), Idle), 3, "3")
}

func TestRunIsShownWhileItGivesUpItsWorker(t *testing.T) {
	r := newRig(t, config.Tenant{})
	h := r.open(false)
	slot := h.slot
	// A frame behind the handle's back holds up the release, as a slow snapshot would.
	var behind sync.WaitGroup
	behind.Go(func() { _, _ = h.run.Eval(t.Context(), cell.Cell{Source: `const n = await ctx.call("ask")`}) })
	r.until(func() bool { return h.View().State == Calling })
	behind.Go(func() { h.vacate(slot) })
	r.until(func() bool {
		if !h.mu.TryLock() {
			return false
		}
		defer h.mu.Unlock()
		return h.vacating != nil
	})
	r.began(h.Answer(t.Context(), []Result{{Key: h.View().Calls[0].Key, Value: json.RawMessage("7")}}))
	behind.Wait()
	r.wantValue(r.feed(h, "ctx.done(n)", Idle), 2, "7")
}

func TestResultIsTakenAfterTheStoreInterruptedItsFrame(t *testing.T) {
	r := newRig(t, config.Tenant{MaxStoredBytes: 64 << 10})
	filler := r.open(true)
	r.feed(filler, "// "+strings.Repeat("x", 40<<10), Idle)
	h, err := r.table.Open(t.Context(), r.own, Spec{
		Options: run.Options{Limits: r.own.Terms().Defaults(cell.Minimal)}, Durable: true, Hosted: cell.Catalog{"write": {Concurrent: true}},
	})
	r.must(err)
	calling := r.feed(h, `const slow = [ctx.call("write"), ctx.call("write")]; await slow[0]
		const large = ctx.call("write", "x".repeat(30 << 10)); ctx.done([await slow[1], await large])`, Calling)
	r.until(func() bool { calling = h.View(); return len(calling.Calls) == 2 })
	r.began(h.Answer(t.Context(), []Result{{Key: calling.Calls[0].Key, Value: json.RawMessage("0")}}))
	r.until(func() bool { return h.View().State == Interrupted })
	r.must(filler.Close(t.Context()))
	large := r.await(r.began(h.Answer(t.Context(), []Result{{Key: calling.Calls[1].Key, Value: json.RawMessage("1")}})), Calling)
	r.wantValue(r.answer(h, large, "2"), 1, "[1,2]")
}

func TestRepeatWhoseFrameIsGoneRunsNothing(t *testing.T) {
	r := newRig(t, config.Tenant{})
	h := r.open(false)
	large, request := cell.Cell{Source: `var n = (n ?? 0) + 1; ctx.done("x".repeat(2 << 20))`}, journal.Request{Key: "key", Body: "body"}
	for range 2 {
		r.await(r.began(h.FeedOnce(t.Context(), large, request)), Idle)
	}
	r.feed(h, "1", Idle)
	r.refused(failure(h.FeedOnce(t.Context(), large, request)), refusal.Conflict)
	r.wantValue(r.feed(h, "ctx.done(n)", Idle), 3, "1")
}

func TestKeyedFramesAreBounded(t *testing.T) {
	var k keyedFrames
	for n := range maxKeys + 5 {
		k.add(journal.Request{Key: strconv.Itoa(n)}, &cell.Frame{Index: n})
	}
	oldest, newest := k.byKey["5"], k.byKey[strconv.Itoa(maxKeys+4)]
	if len(k.byKey) != maxKeys || oldest.frame != nil || newest.frame == nil || k.bytes() > maxKeyedBytes+maxKeys*keyBytes {
		t.Errorf("%d keys weigh %d, from %+v to %+v", len(k.byKey), k.bytes(), oldest, newest)
	}
}
