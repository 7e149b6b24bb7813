package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"slices"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
)

// MaxMemoryBytes is what a Memory holds before it asks for a snapshot. A frame
// that takes it past twice as much is not kept.
const MaxMemoryBytes = 16 << 20

// What a frame, a call and an event weigh besides their text.
const frameBytes, callBytes, eventBytes = 768, 192, 128

// ErrLost means that a Memory no longer has the frames that were asked for.
var ErrLost = errors.New("the realm was too large to keep a copy of")

// Memory is a Log of bounded size: one snapshot, and the frames since.
type Memory struct {
	snapshot *Snapshot
	frames   []*Frame
	bytes    int
	lost     bool
	// trees are the files from each frame on, in order. Only a replay needs any but the last.
	trees []treeFrom

	// The frame under way, which is nil once it is too large to keep.
	open      *Frame
	openBytes int
}

type treeFrom struct {
	tree.Tree
	frame int
}

// Lost reports whether the realm can't be rebuilt until the next Keep.
func (m *Memory) Lost() bool { return m.lost }

// Full reports whether it is time for Keep or, failing that, Drop.
func (m *Memory) Full() bool { return m.bytes > MaxMemoryBytes }

// Bytes is about what it holds between frames.
func (m *Memory) Bytes() int {
	if m.snapshot == nil {
		return m.bytes
	}
	return m.bytes + len(m.snapshot.Data)
}

// Drop gives up on rebuilding the realm.
func (m *Memory) Drop() { *m = Memory{lost: true, trees: m.lastTree()} }

// Reset begins an empty realm, with the same files.
func (m *Memory) Reset() { *m = Memory{trees: m.lastTree()} }

// Fork is a copy between frames, for a fork of the run with that identity. The two share all their bytes.
func (m *Memory) Fork(parent Identity) Memory {
	fork := Memory{snapshot: m.snapshot, bytes: m.bytes, lost: m.lost, trees: slices.Clone(m.trees)}
	for _, frame := range m.frames {
		if frame.Inherited == nil {
			frame = new(*frame)
			frame.Inherited = &parent
		}
		fork.frames = append(fork.frames, frame)
	}
	return fork
}

func (m *Memory) lastTree() []treeFrom { return slices.Clone(m.trees[max(0, len(m.trees)-1):]) }

// Give implements Log.
func (m *Memory) Give(frame int, files tree.Tree) (tree.Tree, error) {
	before, _ := m.Files(frame)
	if m.lost || len(m.frames) == 0 {
		m.trees = nil
	} else {
		m.bytes += int(before.Beyond(files))
	}
	m.trees = append(m.trees, treeFrom{files, frame})
	return files, nil
}

// Files implements Log.
func (m *Memory) Files(frame int) (tree.Tree, error) {
	for _, from := range slices.Backward(m.trees) {
		if from.frame <= frame {
			return from.Tree, nil
		}
	}
	return tree.Tree{}, nil
}

func (m *Memory) fits(size int) bool {
	if m.openBytes += size; m.lost || m.bytes+m.openBytes > 2*MaxMemoryBytes {
		m.open = nil
	}
	return m.open != nil
}

// Begin implements Log.
func (m *Memory) Begin(start Start) error {
	m.open, m.openBytes = &Frame{Start: start}, 0
	size := frameBytes + len(start.Cell.Source) + len(start.Cell.Name) + len(start.Cell.Input) + len(start.Label)
	if n := len(m.frames); n > 0 && bytes.Equal(m.frames[n-1].Listing, start.Listing) {
		m.open.Listing = m.frames[n-1].Listing
	} else {
		size += len(start.Listing)
	}
	m.fits(size)
	return nil
}

// Call implements Log.
func (m *Memory) Call(call Call, _ cells.Progress) error {
	if m.fits(callBytes + len(call.Flow) + len(call.At) + len(call.Input)) {
		// The flow may write on its input, or reuse its result.
		call.Input = bytes.Clone(call.Input)
		m.open.Calls = append(m.open.Calls, call)
	}
	return nil
}

// Event implements Log.
func (m *Memory) Event(event Event, _ cells.Progress) error {
	if m.fits(eventBytes + len(event.Result)) {
		event.Result = bytes.Clone(event.Result)
		m.open.Events = append(m.open.Events, event)
	}
	return nil
}

// Output implements Log.
func (m *Memory) Output(flow string, schema json.RawMessage) error {
	if m.fits(eventBytes + len(flow) + len(schema)) {
		m.open.AddOutput(flow, schema)
	}
	return nil
}

// End implements Log. It keeps only what a replay needs.
func (m *Memory) End(end End) error {
	frame := m.open
	m.open = nil
	if files := end.Tree; files != nil {
		defer func() { _, _ = m.Give(end.Index+1, *files) }()
	}
	if end.Void || m.lost {
		return nil
	}
	m.bytes += m.openBytes
	if frame == nil {
		m.lost = true
		return nil
	}
	end.Outcome = cell.Outcome{Type: end.Outcome.Type, Code: end.Outcome.Code}
	end.Prints, end.Bindings, end.Warnings, end.Files, end.Tree = "", nil, nil, nil, nil
	frame.End = &end
	m.frames = append(m.frames, frame)
	return nil
}

// Keep implements Log, and forgets the frames.
func (m *Memory) Keep(snapshot Snapshot) error {
	*m = Memory{snapshot: &snapshot, trees: m.lastTree()}
	return nil
}

// Snapshot implements Log.
func (m *Memory) Snapshot() *Snapshot { return m.snapshot }

// Frames implements Log. It leaves out the void ones.
func (m *Memory) Frames(after *Snapshot) iter.Seq2[*Frame, error] {
	return func(yield func(*Frame, error) bool) {
		if m.lost || after != m.snapshot {
			yield(nil, ErrLost)
			return
		}
		for _, frame := range m.frames {
			if !yield(frame, nil) {
				return
			}
		}
	}
}
