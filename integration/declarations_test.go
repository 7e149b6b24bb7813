package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/flow"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

type stamped struct {
	At time.Time `json:"at"`
}

type comment struct {
	stamped
	Text    string     `json:"text"`
	From    netip.Addr `json:"from"`
	Replies []comment  `json:"replies,omitempty"`
	Parent  *comment   `json:"parent"`
}

// randomSchema refers freely to the four definitions, and to the root.
func randomSchema(r *rand.Rand, depth int) string {
	sub := func() string { return randomSchema(r, depth-1) }
	refs := []string{"#", "#/$defs/Error", "#/$defs/string", "#/$defs/1-b", "#/$defs/Promise", "#/$defs/none"}
	if depth == 0 {
		return []string{`{"$ref":"` + refs[r.IntN(len(refs))] + `"}`, `{"$ref":"` + refs[r.IntN(len(refs))] + `"}`, `{"enum":[1,"a\u2028",{"b":[]}]}`, "false"}[r.IntN(4)]
	}
	forms := []string{
		`{"anyOf":[%s,%s]}`, `{"allOf":[%s,%s],"nullable":true}`, `{"properties":{"new":%s,"a b":%s},"required":["new"]}`,
		`{"type":"object","additionalProperties":%s,"not":%s}`, `{"type":"array","items":%s,"contains":%s}`, `{"type":"array","prefixItems":[%s,%s]}`,
	}
	return fmt.Sprintf(forms[r.IntN(len(forms))], sub(), sub())
}

func TestDeclarationsCarryResultTypesAndPassTsc(t *testing.T) {
	flows := cell.Catalog{
		"forum.thread": flow.Func("", func(context.Context, struct{}) (comment, error) { return comment{}, nil }),
		"tree":         {Output: json.RawMessage(`{"properties":{"size":{"type":"integer"},"kids":{"items":{"$ref":"#"}}},"required":["size","kids"]}`)},
		"picture":      {Output: json.RawMessage(`{"properties":{"$bytes":{"type":"string"}}}`)},
	}
	r := rand.New(rand.NewPCG(17, 0))
	for n := range 150 {
		def := func() string { return randomSchema(r, r.IntN(3)) }
		schema := fmt.Appendf(nil, `{"oneOf":[%s],"$defs":{"Error":%s,"string":%s,"1-b":%s,"Promise":%s}}`, def(), def(), def(), def(), def())
		flows[fmt.Sprint("random.get-", n)] = cell.Flow{Input: schema, Output: schema}
	}
	for profile, use := range map[cell.Profile]string{
		cell.Standard: `const thread = await tools.forum.thread(), tree = await tools.tree(), bytes: Uint8Array = await tools.picture();`,
		cell.Minimal:  `const thread = await ctx.call("forum.thread"), tree = await ctx.call("tree"); if ("ok" in thread || "ok" in tree) return;`,
	} {
		testrig.TypeCheck(t, flow.DeclarationsFor(profile, flows)+"async function use() {\n"+use+`
			const texts: (string | undefined)[] = [thread.replies?.[0].parent?.parent?.text, thread.at, thread.from];
			const size: number = tree.kids[0].kids[0].kids[0].size;
			// @ts-expect-error
			thread.parent?.parent?.missing;
			// @ts-expect-error
			tree.kids[0].kids[0].size.length;
		}`)
	}
}

func TestALargeCatalogIsSearchedAndCalled(t *testing.T) {
	flows := cell.Catalog{}
	for n := range 2000 {
		flows[fmt.Sprintf("area%d.get-item%d", n%40, n)] = cell.Flow{
			Description: strings.Repeat("Reads an item. ", 20), Output: json.RawMessage(`{"type":"string"}`),
			Run: func(_ context.Context, call cell.Call) (json.RawMessage, error) { return json.Marshal(call.Flow) },
		}
	}
	wide := flows["area0.get-item0"]
	wide.Description, wide.Output = "Refunds an invoice.", json.RawMessage(`{"const":"`+strings.Repeat("x", 1<<17)+`"}`)
	flows["billing.refund"] = wide
	sup := testrig.Open(t)
	start := func() *cellblock.Run {
		run, err := sup.Start(t.Context(), cellblock.RunOptions{Profile: cell.Standard, Flows: flows})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { run.Close() })
		return run
	}
	wantCompletions(t, start(), [][2]string{
		{`return tools.area7.get_item47()`, `"area7.get-item47"`},
		{`return [ctx.search("refund invoices")[0].name, ctx.search("item").length]`, `["billing.refund",20]`},
		{`return [Object.keys(tools).length, Object.keys(tools.area3).length, "get_item3" in tools.area3]`, `[41,50,true]`},
		{`return ctx.describe("area1.get_item1").includes("Promise<string>")`, "true"},
		{`return ctx.describe("billing.refund").includes("too long to declare")`, "true"},
		{`return tools.Refunds().catch(e => [e.code, e.message])`, `["unknown_flow","There is no flow named \"Refunds\". The nearest is \"billing.refund\"."]`},
	})

	// A later run shares what was prepared only as far as its flows read the same.
	wide.Run = func(context.Context, cell.Call) (json.RawMessage, error) { return json.RawMessage("2"), nil }
	flows["billing.refund"] = wide
	wantCompletions(t, start(), [][2]string{{`return tools.billing.refund()`, "2"}})
	wide.Input = json.RawMessage(`{"type":"string"}`)
	flows["billing.refund"] = wide
	wantCompletions(t, start(), [][2]string{{`return tools.billing.refund(1).catch(e => e.code)`, `"invalid_input"`}})
}

func TestADescribedResultTypeIsReplayed(t *testing.T) {
	r := newDurableRig(t)
	r.flows["typed"] = cell.Flow{Run: r.echo, Output: json.RawMessage(`{"type":"boolean"}`)}
	run := r.start(cellblock.RunOptions{ID: "run", Profile: cell.Standard})
	const result = `ctx.describe("typed").match(/Promise<(\w+)>/)[1]`
	testrig.Eval(t, run, "const before = "+result)
	run.Close()
	r.flows["typed"] = cell.Flow{Run: r.echo, Output: json.RawMessage(`{"type":"number"}`)}
	r.wantValue(r.resume("run"), "[before, "+result+"]", `["boolean","number"]`)
}

func TestServeDeclaresTheTenantsFlows(t *testing.T) {
	d := startDaemon(t, daemonOptions{tcp: true, config: `{"tenants":{
		"ann":{"token":"token-of-ann-0123456789","profile":"standard",` + mcpFlows + `},"bob":{"token":"token-of-bob-0123456789"}}}`})
	mustSay(t, d.as("ann").ok("GET", "/v1/declarations", "").body, "echo(input: {")
	mustSay(t, d.as("ann").ok("GET", "/v1/declarations?profile=minimal", "").body, `call(flow: "echo"`)
	mustSay(t, d.as("bob").ok("GET", "/v1/declarations", "").body, "There are no flows")
	d.as("ann").refused("GET", "/v1/declarations?profile=full", "", "invalid_request", "full")
	d.refused("GET", "/v1/declarations", "", "unauthorized", "")

	const own = `"flows":{"shop.price":{"description":"Of one item.","input":{"type":"string"},"output":{"type":"number"}}}`
	both := d.as("ann").ok("POST", "/v1/declarations", "{"+own+"}").body
	for _, want := range []string{"echo(input: {", "Of one item.", "price(input: string): Promise<number>"} {
		mustSay(t, both, want)
	}
	mustSay(t, d.as("ann").ok("POST", "/v1/declarations", `{"profile":"minimal",`+own+"}").body, `call(flow: "shop.price"`)
	mustSay(t, d.as("bob").ok("POST", "/v1/declarations", "{}").body, "There are no flows")
	d.as("ann").refused("POST", "/v1/declarations", `{"flows":{"echo":{}}}`, "invalid_request", "already")
	d.as("ann").refused("POST", "/v1/declarations", `{"flows":{"a":{"input":{"type":"text"}}}}`, "invalid_request", "text")
	d.as("ann").refused("POST", "/v1/declarations", `{"profile":"full"}`, "invalid_request", "full")
}
