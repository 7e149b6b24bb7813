package integration

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// collector is the OpenTelemetry Collector's own OTLP receiver, on loopback.
type collector struct {
	t          *testing.T
	http, grpc string

	mu    sync.Mutex
	text  string // all that it got, as OTLP's JSON
	spans []span
}

type span struct {
	TraceID, SpanID, ParentSpanID, TraceState, Name string
	Attributes                                      []struct {
		Key   string
		Value struct {
			StringValue, IntValue string
			DoubleValue           json.Number
		}
	}
	Kind                               int
	StartTimeUnixNano, EndTimeUnixNano string
	Links                              []struct{ SpanID string }
	Status                             struct{ Code int }
}

func (s span) attribute(key string) string {
	for _, a := range s.Attributes {
		if a.Key == key {
			return a.Value.StringValue + a.Value.IntValue + string(a.Value.DoubleValue)
		}
	}
	return ""
}

func (s span) traceparent() string { return "00-" + s.TraceID + "-" + s.SpanID + "-01" }

func startCollector(t *testing.T) *collector {
	httpSocket, grpcSocket := socketPath(t), socketPath(t)
	cmd := exec.CommandContext(t.Context(), testrig.Build(t, "internal/testing/collector"), httpSocket, grpcSocket)
	cmd.Stderr = os.Stderr
	_, _ = cmd.StdinPipe() // it lives while this is open
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	lines, c := bufio.NewReader(stdout), &collector{t: t, http: onLoopback(t, httpSocket), grpc: onLoopback(t, grpcSocket)}
	var reading sync.WaitGroup
	t.Cleanup(func() {
		reading.Wait()
		_ = cmd.Wait()
	})
	if line, err := lines.ReadString('\n'); line != "ready\n" {
		t.Fatalf("the collector said %q: %v", line, err)
	}
	reading.Go(func() {
		for line, err := lines.ReadString('\n'); err == nil; line, err = lines.ReadString('\n') {
			c.take(line)
		}
	})
	return c
}

// onLoopback gives a socket a URL. The receiver can't tell which port it was given, and a port that was free may not stay so.
func onLoopback(t *testing.T, socket string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		to.Close()
	}
	go func() {
		for outer, err := listener.Accept(); err == nil; outer, err = listener.Accept() {
			if inner, err := net.Dial("unix", socket); err == nil {
				go pass(inner, outer)
				go pass(outer, inner)
			}
		}
	}()
	return "http://" + listener.Addr().String()
}

func (c *collector) take(line string) {
	var batch struct {
		ResourceSpans []struct{ ScopeSpans []struct{ Spans []span } }
	}
	if err := json.Unmarshal([]byte(line), &batch); err != nil {
		c.t.Error(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.text += line
	for _, resource := range batch.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			c.spans = append(c.spans, scope.Spans...)
		}
	}
}

func (c *collector) env(more ...string) []string {
	return append([]string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + c.http, "OTEL_BSP_SCHEDULE_DELAY=10"}, more...)
}

func (c *collector) has(text string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Contains(c.text, text)
}

// find waits for the first span that fits.
func (c *collector) find(what string, fits func(span) bool) (found span) {
	c.t.Helper()
	(&daemon{t: c.t}).until("there is "+what, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		i := slices.IndexFunc(c.spans, fits)
		if i >= 0 {
			found = c.spans[i]
		}
		return i >= 0
	})
	return found
}

// child waits for the span that is reached from parent by way of those names. A zero parent stands for none.
func (c *collector) child(parent span, names ...string) span {
	c.t.Helper()
	for _, name := range names {
		parent = c.find(name+" under "+parent.Name, func(s span) bool {
			return s.Name == name && s.ParentSpanID == parent.SpanID && (s.TraceID == parent.TraceID || parent.TraceID == "")
		})
	}
	return parent
}

// clientSpan is one of the test's own, from which a trace begins. digit tells it from others.
func clientSpan(digit string) span {
	return span{Name: "the client's", TraceID: strings.Repeat(digit, 32), SpanID: strings.Repeat(digit, 16)}
}
