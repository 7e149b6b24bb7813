package run

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
	"github.com/cellblock-run/cellblock/internal/host/flows/dispatch"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
	"github.com/cellblock-run/cellblock/internal/wire"
)

var errAwaitsApproval = errors.New("a call awaits approval")

// calls answers one frame's calls: from its record as far as that goes, and
// then, unless the frame has ended before, from the flows.
type calls struct {
	run   *Run
	frame *journal.Frame // as it stood when this worker began it
	queue dispatch.Queue
	// listed is the catalog of a frame that began earlier.
	listed map[string]json.RawMessage
	// approval is for the call that awaited one.
	approval *cell.Approval
	question question

	outputs map[string]json.RawMessage // those that the cell has seen

	// draft is the frame's changes to before, and nil until it has asked about a file.
	before tree.Tree
	draft  *tree.Draft

	issued int
	// events are those that the cell has had, without their results.
	events []journal.Event
	alarm  alarm
	// began is the frame's start, as if it had never been interrupted.
	began    time.Time
	progress func() cells.Progress
	sent     []cell.SentCall
	// pending is the call that the log has as awaiting approval.
	pending *cell.Call
}

func (r *Run) newCalls(frame *journal.Frame, catalog *dispatch.Catalog) *calls {
	c := &calls{run: r, frame: frame, outputs: frame.Outputs, pending: r.pendingCall(frame), began: time.Now().Add(-frame.Progress.Total)}
	c.queue = dispatch.Queue{
		Catalog: catalog, Checkpoints: &r.checkpoints, Timeout: frame.Cell.Limits.Call, Frame: frame.Index, RunKey: r.settings.Key, Recorder: c,
		Watch: r.given.WatchCall,
	}
	for _, call := range frame.Calls {
		if call.State == journal.Sent {
			c.sent = append(c.sent, cell.SentCall{
				Flow: call.Flow, Index: call.Index, Key: dispatch.Key(r.settings.Key, frame.Index, call.Index), Answered: call.Result != nil,
			})
		}
	}
	return c
}

func (r *Run) pendingCall(frame *journal.Frame) *cell.Call {
	call := frame.Pending()
	if call == nil {
		return nil
	}
	return &cell.Call{
		Flow: call.Flow, Input: call.Input, At: call.At, Frame: frame.Index, Index: call.Index, Key: dispatch.Key(r.settings.Key, frame.Index, call.Index),
	}
}

func (c *calls) recorded(index int) *journal.Call {
	if index < len(c.frame.Calls) {
		return &c.frame.Calls[index]
	}
	return nil
}

// Issue checks a call against its record.
func (c *calls) Issue(call wire.Call, input json.RawMessage) error {
	index, flow := c.issued, dispatch.FlowName(call)
	c.issued++
	c.queue.Issue(call, input)
	was := c.recorded(index)
	switch {
	case was == nil || was.Redacted:
	case flow != was.Flow:
		return differs(c.frame, "call %d is to %q, and was to %q", index, flow, was.Flow)
	case !bytes.Equal(input, was.Input):
		at := 0
		for at < min(len(input), len(was.Input)) && input[at] == was.Input[at] {
			at++
		}
		secrets, from := c.run.secrets, max(0, at-40)
		if !bytes.Equal(secrets.JSON(input), input) {
			return differs(c.frame, "the input of call %d, to %q, changes at byte %d", index, flow, at)
		}
		return differs(c.frame, "the input of call %d, to %q, changes at byte %d: it has %#.80q, and had %#.80q", index, flow, at, input[from:], was.Input[from:])
	case was.State != journal.Refused && call.AtCall == nil && call.At != was.At:
		return differs(c.frame, "call %d, to %q, is at checkpoint %q, and was at %q", index, flow, call.At, was.At)
	}
	return nil
}

// PausesClock is true for a call that a person is to be asked about, too.
func (c *calls) PausesClock() bool {
	oldest := c.queue.Oldest()
	return oldest.PausesClock || oldest.Approval && c.run.given.Approve != nil
}

// caughtUp checks that a frame that was taken up again did not end short of its record.
func (c *calls) caughtUp(ending cells.Ending) error {
	switch {
	case ending.Cut != wire.CutCalls && ending.Exchanges <= c.frame.Progress.Exchanges && ending.Cut != wire.CutStopped:
		return differs(c.frame, "it ends as %s before it gets as far as it had", describe(ending.Outcome))
	case c.issued < len(c.frame.Calls):
		return differs(c.frame, "it does not make call %d, to %q", c.issued, c.frame.Calls[c.issued].Flow)
	}
	return nil
}

// BeforeSend records a call before it is sent, and keeps one from being sent twice.
func (c *calls) BeforeSend(out dispatch.Outgoing) (*cell.Failure, error) {
	was := c.recorded(out.Call.Index)
	waited := was != nil && was.State == journal.Pending
	switch {
	case waited && !c.approval.Approve:
		return c.record(out, denied(out.Call.Flow))
	case was != nil && was.State == journal.Sent && !was.Idempotent:
		return c.unanswered(out), nil
	case !out.Checkpoint && out.Flow.Run == nil && c.listed[out.Call.Flow] != nil:
		// Failing the call would be final, and the owner can still put this right.
		return nil, fmt.Errorf("frame %d of run %q calls the flow %q, which was not given again; resume it with that flow",
			c.frame.Index, c.run.id, out.Call.Flow)
	case was != nil && was.State == journal.Sent && out.Flow.Idempotent && out.Refusal == nil:
		return nil, nil
	case was != nil && was.State == journal.Sent:
		return c.unanswered(out), nil
	case was != nil && was.State == journal.Refused && out.Refusal != nil:
		return out.Refusal, nil
	case was != nil && was.State == journal.Refused:
		return denied(out.Call.Flow), nil
	case out.Refusal != nil || waited || !out.Flow.Approval:
		return c.record(out, out.Refusal)
	case c.run.given.Approve != nil:
		return c.asked(out)
	case c.run.stored == nil:
		return c.record(out, dispatch.Unapproved(out.Call))
	}
	if err := c.write(out, journal.Pending); err != nil {
		return nil, err
	}
	c.pending = &out.Call
	return nil, errAwaitsApproval
}

// unanswered stands in for a call that was sent and may not be again, unless its result has come since.
func (c *calls) unanswered(out dispatch.Outgoing) *cell.Failure {
	if has := c.run.given.HasResult; has != nil && out.Refusal == nil && has(out.Call.Key) {
		return nil
	}
	return unknownEffect(out.Call.Flow)
}

func (c *calls) record(out dispatch.Outgoing, refusal *cell.Failure) (*cell.Failure, error) {
	if refusal != nil {
		return refusal, c.write(out, journal.Refused)
	}
	err := c.write(out, journal.Sent)
	if err == nil {
		c.sent = append(c.sent, cell.SentCall{Flow: out.Call.Flow, Index: out.Call.Index, Key: out.Call.Key})
	}
	return nil, err
}

func (c *calls) write(out dispatch.Outgoing, state journal.CallState) error {
	call := journal.Call{
		Index: out.Call.Index, Flow: out.Call.Flow, At: out.Call.At, Input: out.Call.Input, State: state, Idempotent: out.Flow.Idempotent,
	}
	if c.pending != nil && c.pending.Index == call.Index {
		call.Approval = c.approval
	} else if q := c.question; q.call.Key == out.Call.Key && q.err == nil {
		call.Approval = &q.approval
	}
	err := c.run.log.Call(call, c.progress())
	if err == nil {
		c.pending = nil
	}
	return err
}
