package integration

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

const mcpFlows = `"flows":{"echo":{"command":"cat","description":"Says it back.",
	"input":{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}}}`

func connectMCP(t *testing.T, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

// RoundTrip signs a request with the daemon client's token.
func (d *daemon) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+d.token)
	return d.client.Transport.RoundTrip(request)
}

func (d *daemon) connectMCP() *mcp.ClientSession {
	return connectMCP(d.t, &mcp.StreamableClientTransport{Endpoint: d.url + "/mcp", HTTPClient: &http.Client{Transport: d}})
}

func callTool(t *testing.T, session *mcp.ClientSession, tool, arguments string, failed bool, says string) *mcp.CallToolResult {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatal(err)
	}
	if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != failed || !strings.Contains(text, says) {
		t.Errorf("%s %s: got %.400q (error: %v), want %q (error: %v)", tool, arguments, text, result.IsError, says, failed)
	}
	return result
}

func exerciseMCP(t *testing.T, session *mcp.ClientSession) {
	list, err := session.ListTools(t.Context(), nil)
	if err != nil || len(list.Tools) != 3 || list.Tools[0].Name != "execute" || list.Tools[2].Name != "smoke_render" {
		t.Fatalf("the tools are %+v, %v", list, err)
	}
	for _, want := range []string{"Says it back.", `call(flow: "echo"`, "word: string", "compute for 10m0s"} {
		if !strings.Contains(list.Tools[0].Description, want) {
			t.Errorf("the description lacks %q:\n%s", want, list.Tools[0].Description)
		}
	}
	execute := func(arguments string, failed bool, says string) *mcp.CallToolResult {
		t.Helper()
		return callTool(t, session, "execute", arguments, failed, says)
	}
	execute(`{"code":"const said = await ctx.call('echo', {word: 'hi'})"}`, false, "no prints")
	result := execute(`{"code":"console.log('so'); ctx.done(said.word as string)","lang":"ts"}`, false, "so\n\"hi\"")
	if frame, _ := json.Marshal(result.StructuredContent); !strings.Contains(string(frame), `"outcome":{"type":"complete","value":"hi"}`) {
		t.Errorf("the structured content is %s", frame)
	}
	execute(`{"code":"\nnull.x"}`, true, "TypeError at line 2")
	large := execute(`{"code":"ctx.done('x'.repeat(1e6))"}`, false, "only its start is shown")
	if frame, _ := json.Marshal(large.StructuredContent); !strings.Contains(string(frame), strings.Repeat("x", 1e6)) {
		t.Errorf("the structured content lacks the value: %.300s", frame)
	}
	callTool(t, session, "search_tools", `{"query":"say back"}`, false, "word: string")
	execute(`{}`, true, `"code" is required`)
	execute(`{"code":1}`, true, `"code" can't be a JSON number`)
	execute(`{"source":"1"}`, true, `unknown field "source"`)

	// Cancelling a call ends its frame, and keeps the realm.
	brief, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := session.CallTool(brief, &mcp.CallToolParams{Name: "execute", Arguments: map[string]any{"code": "for(;;);"}}); err == nil {
		t.Error("a runaway cell returned")
	}
	execute(`{"code":"said"}`, false, `{"word":"hi"}`)
	execute(`{"code":"typeof said","reset":true}`, false, "undefined")

	callTool(t, session, "smoke_render", `{"source":"export default () => <p>hi</p>"}`, false, `"status":"ok"`)
	callTool(t, session, "smoke_render", `{"source":"export default () => <p>{missing}</p>"}`, true, "missing is not defined")
	callTool(t, session, "smoke_render", `{"source":"export default () => import.meta.env.WORD","env":{"WORD":"hi"},
		"wrapper":"export default ({ children }) => <b>{children}</b>","markup":true}`, false, "<b>hi</b>")
	callTool(t, session, "smoke_render", `{"source":"export default ({ say }) => <p>{say()}</p>",
		"wrapper":"import { cloneElement } from 'react'; export default ({ children }) => cloneElement(children, { say: () => 'given' })","markup":true}`, false, "<p>given</p>")
}

func TestMCPOnStdio(t *testing.T) {
	cmd := testrig.Command(t, "mcp", "--config", testrig.File(t, "c.json", "{"+mcpFlows+","+patientLimits+"}"))
	session := connectMCP(t, &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Minute})
	exerciseMCP(t, session)
	if err := session.Close(); err != nil {
		t.Errorf("it did not end cleanly with its stdin: %v", err)
	}
}

func TestMCPMountedInServe(t *testing.T) {
	d := startDaemon(t, daemonOptions{tcp: true, config: `{` + patientLimits + `,"tenants":{
		"ann":{"token":"token-of-ann-0123456789","maxOpenRuns":2,` + mcpFlows + `},"bob":{"token":"token-of-bob-0123456789"}}}`})
	ann, bob := d.as("ann"), d.as("bob")
	first := ann.connectMCP()
	exerciseMCP(t, first)

	callTool(t, first, "execute", `{"code":"const mine = 1"}`, false, "")
	second := ann.connectMCP()
	callTool(t, second, "execute", `{"code":"typeof mine"}`, false, "undefined")
	callTool(t, bob.connectMCP(), "execute", `{"code":"ctx.done(ctx.flows)"}`, false, "{}")
	ann.refused("POST", "/mcp", "{}", refusal.TooManyRuns, "MCP sessions")
	d.refused("POST", "/mcp", "{}", refusal.Unauthorized, "")
	response, err := bob.send(t.Context(), "POST", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
		"Mcp-Session-Id", first.ID(), "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	if err != nil || response.StatusCode != http.StatusNotFound {
		t.Errorf("another tenant's session gave %+v, %v", response, err)
	}

	d.untilMetric("cellblock_open_runs", 3)
	second.Close()
	d.untilMetric("cellblock_open_runs", 2)
	ann.ok("DELETE", "/v1/runs/"+ann.ok("GET", "/v1/runs", "").Runs[0].ID, "")
	callTool(t, first, "execute", `{"code":"mine"}`, true, "all names are gone")
	callTool(t, first, "execute", `{"code":"1 + 1"}`, false, "2")

	d.signal(syscall.SIGTERM)
	if code := d.exitCode(); code != 0 {
		t.Errorf("with sessions open, it exited with %d", code)
	}
}
