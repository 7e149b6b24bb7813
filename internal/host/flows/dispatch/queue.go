package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// maxOverlap bounds the concurrent calls under way, and so the results held.
const maxOverlap = 64

// Queue runs one frame's calls. It starts them in issue order, and one at a time
// unless neighbours are concurrent. One goroutine uses it.
type Queue struct {
	Catalog     *Catalog
	Checkpoints *Checkpoints
	Timeout     time.Duration
	Frame       int
	// RunKey makes the calls' keys unique to the run.
	RunKey   string
	Recorder Recorder
	// Watch may be nil.
	Watch Watcher

	issued  int
	pending []*pending
	// finishing gets each call that ran on a goroutine. finished has those not yet retired, in that order.
	finishing chan *pending
	finished  []*pending
	pinned    map[int]string // checkpoint ids, by the index of the call that made them
}

// Recorder is told of each call before it is sent, in issue order.
type Recorder interface {
	// BeforeSend returns the failure that stands in for the call, or nil to have it sent.
	BeforeSend(Outgoing) (*cell.Failure, error)
}

// Watcher is told of each call as it is sent or refused, on any goroutine. The flow gets
// the context that it returns. A call that is replayed is neither.
type Watcher func(context.Context, Outgoing) (_ context.Context, ended func(Result))

// Outgoing is a call whose turn has come.
type Outgoing struct {
	Call cell.Call
	// Flow is zero for a checkpoint, and for a name that the catalog lacks.
	Flow       cell.Flow
	Checkpoint bool
	// Refusal is set if the call can't be sent.
	Refusal *cell.Failure
}

// Key is the same for a call however often it is sent.
func Key(run string, frame, index int) string { return fmt.Sprintf("%s-%d-%d", run, frame, index) }

// FlowName is the flow that a call asks for.
func FlowName(issued wire.Call) string {
	if issued.Checkpoint {
		return checkpointFlow
	}
	return issued.Flow
}

// Answer is a call that has ended.
type Answer struct {
	Call cell.Call
	Result
	Started, Ended time.Time
}

type pending struct {
	issued wire.Call
	Answer // Started is zero until its turn comes
}

// Issue queues a call without sending it.
func (q *Queue) Issue(issued wire.Call, input json.RawMessage) {
	call := cell.Call{
		Flow: FlowName(issued), Input: input, Frame: q.Frame, Index: q.issued, Key: Key(q.RunKey, q.Frame, q.issued),
	}
	q.issued++
	q.pending = append(q.pending, &pending{issued: issued, Answer: Answer{Call: call}})
}

func (q *Queue) flow(p *pending) cell.Flow {
	if p.issued.Checkpoint {
		return cell.Flow{}
	}
	return q.Catalog.Flow(p.Call.Flow)
}

// Oldest is the flow of the first call that has no result, or a zero one.
func (q *Queue) Oldest() cell.Flow {
	if len(q.pending) == 0 {
		return cell.Flow{}
	}
	return q.flow(q.pending[0])
}

// Retire takes a call off the queue, once the cell is to get its result. It
// reports whether there was such a call.
func (q *Queue) Retire(index int, result json.RawMessage) bool {
	isIt := func(p *pending) bool { return p.Call.Index == index }
	at := slices.IndexFunc(q.pending, isIt)
	if at < 0 {
		return false
	}
	if q.pending[at].issued.Checkpoint {
		q.pin(index, result)
	}
	// It is near the front, so that end is the one to move.
	copy(q.pending[1:], q.pending[:at])
	q.pending[0], q.pending, q.finished = nil, q.pending[1:], slices.DeleteFunc(q.finished, isIt)
	return true
}

// Next returns the call whose result the cell is to get next, for the caller to
// Retire. It returns nil if wait ends first, or if alarm comes first and is not zero.
// Calls that it leaves running live as long as frame. An error is the Recorder's.
func (q *Queue) Next(frame, wait context.Context, alarm time.Time) (*Answer, error) {
	for i, p := range q.pending[:min(len(q.pending), maxOverlap)] {
		// A call that may park the run waits until every earlier one has its result.
		flow := q.flow(p)
		alone := !flow.Concurrent || flow.Approval
		if alone && i > 0 {
			break
		}
		if p.Started.IsZero() {
			send, err := q.prepare(p)
			if err != nil {
				return nil, err
			}
			if alone && alarm.IsZero() {
				// With nothing else to wait for, this spares a goroutine.
				send(wait)
				return p.unlessOurs(wait), nil
			}
			if q.finishing == nil {
				q.finishing = make(chan *pending, maxOverlap)
			}
			go func() {
				send(frame)
				q.finishing <- p
			}()
		}
		if alone {
			break
		}
	}
	return q.await(wait, alarm), nil
}

func (q *Queue) await(wait context.Context, alarm time.Time) *Answer {
	var rings <-chan time.Time
	if !alarm.IsZero() {
		rings = time.After(time.Until(alarm))
	}
	for rung := false; ; {
		for len(q.finishing) > 0 {
			q.finished = append(q.finished, <-q.finishing)
		}
		// A result that came after the alarm waits, however late this process is in seeing both.
		if at := slices.IndexFunc(q.finished, q.inTurn); at >= 0 && (alarm.IsZero() || !q.finished[at].Ended.After(alarm)) {
			return q.finished[at].unlessOurs(wait)
		} else if at >= 0 || rung {
			return nil
		}
		select {
		case p := <-q.finishing:
			q.finished = append(q.finished, p)
		case <-rings:
			rung = true
		case <-wait.Done():
			return nil
		}
	}
}

// inTurn keeps the results of ctx.call in issue order among themselves.
func (q *Queue) inTurn(p *pending) bool {
	return p.issued.Tool || q.pending[slices.IndexFunc(q.pending, func(other *pending) bool { return !other.issued.Tool })] == p
}

// unlessOurs drops a failure that came of the wait's end, and says nothing of the flow.
func (p *pending) unlessOurs(wait context.Context) *Answer {
	if p.Failure != nil && wait.Err() != nil {
		return nil
	}
	return &p.Answer
}

// prepare reads the queue's state now, so that what it returns may run on any goroutine.
func (q *Queue) prepare(p *pending) (send func(context.Context), err error) {
	out := Outgoing{Call: p.Call, Flow: q.flow(p), Checkpoint: p.issued.Checkpoint}
	if out.Call.At, out.Refusal = q.resolveAt(p.issued); out.Refusal == nil {
		switch {
		case out.Checkpoint:
			out.Refusal = q.Checkpoints.admit()
		case p.issued.Tool:
			out.Refusal = q.Catalog.admitTool(out.Call)
		default:
			out.Refusal = q.Catalog.Admit(out.Call)
		}
	}
	refusal, err := q.Recorder.BeforeSend(out)
	if err != nil {
		return nil, err
	}
	p.Started = time.Now()
	return func(ctx context.Context) {
		if q.Watch != nil {
			var ended func(Result)
			ctx, ended = q.Watch(ctx, out)
			defer func() { ended(p.Result) }()
		}
		switch {
		case refusal != nil:
			p.Failure = refusal
		case out.Checkpoint:
			p.Result = q.Checkpoints.take(ctx, out.Call, q.Timeout)
		default:
			p.Result = Run(ctx, out.Flow, out.Call, q.Timeout)
		}
		if p.issued.Tool && out.Flow.JSONText {
			p.Value = forTools(p.Value)
		}
		p.Ended = time.Now()
	}, nil
}
