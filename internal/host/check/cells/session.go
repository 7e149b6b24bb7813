// Package cells takes a worker through frames. It keeps the clocks and the
// counts, and believes nothing that the worker says until it has checked it.
package cells

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/cache/assets"
	"github.com/cellblock-run/cellblock/internal/host/check"
	"github.com/cellblock-run/cellblock/internal/host/jail"
	"github.com/cellblock-run/cellblock/internal/host/workers"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Job is the worker that a Session needs.
var Job = workers.Job{Name: wire.JobCell, Set: assets.Core, Image: wire.CellImage}

// job is the realm's, with the built-ins of its edition.
func (r Realm) job() workers.Job {
	if r.Edition == 1 {
		return workers.Job{Name: wire.JobCell, Set: assets.Core, Image: wire.Edition1Image}
	}
	return cmp.Or(r.Job, Job)
}

// Realm is what holds for a whole run.
type Realm struct {
	// Job has its image. Default: the plain one.
	Job     workers.Job
	Limits  cell.Limits
	Input   json.RawMessage
	Clock   bool
	Seed    *uint64
	Profile cell.Profile
	Edition int
	Entropy []byte
	// Digest has each cut frame sum up the realm, for a replay by another build to check.
	Digest bool
	// AwaitRoom, if set, returns when a large value may leave the worker, or when its context ends.
	AwaitRoom func(ctx context.Context, bytes int64)
}

// Session is one worker and the realm in it. It serves one frame at a time.
type Session struct {
	realm   Realm
	worker  *check.Conn
	alive   context.Context // ends with the worker
	printer printer

	opened, hasInput bool
	listing          Listing // the last frame's
}

// Start gets a worker. Cancelling ctx kills it.
func Start(ctx context.Context, at *workers.Provider, realm Realm) (*Session, error) {
	conn, err := check.Start(ctx, at, realm.job(), jail.Limits{MemoryBytes: realm.Limits.MemoryBytes, CPU: realm.Limits.CPU, Silence: realm.Limits.Silence})
	if err != nil {
		return nil, err
	}
	conn.OnCompile = at.ExpectCompiling
	return newSession(conn, realm), nil
}

func newSession(conn *check.Conn, realm Realm) *Session {
	s := &Session{realm: realm, worker: conn}
	conn.OnPrint, conn.OnSkipped = s.printer.add, s.printer.skipped
	alive, end := context.WithCancel(context.Background())
	s.alive = alive
	go func() {
		<-s.worker.Done()
		end()
	}()
	return s
}

// Alive reports whether the worker can take another frame.
func (s *Session) Alive() bool { return s.worker.Death() == nil }

// Fit reports that the worker is not dying or stopped either. It reads /proc.
func (s *Session) Fit() bool { return s.worker.Fit() }

// CPUTime is the kernel's figure for the worker so far.
func (s *Session) CPUTime() time.Duration { return s.worker.CPUTime() }

// Close ends the worker. It may be called during a frame, which is then killed.
func (s *Session) Close() cell.ProcessUsage { return s.worker.Close() }

// Request is one frame to run.
type Request struct {
	Index int
	// Cell's Limits are complete, and its Flows unused.
	Cell    cell.Cell
	Listing Listing
	// Now is the time at the frame's start, if the realm has a clock.
	Now     time.Time
	Calls   Calls
	OnPrint func(string)
	// Past is how far the frame got in an earlier worker. That much runs again
	// off the clocks, and its prints are not shown.
	Past Progress
	// CutAt is an Ending's Position, to cut the frame there again whatever its steps.
	CutAt int64
	// SpareBytes is heap beyond the run's limit, for this frame.
	SpareBytes int64
	// Chance, if set, stands in for the realm's Seed and Entropy.
	Chance *wire.Chance
}

// Listing is a catalog as a cell sees it. Two that are equal read the same.
type Listing interface {
	// Flows is the JSON of ctx.flows, and Names an array of its keys in order.
	Flows() []byte
	Names() []byte
}

// Progress is how far a frame has got. An exchange is the eval, or the delivery
// of one Event, and all that the guest then does.
type Progress struct {
	Exchanges      int
	Compute, Total time.Duration
}

// Ending is how a frame ended, with what it takes to end it there again.
type Ending struct {
	cell.Frame
	// AllPrints has those of Request.Past too.
	AllPrints string
	Cut       wire.Cut
	Exchanges int
	Position  int64
	Digest    string
	// Blame stands in for the outcome if the worker died of the cell's own fault,
	// and the realm can be put back. If it is raised, its message goes before the death's.
	Blame *cell.Outcome
}

// Calls answers a frame's calls. An error halts the frame, and ends the worker.
type Calls interface {
	// Issue queues the frame's next call.
	Issue(call wire.Call, input json.RawMessage) error
	// Output is the schema of a flow's result, or nil.
	Output(flow string) (json.RawMessage, error)
	// Library is told before the realm first uses that package, if the realm has a Digest.
	Library(name string) error
	// Tree does an operation on the run's files.
	Tree(op wire.TreeOp, data []byte) (wire.TreeResult, []byte, error)
	// PausesClock reports whether the wait for Next stays out of the frame's total time.
	PausesClock() bool
	// Next waits for an unanswered call's result, or for timer, which may be nil. frame
	// lasts as long as the frame. wait bounds this one wait, and its end makes the result
	// void. No event stops the frame, as its running out of time does.
	Next(frame, wait context.Context, timer *wire.Timer, progress func() Progress) (*Event, error)
}

// Event ends one of a frame's waits. The same events in the same order give the same realm.
type Event struct {
	// Index is a call's, or wire.Wake.
	Index  int
	Result json.RawMessage
	Failed bool
	// NowMs is the time, in a profile whose clock moves.
	NowMs int64
}

func (s *Session) open() *wire.Open {
	s.opened = true
	r := s.realm
	return &wire.Open{
		MemoryBytes: r.Limits.MemoryBytes, Clock: r.Clock, Seed: r.Seed, Edition: r.Edition, Features: wire.FeaturesOf(r.Profile), Entropy: r.Entropy,
		TellLibraries: r.Digest,
	}
}

func (s *Session) evalBody(r Request) (wire.Eval, []byte) {
	limits := r.Cell.Limits
	eval := wire.Eval{
		Frame: r.Index, Name: r.Cell.Name, Lang: r.Cell.Lang, Markdown: r.Cell.Markdown,
		Steps: limits.Steps, CutAt: r.CutAt, SpareBytes: r.SpareBytes, Calls: max(0, limits.Calls), PrintBytes: limits.PrintBytes, Digest: s.realm.Digest,
	}
	if s.realm.Clock {
		eval.NowMs = r.Now.UnixMilli()
	}
	var blob []byte
	if !s.opened {
		eval.Open = s.open()
	}
	if eval.Chance = r.Chance; r.Chance != nil && eval.Open != nil {
		eval.Open.Seed = r.Chance.Seed
	}
	// The worker keeps a cell's input in its snapshots, so it has no more need of the run's.
	if eval.NewInput = len(r.Cell.Input) > 0; eval.NewInput {
		blob = append(blob, r.Cell.Input...)
	} else if !s.hasInput {
		blob = append(blob, s.realm.Input...)
	}
	eval.InputSize, eval.NewCatalog = len(blob), s.listing != r.Listing
	s.hasInput, s.listing = true, r.Listing
	return eval, append(blob, r.Cell.Source...)
}
