// Package journal is the history of a run from which its realm can be rebuilt:
// each cell, each call and each result, and how each frame ended. A run that
// isn't durable keeps it in a [Memory]; package store keeps it on disk.
package journal

import (
	"encoding/json"
	"iter"
	"slices"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Log takes a run's events as they happen, and gives them back. One goroutine
// uses it at a time. An event whose method fails must not take effect.
type Log interface {
	Begin(Start) error
	// Call comes before the call is sent. A second one for a Pending call replaces it.
	Call(Call, cells.Progress) error
	// Event comes before the cell sees it.
	Event(Event, cells.Progress) error
	// Output comes before the cell sees the schema of that flow's result, once in a frame.
	Output(flow string, schema json.RawMessage) error
	End(End) error

	// Give sets the files between frames, before the one with that index. It returns them as they are kept.
	Give(frame int, files tree.Tree) (tree.Tree, error)
	// Files are those that a frame begins with. They are known for each that Frames yields, and for the next.
	Files(frame int) (tree.Tree, error)

	// Keep offers a snapshot of the realm after every frame so far.
	Keep(Snapshot) error
	// Snapshot returns the last one kept, or nil.
	Snapshot() *Snapshot
	// Frames yields the frames after a snapshot, or for nil all of them.
	Frames(after *Snapshot) iter.Seq2[*Frame, error]
}

// Settings hold for a whole run.
type Settings struct {
	// Key starts the key of each call.
	Key     string
	Limits  cell.Limits
	Input   json.RawMessage
	Clock   bool
	Seed    *uint64
	Profile cell.Profile
	// Edition is that of the built-ins.
	Edition int
	// Entropy is the source of a standard run's randomness. Nothing shows it.
	Entropy []byte
	// Request opened the run. It is not read back.
	Request Request

	Metadata cell.Metadata
	// Forks counts those that led to the run. ForkOf is the last, if it is stored.
	Forks  int
	ForkOf cell.ForkPoint
}

// Identity is the part of the Settings that a fork has anew, and that its earlier frames keep.
type Identity struct {
	Key     string
	Forks   int
	Seed    *uint64
	Entropy []byte
}

// Identity is the run's own.
func (s Settings) Identity() Identity { return Identity{s.Key, s.Forks, s.Seed, s.Entropy} }

// IdentityOf is that of the run in which a frame began.
func (s Settings) IdentityOf(start Start) Identity {
	if start.Inherited != nil {
		return *start.Inherited
	}
	return s.Identity()
}

// Request identifies a client's request that must be carried out only once. Both
// fields are digests. The zero Request is none.
type Request struct {
	Key, Body string
}

// Build identifies the code in a worker. Equal builds replay a frame exactly.
type Build struct {
	Engine, Image, Version string
}

// Start is a cell as it was given to the worker.
type Start struct {
	Index int
	// Cell's Limits are complete, and it has no Flows.
	Cell    cell.Cell
	Listing []byte
	NowMs   int64
	// Label is its owner's.
	Label string
	// Request sent the cell. It is not read back.
	Request Request
	// Inherited is set if the frame began before a fork, in a run with that identity.
	Inherited *Identity
}

// Frame is all that is known of one frame.
type Frame struct {
	Start
	// Calls are those whose turn came, in issue order.
	Calls []Call
	// Events are what ended its waits, in order.
	Events []Event
	// Outputs are the schemas of results that the cell has seen, by flow.
	Outputs map[string]json.RawMessage
	// Libraries are the versions of those that a durable run first imported here.
	Libraries map[string]string
	// Progress is as of the last call or event.
	Progress cells.Progress
	// End is nil while the frame is unfinished.
	End *End
}

// Event is a result or a wake, as the cell got it.
type Event struct {
	cells.Event
	// Trace is zero for a wake, and in format 1.
	Trace cell.CallTrace
}

// Trace lists the calls that have results.
func Trace(events []Event) (trace []cell.CallTrace) {
	for _, event := range events {
		if event.Trace.Status != "" {
			trace = append(trace, event.Trace)
		}
	}
	slices.SortFunc(trace, func(a, b cell.CallTrace) int { return a.Index - b.Index })
	return trace
}

// AddOutput adds to Outputs.
func (f *Frame) AddOutput(flow string, schema json.RawMessage) {
	if f.Outputs == nil {
		f.Outputs = map[string]json.RawMessage{}
	}
	f.Outputs[flow] = schema
}

// AddLibrary adds to Libraries.
func (f *Frame) AddLibrary(name, version string) {
	if f.Libraries == nil {
		f.Libraries = map[string]string{}
	}
	f.Libraries[name] = version
}

// Pending returns the call that awaits approval, or nil.
func (f *Frame) Pending() *Call {
	if n := len(f.Calls); f.End == nil && n > 0 && f.Calls[n-1].State == Pending {
		return &f.Calls[n-1]
	}
	return nil
}

// CallState says what was done with a call.
type CallState string

// The states of a call. They are part of the store's format.
const (
	Sent    CallState = "sent"
	Refused CallState = "refused"
	Pending CallState = "pending"
)

// Call is one ctx.call or ctx.checkpoint.
type Call struct {
	Index      int
	Flow, At   string
	Input      json.RawMessage
	State      CallState
	Idempotent bool
	// Redacted is set if a secret was taken out, so that the call can't be compared.
	Redacted bool
	// Approval is the decision on a call that was Pending.
	Approval *cell.Approval
	// Result is nil until there is one.
	Result json.RawMessage
}

// End is how a frame ended.
type End struct {
	Outcome  cell.Outcome
	Prints   string
	Warnings []string
	Bindings []cell.Binding
	Usage    cell.Usage
	// Files are those that it wrote. Tree is nil unless it changed any, and comes with its Index. Neither is read back.
	Files []cell.File
	Tree  *tree.Tree
	Index int
	// Void is set if the frame left no trace in the realm, as a killed one doesn't.
	Void bool
	// Cut, Exchanges and Usage.Steps place a cut, and Digest tells if it fell there again.
	Cut       wire.Cut
	Exchanges int
	// Position stands in for the steps on another build. Edition 1 has none.
	Position int64
	Digest   string
	// Redacted is set if a secret was taken out, so that the value can't be compared.
	Redacted bool
	Build    Build
}

// Snapshot is a realm between frames, and what its supervisor knew of it.
type Snapshot struct {
	// Frames is how many it comes after.
	Frames      int
	Build       Build
	Bindings    []cell.Binding
	Checkpoints []string
	Data        []byte
	// Mark is the Log's own note of where the later frames start.
	Mark int64
}
