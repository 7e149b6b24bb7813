package integration

import (
	"testing"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
)

func TestSecondFormatIsMigratedWhole(t *testing.T) {
	r := newDurableRig(t)
	r.useFixture("store-v2")
	const weigh = `SELECT (SELECT sum(crc + length(head) + ifnull(length(data), 0)) FROM entries) + (SELECT sum(crc + length(changes)) FROM files)
		+ (SELECT sum(run + length(data)) FROM run_chunks JOIN chunks USING (chunk)) + (SELECT sum(bytes + entries + updated_ms) FROM runs)`
	before, was := r.sql(weigh), r.sql("PRAGMA user_version")
	r.cli(0, []string{"clocks", "approval"}, "runs", "list")
	if version, after := r.sql("PRAGMA user_version"), r.sql(weigh); was != 2 || version != 3 || after != before {
		t.Errorf("version %d became %d, and its rows weigh %d and weighed %d", was, version, after, before)
	}
}

func TestFirstFormatIsMigratedWhole(t *testing.T) {
	r := newDurableRig(t)
	r.useFixture("store-v1")
	const weigh = "SELECT sum(crc + length(head) + ifnull(length(data), 0)) FROM entries"
	before := r.sql(weigh)
	if version := r.sql("PRAGMA user_version"); version != 1 || before == 0 {
		t.Fatalf("the fixture has version %d, and weighs %d", version, before)
	}

	names := []string{"orders", "orphan", "cut", "cli"}
	r.cli(0, names, "runs", "list")
	for _, name := range names {
		r.cli(0, []string{"frame 0"}, "runs", "show", name)
	}
	if version, after, runs := r.sql("PRAGMA user_version"), r.sql(weigh), r.sql("SELECT count(*) FROM runs"); version != 3 || after != before || runs != len(names) {
		t.Errorf("got version %d with %d runs, whose entries weigh %d and weighed %d", version, runs, after, before)
	}
	// TestStoredFixtureResumes resumes each of them.
}

// The fixture was written by the first build with format 2. Never write it again.
func TestSecondFormatResumes(t *testing.T) {
	r := newDurableRig(t)
	r.useFixture("store-v2")
	r.wantValue(r.resume("clocks"), "seen",
		`[1798523609686,0.1024506826799263,"3917c50d-bb88-401d-a92c-0ee029704cc0","call",10,20,30,"unknown_flow",54,"29.12.2026",12345678901234567890,true,"pay"]`)
	// Time cut one frame, and memory another, both inside our own built-ins.
	r.wantValue(r.resume("cuts"), "[turns, made]", "[774,3616]")
	r.wantValue(r.resume("files"), `[first, ...["in/a.csv", "b.csv", "/tmp/note"].map(name => fs.readFileSync(name, "utf8"))]`, `["tea,3\n","new","tea,3\njam,5\n","n"]`)

	id := string(r.record("approval").Frames[0].Calls[0].Input)
	for want, o := range map[string]cell.Outcome{
		`[3,"flow_failed"]`:   r.finish(r.resume("orphan"), cellblock.Undecided).Outcome,
		"[" + id + ",5,true]": r.finish(r.resume("approval"), cellblock.Approve).Outcome,
	} {
		if string(o.Value) != want {
			t.Errorf("got %+v, want %s", o, want)
		}
	}
	r.wantSent("pay 5")
}

// The fixture was written by the first build with format 3. Never write it again. "leaf" and "approval" are
// forks of a fork, both of whose ancestors were deleted. Only "leaf" has a snapshot.
func TestThirdFormatResumes(t *testing.T) {
	r := newDurableRig(t)
	r.useFixture("store-v3")
	resumesForks(r, func() { r.sql("DELETE FROM snapshots") })
}

// resumesForks holds a store to the runs of the format 3 fixture. flags name the store, unless it is the rig's own.
func resumesForks(r *durableRig, dropSnapshots func(), flags ...string) {
	const (
		state = `[drawn, ctx.input, ...["in/a.csv", "log"].map(name => fs.readFileSync(name, "utf8"))]`
		want  = `[[0.028242636614901118,"622b2750",0.6346327570696125,"23867650",0.05962359432029851,"2fd4466d"],"given","tea,3\n","rml"]`
	)
	r.cli(0, []string{`"metadata":{"plan":"é b","user":"ada"}`}, append([]string{"runs", "fork", "leaf", "new", "--json"}, flags...)...)
	r.wantValue(r.resume("new"), state, want)
	if leaf := r.record("leaf"); leaf.ForkOf != (cell.ForkPoint{Run: "middle", Frames: 35}) || leaf.Frames[0].Calls[0].Key != "I35RNWNAPK3OXVLI7SEIUM3CLT-0-0" {
		r.Errorf("%+v, %+v", leaf.ForkOf, leaf.Frames[0].Calls)
	}
	dropSnapshots()
	r.wantValue(r.resume("leaf"), state, want)

	frame, err := r.resume("approval").Decide(r.Context(), "L4DHIORQZ4YHB3RWDIHCUY6BIB-35-0", cell.Approval{Approve: true})
	if r.must(err); string(frame.Outcome.Value) != "[true,4]" {
		r.Errorf("%+v", frame.Outcome)
	}
	r.wantSent(`pay "7d08302a-3f0a-4aaa-9e69-032051ac42d3"`)

	// Both it and its parent have a seed, and a secret in a source.
	reseeded, err := r.tryResume("reseeded", cellblock.ResumeOptions{Secrets: []string{"hunter2-hunter2"}})
	r.must(err)
	r.wantValue(reseeded, "[drawn, word.length]", "[[0.17272426490461135,0.5924864957900537,true],15]")
}
