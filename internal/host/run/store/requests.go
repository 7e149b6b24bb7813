package store

import (
	"context"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
)

// Opening is the Frame of a request that opened a run.
const Opening = -1

// Requested is what a recorded request began.
type Requested struct {
	journal.Request
	Run   string
	Frame int
	// Seq is the frame's first entry.
	Seq int64
}

func weighRequest(request journal.Request) int64 {
	if request.Key == "" {
		return 0
	}
	return int64(rowBytes + len(request.Key) + len(request.Body))
}

// Requested finds a request by its key, or gives ErrNotFound.
func (s *Store) Requested(ctx context.Context, key string) (Requested, error) {
	return s.db.Requested(ctx, key)
}

// RequestedFrame reads the frame that a request began, and none of the run's others.
func (s *Store) RequestedFrame(ctx context.Context, request Requested) (cell.FrameRecord, error) {
	found, err := s.Find(ctx, request.Run)
	if err != nil {
		return cell.FrameRecord{}, err
	}
	r := s.reader(found, nil)
	settings, err := r.settings()
	if err != nil {
		return cell.FrameRecord{}, err
	}
	for frame, err := range r.Frames(&journal.Snapshot{Frames: request.Frame, Mark: request.Seq}) {
		if err != nil {
			return cell.FrameRecord{}, err
		}
		return describe(settings, frame), nil
	}
	return cell.FrameRecord{}, s.db.Fault(r.damaged(request.Seq, "is missing"))
}
