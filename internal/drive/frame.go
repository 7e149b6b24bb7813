package drive

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/launch"
	"github.com/cellblock-run/cellblock/internal/protocol"
	"github.com/cellblock-run/cellblock/ipc"
)

// tidyTime is what a worker gets, after a cut, to discard jobs and weigh the heap.
// No code of the cell's runs in it.
const tidyTime = 10 * time.Second

// frame is the supervisor's account of one cell's evaluation.
type frame struct {
	*Session
	request Request
	limits  cell.Limits
	ctx     context.Context

	started         time.Time
	compute, paused time.Duration
	steps           int64
	issued          int
	waiting         []int // the input sizes of the unanswered calls
	waitingBytes    int
}

// Eval runs one frame. Cancelling ctx kills the worker.
func (s *Session) Eval(ctx context.Context, r Request) cell.Frame {
	f := &frame{Session: s, request: r, limits: r.Cell.Limits, ctx: ctx, started: time.Now()}
	s.notes.begin(f.limits.PrintBytes, r.OnPrint)
	end, err := f.run()
	if err != nil {
		death, ok := errors.AsType[*launch.Death](err)
		if !ok {
			death = s.worker.Kill(cell.KilledProtocol, "The worker broke the protocol: "+err.Error()+".")
		}
		end = protocol.Frame{Outcome: blame(death, s.notes.compiling())}
	}
	if end.Bindings == nil {
		end.Bindings = []cell.Binding{}
	}
	return cell.Frame{
		Index: r.Index, Outcome: end.Outcome, Bindings: end.Bindings, Prints: s.notes.end(end.Skipped),
		Usage: cell.Usage{
			WallMs: millis(time.Since(f.started)), ComputeMs: millis(f.compute),
			Steps: max(f.steps, end.Steps), Calls: f.issued, HeapBytes: end.HeapBytes,
		},
	}
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// run returns a *launch.Death, or another error if the worker deserves one.
func (f *frame) run() (protocol.Frame, error) {
	eval, blob := f.evalBody(f.request)
	answer, err := f.exchange(protocol.Message(protocol.KindEval, eval, blob), eval.Compute,
		protocol.KindCalls, protocol.KindCut, protocol.KindFrame)
	if err == nil && answer.Kind != protocol.KindFrame {
		return f.serveCalls(answer)
	}
	if err != nil {
		return protocol.Frame{}, err
	}
	return f.readFrame(answer)
}

// serveCalls goes on from the frame's first pause to its end.
func (f *frame) serveCalls(answer ipc.Message) (protocol.Frame, error) {
	flows, end := context.WithCancel(f.ctx)
	defer end()
	defer context.AfterFunc(f.alive, end)()
	for answer.Kind != protocol.KindFrame {
		pause, err := f.readPause(answer)
		if err != nil {
			return protocol.Frame{}, err
		}
		if answer.Kind == protocol.KindCut {
			// The calls within the limit were issued in good faith, so they run.
			for pause.Cut == protocol.CutCalls && len(f.waiting) > 0 && f.next(flows) != nil {
				continue
			}
			end()
			return f.finishCut(pause.Cut)
		}
		if result := f.next(flows); result != nil {
			left := f.computeLeft()
			answer, err = f.exchange(protocol.Message(protocol.KindResult, protocol.Result{Compute: left}, result), left,
				protocol.KindCalls, protocol.KindCut, protocol.KindFrame)
		} else {
			// If the wait ended with the worker or with ctx, this reports the death.
			answer, err = f.tidy(protocol.KindStop, protocol.KindCut)
		}
		if err != nil {
			return protocol.Frame{}, err
		}
	}
	if len(f.waiting) > 0 {
		return protocol.Frame{}, errors.New("it ended a frame with calls unanswered")
	}
	return f.readFrame(answer)
}

// next waits for the oldest call's result. It returns nil if the frame may not go on.
func (f *frame) next(flows context.Context) json.RawMessage {
	if f.computeLeft() <= 0 {
		return nil
	}
	wait := flows
	if f.request.Calls.PausesClock() {
		defer func(since time.Time) { f.paused += time.Since(since) }(time.Now())
	} else if left := f.totalLeft(); left <= f.limits.Call {
		var cancel context.CancelFunc
		wait, cancel = context.WithTimeout(flows, left)
		defer cancel()
	}
	result := f.request.Calls.Next(flows, wait)
	if wait.Err() != nil {
		return nil
	}
	f.waitingBytes -= f.waiting[0]
	f.waiting = f.waiting[1:]
	return result
}

func (f *frame) totalLeft() time.Duration { return f.limits.Total - time.Since(f.started) + f.paused }

func (f *frame) computeLeft() time.Duration { return min(f.limits.Time-f.compute, f.totalLeft()) }

func (f *frame) finishCut(cut protocol.Cut) (protocol.Frame, error) {
	limit := f.limitOf(cut)
	answer, err := f.tidy(protocol.KindFinish, protocol.KindFrame)
	if err != nil {
		return protocol.Frame{}, err
	}
	end, err := f.readFrame(answer)
	end.Outcome = exceeded(limit, f.limits, end.Outcome.Message)
	return end, err
}

func (f *frame) limitOf(cut protocol.Cut) string {
	switch cut {
	case protocol.CutSteps:
		return "steps"
	case protocol.CutMemory:
		return "memoryBytes"
	case protocol.CutCalls:
		return "calls"
	}
	if f.totalLeft() < f.limits.Time-f.compute && (f.issued > 0 || f.limits.Total < f.limits.Time) {
		return "totalMs"
	}
	return "timeMs"
}

// exchange charges the worker's time to the frame.
func (f *frame) exchange(request ipc.Message, left time.Duration, accept ...string) (ipc.Message, error) {
	defer func(since time.Time) { f.compute += time.Since(since) }(time.Now())
	return f.worker.Exchange(f.ctx, request, f.budget(max(left, 1), accept))
}

func (f *frame) tidy(kind string, accept ...string) (ipc.Message, error) {
	return f.worker.Exchange(f.ctx, ipc.Message{Kind: kind}, f.budget(tidyTime, accept))
}

func (f *frame) budget(compute time.Duration, accept []string) launch.Budget {
	// An empty statement costs 1 byte of intake, and under 16 with its framing.
	const framing = 16
	return launch.Budget{
		Compute: compute, Silence: f.limits.Silence, Accept: accept,
		MaxBlob: protocol.MaxWaitingBytes, MaxNotes: framing * (protocol.PrintIntake + 1) * f.limits.PrintBytes,
	}
}
