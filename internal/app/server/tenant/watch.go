package tenant

import (
	"context"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/flows/dispatch"
)

// TraceFrame begins a frame's span.
func (t *Tenant) TraceFrame(ctx context.Context, run string) (_ context.Context, end func(cell.Frame, error)) {
	return t.tracer.Frame(ctx, t.Name, run)
}

// WatchCall is a dispatch.Watcher. It counts a call and gives it a span.
func (t *Tenant) WatchCall(ctx context.Context, out dispatch.Outgoing) (context.Context, func(dispatch.Result)) {
	flow, clients := out.Call.Flow, false
	switch _, own := t.Terms().Flows.Catalog[flow]; {
	case out.Checkpoint:
	case out.Flow.Run == nil:
		flow = "(unknown)" // the name is the cell's own text
	default:
		flow, clients = strings.ToValidUTF8(flow, "\uFFFD"), !own
	}
	began := time.Now()
	traced, end := t.tracer.Call(ctx, flow, out.Call)
	return traced, func(result dispatch.Result) {
		status := statusOf(ctx, result.Failure)
		t.metrics.Call(t.Name, flow, clients, status, time.Since(began))
		end(status, len(result.Value))
	}
}

// statusOf has a fixed list of values, although a flow may fail with any code.
func statusOf(ctx context.Context, failure *cell.Failure) string {
	if failure == nil {
		return "ok"
	} else if ctx.Err() != nil {
		return "abandoned"
	}
	switch failure.Code {
	case cell.UnknownFlow, cell.InvalidInput, cell.CapabilityRefused, cell.Timeout, cell.CheckpointUnavailable:
		return string(failure.Code)
	default:
		return string(cell.FlowFailed)
	}
}
