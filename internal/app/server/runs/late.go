package runs

import (
	"context"
	"slices"
	"time"

	"github.com/cellblock-run/cellblock/cell"
)

// lateCall is a call that the client was sent before its frame was interrupted. It may
// have been carried out, so its result is taken until the cell has been told otherwise.
type lateCall struct {
	idempotent bool
	result     *Result
}

func (c *lateCall) lacking() bool { return c != nil && c.result == nil && !c.idempotent }

// expect notes such a call, if the client hosts its flow. h.mu is held.
func (h *Handle) expect(flow, key string) {
	if hosted, ok := h.frameFlows[flow]; ok && h.late[key] == nil {
		h.late[key] = &lateCall{idempotent: hosted.Idempotent}
	}
}

func (h *Handle) expectRecorded(frame cell.FrameRecord) {
	for _, call := range frame.Calls {
		if call.Sent && call.Result == nil {
			h.expect(call.Flow, call.Key)
		}
	}
}

// expectSent brings the late calls up to date when work ends. h.mu is held.
func (h *Handle) expectSent() {
	if !h.interrupted() {
		clear(h.late)
	} else if h.run != nil {
		for _, call := range h.run.Sent() {
			if call.Answered {
				delete(h.late, call.Key)
			} else {
				h.expect(call.Flow, call.Key)
			}
		}
	}
}

// hasResult is run.Options.HasResult. After a false, it is too late for the result.
func (h *Handle) hasResult(key string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lateResult(key) != nil
}

// lateResult returns a late call's result, or else stops expecting one. h.mu is held.
func (h *Handle) lateResult(key string) *Result {
	if late := h.late[key]; late != nil && late.result != nil {
		return late.result
	}
	delete(h.late, key)
	return nil
}

// lacksResults reports whether going on now would tell the cell of an unknown effect
// that the client may know. h.mu is held.
func (h *Handle) lacksResults() bool {
	for _, late := range h.late {
		if late.lacking() {
			return true
		}
	}
	return false
}

// Wait is Continue for a client that is still carrying out some calls. It can't tell that the
// run has changed hosts, so a frame that lacks one of their results stays interrupted.
func (h *Handle) Wait(ctx context.Context, working []string) (Step, error) {
	h.mu.Lock()
	lacks := h.leased() && h.left == nil && h.run == nil && !h.busy && slices.ContainsFunc(working, func(key string) bool { return h.late[key].lacking() })
	h.mu.Unlock()
	if lacks {
		return Step{handle: h, work: &work{done: true}}, nil
	}
	return h.Continue(ctx)
}

// lateTime is short, since a client that only watches the run waits it out.
const lateTime = 30 * time.Second

// recover goes on with an interrupted frame: now, or if it lacks results, once the
// client has had time to post them.
func (h *Handle) recover(ctx context.Context) error {
	h.mu.Lock()
	lacks := h.lacksResults()
	if lacks {
		h.giveUp = time.AfterFunc(min(h.Limits().Call, lateTime), func() {
			h.mu.Lock()
			untouched := h.run == nil // so this is still that interruption
			h.giveUp = nil
			h.mu.Unlock()
			if untouched {
				_, _ = h.Continue(h.life) // if this is refused, a client's wait does it
			}
		})
	}
	h.mu.Unlock()
	if lacks {
		return nil
	}
	_, err := h.Continue(ctx)
	return err
}
