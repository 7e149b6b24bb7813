package wire

import (
	"encoding/json"
	"time"

	"github.com/cellblock-run/cellblock/cell"
)

// The messages of cells:
//
//	eval   → calls | cut | frame
//	result → calls | cut | frame   (after calls: a call's result, or the time that a timer waited for)
//	stop   → cut                   (after calls: the frame has run out of time)
//	finish → frame                 (after cut)
//	send   → frame                 (after large)
//	save   → snapshot              (between frames)
//	load   → loaded                (before the first frame)
//
// In place of a frame whose value is over LargeBytes comes large, so that the
// value stays in the worker until the supervisor has room for it.
//
// Between answers the guest runs until it has no job left, so the same results
// and times, in the same order, always give the same realm.
const (
	KindEval   = "eval"
	KindResult = "result"
	KindStop   = "stop"
	KindFinish = "finish"
	KindSend   = "send"
	// KindLoad has an Open for its body, and a snapshot for its blob.
	KindLoad = "load"
	KindSave = "save"

	KindCalls = "calls"
	KindCut   = "cut"
	KindFrame = "frame"
	// KindLarge has the size of the value for its body.
	KindLarge = "large"
	// KindSnapshot has no blob if the realm is over MaxSnapshotBytes.
	KindSnapshot = "snapshot"
	KindLoaded   = "loaded"
)

// LargeBytes is the most of a value that a worker sends unasked.
const LargeBytes = 64 << 10

// MaxSnapshotBytes caps a snapshot, as compressed.
const MaxSnapshotBytes = 32 << 20

// What a frame may have issued and not yet had answered. The supervisor holds all of it.
const (
	MaxWaitingCalls = 4096
	MaxWaitingBytes = 32 << 20
)

// MaxTimers caps a frame's pending timers, and MaxDelayMs the wait for one.
const (
	MaxTimers  = 10_000
	MaxDelayMs = 1<<31 - 1
)

// The caps on a frame's end, whatever the print budget.
const (
	MaxBindings = 10_000
	// MaxOutcomeText bounds each piece of text in an outcome.
	MaxOutcomeText = 64 << 10
	MaxCauses      = 8
	// MaxLastValue caps the value of a frame that continues.
	MaxLastValue = 1 << 20
)

// KindFlows has a FlowsQuestion for its body, and may come in place of any answer
// within a frame. The next request is an entry, whose blob is JSON.
const KindFlows = "flows"

// FlowsQuestion asks for a part of the frame's catalog.
type FlowsQuestion struct {
	Part string
	Flow string `json:",omitempty"`
}

// The parts of a catalog: ctx.flows, its keys in order, and the schema of one flow's result, if it has any.
const (
	FlowListing = "listing"
	FlowNames   = "names"
	FlowOutput  = "output"
)

// KindLibrary has a package's name for its blob, and may come in place of any answer while a cell
// runs, before the realm first uses that package. The next request is an empty entry.
const KindLibrary = "library"

// Eval starts a frame. Its blob is the input and the source, end to end.
type Eval struct {
	// Open is set in a worker's first Eval, unless a load came before it.
	Open *Open `json:",omitempty"`
	// The first Eval has the run's input. With NewInput, the input is this cell's, and stays for those after.
	InputSize int  `json:",omitempty"`
	NewInput  bool `json:",omitempty"`
	// NewCatalog says that the catalog is not the last frame's.
	NewCatalog bool `json:",omitempty"`
	// Chance is set in a fork, whose frames did not all begin in one run.
	Chance *Chance `json:",omitempty"`

	Frame    int
	Name     string    `json:",omitempty"`
	Lang     cell.Lang `json:",omitempty"`
	Markdown bool      `json:",omitempty"`
	// NowMs is the time at the frame's start.
	NowMs int64 `json:",omitempty"`

	Compute time.Duration
	Steps   int64
	// CutAt, if set, is the Position at which to cut the frame, in place of Steps.
	CutAt      int64 `json:",omitempty"`
	Calls      int
	PrintBytes int64
	// SpareBytes is heap beyond the limit, for a frame that another build ran.
	SpareBytes int64 `json:",omitempty"`
	// Digest says that another build may replay the frame. If it is cut, Frame has a Digest.
	Digest bool `json:",omitempty"`
}

// Chance stands in for Open's Seed and Entropy.
type Chance struct {
	// Forks counts those before the frame. Where it changes, a seeded Math.random starts anew.
	Forks   int
	Seed    *uint64
	Entropy []byte `json:",omitempty"`
}

// Open is what holds for the whole run.
type Open struct {
	MemoryBytes int64
	Clock       bool
	Seed        *uint64
	Edition     int
	Features    Features
	// Entropy is the source of all the run's randomness.
	Entropy []byte `json:",omitempty"`
	// TellLibraries asks for KindLibrary.
	TellLibraries bool `json:",omitempty"`
}

// Wake is the Index of a Result that only tells the time.
const Wake = -1

// Result ends a wait. Its blob is the JSON that the call resolves to.
type Result struct {
	Index int `json:",omitempty"`
	// Failed tells a call's failure from a value of the same shape.
	Failed bool  `json:",omitempty"`
	NowMs  int64 `json:",omitempty"`
	// Compute is what is left of the frame's time.
	Compute time.Duration
}

// Pause is the body of calls and of cut. Its blob is the calls' inputs, end to end.
type Pause struct {
	Calls []Call `json:",omitempty"`
	Steps int64
	// Cut is set in a cut.
	Cut   Cut    `json:",omitempty"`
	Timer *Timer `json:",omitempty"`
}

// Timer is the first of a frame's pending timers, by the realm's clock.
type Timer struct {
	DueMs, InMs int64
	// Pending counts them all.
	Pending int
}

// Call is a ctx.call or a ctx.checkpoint, as the cell issued it.
type Call struct {
	Flow       string `json:",omitempty"`
	Checkpoint bool   `json:",omitempty"`
	InputSize  int    `json:",omitempty"`
	// Tool marks a call through tools, whose result does not wait for those of earlier calls.
	Tool bool `json:",omitempty"`
	// At is a checkpoint's id. AtCall is instead the index of a checkpoint of this
	// frame that has no result yet. BadAt says what else was given.
	At     string `json:",omitempty"`
	AtCall *int   `json:",omitempty"`
	BadAt  string `json:",omitempty"`
}

// Frame ends a frame. Its blob is the outcome's value. After a cut, the
// supervisor words the outcome, and Outcome.Message has only what it can't know.
type Frame struct {
	Outcome   cell.Outcome
	Bindings  []cell.Binding `json:",omitempty"`
	Warnings  []string       `json:",omitempty"`
	Steps     int64
	HeapBytes int64
	Skipped   int64 `json:",omitempty"`
	// Position is where time, steps or memory cut the frame, by the work of the cell's own code alone.
	Position int64 `json:",omitempty"`
	// Digest sums up the realm's values, to tell where a cut fell.
	Digest string `json:",omitempty"`
}

// Failed is the JSON that a failed call resolves to.
func Failed(failure *cell.Failure) json.RawMessage {
	data, _ := json.Marshal(failure) // three strings always encode
	return json.RawMessage(`{"ok":false,"error":` + string(data) + `}`)
}
