package integration

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
	"github.com/cellblock-run/cellblock/internal/testing/testpg"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

const durableWithFlows = `{"durable":true,"flows":{"ask":{},"pay":{"approval":true}}}`

func TestAnyHostServesAnyRun(t *testing.T) {
	t.Parallel()
	f := newFleet(t, testpg.URL(t), longLease, `"maxOpenRuns":8,`)
	hosts := []*daemon{f.start(), f.start(), f.start()}
	owner, other, front := hosts[0], hosts[1], f.balance(hosts...)
	step := func(name string, do func()) {
		if do(); t.Failed() {
			t.Fatal("in: ", name)
		}
	}
	run := owner.open(durableWithFlows)

	step("flows and approvals", func() {
		a := front.feed(run, "let n = await tools.ask(1); n += await tools.ask(2); return n + await tools.pay(3)")
		a = front.answer(run, front.calls(a, 1)[0], "10")
		if a = front.answer(run, front.calls(a, 1)[0], "20"); a.State != runs.Approval {
			t.Fatal(a.body)
		}
		a = front.ok("POST", run+"/approval", `{"approve":true,"key":"`+a.Frame.Outcome.Call.Key+`"}`)
		front.completes(front.answer(run, front.calls(a, 1)[0], "5"), "35")
		for _, host := range hosts {
			host.completes(host.ok("GET", run, ""), "35")
			host.completes(host.ok("GET", run+"/frames", ""), "35")
			host.as("bob").refused("GET", run, "", refusal.NotFound, "no such run")
			host.refused("POST", run+"/cells", `{"sauce":1}`, refusal.InvalidRequest, "sauce")
		}
	})

	step("files", func() {
		text := strings.Repeat("0123456789", 300_000)
		other.ok("PUT", run+"/files/a%20b%3F.txt", text)
		front.completes(front.feed(run, "return require('fs').statSync('a b?.txt').size"), "3000000")
		if got := other.ok("GET", run+"/files/a%20b%3F.txt", ""); got.body != text || len(got.header.Values("X-Content-Type-Options")) != 1 {
			t.Errorf("got %d bytes, %v", len(got.body), got.header)
		}
		if got := other.ok("GET", run+"/files/a%20b%3F.txt", "", "Range", "bytes=3-5").body; got != "345" {
			t.Error(got)
		}
	})

	step("a stream, a list and a cancel", func() {
		response, err := other.send(t.Context(), "POST", run+"/cells", cellBody("console.log('early'); await new Promise(r => setTimeout(r, 100000))"), "Accept", "application/x-ndjson")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		lines := bufio.NewScanner(response.Body)
		if lines.Scan(); !strings.Contains(lines.Text(), "early") {
			t.Fatal(lines.Text())
		}
		if listed := hosts[2].ok("GET", "/v1/runs", ""); listed.Runs[0].State != runs.Running {
			t.Error(listed.body)
		}
		if a := hosts[2].ok("POST", run+"/cancel", ""); a.Frame.Outcome.Reason != cell.KilledCancelled {
			t.Error(a.body)
		}
		if lines.Scan(); !strings.Contains(lines.Text(), `"event":"result"`) || !strings.Contains(lines.Text(), "cancelled") {
			t.Error(lines.Text())
		}
	})

	step("a repeat while the first is under way", func() {
		body := cellBody(f.post("held"), "return ++n")
		first := other.later("POST", run+"/cells", body, "Idempotency-Key", "k")
		other.until("the call is sent", func() bool { return f.count("held") == 1 })
		repeat := hosts[2].later("POST", run+"/cells", body, "Idempotency-Key", "k")
		hosts[2].refused("POST", run+"/cells", cellBody("1"), refusal.Conflict, "another body", "Idempotency-Key", "k")
		close(f.release)
		other.completes(first(), "31")
		if a := repeat(); a.header.Get("Idempotent-Replayed") != "true" || string(a.Frame.Outcome.Value) != "31" || f.count("held") != 1 {
			t.Error(a.body, f.count("held"))
		}
		if f.column(run, "epoch") != "1" || other.metric(`cellblock_forwards_total{result="answered"}`) < 1 {
			t.Error("the run changed hosts, or nothing was forwarded")
		}
	})

	step("a delete", func() {
		other.ok("DELETE", run, "")
		for _, host := range hosts {
			host.refused("GET", run, "", refusal.NotFound, "no such run")
		}
	})

	step("an opening that reaches every host at once", func() {
		answers := front.together("/v1/runs", durableWithFlows, "Idempotency-Key", "open")
		firsts := 0
		for _, a := range answers {
			if a.status != http.StatusCreated || a.ID != answers[0].ID {
				t.Errorf("got %d %s, beside the run %s", a.status, a.body, answers[0].ID)
			} else if a.header.Get("Idempotent-Replayed") == "" {
				firsts++
			}
		}
		if firsts != 1 {
			t.Errorf("%d were the first", firsts)
		}
		front.ok("DELETE", "/v1/runs/"+answers[0].ID, "")
	})

	step("the Python SDK", func() {
		front.python("balanced.py")
		for _, host := range hosts {
			for _, left := range host.ok("GET", "/v1/runs", "").Runs {
				host.ok("DELETE", "/v1/runs/"+left.ID, "")
			}
		}
	})

	step("maxOpenRuns", func() {
		var answers []func() served
		for range 12 {
			answers = append(answers, front.later("POST", "/v1/runs", `{"durable":true}`))
		}
		counts := map[refusal.Code]int{}
		for _, answer := range answers {
			counts[answer().Error.Code]++
		}
		if counts[""] != 8 || counts[refusal.TooManyRuns] != 4 {
			t.Error(counts)
		}
		other.refused("POST", "/v1/runs", `{}`, refusal.TooManyRuns, "maxOpenRuns")
	})
}

func TestAnIdleRunGoesToTheHostThatIsAsked(t *testing.T) {
	t.Parallel()
	f := newFleet(t, testpg.URL(t), longLease+`,"idleMs":20`, "")
	hosts := []*daemon{f.start(), f.start()}
	run := hosts[0].open(durableWithFlows)
	for n := 1; n <= 4; n++ {
		host := hosts[n%2]
		host.until("the run has no owner", func() bool { return f.owner(run) == "" })
		host.completes(host.insist("POST", run+"/cells", cellBody("globalThis.n ??= 0; return ++n"), "Idempotency-Key", fmt.Sprint(n)), fmt.Sprint(n))
		if host.metric(`cellblock_forwards_total{result="answered"}`) > 0 {
			t.Error("it was forwarded")
		}
	}
}

// The first host is made to lose the lease long before it would find out by renewing.
func TestAHostNeverAnswersFromAStaleCopy(t *testing.T) {
	t.Parallel()
	f := newFleet(t, testpg.URL(t), longLease, "")
	stale, other := f.start(), f.start()
	overtaken := func() string {
		run := stale.open(durableWithFlows)
		stale.completes(stale.feed(run, "let n = 1; return n"), "1")
		if err := testpg.Exec(f.store, "UPDATE cellblock.runs SET expires = now() WHERE address LIKE '%"+stale.address+"#%'"); err != nil {
			t.Fatal(err)
		}
		other.completes(other.feed(run, "require('fs').writeFileSync('new', 'x'); return ++n"), "2")
		if f.owner(run) != other.address {
			t.Fatal("the run was not taken over")
		}
		return run
	}
	run := overtaken()
	if listed := stale.ok("GET", "/v1/runs", ""); listed.Runs[0].Frames != 2 {
		t.Error(listed.body)
	}
	stale.completes(stale.ok("GET", run, ""), "2")
	stale.ok("GET", overtaken()+"/files/new", "")
	stale.completes(stale.feed(overtaken(), "return ++n"), "3")
	other.ok("DELETE", run, "")
	run = overtaken()
	other.ok("DELETE", run, "")
	stale.refused("GET", run, "", refusal.NotFound, "no such run")
	stale.untilMetric("cellblock_workers", 0)
}

func TestForwardingKeepsAUnixPeersIdentity(t *testing.T) {
	t.Parallel()
	f := newFleet(t, testpg.URL(t), longLease, fmt.Sprintf(`"uid":%d,`, os.Geteuid()))
	local := func() *daemon {
		return startDaemon(t, daemonOptions{config: f.config, args: []string{"--pool", "0", "--store", f.store}})
	}
	asked := local()
	if !strings.Contains(asked.log(), "only hosts on this machine") {
		t.Error(asked.log())
	}
	for _, owner := range []*daemon{f.start(), local()} {
		run := owner.open(durableWithFlows)
		asked.completes(asked.feed(run, "return 1"), "1")
		asked.as("bob").refused("GET", run, "", refusal.NotFound, "no such run")

		stranger := *owner
		stranger.token = ""
		for _, forged := range []string{"", fmt.Sprint(os.Geteuid()), fmt.Sprint(os.Geteuid(), " ", strings.Repeat("0", 64))} {
			stranger.refused("GET", run, "", refusal.Unavailable, "not meant for this process", "Cellblock-Forwarded", forged)
		}
		// The key that would let a client forge it is shown to nobody.
		_, key, _ := strings.Cut(f.column(run, "address"), "#")
		busy := testrig.CLI(t, "--store", f.store, "runs", "rm", "serve/ann/"+filepath.Base(run))
		if key == "" || !strings.Contains(busy.Stderr, owner.address) || strings.Contains(owner.log()+asked.log()+busy.Stderr, key) {
			t.Errorf("the key is %q, and the command said %+v", key, busy)
		}
	}
}

func TestForwardingOverTLS(t *testing.T) {
	t.Parallel()
	f := newFleet(t, testpg.URL(t), shortLease, "")
	secure := func(certificate, key []byte, env ...string) *daemon {
		d := startDaemon(t, daemonOptions{
			tcp: true, config: f.config, env: append(env, "CELLBLOCK_STORE="+f.store),
			args: []string{"--pool", "0", "--tls-cert", testrig.File(t, "cert.pem", string(certificate)), "--tls-key", testrig.File(t, "key.pem", string(key))},
		}).as("ann")
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(certificate)
		d.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
		return d
	}
	shared, sharedKey := newCertificate(t)
	own, ownKey := newCertificate(t)
	owner, twin := secure(shared, sharedKey), secure(shared, sharedKey)
	trusting, wary := secure(own, ownKey, "SSL_CERT_FILE="+testrig.File(t, "roots.pem", string(shared))), secure(own, ownKey)
	run := owner.open(durableWithFlows)
	for _, host := range []*daemon{twin, trusting} {
		host.completes(host.insist("POST", run+"/cells", cellBody("return 1")), "1")
	}
	wary.refused("POST", run+"/cells", cellBody("return 1"), refusal.Unavailable, "can't be reached")
	wary.until("it logs the cause", func() bool { return strings.Contains(wary.log(), "unknown authority") })
}

func TestServeRefusesABadAdvertise(t *testing.T) {
	t.Parallel()
	store := "postgres:///none?host=" + t.TempDir()
	for says, args := range map[string][]string{
		"give --store too":  {"--advertise", "http://127.0.0.1:1"},
		"no user, path or ": {"--advertise", "127.0.0.1:1", "--store", store},
		"too short":         {"--config", testrig.File(t, "config.json", `{"service":{"leaseMs":10}}`), "--store", store},
	} {
		if result := testrig.CLI(t, append([]string{"serve", "--listen", "unix:" + socketPath(t)}, args...)...); result.Code != 2 || !strings.Contains(result.Stderr, says) {
			t.Errorf("%q: %+v", args, result)
		}
	}
}
