// Package otlp sends spans to a collector as protobuf, over HTTP or gRPC. It stands in for
// OpenTelemetry's own exporters, whose initialisers every run would pay for.
package otlp

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"time"

	sdk "go.opentelemetry.io/otel/sdk/trace"
)

// Exporter is the SDK's SpanExporter, for the spans of one tracer.
type Exporter struct {
	transport  *http.Transport
	endpoint   string
	header     http.Header
	timeout    time.Duration
	grpc, gzip bool
}

// ExportSpans tries again, until the timeout, after the failures that OTLP calls passing.
func (e *Exporter) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	if len(spans) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	body, header := e.wrap(encode(spans))
	for pause := 250 * time.Millisecond; ; pause = min(2*pause, 30*time.Second) {
		again, asked, err := e.send(ctx, body, header)
		if err == nil {
			return nil
		} else if again {
			select {
			case <-time.After(max(asked, pause/2+rand.N(pause))):
				continue
			case <-ctx.Done():
			}
		}
		return fmt.Errorf("%d spans were dropped: %w", len(spans), err)
	}
}

// Shutdown closes the connections.
func (e *Exporter) Shutdown(context.Context) error {
	e.transport.CloseIdleConnections()
	return nil
}

func (e *Exporter) wrap(body []byte) ([]byte, http.Header) {
	header, encoding, compressed := e.header.Clone(), "Content-Encoding", byte(0)
	header.Set("Content-Type", "application/x-protobuf")
	if e.grpc {
		header.Set("Content-Type", "application/grpc")
		header.Set("Te", "trailers")
		encoding = "Grpc-Encoding"
	}
	if e.gzip {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(body) // to memory
		_ = w.Close()
		body, compressed = packed.Bytes(), 1
		header.Set(encoding, "gzip")
	}
	if e.grpc {
		body = append(binary.BigEndian.AppendUint32([]byte{compressed}, uint32(len(body))), body...)
	}
	return body, header
}

// send says of a failure whether to try again, and after how long if the collector has asked.
func (e *Exporter) send(ctx context.Context, body []byte, header http.Header) (again bool, after time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.endpoint, bytes.NewReader(body))
	if err != nil {
		return false, 0, err
	}
	request.Header = header
	// A bare transport follows no redirect, which could take the headers elsewhere.
	response, err := e.transport.RoundTrip(request)
	if err != nil {
		return true, 0, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 1<<20) // trailers follow it
	if status := response.StatusCode; status/100 != 2 {
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		return slices.Contains([]int{429, 502, 503, 504}, status), time.Duration(seconds) * time.Second, fmt.Errorf("the collector answered %d", status)
	}
	if status := cmp.Or(response.Trailer.Get("Grpc-Status"), response.Header.Get("Grpc-Status")); e.grpc && status != "0" {
		// Cancelled, deadline exceeded, aborted, out of range, unavailable and data loss.
		return slices.Contains([]string{"1", "4", "10", "11", "14", "15"}, status), 0, fmt.Errorf("the collector answered with the gRPC status %.8q", status)
	}
	return false, 0, nil
}
