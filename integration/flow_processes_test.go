package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// shellProgram is a config file's entry for a script that runs in dir.
func shellProgram(dir, script string) string {
	entry, _ := json.Marshal(map[string]any{"command": []string{"sh", "-c", script}, "cwd": dir})
	return string(entry)
}

func TestNoProgramOutlivesAKilledSupervisor(t *testing.T) {
	t.Parallel()
	// A child, a daemon with no group, parent or mark, and the program.
	const script = `rest='echo $$ >> pids; exec sleep 1000'; sh -c "$rest" & (env -i setsid sh -c "$rest" &); eval "$rest"`
	for _, key := range []string{"flows", "mcpServers"} {
		t.Run(key, func(t *testing.T) {
			dir := t.TempDir()
			config := testrig.File(t, "config.json", fmt.Sprintf(`{%s,%q:{"f":%s}}`, patientLimits, key, shellProgram(dir, script)))
			cmd := testrig.Command(t, "run", "--config", config, "-e", `await ctx.call("f")`)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			await := func(what string, holds func() bool) {
				for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
					if time.Now().After(deadline) {
						t.Fatalf("gave up waiting for %s", what)
					}
				}
			}
			var pids []string
			await("three processes", func() bool {
				data, _ := os.ReadFile(filepath.Join(dir, "pids"))
				pids = strings.Fields(string(data))
				return len(pids) == 3
			})
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
			for _, pid := range pids {
				await("the end of process "+pid, func() bool { _, err := os.Stat("/proc/" + pid); return err != nil })
			}
		})
	}
}

// A reaper is the host's executable, whose own initialisers must not run in it.
func TestReaperTakesOverBeforePackageOS(t *testing.T) {
	t.Parallel()
	cmd := testrig.Command(t, "--help")
	cmd.Env = append(cmd.Env, "GODEBUG=inittrace=1")
	trace, _ := cmd.CombinedOutput()
	if before, _, ok := strings.Cut(string(trace), "init os @"); !ok || !strings.Contains(before, "/proctree/reaper @") {
		t.Errorf("the reaper is not among these: %s", before)
	}
}

func TestServeCapsATenantsCommands(t *testing.T) {
	t.Parallel()
	// Each fails if another holds the folder.
	alone := shellProgram(t.TempDir(), `mkdir held && sleep 0.05 && rmdir held && echo 1`)
	d := startDaemon(t, daemonOptions{config: `{` + patientLimits + `,"tenants":{"ann":{"token":"token-of-ann-0123456789","maxCommands":1,
		"flows":{"f":` + alone + `},"checkpoint":` + alone + `}}}`}).as("ann")
	answers := make(chan served)
	for i := range 6 {
		source := []string{`ctx.done(await ctx.call('f'))`, `ctx.done(+(await ctx.checkpoint()).checkpoint)`}[i%2]
		go func() { answers <- d.do("POST", "/v1/run", `{"cells":[{"source":"`+source+`"}]}`) }()
	}
	for range 6 {
		d.completes(<-answers, "1")
	}
}

func TestServeChargesATenantsCommands(t *testing.T) {
	t.Parallel()
	// The orphan ends after a second of CPU, and cat with it. ulimit -t counts ticks, and so comes early on a busy machine.
	burn := shellProgram(t.TempDir(), `(sh -c 'until read -r _ _ _ _ _ _ _ _ _ _ _ _ _ u s _ </proc/self/stat && [ $((u + s)) -ge 100 ]; do :; done' &) | cat`)
	d := startDaemon(t, daemonOptions{config: `{` + patientLimits + `,"tenants":{"ann":{"token":"token-of-ann-0123456789","operator":true,
		"flows":{"f":` + burn + `}}}}`}).as("ann")
	d.completes(d.ok("POST", "/v1/run", `{"cells":[{"source":"ctx.done(await ctx.call('f'))"}]}`), "null")
	if used := d.metric(`cellblock_tenant_cpu_seconds_total{tenant="ann"}`); used < 0.9 {
		t.Errorf("the tenant was charged %v s for a command that used 1 s", used)
	}
}
