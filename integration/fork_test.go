package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// fork names the fork only if its parent is durable.
func (r *durableRig) fork(parent *cellblock.Run, durable bool, options cellblock.ForkOptions) *cellblock.Run {
	r.Helper()
	if !durable {
		options.ID = ""
	}
	fork, err := parent.Fork(r.Context(), options)
	r.must(err)
	r.Cleanup(func() { fork.Close() })
	return fork
}

func TestAForkHasTheRealmAndItsOwnKeysAndRandomness(t *testing.T) {
	for _, mode := range []string{"memory", "memory snapshot", "memory seed", "durable", "durable snapshot", "durable seed", "durable snapshot seed"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			r, durable := newDurableRig(t), strings.Contains(mode, "durable")
			options := cellblock.RunOptions{Profile: cell.Standard, Input: []byte(`"given"`)}
			if durable {
				options.ID = "a"
			}
			if strings.Contains(mode, "seed") {
				options.Seed = new(uint64(7))
			}
			a := r.start(options)
			testrig.Done(r, a, `import fs from "fs"; import { nanoid } from "nanoid"; import { v4 } from "uuid"; import _ from "lodash"
				const kept = Math.random, drawn = []
				const draw = () => [Math.random(), kept(), crypto.randomUUID(), nanoid(), v4(), _.random(1e15)].map(String)
				async function step(text) { drawn.push(draw()); fs.appendFileSync("log", await tools.once(text)); return drawn.at(-1) }
				return step("a")`)
			for n := 0; strings.Contains(mode, "snapshot") && n < 40; n++ {
				testrig.Done(r, a, "for (let i = 0; i < 5e4; i++); return 0")
			}
			b, c := r.fork(a, durable, cellblock.ForkOptions{ID: "b"}), r.fork(a, durable, cellblock.ForkOptions{ID: "c"})
			r.kill(b, "draw()") // the first frame of a fork need not be one that is replayed

			seen := map[string]bool{}
			step := func(run *cellblock.Run, text string) {
				var values []string
				r.must(json.Unmarshal([]byte(testrig.Done(r, run, fmt.Sprintf("return step(%q)", text))), &values))
				for n, value := range append(values, r.received()[len(r.received())-1].Key) {
					if seen[value] {
						t.Errorf("value %d of %s, %s, was drawn before", n, text, value)
					}
					seen[value] = true
				}
			}
			step(a, "A")
			step(b, "b")
			step(c, "c")
			step(r.fork(a, durable, cellblock.ForkOptions{ID: "e"}), "e")
			d := r.fork(b, durable, cellblock.ForkOptions{ID: "d"})
			step(d, "d")

			const state = `[drawn, fs.readFileSync("log", "utf8"), ctx.input]`
			want := testrig.Done(r, d, "return "+state)
			if !strings.HasSuffix(want, `"abd","given"]`) {
				t.Fatal(want)
			}
			a.Close()
			b.Close()
			r.must(d.Release())
			r.wantValue(d, state, want)
			if durable {
				if snapshots := r.sql("SELECT count(*) FROM snapshots"); strings.Contains(mode, "snapshot") && snapshots != 5 {
					t.Errorf("%d runs have a snapshot", snapshots)
				}
				d.Close()
				r.cli(0, nil, "runs", "rm", "a", "b")
				r.sql("DELETE FROM snapshots") // as another build would ignore them
				r.wantValue(r.resume("d"), state, want)
				if record := r.record("d"); record.Frames[0].Calls[0].Key != r.received()[0].Key || record.ForkOf.Run != "b" {
					t.Errorf("%+v", record)
				}
			}
			r.wantSent(`once "a"`, `once "hang"`, `once "A"`, `once "b"`, `once "c"`, `once "e"`, `once "d"`)
		})
	}
}

func TestASeedPinsAFork(t *testing.T) {
	t.Parallel()
	r := newDurableRig(t)
	parent := r.start(cellblock.RunOptions{ID: "a", Seed: new(uint64(1))})
	testrig.Done(r, parent, "const { random } = Math; Math.random = () => 4; ctx.done(random())")
	const draw = "[Math.random(), random()]"
	drawn := testrig.Done(r, r.fork(parent, true, cellblock.ForkOptions{ID: "b"}), "ctx.done("+draw+")")
	if !strings.HasPrefix(drawn, "[4,") {
		t.Errorf("the cell's own Math.random is gone: %s", drawn)
	}
	r.wantValue(r.fork(parent, true, cellblock.ForkOptions{ID: "c", Seed: r.record("b").Seed}), draw, drawn)
	_, err := r.start(cellblock.RunOptions{}).Fork(t.Context(), cellblock.ForkOptions{Seed: new(uint64(1))})
	r.wantError(err, nil, "only a run that has a seed")
}

func TestWhatCanNotBeForkedIsRefused(t *testing.T) {
	t.Parallel()
	r := newDurableRig(t)
	r.orphan(r.start(cellblock.RunOptions{ID: "orphan"}), `await ctx.call("once", "hang")`)
	parked := r.start(cellblock.RunOptions{ID: "parked"})
	_, err := parked.Eval(t.Context(), cell.Cell{Source: `await ctx.call("pay", 1)`})
	r.must(err)
	_, err = parked.Fork(t.Context(), cellblock.ForkOptions{ID: "x"})
	r.wantError(err, cellblock.ErrUnfinished, "frame 0")
	r.cli(2, []string{"unfinished", "supervisor resume orphan"}, "runs", "fork", "orphan", "x")
	r.cli(2, []string{`"none"`, "no such run"}, "runs", "fork", "none", "x")

	r.start(cellblock.RunOptions{ID: "new"})
	r.cli(2, []string{`"parked"`, "already exists"}, "runs", "fork", "new", "parked")
	r.cli(2, []string{"invalid run id"}, "runs", "fork", "new", "a b")
	r.cli(2, []string{"needs an id"}, "runs", "fork", "new", "")
	if runs := r.sql("SELECT count(*) FROM runs"); runs != 3 {
		t.Errorf("there are %d runs", runs)
	}

	// From one of its own flows, to wait for the frame would be to wait for ever.
	busy := r.start(cellblock.RunOptions{})
	refused := make(chan error, 1)
	r.atHang(func() {
		_, err := busy.Fork(t.Context(), cellblock.ForkOptions{})
		refused <- err
		busy.Close()
	})
	_, _ = busy.Eval(t.Context(), cell.Cell{Source: `await ctx.call("once", "hang")`})
	r.wantError(<-refused, cellblock.ErrUnfinished, "forked")
}

func TestRunsOfEarlierFormatsAreForked(t *testing.T) {
	t.Parallel()
	for fixture, ids := range map[string][]string{"store-v1": {"cut", "cli"}, "store-v2": {"clocks", "cuts", "files"}} {
		r := newDurableRig(t)
		r.useFixture(fixture)
		for _, id := range ids {
			r.cli(0, nil, "runs", "fork", id, id+"2")
			const names = "Object.keys(globalThis).map(name => [name, String(globalThis[name])])"
			parent := r.resume(id)
			want := testrig.Done(r, parent, "ctx.done("+names+")")
			parent.Close()
			r.must(r.sup.Remove(t.Context(), id))
			r.wantValue(r.resume(id+"2"), names, want)
		}
		r.wantSent()
	}
}

func TestForksAndMetadataOnTheCommandLine(t *testing.T) {
	r := newDurableRig(t)
	const secret = "hunter2-hunter2"
	t.Setenv("FORK_TOKEN", secret)
	config := filepath.Join(t.TempDir(), "config.json")
	r.must(os.WriteFile(config, []byte(`{"flows":{"f":{"command":["cat"],"env":{"TOKEN":"${FORK_TOKEN}"}}}}`), 0o600))
	r.cli(0, nil, "run", "--id", "a", "--config", config, "--meta", "user=Ada L", "--meta", "note=is "+secret, "-e", `const word = "`+secret+`"`)
	r.cli(0, []string{"forked a as b"}, "runs", "fork", "a", "b", "--meta", "plan=x=1", "--meta", "note="+secret)
	r.cli(0, []string{`"metadata":{"note":"[redacted]","plan":"2","user":"Ada L"}`}, "runs", "fork", "b", "c", "--meta", "plan=2", "--json")
	r.cli(0, nil, "runs", "rm", "a")
	// Its secret comes back, though the fork has another key than the one that salted the tag.
	r.cli(0, []string{"15"}, "resume", "c", "-e", `ctx.done((await ctx.call("f", word.length)))`)
	r.cli(0, []string{"forked from b, before frame 1", `metadata: note=[redacted] plan=2 user="Ada L"`, "frame 1"}, "runs", "show", "c")
	if out := r.cli(0, []string{"METADATA", "plan=x=1"}, "runs", "list", "--meta", "plan=x=1", "--meta", "user=Ada L").Stdout; strings.Count(out, "\n") != 2 {
		t.Error(out)
	}
	r.cli(0, []string{"No durable run has"}, "runs", "--meta", "plan=")
	if stored, err := os.ReadFile(filepath.Join(r.dir, "runs.db")); err != nil || strings.Contains(string(stored), secret) {
		t.Errorf("the store has the secret, or can't be read: %v", err)
	}
	for meta, says := range map[string]string{
		"user": "KEY=VALUE", "a b=1": "invalid metadata key", "k=" + strings.Repeat("x", 513): "cap of 512", "k=\xff": "UTF-8", secret + "=1": "holds a secret",
	} {
		r.cli(2, []string{says}, "run", "--id", "bad", "--config", config, "--meta", meta, "-e", "1")
	}
	r.cli(2, []string{"--id"}, "run", "--meta", "a=1", "-e", "1")
}

func TestASeededForkOfEdition1HasFreshRandomness(t *testing.T) {
	t.Parallel()
	r := newDurableRig(t)
	r.start(cellblock.RunOptions{ID: "new", Seed: new(uint64(1))}).Close()
	r.forgeWith("new", "old", func(s *journal.Settings) { s.Edition = 1 }, nil)
	parent := r.resume("old")
	const draw = "(globalThis.drawn ??= []).push(Math.random()); ctx.done(drawn)"
	first := testrig.Done(r, parent, draw)
	fork := r.fork(parent, true, cellblock.ForkOptions{ID: "fork"})
	own := testrig.Done(r, fork, draw)
	if next := testrig.Done(r, parent, draw); next == own || !strings.HasPrefix(own, strings.TrimSuffix(first, "]")+",") {
		t.Errorf("after %s, the parent has %s and the fork %s", first, next, own)
	}
	r.must(fork.Release())
	r.wantValue(fork, "drawn", own)
}
