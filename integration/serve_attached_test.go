package integration

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// attachDaemon returns the daemon, and the owner's end of its stdin.
func attachDaemon(t *testing.T, env ...string) (*daemon, io.Closer) {
	t.Helper()
	socket := socketPath(t)
	d := &daemon{t: t, cmd: testrig.Command(t, "serve", "--attached", "--pool", "1", "--listen", "unix:"+socket), exited: make(chan struct{})}
	d.cmd.Env = append(append(d.cmd.Env, "CELLBLOCK_TOKEN=meant-for-another-service"), env...)
	stdin, _ := d.cmd.StdinPipe()
	stdout, _ := d.cmd.StdoutPipe()
	if err := d.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var ready struct{ URL string }
	if line, _ := bufio.NewReader(stdout).ReadBytes('\n'); json.Unmarshal(line, &ready) != nil || ready.URL != "unix:"+socket {
		t.Fatalf("its first line is %q", line)
	}
	go func() {
		_ = d.cmd.Wait()
		close(d.exited)
	}()
	d.url, d.address, d.client = "http://cellblock", socket, &http.Client{Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) },
	}}
	return d, stdin
}

func TestAttachedDaemonEndsWithItsOwner(t *testing.T) {
	store := "CELLBLOCK_STATE=" + filepath.Join(t.TempDir(), "state")
	d, owner := attachDaemon(t, store)
	d.completes(d.ok("POST", "/v1/run", `{"cells":[{"source":"ctx.done(1)","limits":{"timeMs":900000}}],"limits":{"memoryBytes":536870912}}`), "1")
	d.refused("POST", "/v1/run", `{"cells":["1"],"limits":{"printBytes":1e9}}`, refusal.InvalidRequest, "printBytes")

	// A frame that waits for its client would hold an ordinary daemon's drain.
	run := d.open(`{"durable":true,"flows":{"ask":{"idempotent":true}}}`)
	d.feed(run, `ctx.done(await ctx.call("ask", 1))`)
	owner.Close()
	if code := d.exitCode(); code != 0 {
		t.Errorf("it exited with %d", code)
	}
	if _, err := os.Stat(filepath.Dir(d.address)); !os.IsNotExist(err) {
		t.Errorf("the socket's folder is left: %v", err)
	}

	// Another program's daemon leaves that frame alone, so the next owner can finish it.
	bystander, leave := attachDaemon(t, store)
	defer leave.Close()
	bystander.completes(bystander.ok("POST", "/v1/run", `{"cells":["ctx.done(2)"]}`), "2")
	next, leaveToo := attachDaemon(t, store)
	defer leaveToo.Close()
	next.completes(next.answer(run, next.ok("POST", run+"/wait", "").Calls[0], "7"), "7")
}

func TestAttachedDaemonServesNobodyElse(t *testing.T) {
	for says, args := range map[string][]string{
		"needs --listen unix:": {"--listen", "127.0.0.1:0"},
		`can't have "tenants"`: {"--listen", "unix:" + socketPath(t), "--config", testrig.File(t, "config.json", "{"+twoTenants+"}")},
	} {
		if r := testrig.CLI(t, append([]string{"serve", "--attached"}, args...)...); r.Code != 2 || !strings.Contains(r.Stderr, says) {
			t.Errorf("%v gave %d: %s", args, r.Code, r.Stderr)
		}
	}
}
