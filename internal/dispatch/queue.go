package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/protocol"
)

// maxOverlap bounds the concurrent calls under way, and so the results held.
const maxOverlap = 64

// Queue runs one frame's calls: in issue order, and one at a time unless
// neighbours are concurrent. One goroutine uses it.
type Queue struct {
	Catalog     *Catalog
	Checkpoints *Checkpoints
	Timeout     time.Duration
	Frame       int
	// RunKey makes the calls' keys unique to the run.
	RunKey string

	issued  int
	pending []*pending
	pinned  map[int]string // checkpoint ids, by the index of the call that made them
}

type pending struct {
	issued protocol.Call
	call   cell.Call
	result chan Result // nil until a concurrent call is started
}

// Issue queues a call without sending it.
func (q *Queue) Issue(issued protocol.Call, input json.RawMessage) {
	call := cell.Call{
		Flow: issued.Flow, Input: input, Frame: q.Frame, Index: q.issued,
		Key: fmt.Sprintf("%s-%d-%d", q.RunKey, q.Frame, q.issued),
	}
	if issued.Checkpoint {
		call.Flow = checkpointFlow
	}
	q.issued++
	q.pending = append(q.pending, &pending{issued: issued, call: call})
}

func (q *Queue) flow(p *pending) cell.Flow {
	if p.issued.Checkpoint {
		return cell.Flow{}
	}
	return q.Catalog.Flow(p.call.Flow)
}

// PausesClock reports whether the oldest call's flow is marked so.
func (q *Queue) PausesClock() bool { return q.flow(q.pending[0]).PausesClock }

// Next returns what the oldest call resolves to. Calls that it starts early
// live as long as frame; the wait itself ends with wait.
func (q *Queue) Next(frame, wait context.Context) json.RawMessage {
	for _, p := range q.pending[:min(len(q.pending), maxOverlap)] {
		if !q.flow(p).Concurrent {
			break
		}
		if p.result == nil {
			p.result = make(chan Result, 1)
			send := q.prepare(p)
			go func() { p.result <- send(frame) }()
		}
	}
	head := q.pending[0]
	q.pending[0], q.pending = nil, q.pending[1:]

	var result Result
	if head.result == nil {
		result = q.prepare(head)(wait)
	} else {
		select {
		case result = <-head.result:
		case <-wait.Done():
			return nil
		}
	}
	if result.Failure != nil {
		return protocol.Failed(result.Failure)
	}
	if head.issued.Checkpoint {
		q.pin(head.call.Index, result.Value)
	}
	return result.Value
}

// prepare reads the queue's state now, so that what it returns may run on any goroutine.
func (q *Queue) prepare(p *pending) func(context.Context) Result {
	call := p.call
	var failure *cell.Failure
	call.At, failure = q.resolveAt(p.issued)
	return func(ctx context.Context) Result {
		switch {
		case failure != nil:
			return Result{Failure: failure}
		case p.issued.Checkpoint:
			return q.Checkpoints.take(ctx, call, q.Timeout)
		}
		return q.Catalog.Do(ctx, call, q.Timeout)
	}
}
