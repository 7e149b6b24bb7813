package cells

import (
	"fmt"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// calls are the calls of one frame.
type calls struct {
	count int
	// unsent are those that the supervisor has not been told of; inputs are theirs.
	unsent []wire.Call
	inputs []byte
	// unanswered is by index.
	unanswered      map[int]wire.Call
	unansweredBytes int
}

func (c *calls) waiting() bool { return len(c.unanswered) > 0 }

func (c *calls) take() ([]wire.Call, []byte) {
	unsent, inputs := c.unsent, c.inputs
	c.unsent, c.inputs = nil, nil
	return unsent, inputs
}

// answer retires a call.
func (c *calls) answer(index int) wire.Call {
	call := c.unanswered[index]
	delete(c.unanswered, index)
	c.unansweredBytes -= call.InputSize
	return call
}

func (f *frame) call(flow, input, atForm, atDetail string) string {
	call := wire.Call{Flow: flow, InputSize: len(input)}
	switch atForm {
	case "id":
		call.At = atDetail
	case "call":
		call.AtCall = new(number(atDetail))
	case "tool":
		call.Tool = true
	case "bad":
		call.BadAt = atDetail
	}
	return f.issue(call, input)
}

// issue queues a call, or tells the guest why not.
func (f *frame) issue(call wire.Call, input string) string {
	c := &f.calls
	switch {
	case f.decided != nil:
		return "late" + string(wire.Failed(&cell.Failure{
			Code:    cell.RunCompleted,
			Message: "The call was not sent, because ctx.done or ctx.park came first.",
			Hint:    "Make every call before ctx.done or ctx.park.",
		}))
	case c.count >= f.eval.Calls:
		f.stop(wire.CutCalls)
		return ""
	case len(c.unanswered) >= wire.MaxWaitingCalls || c.unansweredBytes+len(input) > wire.MaxWaitingBytes:
		return fmt.Sprintf("fullAt most %d calls, with %d MiB of input, may wait for results at once. Await some before making more.",
			wire.MaxWaitingCalls, wire.MaxWaitingBytes>>20)
	}
	if c.unanswered == nil {
		c.unanswered = map[int]wire.Call{}
	}
	c.unsent, c.inputs = append(c.unsent, call), append(c.inputs, input...)
	c.unanswered[c.count], c.unansweredBytes = call, c.unansweredBytes+len(input)
	c.count++
	return ""
}
