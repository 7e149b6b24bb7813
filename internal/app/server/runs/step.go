package runs

import (
	"context"
	"slices"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/budget"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// work is one stretch of a frame: from a cell, a decision or a wait until the frame
// ends or parks. Its handle's mu guards it.
type work struct {
	index   int // the frame's
	request journal.Request
	prints  []string
	// shown counts the prints that a stream has had.
	shown int

	// Once it is done, it has a frame or a failure.
	done    bool
	frame   *cell.Frame
	failure error
	told    bool // someone has had the failure
	cut     bool // the run left this host before it was done
}

// Step is the work that one request began or joined. The request is answered from
// that work alone, whatever the run did before or has done since.
type Step struct {
	// Unsent, if set, covers a frame that was read for this step alone. Release it once that is sent.
	Unsent *budget.Claim
	handle *Handle
	work   *work
	// Repeat is set if an earlier request with the same key began it.
	Repeat bool
	// Working has the keys of calls that the client is still carrying out. They don't end an Await.
	Working []string
}

// current joins the latest work. A failure is no state of the run, so a request that
// comes after it has been told joins nothing. h.mu is held.
func (h *Handle) current() Step {
	if h.work.done && h.work.told {
		return Step{handle: h, work: &work{done: true, frame: h.last}}
	}
	return Step{handle: h, work: h.work}
}

// Await returns when the work needs the client. Meanwhile onPrint, if there is one,
// gets the prints that no earlier Await was given, or for a repeat all of them.
func (s Step) Await(ctx context.Context, onPrint func(string)) (View, error) {
	h, w := s.handle, s.work
	h.mu.Lock()
	from, doubts := w.shown, h.doubts
	h.mu.Unlock()
	if s.Repeat {
		from = 0
	}
	for {
		h.mu.Lock()
		view, failure, changed := h.viewOf(w), w.failure, h.changed
		doubted := h.doubts != doubts
		gone := h.life.Err() != nil && (h.left == nil || w.cut || view.State == Running || view.State == Calling)
		w.told = w.told || failure != nil && ctx.Err() == nil
		var prints []string
		if onPrint != nil {
			prints, from, w.shown = w.prints[from:], len(w.prints), len(w.prints)
		}
		h.mu.Unlock()
		for _, text := range prints {
			onPrint(text)
		}
		switch {
		case gone:
			return view, h.gone()
		case failure != nil:
			return View{}, failure
		case view.State != Running && (view.State != Calling || slices.ContainsFunc(view.Calls, s.isNews)):
			return view, nil
		case doubted:
			return View{}, store.ErrAway
		}
		select {
		case <-changed:
		case <-h.life.Done():
		case <-ctx.Done():
			return view, ctx.Err()
		}
	}
}

func (s Step) isNews(call cell.Call) bool { return !slices.Contains(s.Working, call.Key) }

// viewOf is the run as w left it. It has no later frame's calls, which are another
// request's to carry out. h.mu is held.
func (h *Handle) viewOf(w *work) View {
	v := h.view()
	if w.frame == nil || w.frame == h.last {
		return v
	}
	v.State, v.Frames, v.Frame, v.Calls = stateAfter(w.frame), w.frame.Index+1, w.frame, []cell.Call{}
	return v
}

// print never blocks the frame. The frame's own cap on prints bounds the backlog.
func (h *Handle) print(text string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.work.prints = append(h.work.prints, text)
	h.announce()
}
