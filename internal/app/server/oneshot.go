package server

import (
	"context"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
	"github.com/cellblock-run/cellblock/internal/host/run"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// maxAnswerBytes bounds the frames that one request holds. One frame of any size fits.
const maxAnswerBytes = 64 << 20

type runRequest struct {
	realmFields
	Cells     []listedCell `json:"cells"`
	Files     tree.Inline  `json:"files"`
	KeepGoing bool         `json:"keepGoing"`
}

// runOnce runs cells in a realm that lasts as long as the request.
func (s *Server) runOnce(x *exchange) error {
	var request runRequest
	if err := x.read(&request); err != nil {
		return err
	}
	if n := len(request.Cells); n == 0 || n > maxCells {
		return invalid(`"cells" must list from 1 to %d cells, and has %d.`, maxCells, n)
	}
	t := x.tenant
	options, err := request.options(t)
	if err != nil {
		return err
	}
	cells := make([]cell.Cell, len(request.Cells))
	for i, listed := range request.Cells {
		if cells[i], err = listed.cell(t, options.Profile, options.Limits); err != nil {
			return err
		}
	}
	options.Flows, options.Checkpoint, options.OnPrint = t.Terms().Flows.Catalog, t.Terms().Flows.Checkpoint, x.onPrint()
	options.Packages, options.WatchCall = t.Terms().Packages, t.WatchCall
	options.AwaitRoom = func(ctx context.Context, bytes int64) {
		_ = x.unsent.Cover(ctx, x.unsent.Bytes()+bytes+smallAnswerBytes)
	}
	// held is what its files take of the tenant's memory, until the answer is sent.
	var held int64
	var r *run.Run
	defer func() { t.Kept.Give(held) }()
	options.FileRoom = func(bytes int64) error {
		status := r.Status()
		return t.HoldFiles(&held, status.FileBytes+status.JournalBytes+bytes)
	}

	slot, err := t.Admit(x.context(), options.Limits.MemoryBytes)
	if err != nil {
		return err
	}
	defer slot.Release()
	x.run = runs.NewID()
	x.Header().Set("Cellblock-Run", x.run)
	tracker := t.CPU.Tracker()
	defer tracker.Work()()
	if r, err = s.sup.Runs().Start(x.context(), s.sup.Workers().For(tracker), options); err != nil {
		return err
	}
	if len(request.Files) > 0 {
		err = refuseFiles(r.WriteFiles(request.Files.All))
	}
	var frames []cell.Frame
	given := r.Files()
	if err == nil {
		frames, err = x.feed(r, cells, request.KeepGoing)
	}
	// A slow reader holds no worker.
	r.Close()
	slot.Release()
	switch {
	case err != nil:
	case wire.FeaturesOf(options.Profile).Files:
		x.resultWithFiles(frames, r.Files(), tree.Files(r.Files().Since(given)))
	default:
		x.result(map[string]any{"frames": frames})
	}
	return err
}

// feed stops at a park, and unless keepGoing at a failure.
func (x *exchange) feed(r *run.Run, cells []cell.Cell, keepGoing bool) ([]cell.Frame, error) {
	var frames []cell.Frame
	var held, weight int64
	ctx := x.context()
	for _, c := range cells {
		if held > maxAnswerBytes {
			return nil, refusal.New(refusal.TooLarge, "The first %d frames are over %d MiB together, so the rest did not run. Open a run, and feed it one cell at a time.",
				len(frames), maxAnswerBytes>>20)
		}
		traced, end := x.tenant.TraceFrame(ctx, x.run)
		frame, err := r.Eval(traced, c)
		end(frame, err)
		if err != nil {
			return nil, err
		}
		x.tenant.Report(x.run, frame)
		if frame.Outcome.Reason == cell.KilledCancelled && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		held += int64(len(frame.Outcome.Value)+len(frame.Prints)) + thrownBytes(frame.Outcome) + noteBytes(frame.Warnings, frame.Trace) + listBytes(frame.Files)
		weight += frameBytes(frame)
		if err := x.awaitRoom(weight); err != nil {
			return nil, err
		}
		if x.streams {
			x.send(event{Event: "frame", Frame: &frame})
		}
		frames = append(frames, frame)
		if frame.Outcome.Type == cell.Parked || frame.Outcome.Failed() && !keepGoing {
			break
		}
	}
	return frames, nil
}
