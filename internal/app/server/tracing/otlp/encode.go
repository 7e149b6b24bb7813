package otlp

import (
	"math"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/encoding/protowire"
)

// encode writes an ExportTraceServiceRequest. The numbers are those of opentelemetry-proto's
// trace.proto and common.proto. Our spans have no events and no status message.
func encode(spans []sdk.ReadOnlySpan) []byte {
	scope := spans[0].InstrumentationScope()
	scopeSpans := message{}.bytes(1, message{}.text(1, scope.Name).text(2, scope.Version))
	for _, span := range spans {
		scopeSpans = scopeSpans.bytes(2, encodeSpan(span))
	}
	resource := message{}.attributes(1, spans[0].Resource().Attributes())
	return message{}.bytes(1, message{}.bytes(1, resource).bytes(2, scopeSpans))
}

func encodeSpan(span sdk.ReadOnlySpan) message {
	m := identify(span.SpanContext())
	if parent := span.Parent().SpanID(); parent.IsValid() {
		m = m.bytes(4, parent[:])
	}
	m = m.text(5, span.Name()).varint(6, uint64(span.SpanKind()))
	m = m.fixed64(7, uint64(span.StartTime().UnixNano())).fixed64(8, uint64(span.EndTime().UnixNano()))
	m = m.attributes(9, span.Attributes()).varint(10, uint64(span.DroppedAttributes()))
	for _, link := range span.Links() {
		m = m.bytes(13, identify(link.SpanContext))
	}
	if span.Status().Code == codes.Error {
		const statusCodeError = 2
		m = m.bytes(15, message{}.varint(3, statusCodeError))
	}
	const hasIsRemote, isRemote = 0x100, 0x200
	flags := uint32(span.SpanContext().TraceFlags()) | hasIsRemote
	if span.Parent().IsRemote() {
		flags |= isRemote
	}
	return protowire.AppendFixed32(protowire.AppendTag(m, 16, protowire.Fixed32Type), flags)
}

// identify writes the fields with which both a span and a link begin.
func identify(c trace.SpanContext) message {
	traceID, spanID := c.TraceID(), c.SpanID()
	return message{}.bytes(1, traceID[:]).bytes(2, spanID[:]).text(3, c.TraceState().String())
}

// message is protobuf. Each method appends a field.
type message []byte

func (m message) bytes(field protowire.Number, data []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), data)
}

// text mends what is not UTF-8, for which a receiver may refuse the whole batch.
func (m message) text(field protowire.Number, text string) message {
	return m.bytes(field, []byte(strings.ToValidUTF8(text, "\uFFFD")))
}

func (m message) varint(field protowire.Number, n uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), n)
}

func (m message) fixed64(field protowire.Number, n uint64) message {
	return protowire.AppendFixed64(protowire.AppendTag(m, field, protowire.Fixed64Type), n)
}

func (m message) attributes(field protowire.Number, all []attribute.KeyValue) message {
	for _, a := range all {
		var value message
		switch a.Value.Type() {
		case attribute.INT64:
			value = value.varint(3, uint64(a.Value.AsInt64()))
		case attribute.FLOAT64:
			value = value.fixed64(4, math.Float64bits(a.Value.AsFloat64()))
		default:
			value = value.text(1, a.Value.String())
		}
		m = m.bytes(field, message{}.text(1, string(a.Key)).bytes(2, value))
	}
	return m
}
