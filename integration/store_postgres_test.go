package integration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/testing/testpg"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// moveTo makes the rig's supervisor that of a database.
func (r *durableRig) moveTo(url string) {
	r.sup = testrig.Open(r.T, func(o *cellblock.Options) { o.Store = url })
}

// copyFixture leaves the rig on a new database, which has a fixture's runs under other numbers.
func (r *durableRig) copyFixture(name, url string, ids ...string) {
	r.useFixture(name)
	r.cli(0, nil, "run", "--store", url, "--id", "first", "-e", "1")
	r.cli(0, []string{"copied " + strings.Join(ids, "\ncopied ")}, "runs", "copy", "--to", url)
	r.cli(0, []string{`{"id":"` + ids[0] + `","result":"present"}`}, "runs", "copy", "--to", url, "--json")
	for _, id := range ids {
		if here, there := r.cli(0, nil, "runs", "show", id, "--json"), r.cli(0, nil, "runs", "show", id, "--json", "--store", url); here != there {
			r.Fatalf("%s is %+v, and its copy %+v", id, here, there)
		}
	}
	r.moveTo(url)
}

func TestPostgres(t *testing.T) {
	server := testpg.Own(t)
	for name, test := range map[string]func(*durableRig, string){
		"format 1 is copied": copiesFormat1, "format 2 is copied": copiesFormat2, "copy says what it left": copyReports,
		"the password is not shown": hidesThePassword, "a paused owner sends nothing": fencesAPausedOwner, "schema 1 opens": opensSchema1,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newDurableRig(t), server.URL(t))
		})
	}
}

func copiesFormat1(r *durableRig, url string) {
	r.copyFixture("store-v1", url, "orders", "orphan", "cut", "cli")
	run, err := r.tryResume("orders", cellblock.ResumeOptions{Secrets: []string{"fixture-secret"}})
	r.must(err)
	if got := r.finish(run, cellblock.Approve); got.Index != 36 || string(got.Outcome.Value) != `{"total":42}` {
		r.Fatalf("got %+v", got)
	}
	r.wantValue(run, "[total, count, token.length, began, luck]", "[42,32,14,1893456000000,468280]")
	if got := r.finish(r.resume("orphan"), cellblock.Undecided); string(got.Outcome.Value) != `[1,"flow_failed"]` {
		r.Fatalf("got %+v", got)
	}
	r.wantSent(`pay {"total":42}`)
	r.wantValue(r.resume("cut"), "spins", string(r.record("cut").Frames[1].Outcome.Value))
	r.cli(0, []string{"[1,2]"}, "resume", "cli", "--store", url, "-e", `[n, await ctx.call("echo", 2)]`)
}

func copiesFormat2(r *durableRig, url string) {
	r.copyFixture("store-v2", url, "clocks", "approval", "orphan", "cuts", "files")
	r.wantValue(r.resume("cuts"), "[turns, made]", "[774,3616]")
	r.wantValue(r.resume("files"), `["in/a.csv", "b.csv", "/tmp/note"].map(name => fs.readFileSync(name, "utf8"))`, `["new","tea,3\njam,5\n","n"]`)
	r.finish(r.resume("approval"), cellblock.Approve)
	r.wantSent("pay 5")
}

// The dump is of a database that the first build with schema 1 filled. Never write it again.
func opensSchema1(r *durableRig, url string) {
	dump, err := os.ReadFile("testdata/store-postgres-v1/dump.sql")
	r.must(err)
	r.must(testpg.Exec(url, string(dump)))
	r.moveTo(url)
	resumesForks(r, func() { r.must(testpg.Exec(url, "DELETE FROM cellblock.snapshots")) }, "--store", url)
}

func copyReports(r *durableRig, url string) {
	r.cli(2, []string{"there is no SQLite store in " + r.dir}, "runs", "copy", "--to", url)
	r.cli(2, []string{"give the database as --to"}, "runs", "copy")
	r.start(cellblock.RunOptions{ID: "busy"})
	r.start(cellblock.RunOptions{ID: "taken"}).Close()
	r.start(cellblock.RunOptions{ID: "free"}).Close()
	r.cli(0, nil, "run", "--store", url, "--id", "taken", "-e", "1")
	r.cli(2, []string{`run "busy": another owner has it open`, "as a different run", "copied free", "2 of 3 runs were not copied"}, "runs", "copy", "--to", url)
	r.cli(2, []string{"already there: free", `run "none": there is no such run`, "1 of 2"}, "runs", "copy", "none", "free", "--to", url)
}

func hidesThePassword(r *durableRig, url string) {
	// The flow shows its own variables, and its supervisor's arguments as a process list has them.
	script := testrig.File(r, "show", "#!/bin/sh\nread -r _ _ _ supervisor _ </proc/$PPID/stat\n"+
		"{ env; tr '\\0' ' ' </proc/$supervisor/cmdline; } >\"$0.out\"\necho 1\n")
	r.must(os.Chmod(script, 0o755))
	cmd := r.command("run", "--id", "a", "--store="+url, "--log-level", "debug", "--flow", "show="+script, "-e", `await ctx.call("show")`)
	cmd.Env = append(cmd.Env, "CELLBLOCK_STORE="+url)
	ran := testrig.Exec(r, cmd)
	seen, err := os.ReadFile(script + ".out")
	if err != nil || ran.Code != 0 || !strings.Contains(string(seen), "--store=postgres://xxx") {
		r.Fatalf("%v %+v %s", err, ran, seen)
	}
	cmd = r.command("runs", "show", "a", "--json")
	cmd.Env = append(cmd.Env, "CELLBLOCK_STORE="+url)
	record := testrig.Exec(r, cmd)
	all := fmt.Sprint(ran, string(seen), record,
		r.cli(5, []string{"does not exist"}, "runs", "--store", strings.Replace(url, "/test", "/missing", 1)),
		r.cli(2, []string{"not valid"}, "run", "-e", "1", "--store", url+"&connect_timeout=x"),
		r.cli(2, []string{"--to"}, "runs", "copy", url),
		r.cli(2, nil, "runs", url), r.cli(2, nil, "resume", url), r.cli(2, nil, "run", url))
	if record.Code != 0 || strings.Contains(all, testpg.Password) {
		r.Fatal(all)
	}
}

func fencesAPausedOwner(r *durableRig, url string) {
	// The first call waits for a line on a pipe, and each notes that it was made.
	script := testrig.File(r, "note", "#!/bin/sh\ncat >>\"$0.calls\"\n[ -p \"$0.go\" ] && read -r _ <\"$0.go\"\necho 1\n")
	r.must(errors.Join(os.Chmod(script, 0o755), syscall.Mkfifo(script+".go", 0o600)))
	paused := r.command("run", "--id", "a", "--store", url, "--flow", "once="+script, "-e", `const first = await ctx.call("once", 1); await ctx.call("once", 2); ctx.done(first)`)
	stderr, err := paused.StderrPipe()
	r.must(err)
	r.must(paused.Start())
	pipe, err := os.OpenFile(script+".go", os.O_WRONLY, 0)
	r.must(err)
	r.must(paused.Process.Signal(syscall.SIGSTOP))
	var status syscall.WaitStatus
	_, err = syscall.Wait4(paused.Process.Pid, &status, syscall.WUNTRACED, nil)
	r.must(errors.Join(err, os.Remove(script+".go"), pipe.Close()))

	r.moveTo(url)
	var run *cellblock.Run
	// The lease is made to lapse, in place of a wait. A renewal that was on its way may undo that.
	for err = cellblock.ErrRunBusy; errors.Is(err, cellblock.ErrRunBusy); run, err = r.tryResume("a", cellblock.ResumeOptions{}) {
		r.must(testpg.Exec(url, "UPDATE cellblock.runs SET expires = clock_timestamp()"))
	}
	r.must(err)
	r.must(paused.Process.Signal(syscall.SIGCONT))
	said, _ := io.ReadAll(stderr)
	_ = paused.Wait()
	calls, err := os.ReadFile(script + ".calls")
	if paused.ProcessState.ExitCode() != 5 || !strings.Contains(string(said), "lease on the run is gone") || strings.TrimSpace(string(calls)) != "1" {
		r.Fatalf("%s: %s; it called %q, %v", paused.ProcessState, said, calls, err)
	}
	if o := r.finish(run, cellblock.Undecided).Outcome; !strings.Contains(string(o.Value), "its effect is unknown") {
		r.Fatalf("got %+v", o)
	}
	r.wantSent("once 2")
}

func TestADatabaseThatIsAwayStopsOnlyDurableRuns(t *testing.T) {
	t.Parallel()
	server, r := testpg.Own(t), newDurableRig(t)
	url := server.URL(t)
	r.sup = testrig.Open(t, func(o *cellblock.Options) { o.Store, o.Lease = url, 200*time.Millisecond })
	r.flows["stop"] = cell.Flow{Run: func(context.Context, cell.Call) (json.RawMessage, error) {
		server.Crash()
		return json.RawMessage("1"), nil
	}}
	run := r.start(cellblock.RunOptions{ID: "a"})
	r.wantValue(run, `globalThis.n = await ctx.call("once", 1)`, "1")
	_, err := run.Eval(t.Context(), cell.Cell{Source: `await ctx.call("stop"); await ctx.call("once", n + 1)`})
	r.wantError(err, cellblock.ErrStoreAway, "can't be reached")
	run.Close()
	r.wantValue(r.start(cellblock.RunOptions{}), "1 + 2", "3")
	r.cli(0, []string{"3"}, "run", "--store", url, "-e", "1 + 2")
	r.cli(5, []string{"can't be reached"}, "resume", "a", "--store", url)

	r.must(server.Start())
	r.finish(r.resume("a"), cellblock.Undecided)
	r.wantSent("once 1", "once 2")
}
