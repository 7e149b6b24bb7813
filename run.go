package cellblock

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/dispatch"
	"github.com/cellblock-run/cellblock/internal/drive"
	"github.com/cellblock-run/cellblock/internal/value"
)

// RunOptions configures a Run. The zero value is a realm with no flows, no clock
// and the default limits.
type RunOptions struct {
	// Limits apply to every frame that does not override them.
	Limits cell.Limits
	// Flows is what ctx.call may reach. Each one widens what a cell can do.
	Flows cell.Catalog
	// Checkpoint pins the host's state for ctx.checkpoint, and returns an id that
	// later calls may carry in Call.At. Default: checkpoint_unavailable.
	Checkpoint func(ctx context.Context, call cell.Call) (id string, err error)
	// Input is the JSON of ctx.input. Default: undefined.
	Input json.RawMessage
	// Clock gives the realm a Date. It is read once, at the start of each frame.
	// Default: no Date, so that the same cells always make the same calls.
	Clock func() time.Time
	// Seed gives the realm a repeatable Math.random. Default: none.
	Seed *uint64
	// OnPrint gets each console statement as it is made, with its newline, on
	// another goroutine. While it blocks, the frame's clock runs.
	OnPrint func(text string)
}

// Run is one realm, in a worker of its own. Its methods are safe for concurrent
// use; cells run one at a time.
type Run struct {
	supervisor *Supervisor
	options    RunOptions
	key        string
	session    *drive.Session
	closed     atomic.Bool

	mu          sync.Mutex // held for a whole frame
	frames      int
	catalog     *dispatch.Catalog
	checkpoints dispatch.Checkpoints
}

// Start confines a new worker. Cancelling ctx kills it, at any time in the run's life.
func (s *Supervisor) Start(ctx context.Context, options RunOptions) (*Run, error) {
	if s.open.Err() != nil {
		return nil, fmt.Errorf("the supervisor can't start a run: %w", ErrClosed)
	}
	if err := options.Limits.Validate(); err != nil {
		return nil, err
	}
	options.Limits = options.Limits.Or(cell.DefaultLimits())
	if options.Input = bytes.Clone(options.Input); len(options.Input) > 0 {
		if err := value.Check(options.Input); err != nil {
			return nil, fmt.Errorf("the input is %w", err)
		}
	}
	catalog, err := dispatch.Prepare(options.Flows)
	if err != nil {
		return nil, err
	}
	r := &Run{supervisor: s, options: options, key: rand.Text(), catalog: catalog}
	r.checkpoints.Pin = options.Checkpoint
	r.session, err = drive.Start(ctx, s.site, drive.Realm{
		Limits: options.Limits, Input: options.Input, Clock: options.Clock != nil, Seed: options.Seed,
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Eval runs one cell and reports how it ended. Cancelling ctx kills the worker,
// and the outcome says so. An error means that the cell did not run.
func (r *Run) Eval(ctx context.Context, c cell.Cell) (cell.Frame, error) {
	catalog, err := r.admit(&c)
	if err != nil {
		return cell.Frame{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed.Load() || r.supervisor.open.Err() != nil {
		return cell.Frame{}, fmt.Errorf("the run can't take a cell: %w", ErrClosed)
	}
	index := r.frames
	r.frames++
	if refusal := drive.Oversize(c.Source); refusal != nil {
		return cell.Frame{Index: index, Outcome: *refusal, Bindings: []cell.Binding{}}, nil
	}
	request := drive.Request{
		Index: index, Cell: c, Listing: catalog.Listing(), OnPrint: r.options.OnPrint,
		Calls: &dispatch.Queue{Catalog: catalog, Checkpoints: &r.checkpoints, Timeout: c.Limits.Call, Frame: index, RunKey: r.key},
	}
	if r.options.Clock != nil {
		request.Now = r.options.Clock()
	}
	return r.session.Eval(ctx, request), nil
}

// admit checks a cell's terms, completes its limits, and returns its catalog.
func (r *Run) admit(c *cell.Cell) (*dispatch.Catalog, error) {
	if err := c.Limits.Validate(); err != nil {
		return nil, err
	}
	c.Limits = c.Limits.Or(r.options.Limits)
	switch {
	case c.Limits.MemoryBytes != r.options.Limits.MemoryBytes:
		return nil, errors.New("invalid limit memoryBytes: it is set for a run, not for one frame")
	case c.Limits.CPU != r.options.Limits.CPU:
		return nil, errors.New("invalid limit cpuMs: it is set for a run, not for one frame")
	case c.Lang != "" && c.Lang != cell.JavaScript && c.Lang != cell.TypeScript:
		return nil, fmt.Errorf("unknown language %q: want %q or %q", c.Lang, cell.JavaScript, cell.TypeScript)
	case len(c.Name) > 4096:
		return nil, fmt.Errorf("the cell's name has %d bytes, over the cap of 4096", len(c.Name))
	case c.Flows != nil:
		return dispatch.Prepare(c.Flows)
	}
	return r.catalog, nil
}

// Close ends the worker. A frame under way ends as killed.
func (r *Run) Close() error {
	r.closed.Store(true)
	r.session.Close()
	return nil
}

// Usage is the kernel's account of the run. It is zero until Close.
func (r *Run) Usage() cell.ProcessUsage {
	if !r.closed.Load() {
		return cell.ProcessUsage{}
	}
	return r.session.Close()
}
