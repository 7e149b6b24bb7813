package launch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/confine"
	"github.com/cellblock-run/cellblock/internal/procfs"
	"github.com/cellblock-run/cellblock/internal/spawn"
	"github.com/cellblock-run/cellblock/ipc"
	"github.com/cellblock-run/cellblock/watchdog"
)

// Terms are one run's. A zero limit takes its default from package cell.
type Terms struct {
	// MemoryBytes is the realm's heap. The process's ceilings follow from it.
	MemoryBytes int64
	// CPU is RLIMIT_CPU.
	CPU time.Duration
	// Silence holds between requests, and for those that set none.
	Silence time.Duration
	// OnNote gets each note, on another goroutine but only while Exchange runs.
	// It may keep data. While it blocks, so does the worker.
	OnNote func(kind byte, data []byte)
}

// Budget is one exchange's.
type Budget struct {
	// Compute is the time to answer in; SIGKILL comes 250 ms later.
	Compute time.Duration
	// Silence is the time allowed between heartbeats. Default: that of the Terms.
	Silence time.Duration
	// Accept lists the kinds of answer that are allowed now.
	Accept []string
	// MaxBlob caps the answer's Blob, and MaxNotes the data of all its notes, in
	// bytes. Zero allows none.
	MaxBlob, MaxNotes int64
}

// assignTime is far more than two system calls need on any machine.
const assignTime = 30 * time.Second

// Worker is one confined process. Assign and Exchange are for one goroutine at
// a time; the other methods are for any.
type Worker struct {
	launcher *Launcher
	image    Image
	plan     confine.Plan
	process  *spawn.Process
	proc     procfs.Dir
	client   *ipc.Client
	dog      *watchdog.Dog
	output   *forwarder
	layers   []Layer

	terms  atomic.Pointer[Terms] // nil until Assign
	run    <-chan struct{}       // the Done of Assign's context
	excuse string                // why it could not start, in its own words

	mu      sync.Mutex
	verdict *Death // the first reason that we had to kill it
	release func() bool

	condemned chan struct{}
	done      chan struct{}
	death     *Death // set before done is closed

	closeOnce sync.Once
	usage     cell.ProcessUsage
}

func newWorker(l *Launcher, process *spawn.Process, image Image, plan confine.Plan) *Worker {
	w := &Worker{
		launcher: l, image: image, plan: plan, process: process, proc: procfs.Of(process.Pid),
		condemned: make(chan struct{}), done: make(chan struct{}),
	}
	w.output = forward(process.Output, process.Pid, l.writeStderr, l.config.Log)
	w.client = ipc.NewClient(process.Channel, process.Feed, w.note)
	w.dog = watchdog.Watch(watchdog.Subject{
		CPU: process.CPU, Status: w.status, Runnable: w.proc.Runnable,
		Pulse: w.client.Pulse, InTransit: w.client.InTransit, HeldUp: w.client.Delivering,
	}, ceilings(image.Bytes, maxMemoryBytes, cell.DefaultLimits().Silence), func(v watchdog.Verdict) {
		w.condemn(describeVerdict(v))
	})
	return w
}

func (w *Worker) status() watchdog.Status {
	s := w.process.Status()
	return watchdog.Status{
		ResidentBytes: s.Number("VmRSS") + s.Number("VmSwap") + s.Number("VmPTE"),
		Threads:       s.Number("Threads"),
		Stopped:       strings.HasPrefix(strings.ToUpper(s.Field("State")), "T"),
	}
}

func (w *Worker) note(kind byte, data []byte) {
	if terms := w.terms.Load(); terms == nil {
		w.excuse = string(data)
	} else if terms.OnNote != nil {
		terms.OnNote(kind, data)
	}
}

// Assign gives the worker to a run, once. From now on, the end of ctx kills it.
// If the worker can't be given, it is dead, and the error is a *Death.
func (w *Worker) Assign(ctx context.Context, terms Terms) error {
	defaults := cell.DefaultLimits()
	terms.MemoryBytes = cmp.Or(terms.MemoryBytes, defaults.MemoryBytes)
	terms.CPU = cmp.Or(terms.CPU, defaults.CPU)
	terms.Silence = cmp.Or(terms.Silence, defaults.Silence)
	if !w.terms.CompareAndSwap(nil, &terms) {
		return errors.New("a worker serves one run, and this one is taken")
	}
	w.run = ctx.Done()
	w.mu.Lock()
	if w.verdict == nil {
		w.release = context.AfterFunc(ctx, w.cancel)
	}
	w.mu.Unlock()
	w.dog.SetCeilings(ceilings(w.image.Bytes, terms.MemoryBytes, terms.Silence))

	assignment := confine.Assignment{DataBytes: dataBytes(w.image.Bytes, terms.MemoryBytes), CPU: terms.CPU}
	body, _ := json.Marshal(assignment) // two numbers
	request := ipc.Message{Kind: confine.KindAssign, Body: body}
	if _, err := w.Exchange(ctx, request, Budget{Compute: assignTime, Accept: []string{request.Kind}}); err != nil {
		return err
	}
	if err := w.unconfined(assignment.Rlimits().Check(w.Pid())); errors.Is(err, errDied) {
		return w.await()
	} else if err != nil {
		return w.Kill(cell.KilledProtocol, err.Error())
	}
	return nil
}

// Exchange sends a request, and returns its answer after every note before it.
// The end of ctx kills the worker. The only error is a *Death, which comes after
// every note that the worker wrote.
func (w *Worker) Exchange(ctx context.Context, request ipc.Message, budget Budget) (ipc.Message, error) {
	terms := w.terms.Load()
	if terms == nil {
		w.condemn(cell.KilledProtocol, "The supervisor used a worker before assigning it to a run. This is a bug in Cellblock.")
	}
	if ctx.Err() != nil {
		w.cancel()
	}
	select {
	case <-w.condemned:
		return ipc.Message{}, w.await()
	case <-w.client.Broken():
		return ipc.Message{}, w.await()
	default:
	}
	if done := ctx.Done(); done != nil && done != w.run {
		defer context.AfterFunc(ctx, w.cancel)()
	}
	silence := cmp.Or(budget.Silence, terms.Silence)
	w.dog.Begin(budget.Compute, silence)
	answer, err := w.client.Exchange(request, ipc.Allowance{
		Kinds: budget.Accept, BlobBytes: budget.MaxBlob, NoteBytes: budget.MaxNotes, Beat: silence / 4,
	})
	if err != nil {
		return ipc.Message{}, w.await()
	}
	w.dog.End()
	return answer, nil
}

// await returns the death of a worker that is broken or condemned.
func (w *Worker) await() *Death {
	<-w.done
	w.client.Hush()
	return w.death
}

// Kill kills, drains and reaps the worker. If it was already dead or dying, the
// earlier reason stands.
func (w *Worker) Kill(reason cell.Reason, message string) *Death {
	w.condemn(reason, message)
	<-w.done
	return w.death
}

// Close kills the worker and returns its account, without waiting for the kernel
// to take it apart. Done says when it has been reaped.
func (w *Worker) Close() cell.ProcessUsage {
	w.closeOnce.Do(func() {
		w.condemn(cell.KilledCancelled, "The run was closed, so the worker was killed.")
		w.usage = cell.ProcessUsage{CPUMs: float64(w.CPUTime()) / float64(time.Millisecond), PeakBytes: w.process.PeakBytes()}
	})
	return w.usage
}

// Done is closed once the worker has been drained and reaped.
func (w *Worker) Done() <-chan struct{} { return w.done }

// Death is nil until Done is closed.
func (w *Worker) Death() *Death {
	select {
	case <-w.done:
		return w.death
	default:
		return nil
	}
}

// Pid is the worker's process id, as the supervisor sees it.
func (w *Worker) Pid() int { return w.process.Pid }

// CPUTime is the kernel's figure so far. It costs one system call.
func (w *Worker) CPUTime() time.Duration { return w.process.CPU() }
