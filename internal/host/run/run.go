package run

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
	"github.com/cellblock-run/cellblock/internal/host/flows/dispatch"
	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
	"github.com/cellblock-run/cellblock/internal/host/workers"
)

// Run is one realm, in one worker after another.
type Run struct {
	runner   *Runner
	workers  *workers.Provider
	id       string // empty unless the run is durable
	settings journal.Settings
	build    journal.Build // zero unless the run is durable
	catalog  *dispatch.Catalog
	secrets  *redact.Secrets
	// given is its owner's options. Their Clock is never nil, and is read only if the settings give the realm one.
	given Options
	// life ends with the run, and kills its worker.
	life              context.Context
	end               context.CancelFunc
	closed, suspended atomic.Bool
	// performing is set while a frame runs.
	performing atomic.Bool

	mu          sync.Mutex // held for a whole frame
	log         journal.Log
	memory      *journal.Memory // the log, unless the run is durable
	stored      *store.Log      // the log, if it is
	frames      int
	bindings    []cell.Binding
	checkpoints dispatch.Checkpoints
	backlog     backlog
	// roomy is set once a replay has failed. The next gives another build's frames spare
	// memory, and cuts those that ran out of it by their positions.
	roomy bool
	// toFinish is the unfinished frame as recorded, if the worker stands just before it.
	toFinish *journal.Frame
	// lastCatalog is that of the last cell given to this process.
	lastCatalog *dispatch.Catalog
	shown       shown
	libraries
	weighed struct {
		of    tree.Tree
		bytes int64
	}

	unfinished atomic.Pointer[cell.Unfinished]
	sent       atomic.Pointer[[]cell.SentCall] // by the last frame that was interrupted
	files      atomic.Pointer[tree.Tree]
	status     atomic.Pointer[Status]

	workerMu sync.Mutex
	session  atomic.Pointer[cells.Session] // set under both locks; nil if the run has no worker
	spent    cell.ProcessUsage             // by the workers before it
}

// newRun makes a run, and has begin give it its settings and its first worker.
func (rn *Runner) newRun(ctx context.Context, provider *workers.Provider, o Options, begin func(*Run) error) (*Run, error) {
	catalog, err := rn.catalogs.Prepare(o.Flows)
	if err != nil {
		return nil, err
	}
	o.Secrets = slices.Clone(o.Secrets)
	o.Input, o.Label, o.Metadata = nil, "", nil // the journal has them, so the run need not hold them twice
	if o.Clock == nil {
		o.Clock = time.Now
	}
	r := &Run{runner: rn, workers: provider, id: o.ID, given: o, catalog: catalog, lastCatalog: catalog, bindings: []cell.Binding{}}
	r.libraries = libraries{job: cells.BestJob(provider), packages: o.Packages, imported: map[string]bool{}}
	r.life, r.end = context.WithCancel(ctx)
	r.checkpoints.Pin = o.Checkpoint
	if o.ID == "" {
		r.memory = new(journal.Memory)
		r.log = r.memory
	} else {
		r.secrets = redact.New(o.Secrets...)
	}
	r.mu.Lock()
	err = begin(r)
	r.publish()
	r.mu.Unlock()
	if err != nil {
		r.Close()
		return nil, r.explain(err)
	}
	return r, nil
}

// Profile is the one that the run began with.
func (r *Run) Profile() cell.Profile { return r.settings.Profile }

// Status is a run as it stood when it was last between frames.
type Status struct {
	// Frames counts the cells that it was given.
	Frames int
	// JournalBytes is the size of the copy in memory of a run that isn't durable.
	JournalBytes int64
	// FileBytes is how much of its files is in memory.
	FileBytes int64
	// Pinned reports that there is no such copy, so that it can't give up its worker.
	Pinned bool
}

// Status does not wait for a frame under way.
func (r *Run) Status() Status { return *r.status.Load() }

// publish brings Status up to date. It needs r.mu.
func (r *Run) publish() {
	status := Status{Frames: r.frames, Pinned: r.lost()}
	if r.weighed.of != r.Files() {
		r.weighed.of, r.weighed.bytes = r.Files(), r.Files().Resident()
	}
	if status.FileBytes = r.weighed.bytes; r.memory != nil {
		status.JournalBytes = int64(r.memory.Bytes())
	}
	r.status.Store(&status)
}

// startWorker allows the worker extra CPU time, beyond the run's limit.
func (r *Run) startWorker(extra time.Duration) error {
	r.dropWorker()
	if err := r.usePackages(); err != nil {
		return err
	}
	limits := r.settings.Limits
	limits.CPU += extra
	session, err := cells.Start(r.life, r.workers, cells.Realm{
		Limits: limits, Input: r.settings.Input, Clock: r.settings.Clock, Seed: r.settings.Seed, Digest: r.id != "",
		Job: r.job, AwaitRoom: r.given.AwaitRoom,
		Profile: r.settings.Profile, Edition: r.settings.Edition, Entropy: r.settings.Entropy,
	})
	r.workerMu.Lock()
	defer r.workerMu.Unlock()
	r.session.Store(session)
	return err
}

func (r *Run) dropWorker() {
	r.workerMu.Lock()
	defer r.workerMu.Unlock()
	r.spent = r.closeWorker()
	r.session.Store(nil)
	r.toFinish = nil
}

// closeWorker returns the usage of all the run's workers. It needs workerMu.
func (r *Run) closeWorker() cell.ProcessUsage {
	session := r.session.Load()
	if session == nil {
		return r.spent
	}
	usage := session.Close()
	return cell.ProcessUsage{CPUMs: r.spent.CPUMs + usage.CPUMs, PeakBytes: max(r.spent.PeakBytes, usage.PeakBytes)}
}

// Resident reports whether the run has a live worker. It never waits.
func (r *Run) Resident() bool {
	session := r.session.Load()
	return session != nil && session.Alive() && r.life.Err() == nil
}

// ready is Resident, but asks the kernel: a worker is dead well before it is reaped.
// One that has the only copy of the realm is tried in any case.
func (r *Run) ready() bool { return r.Resident() && (r.lost() || r.session.Load().Fit()) }

// CPUTime is that of all the run's workers so far.
func (r *Run) CPUTime() time.Duration {
	r.workerMu.Lock()
	defer r.workerMu.Unlock()
	total := time.Duration(r.spent.CPUMs * float64(time.Millisecond))
	if session := r.session.Load(); session != nil {
		total += session.CPUTime()
	}
	return total
}

// Usage is zero until Close.
func (r *Run) Usage() cell.ProcessUsage {
	if !r.closed.Load() || r.life.Err() == nil {
		return cell.ProcessUsage{}
	}
	r.workerMu.Lock()
	defer r.workerMu.Unlock()
	return r.closeWorker()
}

// Unfinished returns the frame that Finish must end, or nil. It never waits.
func (r *Run) Unfinished() *cell.Unfinished { return r.unfinished.Load() }

// Sent returns the calls that the unfinished frame had sent, if it was interrupted
// in this process. It never waits.
func (r *Run) Sent() []cell.SentCall {
	if sent := r.sent.Load(); sent != nil {
		return *sent
	}
	return nil
}

func (r *Run) checkOpen() error {
	if r.closed.Load() || r.runner.open.Err() != nil {
		return fmt.Errorf("the run can't go on: %w", ErrClosed)
	}
	return nil
}

// Release gives up the worker until the next frame, unless that would lose the realm.
func (r *Run) Release() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.publish()
	if err := r.checkOpen(); err != nil {
		return err
	}
	if r.lost() || r.snapshotDue() {
		r.snapshot()
	}
	if r.lost() && r.Resident() {
		return fmt.Errorf("the run keeps its worker: %w", ErrNoCopy)
	}
	r.dropWorker()
	return nil
}

func (r *Run) lost() bool { return r.memory != nil && r.memory.Lost() }

// Suspend is Close, but leaves a frame under way unfinished in the store.
func (r *Run) Suspend() {
	r.suspended.Store(true)
	r.Close()
}

// closeWait bounds Close's wait for a frame that an OnPrint is holding up.
const closeWait = 10 * time.Second

// Close ends the worker, and any frame under way as killed.
func (r *Run) Close() {
	r.closed.Store(true)
	if r.stored != nil && r.mu.TryLock() {
		if r.snapshotDue() {
			r.snapshot()
		}
		r.mu.Unlock()
	}
	r.workerMu.Lock()
	r.closeWorker()
	r.workerMu.Unlock()
	r.end()
	if r.stored == nil {
		return
	}
	released := make(chan struct{})
	go func() {
		r.releaseClaim()
		close(released)
	}()
	select {
	case <-released:
	case <-time.After(closeWait):
	}
}
