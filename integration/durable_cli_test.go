package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/sqlite"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

func TestResumeCommand(t *testing.T) {
	r := newDurableRig(t)
	r.cli(0, []string{"no durable runs"}, "runs")
	r.cli(2, []string{`run "a": there is no such run`}, "resume", "a")
	r.cli(0, nil, "run", "-e", "1")
	if _, err := os.Stat(r.dir); err == nil {
		t.Fatal("the store was made with no durable run")
	}

	// The paths are relative, and the run is resumed from elsewhere.
	config := testrig.File(t, "flows.json", `{"flows": {"pay": {"command": ["cat"], "approval": true}}}`)
	r.must(os.Symlink("/bin/cat", filepath.Join(filepath.Dir(config), "cat")))
	first := r.command("run", "--id", "a", "--config", "flows.json", "--flow", "echo=./cat", "--clock=2030-01-02T00:00:00Z", "--calls", "2",
		"-e", `let n = await ctx.call("echo", 2); console.log("old"); ctx.park("waiting-input", "how many?")`, "-e", "n = 0")
	first.Dir = filepath.Dir(config)
	if got := testrig.Exec(t, first); got.Code != 4 || got.Stdout != "old\n" || !strings.Contains(got.Stderr, "supervisor resume a") {
		t.Fatalf("got %+v", got)
	}
	r.cli(2, []string{"already exists", "supervisor resume a"}, "run", "--id", "a", "-e", "1")
	r.cli(4, []string{"how many?"}, "resume", "a")
	r.cli(2, []string{"nothing is pending"}, "resume", "a", "--approve")
	pay := `ctx.done([await ctx.call("pay", {n}), await ctx.call("echo", new Date().getFullYear())])`
	r.cli(4, []string{"flow:  pay", `input: {"n":2}`, "--approve"}, "resume", "a", "-e", pay)
	r.cli(0, []string{"a  ", "waiting-approval"}, "runs", "list")
	r.cli(0, []string{"call 0: echo 2 -> 2", `call 0: pay {"n":2} -> awaits approval`}, "runs", "show", "a")
	r.cli(4, []string{"1 more of the cells did not run"}, "resume", "a", "-e", "n = 0")
	r.cli(2, []string{"not both"}, "resume", "a", "--approve", "--deny")
	if got := r.cli(4, nil, "resume", "a", "--approve", "-e", pay); got.Stdout != `[{"n":2},2030]`+"\n" {
		t.Fatalf("got %+v", got)
	}
	r.cli(0, []string{`"frame":2`, "capability_refused"}, "resume", "a", "--deny", "--json")
	r.cli(3, []string{"more than 2 calls"}, "resume", "a", "-e", `for (;;) await ctx.call("echo")`)

	r.must(os.Remove(config))
	r.cli(2, []string{"flows.json", "give --config or --flow"}, "resume", "a", "-e", "n")
	r.cli(0, []string{"2\n"}, "resume", "a", "--flow", "other=cat", "-e", `await ctx.call("other", n)`)

	var record cell.Record
	r.must(json.Unmarshal([]byte(r.cli(0, nil, "runs", "show", "a", "--json").Stdout), &record))
	if len(record.Frames) != 5 || record.Limits.Calls != 2 || len(record.Frames[0].Engine) != 64 || len(record.Frames[0].Image) != 64 {
		t.Fatalf("got %+v", record)
	}
	r.cli(0, []string{`{"id":"a",`}, "runs", "--json")
	r.cli(2, []string{"--older-than"}, "runs", "rm")
	r.cli(0, nil, "runs", "rm", "--older-than", "1d")
	r.cli(2, []string{"removed a", `run "b": there is no such run`}, "runs", "rm", "b", "a")
	r.cli(0, nil, "run", "--id", "a", "-e", "1")
	r.cli(0, []string{`"removed":true`}, "runs", "rm", "--older-than", "0s", "--json")

	files, _ := filepath.Glob(filepath.Join(r.dir, "*"))
	for _, path := range append(files, r.dir) {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is open to others, or %v", path, err)
		}
	}
}

func TestFullDiskLosesNothingAcknowledged(t *testing.T) {
	r := newDurableRig(t)
	args := []string{"run", "--id", "a", "--json", "--flow", "echo=cat", "-e", "let n = 0"}
	for range 100 {
		args = append(args, "-e", `await ctx.call("echo", "x".repeat(20000)); n++`)
	}
	cmd := r.command(args...)
	// RLIMIT_FSIZE stands in for the disk.
	limited := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `ulimit -f 1000 && exec "$@"`, "sh"}, cmd.Args...)...)
	limited.Env = cmd.Env
	got := testrig.Exec(t, limited)
	shown := len(got.Frames(t))
	if got.Code != 5 || !strings.Contains(got.Stderr, "the disk is full") || shown < 2 {
		t.Fatalf("got %d frames, exit code %d and %s", shown, got.Code, got.Stderr)
	}
	record := r.record("a")
	if len(record.Frames) < shown || record.Frames[shown-1].Outcome == nil {
		t.Fatalf("%d frames were shown, and the record is %+v", shown, record.Run)
	}
	r.cli(0, []string{fmt.Sprintf("[%d]", len(record.Frames)-1)}, "resume", "a", "-e", "ctx.done([n])")
}

func TestDamagedStoreIsNamedAndLeftAlone(t *testing.T) {
	r := newDurableRig(t)
	for _, id := range []string{"changed", "gap", "tail", "whole"} {
		r.cli(0, nil, "run", "--id", id, "--flow", "echo=cat", "-e", `let n = await ctx.call("echo", 1)`)
	}
	r.sql("UPDATE entries SET data = CAST('2' AS BLOB) WHERE run = 1 AND kind = 'result'")
	r.sql("DELETE FROM entries WHERE run = 2 AND kind = 'call'")
	r.sql("DELETE FROM entries WHERE run = 3 AND kind IN ('call', 'result', 'end')")
	r.cli(5, []string{"is damaged", `entry 4 of run "changed" fails its checksum`}, "resume", "changed")
	r.cli(5, []string{`entry 3 of run "gap" is missing`}, "runs", "show", "gap")
	r.cli(5, []string{`entry 3 of run "tail" is missing`}, "resume", "tail")
	r.cli(0, nil, "runs", "rm", "changed")
	r.cli(0, []string{"[1]"}, "resume", "whole", "-e", "[n]")

	r.sql("PRAGMA user_version = 99")
	r.cli(5, []string{"schema version 99", "use a newer one"}, "runs")
	r.sql("PRAGMA user_version = 3")

	path := filepath.Join(r.dir, sqlite.File)
	sound, err := os.ReadFile(path)
	r.must(err)
	for _, damaged := range []string{"not a database" + string(sound[14:]), string(sound[:5000]), string(sound[:4096]) + strings.Repeat("\xff", len(sound)-4096)} {
		r.must(os.WriteFile(path, []byte(damaged), 0o600))
		r.cli(5, []string{path + " is damaged"}, "resume", "whole", "-e", "n")
		r.cli(5, []string{path + " is damaged"}, "run", "--id", "new", "-e", "1")
		if after, _ := os.ReadFile(path); string(after) != damaged {
			t.Fatal("the damaged file was changed")
		}
	}
	r.cli(0, nil, "run", "-e", "1")

	r.dir = filepath.Join(path, "under-a-file")
	r.cli(5, []string{"set CELLBLOCK_STATE"}, "run", "--id", "new", "-e", "1")
}

func (r *durableRig) useFixture(name string) {
	fixture, err := os.ReadFile(filepath.Join("testdata", name, sqlite.File))
	r.must(err)
	r.must(os.MkdirAll(r.dir, 0o700))
	r.must(os.WriteFile(filepath.Join(r.dir, sqlite.File), fixture, 0o600))
}

// This fixture is the first release's too. Its frames were cut inside our own built-ins.
func TestFormat1RunsKeepTheirBuiltins(t *testing.T) {
	r := newDurableRig(t)
	r.useFixture("store-v1-builtins")
	for id, expression := range map[string]string{"builtins": "[n, seen()]", "memory": "n"} {
		frames := r.record(id).Frames
		r.wantValue(r.resume(id), expression, string(frames[len(frames)-1].Outcome.Value))
	}
}

// The fixture was written by the first version of the store. Never write it again.
func TestStoredFixtureResumes(t *testing.T) {
	r := newDurableRig(t)
	r.useFixture("store-v1")
	run, err := r.tryResume("orders", cellblock.ResumeOptions{Secrets: []string{"fixture-secret"}})
	r.must(err)
	if got := r.finish(run, cellblock.Approve); got.Index != 36 || string(got.Outcome.Value) != `{"total":42}` || got.Prints != "paid\n" {
		t.Fatalf("got %+v", got)
	}
	r.wantValue(run, `[total, count, token.length, began, luck, await ctx.call("once", ctx.input, {at: pin})]`,
		`[42,32,14,1893456000000,468280,{"unit":7}]`)
	if got := r.finish(r.resume("orphan"), cellblock.Undecided); string(got.Outcome.Value) != `[1,"flow_failed"]` {
		t.Fatalf("got %+v", got)
	}
	r.wantSent(`pay {"total":42}`, `once {"unit":7}`)

	r.wantValue(r.resume("cut"), "spins", string(r.record("cut").Frames[1].Outcome.Value))
	r.cli(0, []string{"[1,2]"}, "resume", "cli", "-e", `[n, await ctx.call("echo", 2)]`)
}
