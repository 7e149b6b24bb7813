package integration

import (
	"bufio"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
	"github.com/cellblock-run/cellblock/internal/shared/procfs"
	"github.com/cellblock-run/cellblock/internal/testing/testpg"
)

// heldCell waits for the site, goes on whatever it is told, and has one more effect.
func (f *fleet) heldCell() string {
	return cellBody("console.log('begun');", f.post("held"), f.post("after"), "return 'ended'")
}

func (f *fleet) wantEachOnce() {
	f.Helper()
	if f.count("held") != 1 || f.count("after") != 1 {
		f.Errorf("the site got the calls %d and %d times", f.count("held"), f.count("after"))
	}
}

func TestADeadHostsRunsAreTakenUp(t *testing.T) {
	t.Parallel()
	f := newFleet(t, testpg.URL(t), shortLease, "")
	dying, other := f.start(), f.start()
	unwatched, idle, calling := dying.open(durableWithFlows), dying.open(durableWithFlows), dying.open(durableWithFlows)
	dying.feed(idle, "let n = 1")
	call := dying.calls(other.feed(calling, "return tools.ask(1)"), 1)[0]
	waiting := other.later("POST", unwatched+"/cells", f.heldCell(), "Idempotency-Key", "k")
	other.until("the call is sent", func() bool { return f.count("held") == 1 })
	dying.signal(syscall.SIGKILL)
	if a := waiting(); a.Error.Code != refusal.Unavailable {
		t.Errorf("a request that was under way got %d %s", a.status, a.body)
	}
	<-dying.exited

	// It has no key, and needs none: the dead host can't have seen it.
	other.completes(other.feed(idle, "return ++n"), "2")

	// This client has seen no sign of the death.
	if a := other.insist("POST", calling+"/wait", `{"working":["`+call.Key+`"]}`); a.State != runs.Interrupted {
		t.Errorf("the frame went on without a result that is still to come: %s", a.body)
	}
	other.completes(other.answer(calling, call, "7"), "7")

	other.until("the frame that nobody asked for has ended", func() bool { return f.column(unwatched, "state") == "complete" })
	other.completes(other.insist("POST", unwatched+"/cells", f.heldCell(), "Idempotency-Key", "k"), `"ended"`)
	f.wantEachOnce()
}

func TestAnSDKSessionOutlivesItsHost(t *testing.T) {
	t.Parallel()
	f := newFleet(t, testpg.URL(t), shortLease, "")
	dying, other := f.start(), f.start()
	run := dying.ok("POST", "/v1/runs", `{"durable":true}`).ID
	f.balance(dying, other).python("balanced_death.py", run, strconv.Itoa(dying.cmd.Process.Pid))
}

func TestAPausedHostLosesItsRunsAndSendsNothing(t *testing.T) {
	t.Parallel()
	f := newFleet(t, testpg.URL(t), shortLease, "")
	paused, other := f.start(), f.start()
	run, idle, spinning := paused.open(durableWithFlows), paused.open(durableWithFlows), paused.open(durableWithFlows)
	paused.feed(idle, "let n = 1")
	direct := paused.later("POST", spinning+"/cells", cellBody(f.post("sleeps"), "await new Promise(r => setTimeout(r, 100000))"))
	response, err := other.send(t.Context(), "POST", run+"/cells", f.heldCell(), "Accept", "application/x-ndjson")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	other.until("the calls are sent", func() bool { return f.count("held") == 1 && f.count("sleeps") == 1 })
	paused.signal(syscall.SIGSTOP)
	other.until("it has stopped", func() bool { return isStopped(paused.cmd.Process.Pid) })

	// The paused host has this request's headers when it wakes, but never its body.
	other.completes(other.feed(idle, "return ++n"), "2")
	var last string
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		last = lines.Text()
	}
	if !strings.Contains(last, `"event":"error"`) || !strings.Contains(last, `"unavailable"`) {
		t.Errorf("the stream ended with %s", last)
	}
	other.completes(other.insist("POST", run+"/wait", ""), `"ended"`)
	other.until("the last run is taken", func() bool { return f.owner(spinning) == other.address })

	close(f.release)
	paused.signal(syscall.SIGCONT)
	if a := direct(); a.Error.Code != refusal.Unavailable {
		t.Errorf("a request that waited there got %d %s", a.status, a.body)
	}
	paused.until("its workers are gone", func() bool {
		return paused.metric("cellblock_open_runs") == 0 && len(workersOfSupervisor(paused.cmd.Process.Pid)) == 0
	})
	paused.completes(paused.insist("POST", idle+"/cells", cellBody("return ++n"), "Idempotency-Key", "k"), "3")
	f.wantEachOnce()
}

func TestADrainingHostGivesUpItsLeases(t *testing.T) {
	t.Parallel()
	f := newFleet(t, testpg.URL(t), longLease, "")
	draining, other := f.start(), f.start()
	idle, calling, held := draining.open(durableWithFlows), draining.open(durableWithFlows), draining.open(durableWithFlows)
	draining.feed(idle, "let n = 1")
	call := draining.calls(draining.feed(calling, "return tools.ask(1)"), 1)[0]
	waiting := other.later("POST", held+"/cells", f.heldCell())
	other.until("the call is sent", func() bool { return f.count("held") == 1 })
	draining.signal(syscall.SIGTERM)
	draining.until("it drains", func() bool { return strings.Contains(draining.log(), `"draining"`) })

	other.completes(other.feed(idle, "return ++n"), "2")
	draining.refused("GET", idle, "", refusal.Draining, "shutting down")
	other.completes(other.answer(calling, call, "7"), "7")
	other.completes(other.feed(calling, "return 8"), "8")
	if f.owner(calling) != other.address || f.owner(held) != draining.address {
		t.Errorf("the owners are %s and %s", f.owner(calling), f.owner(held))
	}
	close(f.release)
	other.completes(waiting(), `"ended"`)
	if code := draining.exitCode(); code != 0 || f.owner(held) != "" {
		t.Errorf("it exited with %d, and left the owner %q", code, f.owner(held))
	}
	f.wantEachOnce()
}

func TestServeWhileTheDatabaseIsAway(t *testing.T) {
	t.Parallel()
	database := testpg.Own(t)
	f := newFleet(t, database.URL(t), shortLease, "")
	early := f.start()
	idle, calling, held := early.open(durableWithFlows), early.open(durableWithFlows), early.open(durableWithFlows)
	early.feed(idle, "let n = 1")
	call := early.calls(early.feed(calling, "return tools.ask(1)"), 1)[0]
	waiting := early.later("POST", held+"/cells", f.heldCell(), "Idempotency-Key", "k")
	// This frame has nothing to write, so it does not meet the fault by itself.
	sleeps := early.open(durableWithFlows)
	sleeping := early.later("POST", sleeps+"/cells", cellBody("await new Promise(r => setTimeout(r, 200000))"))
	early.until("both have begun", func() bool { return f.count("held") == 1 && f.column(sleeps, "frames") == "1" })

	database.Stop()
	close(f.release)
	late := f.start()
	result := `{"results":[{"key":"` + call.Key + `","value":7}]}`
	refused := []func() served{waiting, sleeping}
	for _, host := range []*daemon{early, late} {
		refused = append(refused, host.later("POST", "/v1/runs", durableWithFlows), host.later("GET", idle, ""), host.later("DELETE", idle, ""),
			host.later("POST", idle+"/cells", cellBody("n = 100")), host.later("POST", calling+"/results", result), host.later("GET", "/v1/runs", ""))
		host.ok("GET", "/healthz", "")
		host.completes(host.ok("POST", "/v1/run", `{"cells":["return 1"]}`), "1")
		passing := host.ok("POST", "/v1/runs", `{}`, "Idempotency-Key", "k").header.Get("Location")
		host.completes(host.feed(passing, "return 2"), "2")
		host.ok("DELETE", passing, "")
	}
	for n, answer := range refused {
		if a := answer(); a.status != http.StatusServiceUnavailable || a.Error.Code != refusal.Unavailable {
			t.Errorf("request %d got %d %s", n, a.status, a.body)
		}
	}
	if f.count("after") != 0 {
		t.Error("a call was sent that is not on record")
	}

	if err := database.Start(); err != nil {
		t.Fatal(err)
	}
	late.completes(late.insist("POST", idle+"/cells", cellBody("return ++n"), "Idempotency-Key", "k"), "2")
	late.completes(late.insist("POST", calling+"/results", result), "7")
	late.completes(late.insist("POST", held+"/cells", f.heldCell(), "Idempotency-Key", "k"), `"ended"`)
	f.wantEachOnce()
	if strings.Contains(early.log()+late.log(), testpg.Password) {
		t.Error("the log has the password")
	}
}

func isStopped(pid int) bool {
	status, err := procfs.Of(pid).Status()
	return err == nil && status.Stopped()
}
