package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/testing/testpg"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// echoingFlows is a config with a flow of each kind. Each answers with the traceparent and tracestate that it got.
func echoingFlows(t *testing.T) string {
	tools := mcp.NewServer(&mcp.Implementation{Name: "web"}, nil)
	mcp.AddTool(tools, &mcp.Tool{Name: "echo"}, func(_ context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		if header := request.Extra.Header.Get("Traceparent"); header != request.Params.Meta["traceparent"] {
			t.Errorf("the header has %q, and _meta %v", header, request.Params.Meta)
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(request.Params.Meta["traceparent"], " ", request.Params.Meta["tracestate"])}}}, nil, nil
	})
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, nil))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, r.Header.Get("Traceparent")+" "+r.Header.Get("Tracestate")+r.Header.Get("Baggage"))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	spec := testrig.File(t, "api.json", `{"openapi":"3.0.0","info":{"title":"a","version":"1"},"paths":{"/echo":{"get":{"operationId":"echo",
		"parameters":[{"name":"traceparent","in":"header","schema":{"type":"string"}},{"name":"tracestate","in":"header","schema":{"type":"string"}}],
		"responses":{"200":{"description":"","content":{"text/plain":{"schema":{"type":"string"}}}}}}}}}`)
	return fmt.Sprintf(`{%s,"fetch":{"allow":[%q]},"openapi":{"api":{"spec":%q,"baseUrl":%[2]q}},"mcpServers":{"web":{"url":"%[2]s/mcp"},"local":{"command":%[4]q}},
		"flows":{"command":{"command":["sh","-c","echo \"\\\"$TRACEPARENT $TRACESTATE\\\"\""]},"fails":{"command":["sh","-c","echo CANARY >&2; exit 1"]}}}`,
		patientLimits, server.URL, spec, testrig.Build(t, "integration/testdata/mcptrace"))
}

func TestServeTracesRunsAndTheirFlows(t *testing.T) {
	t.Parallel()
	c, config := startCollector(t), echoingFlows(t)
	d := startDaemon(t, daemonOptions{config: config, env: c.env("CELLBLOCK_TOKEN=CANARY-0123456789-0123456789", "OTEL_RESOURCE_ATTRIBUTES=region=north")})
	d.token = "CANARY-0123456789-0123456789"
	var known struct{ Fetch struct{ Allow []string } }
	_ = json.Unmarshal([]byte(config), &known)

	t.Log("a one-shot run, with a flow of each kind")
	client := clientSpan("1")
	body, _ := json.Marshal(map[string]any{"profile": "standard", "keepGoing": true, "input": map[string]string{"url": known.Fetch.Allow[0] + "/CANARY"}, "cells": []any{
		map[string]string{"name": "CANARY.js", "source": `console.log("CANARY"); await ctx.call("CANARY"); await ctx.call("fails", "CANARY"); throw Object.assign(Error("CANARY"), {name: "CANARY", code: "CANARY"})`},
		`const forged = {traceparent: "00-" + "f".repeat(32) + "-" + "f".repeat(16) + "-01", tracestate: "cell=1"}
		return {"fetch": await (await fetch(ctx.input.url, {headers: forged})).text(), "api.echo": await tools.api.echo(forged),
			"web.echo": await tools.web.echo({}), "local.echo": await tools.local.echo({}), "command": await tools.command()}`,
	}})
	a := d.ok("POST", "/v1/run?CANARY", string(body), "traceparent", client.traceparent(), "tracestate", "vendor=1", "baggage", "k=CANARY", "User-Agent", "CANARY")
	request := c.child(client, "POST /v1/run")
	c.child(request, "queue")
	failed := c.child(request, "frame")
	for _, check := range []struct {
		span      span
		key, want string
		code      int
	}{
		{request, "cellblock.run", a.header.Get("Cellblock-Run"), 0}, {request, "http.response.status_code", "200", 0}, {request, "cellblock.tenant", "default", 0},
		{failed, "cellblock.outcome", "raised", 2}, {failed, "cellblock.calls", "2", 2},
		{c.child(failed, "call (unknown)"), "cellblock.status", "unknown_flow", 2}, {c.child(failed, "call fails"), "cellblock.status", "flow_failed", 2},
	} {
		if got := check.span.attribute(check.key); got != check.want || check.span.Status.Code != check.code {
			t.Errorf("%s has %s %q and the status %d, want %q and %d", check.span.Name, check.key, got, check.span.Status.Code, check.want, check.code)
		}
	}
	if request.Kind != 2 || request.TraceState != "vendor=1" || request.StartTimeUnixNano >= failed.StartTimeUnixNano || failed.EndTimeUnixNano >= request.EndTimeUnixNano ||
		failed.attribute("cellblock.compute_ms") != fmt.Sprint(a.listing[0].Usage.ComputeMs) {
		t.Errorf("the request is %+v, and its frame %+v", request, failed)
	}
	var echoes map[string]string
	if _ = json.Unmarshal(a.listing[1].Outcome.Value, &echoes); len(echoes) != 5 {
		t.Fatal(a.body)
	}
	frame := c.find("the second frame", func(s span) bool { return s.ParentSpanID == request.SpanID && s.attribute("cellblock.frame") == "1" })
	for flow, got := range echoes {
		want := c.child(frame, "call "+flow).traceparent() + " vendor=1"
		if flow == "fetch" {
			want = strings.TrimSuffix(want, "vendor=1")
		}
		if got != want {
			t.Errorf("%s got %q, want %q", flow, got, want)
		}
	}

	t.Log("a frame that outlives its request, and then waits for approval")
	run := d.open(`{"durable":true,"profile":"standard","flows":{"price":{},"buy":{"approval":true}}}`)
	d.ok("PUT", run+"/files/CANARY", "CANARY")
	d.refused("GET", "/v1/runs/CANARY", "", refusal.NotFound, "")
	client, approver := clientSpan("2"), clientSpan("3")
	a = d.ok("POST", run+"/cells", `{"source":"await ctx.call('price'); return await tools.buy()"}`, "traceparent", client.traceparent())
	d.ok("POST", run+"/results", `{"results":[{"key":"`+a.Calls[0].Key+`","error":{"message":"CANARY"}}]}`)
	a = d.ok("POST", run+"/approval", `{"approve":true,"by":"CANARY"}`, "traceparent", approver.traceparent())
	d.completes(d.answer(run, a.Calls[0], `"CANARY"`), `"CANARY"`)
	c.child(client, "POST /v1/runs/{id}/cells", "frame", "call price")
	c.child(approver, "POST /v1/runs/{id}/approval", "frame", "call buy")
	if n := d.metric(`cellblock_flow_calls_total{flow="price",status="flow_failed",tenant="default"}`); n != 1 {
		t.Errorf("a call that was sent once, and replayed, counts %v times", n)
	}

	t.Log("MCP, with a trace in the message and without")
	session, client := d.connectMCP(), clientSpan("4")
	callTool(t, session, "execute", `{"code":"await ctx.call('command')"}`, false, "")
	first := c.find("a tool call", func(s span) bool { return s.Name == "tools/call execute" })
	c.child(first, "frame", "call command")
	c.find("its own request", func(s span) bool { return s.SpanID == first.ParentSpanID && s.Name == "POST /mcp" })
	if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{
		Name: "execute", Arguments: map[string]string{"code": "await ctx.call('command')"}, Meta: mcp.Meta{"traceparent": client.traceparent()},
	}); err != nil {
		t.Fatal(err)
	}
	tool := c.child(client, "tools/call execute")
	c.child(tool, "frame", "call command")
	c.find("the linked request", func(s span) bool {
		return len(tool.Links) == 1 && s.SpanID == tool.Links[0].SpanID && s.Name == "POST /mcp"
	})

	t.Log("what gets no span, and a malformed header")
	unsampled, stranger := clientSpan("5"), clientSpan("6")
	d.ok("POST", "/v1/run", `{"cells":["1"]}`, "traceparent", strings.TrimSuffix(unsampled.traceparent(), "1")+"0")
	d.ok("GET", "/healthz", "", "traceparent", stranger.traceparent())
	d.as("nobody").refused("POST", "/v1/run", "", refusal.Unauthorized, "", "traceparent", stranger.traceparent())
	d.ok("POST", "/v1/eval", `{"files":{"CANARY.js":"throw 'CANARY'"},"entries":["CANARY.js"]}`, "traceparent", "CANARY")
	c.child(span{}, "POST /v1/eval", "queue")
	for text, want := range map[string]bool{"CANARY": false, unsampled.TraceID: false, stranger.TraceID: false, `"north"`: true, `"service.name","value":{"stringValue":"cellblock"}`: true} {
		if c.has(text) != want {
			t.Errorf("the spans hold %s: %v", text, !want)
		}
	}
}

func TestServeSendsItsLastSpansByEachProtocol(t *testing.T) {
	t.Parallel()
	c := startCollector(t)
	for i, env := range [][]string{
		{"OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_EXPORTER_OTLP_ENDPOINT=" + c.grpc},
		{"OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_EXPORTER_OTLP_COMPRESSION=gzip", "OTEL_EXPORTER_OTLP_ENDPOINT=" + c.grpc},
		{"OTEL_EXPORTER_OTLP_COMPRESSION=gzip", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=" + c.http + "/v1/traces"},
	} {
		d, client := startDaemon(t, daemonOptions{env: append(env, "OTEL_BSP_SCHEDULE_DELAY=3600000")}), clientSpan(fmt.Sprint(i+1))
		d.ok("POST", "/v1/run", `{"cells":["1"]}`, "traceparent", client.traceparent())
		d.signal(syscall.SIGTERM)
		c.child(client, "POST /v1/run", "frame")
	}
}

func TestATraceCrossesHosts(t *testing.T) {
	t.Parallel()
	c := startCollector(t)
	options := daemonOptions{config: "{" + twoTenants + "}", tcp: true, env: c.env("CELLBLOCK_STORE=" + testpg.Own(t).URL(t))}
	owner, other, client := startDaemon(t, options).as("ann"), startDaemon(t, options).as("ann"), clientSpan("1")
	run := owner.open(`{"durable":true,"flows":{"price":{}}}`)
	call := owner.feed(run, "ctx.done(await ctx.call('price'))").Calls[0]
	other.ok("POST", run+"/results", `{"results":[{"key":"`+call.Key+`","value":1}]}`, "traceparent", client.traceparent())
	const route = "POST /v1/runs/{id}/results"
	if got := c.child(client, route, route).attribute("cellblock.run"); "/v1/runs/"+got != run {
		t.Errorf("the owner's span names the run %q, want %s", got, run)
	}
}

func TestServeOutlastsItsCollector(t *testing.T) {
	t.Parallel()
	var exports atomic.Int64
	stuck := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		exports.Add(1)
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	t.Cleanup(stuck.Close)
	config := `{"flows":{"command":{"command":["sh","-c","echo \"\\\"$TRACEPARENT\\\"\""]}}}`
	const body = `{"cells":["ctx.done((await ctx.call('command')).length)"]}`
	endpoint, client := "OTEL_EXPORTER_OTLP_ENDPOINT="+stuck.URL, clientSpan("1").traceparent()

	for _, env := range [][]string{{}, {endpoint, "OTEL_SDK_DISABLED=true"}, {endpoint, "OTEL_TRACES_EXPORTER=none"}, {endpoint, "OTEL_EXPORTER_OTLP_PROTOCOL=smoke-signals"}} {
		d := startDaemon(t, daemonOptions{config: config, env: env})
		d.completes(d.ok("POST", "/v1/run", body, "traceparent", client), "0")
		d.signal(syscall.SIGTERM)
		if d.exitCode() != 0 || exports.Load() != 0 {
			t.Errorf("%v: exit code %d after %d exports", env, d.exitCode(), exports.Load())
		}
	}

	// The first export never ends, so the queue fills.
	d := startDaemon(t, daemonOptions{config: config, env: []string{
		endpoint, "OTEL_BSP_MAX_QUEUE_SIZE=2", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1", "OTEL_BSP_EXPORT_TIMEOUT=3600000", "OTEL_EXPORTER_OTLP_TIMEOUT=3600000",
		"OTEL_EXPORTER_OTLP_HEADERS=Authorization=CANARY", "OTEL_PROPAGATORS=none",
	}})
	for range 3 {
		d.completes(d.ok("POST", "/v1/run", body, "traceparent", client), "0")
		d.until("it exports", func() bool { return exports.Load() > 0 })
	}
	d.signal(syscall.SIGTERM)
	if code, log := d.exitCode(), d.log(); code != 0 || !strings.Contains(log, "the last spans were not sent") || strings.Contains(log, "CANARY") {
		t.Errorf("exit code %d, with the log\n%s", code, log)
	}
}

func TestServeCountsEachFlowWithinBounds(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, daemonOptions{config: `{` + patientLimits + `,"tenants":{"bob":{"token":"token-of-bob-0123456789","operator":true},
		"ann":{"token":"token-of-ann-0123456789","flows":{"own":{"command":["echo","1"]}}}}}`})
	ann, operator := d.as("ann"), d.as("bob")
	flows := make([]string, 70)
	for i := range flows {
		flows[i] = fmt.Sprintf(`"f\"\n%d":{"input":{"type":"string"}}`, i)
	}
	run := ann.open(`{"profile":"standard","flows":{` + strings.Join(flows, ",") + `}}`)
	ann.completes(ann.feed(run, `for (let i = 0; i < 70; i++) { await ctx.call('f"\n' + i, 1); await ctx.call('CANARY' + i) }
		await ctx.call('f"\n0', 1); await ctx.call('own'); return 1`), "1")
	ann.feed(run, `await ctx.call('f"\n1', 'waits')`)
	ann.ok("POST", run+"/cancel", "")
	for series, want := range map[string]float64{
		`calls_total{flow="own",status="ok",tenant="ann"}`:                 1,
		`seconds_count{flow="own",tenant="ann"}`:                           1,
		`calls_total{flow="f\"\n0",status="invalid_input",tenant="ann"}`:   2,
		`calls_total{flow="f\"\n1",status="abandoned",tenant="ann"}`:       1,
		`calls_total{flow="(other)",status="invalid_input",tenant="ann"}`:  6,
		`calls_total{flow="(unknown)",status="unknown_flow",tenant="ann"}`: 70,
	} {
		if got := operator.metric("cellblock_flow_" + series); got != want {
			t.Errorf("%s is %v, want %v", series, got, want)
		}
	}
	if text := operator.ok("GET", "/metrics", "").body; strings.Count(text, "cellblock_flow_seconds_count") != 64+3 || strings.Contains(text, "CANARY") {
		t.Errorf("%d flows have series", strings.Count(text, "cellblock_flow_seconds_count"))
	}
	for _, reader := range []*daemon{d, ann} {
		if strings.Contains(reader.ok("GET", "/metrics", "").body, "cellblock_flow_") {
			t.Errorf("%q is shown the flows", reader.token)
		}
	}
}
