package integration

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/app/server/jails"
)

// jailConfig gives ann a grant and more keys, bob the least grant, and cy none.
func jailConfig(grant, more string) string {
	return `{"tenants":{"ann":{"token":"token-of-ann-0123456789","jails":` + grant + more + `},
		"bob":{"token":"token-of-bob-0123456789","jails":{}},"cy":{"token":"token-of-cy-0123456789"}}}`
}

// grantedDaemon is known to a daemon as ann.
func grantedDaemon(t *testing.T, grant, more string) *daemon {
	t.Helper()
	return startDaemon(t, daemonOptions{config: jailConfig(grant, more), args: []string{"--pool", "0"}}).as("ann")
}

// hostTree makes files, and the folders that they need. A content that starts with "->" is a symlink's target.
func hostTree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o755)
		}
		if target, isLink := strings.CutPrefix(content, "->"); err == nil && isLink {
			err = os.Symlink(strings.ReplaceAll(target, "$D", dir), path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o644)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func decoded[T any](d *daemon, a served) (v T) {
	d.t.Helper()
	if err := json.Unmarshal([]byte(a.body), &v); err != nil {
		d.t.Fatalf("%v: %.300s", err, a.body)
	}
	return v
}

// openJail returns the path of a new jail.
func (d *daemon) openJail(body string) string {
	d.t.Helper()
	return d.ok("POST", "/v1/jails", body).header.Get("Location")
}

func (d *daemon) jailView(jail string) jails.View {
	d.t.Helper()
	return decoded[jails.View](d, d.ok("GET", jail, ""))
}

// shell is the body that starts a script, with more fields.
func shell(script, more string) string {
	argv, _ := json.Marshal([]string{"sh", "-c", script})
	return `{"argv":` + string(argv) + more + `}`
}

// startIn returns the path of a new process.
func (d *daemon) startIn(jail, body string) string {
	d.t.Helper()
	return d.ok("POST", jail+"/processes", body).header.Get("Location")
}

func (d *daemon) waitFor(process string) jails.ProcessView {
	d.t.Helper()
	return decoded[jails.ProcessView](d, d.ok("POST", process+"/wait", ""))
}

func (d *daemon) outputAt(process string, offset int64) jails.Output {
	d.t.Helper()
	return decoded[jails.Output](d, d.ok("GET", fmt.Sprintf("%s/output?offset=%d", process, offset), ""))
}

// ran is all that was read of a process.
type ran struct {
	jails.ProcessView
	stdout, stderr string
	dropped        int64
}

func (d *daemon) readAll(process string) (r ran) {
	d.t.Helper()
	texts := map[jails.Stream][]byte{}
	for out := (jails.Output{}); ; {
		out = d.outputAt(process, out.Next)
		for _, chunk := range out.Chunks {
			texts[chunk.Stream] = append(texts[chunk.Stream], chunk.Data...)
		}
		if r.dropped += out.Dropped; out.Process != nil {
			r.ProcessView, r.stdout, r.stderr = *out.Process, string(texts[jails.Stdout]), string(texts[jails.Stderr])
			return r
		}
	}
}

// scriptPrints checks all that a script writes to stdout.
func (d *daemon) scriptPrints(jail, script, want string) {
	d.t.Helper()
	if r := d.readAll(d.startIn(jail, shell(script, ""))); r.stdout != want {
		d.t.Errorf("%s: got %q, stderr %q and %+v; want %q", script, r.stdout, r.stderr, r.Outcome, want)
	}
}

// hostSees reports whether any process of the host has this argument.
func hostSees(argument string) bool {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range lines {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), "\x00"+argument+"\x00") {
			return true
		}
	}
	return false
}

// startSleeper starts a program with a child in a session of its own, which hostSees knows by mark.
func (d *daemon) startSleeper(jail string) (process, mark string) {
	d.t.Helper()
	mark = fmt.Sprintf("9999.%d", rand.Int64())
	process = d.startIn(jail, shell("(setsid sleep "+mark+" &); echo up; exec sleep 9999", ""))
	d.outputAt(process, 0)
	d.until("the child runs", func() bool { return hostSees(mark) })
	return process, mark
}
