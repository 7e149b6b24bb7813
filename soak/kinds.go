package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/live"
	"github.com/cellblock-run/cellblock/module"
	"github.com/cellblock-run/cellblock/smoke"
)

// A kind is one sort of run.
type kind struct {
	name string
	// share is its part of each 1,000 runs.
	share int
	play  func(context.Context, *trial) error
}

var kinds = []kind{
	{"values and prints", 380, values},
	{"TypeScript in a reply", 100, reply},
	{"calls", 170, calls},
	{"failures", 130, failures},
	{"step limit", 40, stepLimit},
	{"memory limit", 20, memoryLimit},
	{"deadline", 3, deadline},
	{"cancelled", 20, cancelled},
	{"SIGKILL", 50, signalled(syscall.SIGKILL, cell.KilledCrash)},
	{"SIGSTOP", 20, signalled(syscall.SIGSTOP, cell.KilledSilent)},
	{"durable", 20, durable},
	{"module", 35, evalModule},
	{"smoke", 8, smokeRender},
	{"live", 4, liveClick},
}

func pick(random *rand.Rand) kind {
	n := random.IntN(1000)
	for _, k := range kinds {
		if n -= k.share; n < 0 {
			return k
		}
	}
	panic("the shares add up to less than 1,000")
}

// echo is a flow that counts its calls.
func echo(count *atomic.Int64, concurrent bool) cell.Catalog {
	return cell.Catalog{"echo": {Concurrent: concurrent, Run: func(_ context.Context, call cell.Call) (json.RawMessage, error) {
		count.Add(1)
		return call.Input, nil
	}}}
}

func values(ctx context.Context, t *trial) error {
	var printed strings.Builder
	options := cellblock.RunOptions{Input: fmt.Append(nil, t.n), OnPrint: func(text string) { printed.WriteString(text) }}
	err := t.script(ctx, options,
		js("continue undefined!", "const before = typeof mark; globalThis.mark = ctx.input; before + '!'"),
		js(done(t.n+1), "console.log('run', mark); ctx.done(mark + 1)"))
	if want := fmt.Sprintln("run", t.n); err == nil && printed.String() != want {
		err = fmt.Errorf("it printed %q, want %q", printed.String(), want)
	}
	return err
}

func reply(ctx context.Context, t *trial) error {
	source := fmt.Sprintf("Here it is.\n```ts\nconst n: number = %d\nctx.done([n] as const)\n```\n", t.n)
	return t.script(ctx, cellblock.RunOptions{}, step{cell.Cell{Source: source, Markdown: true}, done([]int{t.n})})
}

func calls(ctx context.Context, t *trial) error {
	var count atomic.Int64
	many := 1 + t.random.IntN(8)
	err := t.script(ctx, cellblock.RunOptions{Flows: echo(&count, t.n%2 == 0)}, js(done(many*t.n),
		"ctx.done((await Promise.all(Array.from({ length: %d }, () => ctx.call('echo', %d)))).reduce((a, b) => a + b))", many, t.n))
	if err == nil && count.Load() != int64(many) {
		err = fmt.Errorf("the flow got %d calls, want %d", count.Load(), many)
	}
	return err
}

func failures(ctx context.Context, t *trial) error {
	all := []step{
		js(fmt.Sprint("raised run ", t.n), "throw new Error('run %d')", t.n),
		js("rejected compile_failed", "const = %d", t.n),
		js("rejected imports_forbidden", "import fs from 'fs'"),
		js("rejected stalled", "await new Promise(() => {})"),
		js("parked waiting-input", "ctx.park('waiting-input', 'more')"),
	}
	return t.script(ctx, cellblock.RunOptions{}, all[t.random.IntN(len(all))], js(done(t.n), "ctx.done(%d)", t.n))
}

func stepLimit(ctx context.Context, t *trial) error {
	return t.script(ctx, cellblock.RunOptions{Limits: cell.Limits{Steps: 5}},
		js("rejected steps", "const n = %d; for (;;);", t.n), js(done(t.n), "ctx.done(n)"))
}

func memoryLimit(ctx context.Context, t *trial) error {
	return t.script(ctx, cellblock.RunOptions{Limits: cell.Limits{MemoryBytes: 2 << 20}},
		js("rejected memoryBytes", "let all = []; for (;;) all.push(new Float64Array(1e4))"), js(done(t.n), "all = null; ctx.done(%d)", t.n))
}

func durable(ctx context.Context, t *trial) error {
	var count atomic.Int64
	id, flows := fmt.Sprint("soak-", t.n), echo(&count, false)
	if err := t.script(ctx, cellblock.RunOptions{ID: id, Flows: flows}, js("continue ", "const n = await ctx.call('echo', %d)", t.n)); err != nil {
		return err
	}
	run, err := t.sup.Resume(ctx, id, cellblock.ResumeOptions{Flows: flows})
	if err != nil {
		return err
	}
	err = play(ctx, run, 1, js(done(t.n), "ctx.done(n)"))
	run.Close()
	if err != nil {
		return err
	}
	if count.Load() != 1 {
		return fmt.Errorf("the flow got %d calls, want 1", count.Load())
	}
	return t.sup.Remove(ctx, id)
}

func evalModule(ctx context.Context, t *trial) error {
	file := filepath.Join(t.scratch, fmt.Sprintf("config-%d.ts", t.n))
	if err := os.WriteFile(file, fmt.Appendf(nil, "export default %d as number", t.n), 0o600); err != nil {
		return err
	}
	defer os.Remove(file)
	results, err := module.Eval(ctx, t.sup, []string{file}, module.Options{Root: t.scratch})
	if err == nil && (len(results) != 1 || string(results[0].Value) != fmt.Sprint(t.n)) {
		err = fmt.Errorf("got %+v", results)
	}
	return err
}

func smokeRender(ctx context.Context, t *trial) error {
	source := fmt.Sprintf("export default function App() { if (%[1]d %% 2) throw new Error('run %[1]d'); return <p>run %[1]d</p> }", t.n)
	verdict, err := smoke.Check(ctx, t.sup, smoke.Artifact{Source: source}, smoke.Options{Markup: true, Time: time.Minute})
	want := []smoke.Status{smoke.OK, smoke.Failed}[t.n%2]
	if err == nil && (verdict.Status != want || !strings.Contains(verdict.Markup+verdict.Message, fmt.Sprint("run ", t.n))) {
		err = fmt.Errorf("got %+v, want %s", verdict, want)
	}
	return err
}

func liveClick(ctx context.Context, t *trial) error {
	c, err := live.Mount(ctx, t.sup, live.Options{
		Source: "export default function App({ from }) { const [n, set] = useState(from); return <button onClick={() => set(n + 1)}>{n}</button> }",
		Props:  map[string]int{"from": t.n},
	})
	if err != nil {
		return err
	}
	defer c.Close()
	button := c.Tree().Find(func(n *live.Node) bool { return n.Tag == "button" })
	if button == nil {
		return fmt.Errorf("there is no button in %s", c.HTML())
	}
	err = c.Dispatch(ctx, live.Event{Type: "click", Target: button.ID})
	if want := fmt.Sprintf("<button>%d</button>", t.n+1); err == nil && c.HTML() != want {
		err = fmt.Errorf("got %s, want %s", c.HTML(), want)
	}
	return err
}

// heldOpen keeps one worker for a long time. It is by turns idle, busy inside a
// built-in, waiting for a call, and making garbage.
func heldOpen(ctx context.Context, t *trial) error {
	pause := func(ctx context.Context, _ cell.Call) (json.RawMessage, error) {
		select {
		case <-time.After(t.hold / 20):
		case <-ctx.Done():
		}
		return nil, ctx.Err()
	}
	run, err := t.sup.Start(ctx, cellblock.RunOptions{Flows: cell.Catalog{"pause": {Run: pause}}, Limits: cell.Limits{Call: 24 * time.Hour, Total: 24 * time.Hour}})
	if err != nil {
		return err
	}
	defer run.Close()
	frames := 0
	for start := time.Now(); time.Since(start) < t.hold; frames++ {
		if _, err := pause(ctx, cell.Call{}); err != nil {
			return err
		}
		err := play(ctx, run, frames, js(done(frames+1), `var rounds = (rounds ?? 0) + "a".repeat(5000).indexOf("a".repeat(1000) + "b") + 2
			await ctx.call("pause", "x".repeat(1e6)); ctx.done(rounds)`))
		if err != nil {
			return err
		}
	}
	t.label = fmt.Sprintf("held open for %v, over %d frames", t.hold, frames)
	if workers := len(t.adopted()); workers != 1 {
		return fmt.Errorf("it had %d workers", workers)
	}
	return nil
}
