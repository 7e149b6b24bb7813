package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
)

// ErrUnfinished means that a run's last frame has not ended.
var ErrUnfinished = errors.New("its last frame is unfinished")

// errMoved means that the parent changed while it was being read.
var errMoved = errors.New("the run moved on")

// Fork makes the run id, which nobody owns, from parent as it stands between frames. It needs no claim.
// derive is given the parent's settings, without its input, and returns the fork's.
func (s *Store) Fork(ctx context.Context, parent, id string, quota Quota, derive func(journal.Settings) (journal.Settings, error)) (Row, error) {
	for {
		from, err := s.Find(ctx, parent)
		if err != nil {
			return Row{}, err
		} else if from.State == cell.RunUnfinished || from.State == cell.RunWaitingApproval {
			return Row{}, fmt.Errorf("run %q can't be forked: %w (frame %d)", parent, ErrUnfinished, from.Frames-1)
		}
		first, err := s.forkOf(from, derive)
		if errors.Is(err, errMoved) {
			continue
		} else if err != nil {
			return Row{}, s.unlessRemoved(ctx, parent, err)
		}
		claim, _, err := s.db.Create(id, from.Label, quota, first)
		if errors.Is(err, ErrNotFound) {
			return Row{}, Named(parent, ErrNotFound)
		} else if err != nil {
			return Row{}, err
		}
		claim.Release()
		return s.Find(context.WithoutCancel(ctx), id)
	}
}

// forkOf is a fork's first write. It copies the input and the snapshot, which the parent may replace, and nothing else.
func (s *Store) forkOf(from Row, derive func(journal.Settings) (journal.Settings, error)) (Write, error) {
	r := s.reader(from, nil)
	was, head, err := r.opening()
	if err != nil {
		return Write{}, r.fault(err)
	}
	own := head.settings()
	own.Metadata = from.Metadata
	if own, err = derive(own); err != nil {
		return Write{}, err
	}
	head.Fork = forkHead{Of: from.ID, Frames: from.Frames, Forks: own.Forks, Salt: cmp.Or(head.Fork.Salt, head.Key)}
	head.Key, head.Seed, head.Entropy = own.Key, own.Seed, own.Entropy
	open := newEntry(kindOpen, head, was.Data)
	size := weigh(open) + int64(len(from.Label)) + weighRequest(own.Request) + weighMetadata(own.Metadata)
	first := Write{
		Room: size, Bytes: size, State: from.State, Frames: from.Frames, Entries: []Entry{open},
		Request: Requested{Request: own.Request, Frame: Opening}, Metadata: own.Metadata,
	}
	if snapshot, _, ok := r.snapshot(); ok && snapshot.Seq > from.Entries {
		// Unless it is ahead of the record for good, as in a store that was restored in part.
		if now, err := s.Find(context.Background(), from.ID); err != nil || now.Entries != from.Entries {
			return Write{}, errMoved
		}
	} else if ok {
		first.Snapshot, first.Room = &snapshot, size+weigh(snapshot)
	}
	_, err = r.Files(from.Frames)
	first.Origin = Origin{Parent: from.Number, Entries: from.Entries, Files: r.files.seq}
	return first, err
}

// unlessRemoved explains a read that failed because its run was removed meanwhile, and is not damaged.
func (s *Store) unlessRemoved(ctx context.Context, id string, err error) error {
	if _, gone := s.Find(ctx, id); errors.Is(gone, ErrNotFound) {
		return gone
	}
	return err
}

func weighMetadata(metadata cell.Metadata) int64 {
	if metadata == (cell.Metadata{}) {
		return 0
	}
	return int64(len(metadata.String()))
}
