package integration

import (
	"bufio"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
)

func TestServeRunsCells(t *testing.T) {
	d := startDaemon(t, daemonOptions{config: `{"flows":{"echo":{"command":"cat"}}}`})
	run := func(body string) served { return d.ok("POST", "/v1/run", body) }

	d.completes(run(`{"cells":["const n = ctx.input.n",{"source":"ctx.done(n as number + 1)","lang":"ts"}],"input":{"n":2}}`), "3")
	d.completes(run(`{"cells":["ctx.done(typeof n)"]}`), `"undefined"`)
	d.completes(run(`{"cells":["ctx.done(await ctx.call('echo', ctx.input))"],"input":{"__proto__":"<\u0000\ud800>"}}`), `{"__proto__":"<\u0000\ud800>"}`)
	d.completes(run(`{"cells":["ctx.done([Date.now() > 0, Math.random() < 1])"],"clock":true,"seed":0}`), "[true,true]")
	d.completes(run(`{"cells":[{"source":"Try:\n~~~js\nctx.done(7)\n~~~","markdown":true}]}`), "7")

	if a := run(`{"cells":["throw 1","ctx.done(2)"]}`); len(a.listing) != 1 || a.listing[0].Outcome.Type != cell.Raised {
		t.Errorf("it went on after a failure: %s", a.body)
	}
	a := run(`{"cells":[{"source":"for(;;);","limits":{"steps":5}},"ctx.done(2)"],"keepGoing":true}`)
	if d.completes(a, "2"); a.listing[0].Outcome.Limit != "steps" {
		t.Errorf("a cell's own limit did not hold: %s", a.body)
	}
	if got := d.metric(`cellblock_frames_total{reason="steps",type="rejected"}`); got != 1 {
		t.Errorf("the metrics count %v frames over their steps, want 1", got)
	}
	if !strings.Contains(d.log(), `"tenant":"default","run":"`+a.header.Get("Cellblock-Run")+`"`) {
		t.Error("the log has no line with the tenant and the run")
	}
	d.ok("GET", "/healthz", "")
	d.ok("GET", "/openapi.json", "")
}

func TestServeRefusesBadRequests(t *testing.T) {
	d := startDaemon(t, daemonOptions{config: `{"service":{"maxBodyBytes":100000}}`})
	for _, c := range []struct{ path, body, says string }{
		{"/v1/run", ``, `"cells" must list`},
		{"/v1/run", `{"cells":["1"]`, "ends too soon"},
		{"/v1/run", `{"cells":['1']}`, "not JSON"},
		{"/v1/run", `{"cells":["1"]} {}`, "more text"},
		{"/v1/run", "{\"cells\":[\"\xff\"]}", "UTF-8"},
		{"/v1/run", `[]`, "must be an object"},
		{"/v1/run", `{"cells":"1"}`, "cells must be a list"},
		{"/v1/run", `{"cells":[null]}`, "string, or an object"},
		{"/v1/run", `{"cells":[{}]}`, `"source"`},
		{"/v1/run", `{"cells":[{"source":"1","lang":"py"}]}`, `"py"`},
		{"/v1/run", `{"cells":[{"code":"1"}]}`, `unknown field "code"`},
		{"/v1/run", `{"cells":["1"],"clock":1}`, "clock must be true or false"},
		{"/v1/run", `{"cells":["1"],"limits":{"timeMs":0}}`, "timeMs"},
		{"/v1/run", `{"cells":["1"],"limits":{"time":5}}`, `"time"`},
		{"/v1/run", `{"cells":[{"source":"1","limits":{"memoryBytes":2000000}}]}`, "not for one cell"},
		{"/v1/run", `{"cells":["1"],"input":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `}`, "128"},
		{"/v1/runs", `{"flows":{"f":{"input":{"type":7}}}}`, `flow "f"`},
		{"/v1/runs", `{"flows":{"f":{"input":{"not":{"$ref":"#"}}}}}`, "back to itself"},
		{"/v1/smoke", `{}`, `"source"`},
		{"/v1/smoke", `{"source":"","failOn":["blank"]}`, "blank-page"},
		{"/v1/smoke", `{"source":"","limits":{"steps":1}}`, "only limits"},
		{"/v1/smoke", `{"source":"","fixtures":{"x":1}}`, "fixtures"},
	} {
		d.refused("POST", c.path, c.body, refusal.InvalidRequest, c.says)
	}
	d.refused("POST", "/v1/run", `{"cells":["`+strings.Repeat(" ", 100000)+`"]}`, refusal.TooLarge, "maxBodyBytes")
	d.refused("GET", "/v2/run", "", refusal.NotFound, "/openapi.json")
	d.refused("GET", "/v1/run", "", refusal.MethodNotAllowed, "POST")
	if got := d.metric("cellblock_queue_seconds_count"); got != 0 {
		t.Errorf("%v bad requests got as far as admission", got)
	}
}

func TestServeStreamsPrints(t *testing.T) {
	d := startDaemon(t, daemonOptions{config: "{" + patientLimits + "}"})
	stream := func(path, body string) (*bufio.Scanner, func() error) {
		response, err := d.send(t.Context(), "POST", path, body, "Accept", "application/x-ndjson")
		if err != nil {
			t.Fatal(err)
		}
		return bufio.NewScanner(response.Body), response.Body.Close
	}
	expect := func(lines *bufio.Scanner, starts ...string) {
		t.Helper()
		doc, _ := serviceDocument()
		for _, want := range starts {
			var event any
			if !lines.Scan() || !strings.HasPrefix(lines.Text(), want) || json.Unmarshal(lines.Bytes(), &event) != nil {
				t.Fatalf("got the line %q, want %s", lines.Text(), want)
			}
			if err := doc.Components.Schemas["Event"].Value.VisitJSON(event); err != nil {
				t.Error(err)
			}
		}
	}
	// The second cell never ends, so these can only have come as they happened.
	lines, hangUp := stream("/v1/run", `{"cells":["console.log('one')","console.log('two'); for(;;);"]}`)
	expect(lines, `{"event":"print","text":"one\n"}`, `{"event":"frame","frame":{"frame":0`, `{"event":"print","text":"two\n"}`)
	_ = hangUp()
	d.untilMetric(`cellblock_frames_total{reason="cancelled",type="killed"}`, 1)
	d.untilMetric("cellblock_workers", 0)

	lines, _ = stream("/v1/run", `{"cells":["1"]}`)
	expect(lines, `{"event":"frame"`, `{"event":"result","result":{"frames":[`)

	run := d.open("")
	lines, _ = stream(run+"/cells", `{"source":"console.log('three'); for(;;);"}`)
	expect(lines, `{"event":"print","text":"three\n"}`)
	d.ok("POST", run+"/cancel", "")
	expect(lines, `{"event":"result","result":{"id":`)
}

func TestServeRendersArtifacts(t *testing.T) {
	d := startDaemon(t, daemonOptions{args: []string{"--render-pool", "1"}})
	// The kit may have to be installed first.
	d.client.Timeout = 10 * time.Minute
	a := d.ok("POST", "/v1/smoke", `{"source":"export default () => <p>{null.x}</p>","name":"a.tsx","limits":{"timeMs":30000}}`)
	if !strings.Contains(a.body, `"file":"a.tsx","status":"failed","phase":"render"`) {
		t.Errorf("got %s", a.body)
	}
	a = d.ok("POST", "/v1/smoke", `{"source":"export default () => null","failOn":["blank-page"],"limits":{"timeMs":30000}}`)
	if !strings.Contains(a.body, `"status":"failed"`) || !strings.Contains(a.body, `"findings":[{"kind":"blank-page"`) {
		t.Errorf("got %s", a.body)
	}
	d.untilMetric(`cellblock_pool_waiting{pool="smoke"}`, 1)
	hits := d.metric(`cellblock_pool_hits_total{pool="smoke"}`)
	a = d.ok("POST", "/v1/smoke", `{"source":"export default () => <p>hi</p>","markup":true,"limits":{"timeMs":30000}}`)
	if !strings.Contains(a.body, `"status":"ok"`) || !strings.Contains(a.body, "<p>hi</p>") {
		t.Errorf("got %s", a.body)
	}
	if d.metric(`cellblock_pool_hits_total{pool="smoke"}`) != hits+1 {
		t.Error("the render did not use the waiting worker")
	}
}
