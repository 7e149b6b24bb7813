package integration

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/sqlite"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// durableRig is a store, a supervisor, and flows that echo and note each call.
type durableRig struct {
	*testing.T
	dir   string
	sup   *cellblock.Supervisor
	flows cell.Catalog

	mu    sync.Mutex
	calls []cell.Call
	// onHang runs inside a call whose input is "hang", which then waits for its frame to end.
	onHang func()
}

func newDurableRig(t *testing.T) *durableRig {
	r := &durableRig{T: t, dir: filepath.Join(t.TempDir(), "state")}
	r.sup = testrig.Open(t, func(o *cellblock.Options) { o.StateDir = r.dir })
	r.flows = cell.Catalog{
		"once":  {Run: r.echo},
		"many":  {Run: r.echo, Concurrent: true},
		"again": {Run: r.echo, Idempotent: true},
		"pay":   {Run: r.echo, Approval: true, Concurrent: true},
	}
	return r
}

func (r *durableRig) echo(ctx context.Context, call cell.Call) (json.RawMessage, error) {
	r.mu.Lock()
	r.calls = append(r.calls, call)
	var hang func()
	if string(call.Input) == `"hang"` {
		hang, r.onHang = r.onHang, nil
	}
	r.mu.Unlock()
	if hang != nil {
		go hang()
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return call.Input, nil
}

func (r *durableRig) atHang(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.onHang = do
}

func (r *durableRig) received() []cell.Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls)
}

func (r *durableRig) wantSent(want ...string) {
	r.Helper()
	var got []string
	for _, call := range r.received() {
		got = append(got, call.Flow+" "+string(call.Input))
	}
	if !slices.Equal(got, want) {
		r.Fatalf("the flows got %q, want %q", got, want)
	}
}

func (r *durableRig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *durableRig) wantError(err, target error, text string) {
	r.Helper()
	if err == nil || target != nil && !errors.Is(err, target) || !strings.Contains(err.Error(), text) {
		r.Fatalf("got the error %v, want %v with %q", err, target, text)
	}
}

func (r *durableRig) start(options cellblock.RunOptions) *cellblock.Run {
	r.Helper()
	if options.Flows == nil {
		options.Flows = r.flows
	}
	run, err := r.sup.Start(context.Background(), options)
	r.must(err)
	r.Cleanup(func() { run.Close() })
	return run
}

func (r *durableRig) tryResume(id string, options cellblock.ResumeOptions) (*cellblock.Run, error) {
	if options.Flows == nil {
		options.Flows = r.flows
	}
	run, err := r.sup.Resume(context.Background(), id, options)
	if err == nil {
		r.Cleanup(func() { run.Close() })
	}
	return run, err
}

func (r *durableRig) resume(id string) *cellblock.Run {
	r.Helper()
	run, err := r.tryResume(id, cellblock.ResumeOptions{})
	r.must(err)
	return run
}

func (r *durableRig) finish(run *cellblock.Run, decision cellblock.Decision) cell.Frame {
	r.Helper()
	frame, err := run.Finish(context.Background(), decision)
	r.must(err)
	return frame
}

func (r *durableRig) wantValue(run *cellblock.Run, expression, want string) {
	r.Helper()
	if got := testrig.Done(r, run, "ctx.done("+expression+")"); got != want {
		r.Fatalf("%s is %s, want %s", expression, got, want)
	}
}

// kill runs source, and kills its frame in a call that comes after it.
func (r *durableRig) kill(run *cellblock.Run, source string) cell.Frame {
	r.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	r.atHang(cancel)
	frame, err := run.Eval(ctx, cell.Cell{Source: source + `; await ctx.call("once", "hang")`})
	r.must(err)
	if frame.Outcome.Type != cell.Killed {
		r.Fatalf("got %+v, want killed", frame.Outcome)
	}
	return frame
}

// orphan runs source, and leaves its frame unfinished in the call with the input "hang".
func (r *durableRig) orphan(run *cellblock.Run, source string) {
	r.Helper()
	r.atHang(func() { _ = run.Suspend() })
	_, err := run.Eval(context.Background(), cell.Cell{Source: source})
	r.wantError(err, cellblock.ErrClosed, "unfinished")
	run.Close()
}

func (r *durableRig) record(id string) cell.Record {
	r.Helper()
	record, err := r.sup.Record(context.Background(), id)
	r.must(err)
	return record
}

// sql runs a statement behind the store's back, and returns the number that it gives, if any.
func (r *durableRig) sql(statement string) (n int) {
	r.Helper()
	db, err := sql.Open("sqlite", filepath.Join(r.dir, sqlite.File))
	r.must(err)
	defer db.Close()
	if err := db.QueryRow(statement).Scan(&n); !errors.Is(err, sql.ErrNoRows) {
		r.must(err)
	}
	return n
}

func (r *durableRig) claim(id string) (*store.Store, *store.Log) {
	r.Helper()
	runs, err := sqlite.Open(r.dir, false)
	r.must(err)
	r.Cleanup(runs.Close)
	run, err := runs.Claim(context.Background(), id, nil, store.Quota{})
	r.must(err)
	return runs, run
}

// forge copies a run, with changes, as if another build had recorded it.
func (r *durableRig) forge(from, to string, change func(*journal.Frame)) {
	r.Helper()
	r.forgeWith(from, to, func(*journal.Settings) {}, change)
}

func (r *durableRig) forgeWith(from, to string, adjust func(*journal.Settings), change func(*journal.Frame)) {
	r.Helper()
	runs, original := r.claim(from)
	defer original.Close()
	adjust(&original.Settings)
	copied, err := runs.Create(to, "", original.Settings, journal.Build{}, nil, store.Quota{})
	r.must(err)
	defer copied.Close()
	for frame, err := range original.Frames(nil) {
		r.must(err)
		if frame.End != nil {
			frame.End.Build.Image, frame.End.Build.Version = "another", "0.0.1"
		}
		change(frame)
		r.must(copied.Begin(frame.Start))
		for _, call := range frame.Calls {
			r.must(copied.Call(call, frame.Progress))
		}
		for _, event := range frame.Events {
			r.must(copied.Event(event, frame.Progress))
		}
		if frame.End != nil {
			r.must(copied.End(*frame.End))
		}
	}
}

func (r *durableRig) command(args ...string) *exec.Cmd {
	cmd := testrig.Command(r.T, args...)
	cmd.Env = append(cmd.Env, "CELLBLOCK_STATE="+r.dir)
	return cmd
}

// cli runs the supervisor on the rig's store, and checks its exit code and that its output has each text.
func (r *durableRig) cli(code int, texts []string, args ...string) testrig.Result {
	r.Helper()
	result := testrig.Exec(r, r.command(args...))
	if result.Code != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(result.Stdout+result.Stderr, text) }) {
		r.Fatalf("%q gave %+v, want exit code %d and %q", args, result, code, texts)
	}
	return result
}
