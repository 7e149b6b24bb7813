package run

import (
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
)

// backlog is what a rebuild would have to replay: the frames since the last snapshot.
type backlog struct {
	frames    int
	computeMs float64
	heapBytes int64 // after the last of them
}

func (b *backlog) add(usage cell.Usage) {
	*b = backlog{b.frames + 1, b.computeMs + usage.ComputeMs, usage.HeapBytes}
}

// A cadence is the backlog at which a snapshot starts to pay.
type cadence struct {
	frames    int
	computeMs float64
}

var (
	// A durable run expects to be rebuilt. Any other seldom is, and must not pay for it.
	durableCadence = cadence{frames: 32, computeMs: 100}
	memoryCadence  = cadence{frames: 2048, computeMs: 2000}
	// Each fork is certain to be rebuilt, and one is seldom the last.
	forkCadence = cadence{frames: 8, computeMs: 25}
)

// packedBytesPerMs is a guess at how fast a worker compresses its heap.
const packedBytesPerMs = 50_000

// due weighs the backlog against the heap, so that snapshots stay a share of the
// work done, however much the realm holds.
func (c cadence) due(b backlog) bool {
	costMs := float64(b.heapBytes) / packedBytesPerMs
	return b.frames >= c.frames && b.computeMs >= costMs || b.computeMs >= c.computeMs && b.computeMs >= 4*costMs
}

func (r *Run) snapshotDue() bool {
	if r.stored == nil {
		return memoryCadence.due(r.backlog) && r.maySnapshot()
	}
	return durableCadence.due(r.backlog) && r.maySnapshot()
}

func (r *Run) maySnapshot() bool {
	if r.stored == nil {
		return !r.lacksLibraries() // a snapshot would tie it to the plain image
	}
	return !r.stored.Exposed() && r.Unfinished() == nil
}

// snapshot saves the realm between frames, if it can. A failure only makes a rebuild slower.
func (r *Run) snapshot() {
	if !r.Resident() {
		return
	}
	r.backlog = backlog{}
	data := r.session.Load().Save(r.life)
	if data == nil {
		return
	}
	err := r.log.Keep(journal.Snapshot{Frames: r.frames, Build: r.build, Bindings: r.bindings, Checkpoints: r.checkpoints.IDs(), Data: data})
	if err != nil {
		r.workers.Log.Warn().Err(err).Str("run", r.id).Msg("a snapshot was not stored")
	}
}

// usableSnapshot is the last one kept, or nil if there is none that this build made.
func (r *Run) usableSnapshot() *journal.Snapshot {
	if snapshot := r.log.Snapshot(); snapshot != nil && snapshot.Build == r.build {
		return snapshot
	}
	return nil
}

// bound keeps the log of a run that isn't durable within its size.
func (r *Run) bound() {
	if r.memory == nil || !r.memory.Full() {
		return
	}
	if r.snapshot(); r.memory.Full() {
		r.memory.Drop()
	}
}
