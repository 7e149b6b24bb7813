// Package channel is the worker's end of the wire, for every job: it sends
// prints and other notes, and asks about files and flows.
package channel

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"strconv"
	"time"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/gc"
	"github.com/cellblock-run/cellblock/ipc"
)

// Link is the part of an [ipc.Link] that a job needs.
type Link interface {
	Ask(ipc.Message) (ipc.Message, error)
	Note(kind byte, data []byte) error
}

// Channel serves one request at a time. If the link fails it stops the guest,
// and the worker ends with Err once the job has returned.
type Channel struct {
	inst *engine.Instance
	link Link
	err  error

	deadline         time.Time
	late             bool
	printed, skipped int64
}

// New returns the channel of the job that runs in inst.
func New(inst *engine.Instance, link Link) *Channel { return &Channel{inst: inst, link: link} }

// Serve moves the channel to another instance, before its first Begin.
func (c *Channel) Serve(inst *engine.Instance) { c.inst = inst }

// Err is the link's first failure.
func (c *Channel) Err() error { return c.err }

// Begin lets the guest run for a request. With no steps, they are not limited.
func (c *Channel) Begin(steps int64, deadline time.Time) {
	c.deadline, c.late, c.printed, c.skipped = deadline, false, 0, 0
	c.inst.Begin(steps)
	c.inst.SetDeadline(deadline)
}

// Extend moves the deadline on by time that was not the guest's.
func (c *Channel) Extend(by time.Duration) {
	c.deadline = c.deadline.Add(by)
	c.inst.SetDeadline(c.deadline)
}

// Cut is the limit that has stopped the guest, or "".
func (c *Channel) Cut() wire.Cut {
	switch cut := c.inst.Cut(); {
	case cut == engine.CutTime || c.late:
		return wire.CutTime
	case cut == engine.CutSteps:
		return wire.CutSteps
	case cut == engine.CutMemory:
		return wire.CutMemory
	}
	return ""
}

// Ask answers the supervisor in the middle of a request, and waits to go on.
func (c *Channel) Ask(answer ipc.Message) ipc.Message {
	request, err := c.link.Ask(answer)
	c.fail(err)
	return request
}

func (c *Channel) fail(err error) {
	if c.err = cmp.Or(c.err, err); c.err != nil {
		c.inst.Stop()
	}
}

// Compiling lets the supervisor blame the source if the compiler takes the worker down before Running.
func (c *Channel) Compiling(path string) { c.fail(c.link.Note(wire.NoteCompiling, []byte(path))) }

// Running names what a limit or a kill would now stop.
func (c *Channel) Running(path string) { c.fail(c.link.Note(wire.NoteRunning, []byte(path))) }

// Print sends a statement at once, so that it outlives a kill. It answers "full"
// when later statements are only to be counted.
func (c *Channel) Print(path, text, fullSize string, budget int64) string {
	size, _ := strconv.ParseUint(fullSize, 10, 64) // our guest code wrote it
	c.fail(c.link.Note(wire.NotePrint, append(binary.AppendUvarint(nil, size), path+"\x00"+text...)))
	if c.printed += int64(len(path) + 1 + len(text)); c.printed >= wire.PrintIntake*budget {
		return "full"
	}
	return ""
}

// Skip counts an unprinted statement. It reports only at powers of two.
func (c *Channel) Skip() {
	if c.skipped++; c.skipped&(c.skipped-1) == 0 {
		c.fail(c.link.Note(wire.NoteSkipped, binary.AppendUvarint(nil, uint64(c.skipped))))
	}
}

// Skipped is the exact count, for the answer.
func (c *Channel) Skipped() int64 { return c.skipped }

// Look asks what is at path.
func (c *Channel) Look(path string) wire.Entry {
	entry, _ := c.question(wire.KindLook, path)
	return entry
}

// Read asks for a file's text.
func (c *Channel) Read(path string) (wire.Entry, string) { return c.question(wire.KindRead, path) }

// List asks for the names in a folder.
func (c *Channel) List(path string) wire.Entry {
	entry, _ := c.question(wire.KindList, path)
	return entry
}

// Flows asks about the frame's catalog. It gives nothing if the link has failed.
func (c *Channel) Flows(question wire.FlowsQuestion) string {
	return string(c.Ask(wire.Message(wire.KindFlows, question, nil)).Blob)
}

// Tree asks for an operation on the run's files. Past the deadline it does so still, since where
// a frame is cut must depend on its steps alone: charge enough of them for each.
func (c *Channel) Tree(op wire.TreeOp, data []byte) (result wire.TreeResult, read []byte) {
	gc.Collect()
	request := c.Ask(wire.Message(wire.KindTree, op, data))
	if c.fail(json.Unmarshal(request.Body, &result)); c.err != nil {
		result.Code = "EIO"
	}
	return result, request.Blob
}

func (c *Channel) question(kind, path string) (entry wire.Entry, text string) {
	// The engine takes no steps while it compiles, so it would not notice the time.
	if c.late = c.late || !c.deadline.IsZero() && time.Now().After(c.deadline); !c.late && c.err == nil {
		gc.Collect()
		request := c.Ask(ipc.Message{Kind: kind, Blob: []byte(path)})
		if c.fail(json.Unmarshal(request.Body, &entry)); c.err == nil {
			return entry, string(request.Blob)
		}
	}
	c.inst.Stop()
	return wire.Entry{Kind: wire.Unreadable, Why: "could not be fetched"}, ""
}
