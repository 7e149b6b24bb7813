package integration

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
	"github.com/cellblock-run/cellblock/internal/testing/testpg"
)

func (d *daemon) fork(run, body string, header ...string) string {
	d.t.Helper()
	return d.ok("POST", run+"/fork", body, header...).header.Get("Location")
}

func ownStore(t *testing.T, config string) *daemon {
	return startDaemon(t, daemonOptions{config: config, env: []string{"CELLBLOCK_STATE=" + t.TempDir()}})
}

func checkForks(t *testing.T, d *daemon, durable bool) {
	parent := d.open(fmt.Sprintf(`{"durable":%t,"profile":"standard","now":"2030-01-02T00:00:00Z","flows":{"price":{}},"metadata":{"user":"ada","plan":"none"}}`, durable))
	d.ok("PUT", parent+"/files/in", "given")
	first := d.feed(parent, "let total = await tools.price(1); return total")
	d.refused("POST", parent+"/fork", "", refusal.Conflict, `"calling"`, "Idempotency-Key", "k")
	d.completes(d.answer(parent, first.Calls[0], "3"), "3")
	d.as("bob").refused("POST", parent+"/fork", "", refusal.NotFound, "no such run")
	d.refused("POST", parent+"/fork", `{"seed":1}`, refusal.InvalidRequest, "has a seed")
	d.refused("POST", parent+"/fork", `{"metadata":{"":""}}`, refusal.InvalidRequest, "invalid metadata key")

	// Three at once, two of which are one request.
	const body = `{"metadata":{"plan":"a"}}`
	var asked []func() served
	for _, key := range []string{"k", "k", "other"} {
		asked = append(asked, d.later("POST", parent+"/fork", body, "Idempotency-Key", key))
	}
	a, repeat, b := asked[0](), asked[1](), asked[2]()
	if a.status != 201 || repeat.ID != a.ID || b.status != 201 || b.ID == a.ID || a.Durable != durable || a.Frames != 1 || a.State != runs.Idle ||
		a.Frame == nil || a.Metadata.String() != `{"plan":"a","user":"ada"}` {
		t.Fatalf("%s\n%s\n%s", a.body, repeat.body, b.body)
	}
	d.refused("POST", parent+"/fork", "", refusal.TooManyRuns, "maxOpenRuns")
	d.refused("POST", parent+"/fork", "{}", refusal.Conflict, "another body", "Idempotency-Key", "k")
	d.ok("DELETE", parent, "")
	for range 2 {
		if again := d.ok("POST", parent+"/fork", body, "Idempotency-Key", "k"); again.ID != a.ID || again.header.Get("Idempotent-Replayed") != "true" {
			t.Error(again.body)
		}
	}

	keys := []string{first.Calls[0].Key}
	for _, fork := range []string{"/v1/runs/" + a.ID, "/v1/runs/" + b.ID, d.fork("/v1/runs/"+a.ID, "")} {
		if file := d.ok("GET", fork+"/files/in", ""); file.body != "given" {
			t.Error(file.body)
		}
		calling := d.feed(fork, "total += await tools.price(2); return [total, new Date().toISOString().slice(0, 10)]")
		if key := calling.Calls[0].Key; len(calling.Calls) != 1 || slices.Contains(keys, key) {
			t.Fatalf("%s after %q", calling.body, keys)
		}
		keys = append(keys, calling.Calls[0].Key)
		d.completes(d.answer(fork, calling.Calls[0], "4"), `[7,"2030-01-02"]`)
		d.ok("DELETE", fork, "")
	}
	if left := d.ok("GET", "/v1/runs", ""); len(left.Runs) != 0 {
		t.Error(left.body)
	}
}

func TestForksOverHTTP(t *testing.T) {
	t.Parallel()
	d := ownStore(t, `{`+patientLimits+`,"tenants":{"ann":{"token":"token-of-ann-0123456789","maxOpenRuns":3},
		"bob":{"token":"token-of-bob-0123456789","maxKeptBytes":1000000,"maxStoredBytes":1000000}}}`).as("ann")
	checkForks(t, d, false)
	checkForks(t, d, true)

	bob, input := d.as("bob"), `"input":"`+strings.Repeat("x", 600_000)+`"}`
	bob.refused("POST", bob.open(`{`+input)+"/fork", "", refusal.TooManyRuns, "maxKeptBytes")
	bob.refused("POST", bob.open(`{"durable":true,`+input)+"/fork", "", refusal.TooManyRuns, "maxStoredBytes")
	if left := bob.ok("GET", "/v1/runs", ""); len(left.Runs) != 2 {
		t.Error(left.body)
	}
}

const withAdmin = `"tenants":{"root":{"token":"token-of-root-0123456789","admin":true},"ops":{"token":"token-of-ops-0123456789","operator":true},`

func TestForksAndAnAdminOnSeveralHosts(t *testing.T) {
	t.Parallel()
	f := newFleet(t, testpg.URL(t), longLease, `"maxOpenRuns":3,`)
	f.config = strings.Replace(f.config, `"tenants":{`, withAdmin, 1)
	one, two := f.start(), f.start()
	checkForks(t, f.balance(one, two), true)
	checkAdmin(t, one, two.as("root"), true)
}

// checkAdmin has root look at ann's runs.
func checkAdmin(t *testing.T, ann, root *daemon, durable bool) {
	parked := ann.open(`{"durable":true,"flows":{"pay":{"approval":true}},"metadata":{"order":"7"}}`)
	waiting := *ann.feed(parked, `await ctx.call("pay", {sum: 20})`).Frame.Outcome.Call
	busy := ann.open(fmt.Sprintf(`{"durable":%t,"flows":{"f":{}}}`, durable))
	call := ann.feed(busy, `await ctx.call("f", 1)`).Calls[0]
	ann.as("bob").open(`{"durable":true}`)

	var tenants []string
	for _, run := range root.ok("GET", "/v1/runs", "").Runs {
		tenants = append(tenants, run.Tenant)
	}
	if slices.Sort(tenants); fmt.Sprint(tenants) != "[ann ann bob]" || len(root.ok("GET", "/v1/runs?tenant=bob", "").Runs) != 1 {
		t.Errorf("the admin sees runs of %q", tenants)
	}
	for _, d := range []*daemon{root, ann} {
		var page struct{ Approvals []runs.Waiting }
		body := d.ok("GET", "/v1/approvals?meta.order=7", "").body
		if _ = json.Unmarshal([]byte(body), &page); len(page.Approvals) != 1 {
			t.Fatal(body)
		}
		if w := page.Approvals[0]; w.Run != path.Base(parked) || w.Tenant != "ann" || w.Call.Key != waiting.Key || string(w.Call.Input) != `{"sum":20}` {
			t.Error(body)
		}
	}
	if shown := root.ok("GET", busy, ""); shown.Tenant != "ann" || shown.State != runs.Calling || !strings.Contains(root.ok("GET", parked+"/frames", "").body, "sum") {
		t.Error(shown.body)
	}

	for request, body := range map[string]string{
		"POST " + parked + "/approval": `{"approve":true,"key":"` + waiting.Key + `"}`, "POST " + busy + "/results": `{"results":[{"key":"` + call.Key + `","value":1}]}`,
		"POST " + parked + "/cells": `{"source":"1"}`, "POST " + parked + "/wait": "", "POST " + parked + "/fork": "", "DELETE " + parked: "",
		"GET " + parked + "/files": "", "GET " + parked + "/files/a": "", "PUT " + parked + "/files/a": "a", "GET /v1/runs/none": "",
	} {
		method, target, _ := strings.Cut(request, " ")
		root.refused(method, target, body, refusal.NotFound, "no such run")
	}
	ops := root.as("ops")
	ops.refused("GET", busy, "", refusal.NotFound, "no such run")
	ops.refused("POST", busy+"/cancel", "", refusal.NotFound, "no such run")
	ops.refused("GET", "/v1/runs?tenant=ann", "", refusal.InvalidRequest, "Only an admin")
	if got := ops.ok("GET", "/v1/runs?limit=5", "").body + ops.ok("GET", "/v1/approvals", "").body; got != "{\"runs\":[]}\n{\"approvals\":[]}\n" {
		t.Error(got)
	}
	if strings.Contains(root.ok("GET", "/metrics", "").body, `tenant="ann"`) {
		t.Error("an admin has an operator's metrics")
	}

	if cancelled := root.ok("POST", busy+"/cancel", ""); cancelled.Frame == nil || cancelled.Frame.Outcome.Type != "killed" || ann.ok("GET", parked, "").State != runs.Approval {
		t.Error(cancelled.body)
	}
	ann.until("the cancel is logged", func() bool {
		return strings.Contains(ann.log(), `"tenant":"root","action":"cancel","owner":"ann","run":"`+path.Base(busy))
	})
}

func TestAnAdminListsReadsAndCancels(t *testing.T) {
	t.Parallel()
	config := `{` + patientLimits + `,` + strings.Replace(twoTenants, `"tenants":{`, withAdmin, 1) + `}`
	d := ownStore(t, config)
	checkAdmin(t, d.as("ann"), d.as("root"), false)

	run := d.as("ann").open("")
	d.reload(strings.NewReplacer(`"admin":true`, `"admin":false`, `"operator":true`, `"admin":true`).Replace(config))
	d.as("root").refused("GET", run, "", refusal.NotFound, "no such run")
	d.as("ops").ok("GET", run, "")
}

func TestRunsAreListedInPages(t *testing.T) {
	t.Parallel()
	const secret, odd = "hunter2-hunter2", "a&b=c d+é;"
	d := ownStore(t, `{"tenants":{"ann":{"token":"token-of-ann-0123456789","flows":{"f":{"command":["cat"],"env":{"TOKEN":"`+secret+`"}}}}}}`).as("ann")
	plain := d.open("")
	if body := d.ok("GET", "/v1/runs?unknown=%zz", "").body; strings.Contains(body, "metadata") || strings.Contains(body, "tenant") || strings.Contains(body, "next") {
		t.Errorf("a released client gets %s", body)
	}
	var all []string
	for n := range 7 {
		run := d.ok("POST", "/v1/runs", fmt.Sprintf(`{"durable":%t,"metadata":{"group":%q,"n":"%d","note":%q}}`, n%3 > 0, odd, n, secret))
		if all = append(all, run.ID); run.Metadata.Map()["note"] != "[redacted]" {
			t.Error(run.body)
		}
	}
	// Each page's runs are deleted before the next is asked for, its cursor's own among them.
	var listed []runs.Summary
	for cursor, pages := "", 1; ; pages++ {
		page := d.ok("GET", "/v1/runs?limit=2&meta.group="+url.QueryEscape(odd)+"&cursor="+cursor, "")
		for _, run := range page.Runs {
			if listed = append(listed, run); pages > 1 {
				d.ok("DELETE", "/v1/runs/"+run.ID, "")
			}
		}
		var more struct{ Next string }
		if _ = json.Unmarshal([]byte(page.body), &more); more.Next == "" != (pages == 4) {
			t.Fatalf("page %d is %s", pages, page.body)
		} else if cursor = more.Next; cursor == "" {
			break
		}
	}
	lacking := slices.DeleteFunc(all, func(id string) bool {
		return slices.ContainsFunc(listed, func(run runs.Summary) bool { return run.ID == id })
	})
	if len(listed) != 7 || len(lacking) > 0 || !slices.IsSortedFunc(listed, func(a, b runs.Summary) int { return a.Created.Compare(b.Created) }) {
		t.Errorf("%+v lacks %q", listed, lacking)
	}
	if one := d.ok("GET", "/v1/runs?meta.n="+listed[0].Metadata.Map()["n"], ""); len(one.Runs) != 1 || one.Runs[0].ID != listed[0].ID {
		t.Error(one.body)
	}
	for query, says := range map[string]string{
		"limit=0": "from 1 to 1000", "limit=1001": "from 1 to 1000", "cursor=!": `"next"`, "meta.a=1&meta.a=2": "more than once",
		"meta.=1": "invalid metadata key", "meta.a=%zz": "Percent-encode", "meta.a=%00": "NUL",
	} {
		d.refused("GET", "/v1/runs?"+query, "", refusal.InvalidRequest, says)
	}
	d.refused("POST", "/v1/runs", `{"metadata":{"a":1}}`, refusal.InvalidRequest, "must be a string")
	d.refused("POST", plain+"/fork", `{"metadata":{"a":"`+strings.Repeat("x", 513)+`"}}`, refusal.InvalidRequest, "cap of 512")
}
