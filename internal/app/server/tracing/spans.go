package tracing

import (
	"cmp"
	"context"
	"net/http"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/metrics"
	"github.com/cellblock-run/cellblock/internal/host/flows/traceparent"
)

// Baggage is not carried: it is free text, and would reach flows.
var w3c propagation.TraceContext

// Request begins a request's span. The request that it returns names that span in its
// headers too, for whatever it is handed on to: another host, or the MCP server.
func (t *Tracer) Request(request *http.Request, method, route, tenant string) (_ *http.Request, end func(status int, code, run string)) {
	if t == nil {
		return request, func(int, string, string) {}
	}
	ctx := request.Context()
	if t.propagates {
		ctx = w3c.Extract(ctx, propagation.HeaderCarrier(request.Header))
	}
	ctx, span := t.tracer.Start(ctx, method+" "+route, trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(
		attribute.String("http.request.method", method), attribute.String("http.route", route), attribute.String("cellblock.tenant", tenant)))
	request = request.Clone(ctx)
	request.Header.Del("Tracestate")
	w3c.Inject(ctx, propagation.HeaderCarrier(request.Header))
	return request, func(status int, code, run string) {
		span.SetAttributes(attribute.Int("http.response.status_code", status))
		setGiven(span, "cellblock.run", run)
		setGiven(span, "cellblock.refusal", code)
		if status >= http.StatusInternalServerError {
			fail(span, code)
		}
		span.End()
	}
}

// Tool begins the span of an MCP tool call. header is that of a request from Request. A trace
// that the message itself names, in its meta, comes first, and the span then links to the request's.
func (t *Tracer) Tool(ctx context.Context, name string, header http.Header, meta map[string]any) (_ context.Context, end func(failed bool)) {
	if t == nil {
		return ctx, func(bool) {}
	}
	// ctx is the session's, and has the span of the request that began that.
	ctx = w3c.Extract(trace.ContextWithSpanContext(ctx, trace.SpanContext{}), propagation.HeaderCarrier(header))
	request := trace.LinkFromContext(ctx)
	if t.propagates {
		parent, _ := meta["traceparent"].(string)
		state, _ := meta["tracestate"].(string)
		ctx = w3c.Extract(ctx, propagation.MapCarrier{"traceparent": parent, "tracestate": state})
	}
	moved := !trace.SpanContextFromContext(ctx).Equal(request.SpanContext)
	ctx, span := t.tracer.Start(ctx, "tools/call "+name, trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(
		attribute.String("mcp.method.name", "tools/call"), attribute.String("gen_ai.tool.name", name)))
	if moved {
		span.AddLink(request)
	}
	return ctx, func(failed bool) {
		if failed {
			fail(span, "tool_error")
		}
		span.End()
	}
}

// Queue begins the span of a wait for admission, if ctx is part of a trace.
func (t *Tracer) Queue(ctx context.Context) (end func(admitted bool)) {
	if t == nil || !trace.SpanContextFromContext(ctx).IsValid() {
		return func(bool) {}
	}
	_, span := t.tracer.Start(ctx, "queue")
	return func(admitted bool) {
		if !admitted {
			fail(span, "not_admitted")
		}
		span.End()
	}
}

// Frame begins the span of a frame, or of its stretch after an approval or a restart.
func (t *Tracer) Frame(ctx context.Context, tenant, run string) (_ context.Context, end func(cell.Frame, error)) {
	if t == nil {
		return ctx, func(cell.Frame, error) {}
	}
	ctx, span := t.tracer.Start(ctx, "frame", trace.WithAttributes(attribute.String("cellblock.tenant", tenant), attribute.String("cellblock.run", run)))
	return ctx, func(frame cell.Frame, err error) {
		defer span.End()
		if err != nil {
			fail(span, "unfinished")
			return
		}
		outcome, reason := string(frame.Outcome.Type), metrics.Reason(frame.Outcome)
		span.SetAttributes(
			attribute.Int("cellblock.frame", frame.Index), attribute.String("cellblock.outcome", outcome), attribute.Int("cellblock.calls", frame.Usage.Calls),
			attribute.Float64("cellblock.compute_ms", frame.Usage.ComputeMs), attribute.Int64("cellblock.heap_bytes", frame.Usage.HeapBytes))
		if setGiven(span, "cellblock.reason", reason); frame.Outcome.Failed() {
			fail(span, cmp.Or(reason, outcome))
		}
	}
}

// Call begins the span of a call. flow and status must be safe to show.
func (t *Tracer) Call(ctx context.Context, flow string, call cell.Call) (_ context.Context, end func(status string, outputBytes int)) {
	if t == nil {
		return ctx, func(string, int) {}
	}
	ctx, span := t.tracer.Start(ctx, "call "+flow, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
		attribute.String("cellblock.flow", flow), attribute.Int("cellblock.call", call.Index), attribute.Int("cellblock.input_bytes", len(call.Input))))
	if t.propagates {
		fields := propagation.MapCarrier{}
		w3c.Inject(ctx, fields)
		ctx = traceparent.With(ctx, traceparent.Fields{Parent: fields["traceparent"], State: fields["tracestate"]})
	}
	return ctx, func(status string, outputBytes int) {
		span.SetAttributes(attribute.String("cellblock.status", status), attribute.Int("cellblock.output_bytes", outputBytes))
		if status != "ok" {
			fail(span, status)
		}
		span.End()
	}
}

func setGiven(span trace.Span, key, value string) {
	if value != "" {
		span.SetAttributes(attribute.String(key, value))
	}
}

// fail gives the status no description, which is where a message would go.
func fail(span trace.Span, kind string) {
	setGiven(span, "error.type", kind)
	span.SetStatus(codes.Error, "")
}
