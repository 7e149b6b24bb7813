// Package traceparent brings a call's W3C trace context to its flow. It is text, so that
// the Go API links no tracing library.
package traceparent

import "context"

// Fields are the values of traceparent and tracestate. State may be empty.
type Fields struct{ Parent, State string }

type key struct{}

// With is for the context of one call.
func With(ctx context.Context, fields Fields) context.Context {
	return context.WithValue(ctx, key{}, fields)
}

// From reports whether the call has a trace to pass on.
func From(ctx context.Context) (Fields, bool) {
	fields, ok := ctx.Value(key{}).(Fields)
	return fields, ok
}

// Each gives the call's fields that are not empty, by their names in lower case.
func Each(ctx context.Context, set func(name, value string)) {
	fields, ok := From(ctx)
	if ok {
		set("traceparent", fields.Parent)
	}
	if fields.State != "" {
		set("tracestate", fields.State)
	}
}
