package cellblock

import (
	"context"
	"encoding/json"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run"
)

// RunOptions configures a Run. The zero value is a realm with no flows, no clock
// and the default limits.
type RunOptions struct {
	// Profile is the cells' language. Default: [cell.Minimal]. For what a model writes, use [cell.Standard].
	Profile cell.Profile
	// Limits apply to every frame that does not override them.
	Limits cell.Limits
	// Flows is what ctx.call may reach. Each one widens what a cell can do.
	Flows cell.Catalog
	// Packages are what standard cells may import besides the built-in libraries. Default: none.
	Packages *Packages
	// Checkpoint pins the host's state for ctx.checkpoint, and returns an id that
	// later calls may carry in Call.At. Default: checkpoint_unavailable.
	Checkpoint func(ctx context.Context, call cell.Call) (id string, err error)
	// Input is the JSON of ctx.input. Default: undefined.
	Input json.RawMessage
	// Clock gives the realm a Date. It is read once, at the start of each frame.
	// Default: no Date, so that the same cells always make the same calls.
	// In the standard profile it is read at each wait too, timers move the realm's
	// time on from it, and the default is time.Now.
	Clock func() time.Time
	// Seed gives the realm a repeatable Math.random, and in the standard profile
	// crypto too, which is then no good for secrets. Default: none, or there 256 random bits.
	Seed *uint64
	// OnPrint gets each console statement as it is made, with its newline, on
	// another goroutine. While it blocks, prints wait in memory, and the frame's
	// next call or its end waits too, off its clocks.
	OnPrint func(text string)

	// Approve decides each call of a flow that is marked Approval, while the frame
	// waits off its clocks. It must return when ctx ends. An error refuses the call,
	// and the cell sees its text. Default: a durable run parks, and any other refuses.
	Approve func(ctx context.Context, call cell.Call) (cell.Approval, error)

	// ID makes the run durable, for [Supervisor.Resume]. It has up to 256 bytes,
	// printable and with no spaces. Each frame and each call then waits for the
	// disk twice. Default: nothing is written.
	ID string
	// Label is stored with a durable run, for the caller's own use. It has up to 64 KiB.
	Label string
	// Metadata is shown with a durable run, and finds it again. [cell.NewMetadata] has the caps.
	Metadata map[string]string
	// Secrets, each of 4 bytes or more, are kept out of a durable run's record.
	// In a flow's result the cell sees "[redacted]" too. One in a source or in
	// Input reaches the cell, and must be given again to resume.
	Secrets []string
}

// Run is one realm, in a worker of its own. If the worker is killed, the next cell
// gets a new one, with the realm as it stood before the killed frame. Its methods
// are safe for concurrent use; cells run one at a time.
type Run struct{ run *run.Run }

// Start confines a new worker. Cancelling ctx kills it and ends the run, at any
// time in the run's life; a durable one can then be resumed.
func (s *Supervisor) Start(ctx context.Context, options RunOptions) (*Run, error) {
	return wrap(s.host().Runs().Start(ctx, s.host().Workers(), run.Options{
		Profile: options.Profile, ID: options.ID, Flows: options.Flows, Checkpoint: options.Checkpoint, Clock: options.Clock, OnPrint: options.OnPrint, Secrets: options.Secrets,
		Limits: options.Limits, Input: options.Input, Seed: options.Seed, Label: options.Label, Metadata: options.Metadata, Approve: options.Approve, Packages: options.Packages.built(),
	}))
}

func wrap(r *run.Run, err error) (*Run, error) {
	if err != nil {
		return nil, err
	}
	return &Run{r}, nil
}

// Eval runs one cell and reports how it ended. Cancelling ctx kills this frame
// alone, and the outcome says so. An error means that the cell did not run or,
// in a durable run, that it is [Run.Unfinished].
func (r *Run) Eval(ctx context.Context, c cell.Cell) (cell.Frame, error) { return r.run.Eval(ctx, c) }

// Release gives up the worker, after any frame under way. The next cell gets a
// new one, and waits for the realm to be rebuilt. If the realm of a run that isn't
// durable is too large to keep a copy of, Release fails and the worker stays.
func (r *Run) Release() error { return r.run.Release() }

// Resident reports whether the run has a worker at this moment.
func (r *Run) Resident() bool { return r.run.Resident() }

// Close ends the worker. A frame under way ends as killed. A durable run stays in
// the store, for its next owner.
func (r *Run) Close() error {
	r.run.Close()
	return nil
}

// CPUTime is what the run's workers have used so far in this process's care,
// rebuilds included. It costs one system call.
func (r *Run) CPUTime() time.Duration { return r.run.CPUTime() }

// Usage is the kernel's account of the run's workers. It is zero until Close.
func (r *Run) Usage() cell.ProcessUsage { return r.run.Usage() }
