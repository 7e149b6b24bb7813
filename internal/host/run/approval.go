package run

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/flows/dispatch"
)

// The caps on an approval's By and Reason.
const (
	MaxByBytes     = 256
	MaxReasonBytes = 4096
)

// CheckApproval refuses one that can't be recorded as it is.
func CheckApproval(a cell.Approval) error {
	switch {
	case len(a.By) > MaxByBytes:
		return fmt.Errorf(`a decision's "by" has %d bytes, over the cap of %d`, len(a.By), MaxByBytes)
	case len(a.Reason) > MaxReasonBytes:
		return fmt.Errorf(`a decision's "reason" has %d bytes, over the cap of %d`, len(a.Reason), MaxReasonBytes)
	case !utf8.ValidString(a.By) || !utf8.ValidString(a.Reason):
		return fmt.Errorf(`a decision's "by" and "reason" must be UTF-8`)
	}
	return nil
}

// Decide is Finish for the call with that key, and no other.
func (r *Run) Decide(ctx context.Context, key string, approval cell.Approval) (cell.Frame, error) {
	if err := CheckApproval(approval); err != nil {
		return cell.Frame{}, err
	}
	approval.By, approval.Reason = r.secrets.Text(approval.By), r.secrets.Text(approval.Reason)
	r.mu.Lock()
	defer r.mu.Unlock()
	if u := r.Unfinished(); u != nil && u.Pending != nil && u.Pending.Key != key {
		return cell.Frame{}, fmt.Errorf("run %q: the call that awaits approval has another key than %.100q, so look at the run again: %w", r.id, key, ErrNothingPending)
	}
	return r.finish(ctx, &approval)
}

// errAsk stops the queue at a call that Options.Approve has yet to be asked about.
var errAsk = errors.New("a person must be asked")

// question is the last call that was put to Options.Approve, and what came back.
type question struct {
	call     cell.Call
	approval cell.Approval
	err      error
}

// ask reports whether the frame is still alive once the answer has come. Timers wait meanwhile.
func (c *calls) ask(frame context.Context) bool {
	q, began := &c.question, time.Now()
	if q.approval, q.err = c.run.given.Approve(frame, q.call); q.err == nil {
		q.err = CheckApproval(q.approval)
	}
	q.approval.By, q.approval.Reason = c.run.secrets.Text(q.approval.By), c.run.secrets.Text(q.approval.Reason)
	if !c.alarm.at.IsZero() {
		c.alarm.at = c.alarm.at.Add(time.Since(began))
	}
	return frame.Err() == nil
}

// asked is BeforeSend for a call that needs approval, in a run that can ask for it.
func (c *calls) asked(out dispatch.Outgoing) (*cell.Failure, error) {
	q := &c.question
	switch {
	case q.call.Key != out.Call.Key:
		q.call = out.Call
		return nil, errAsk
	case q.err != nil:
		return c.record(out, &cell.Failure{
			Code: cell.CapabilityRefused, Hint: "The call was not sent. Do without this flow, or ask the person to do that step.",
			Message: fmt.Sprintf("The flow %q needs a person's approval, and none could be had: %.1000s.", out.Call.Flow, q.err),
		})
	case !q.approval.Approve:
		return c.record(out, denied(out.Call.Flow))
	}
	return c.record(out, nil)
}
