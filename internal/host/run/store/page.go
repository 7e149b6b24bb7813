package store

import (
	"cmp"
	"context"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
)

// Place is a run's place in a listing. It never changes, so a page can go on from it whatever was added or deleted.
type Place struct {
	CreatedMs int64
	ID        string
}

// Compare orders places, oldest first.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.CreatedMs, other.CreatedMs), cmp.Compare(p.ID, other.ID))
}

// Place is the run's.
func (r Row) Place() Place { return Place{r.Created.UnixMilli(), r.ID} }

// Query asks for one page of the runs whose ids start with Prefix.
type Query struct {
	Prefix string
	After  Place
	Limit  int
	// A run must have all of Metadata, and State unless that is empty.
	Metadata cell.Metadata
	State    cell.RunState
}

// ByTenant reports whether its Prefix is a tenant's, for which a database has an index.
func (q Query) ByTenant() bool { return q.Prefix != "" && TenantOf(q.Prefix) == q.Prefix }

// Page gives the rows in order of Place.
func (s *Store) Page(ctx context.Context, q Query) ([]Row, error) { return s.db.Page(ctx, q) }

// Latest is Record with only the last frame, if there is one. It reads none of the others.
func (s *Store) Latest(ctx context.Context, id string) (cell.Record, error) {
	found, err := s.Find(ctx, id)
	if err != nil {
		return cell.Record{}, err
	}
	r := s.reader(found, nil)
	last, err := r.lastCell()
	if err != nil {
		return cell.Record{}, s.unlessRemoved(ctx, id, r.fault(err))
	}
	frames := []cell.FrameRecord{}
	record, err := read(ctx, r, last, func(frame cell.FrameRecord) error {
		frames = append(frames, frame)
		return nil
	})
	if err != nil {
		return cell.Record{}, s.unlessRemoved(ctx, id, err)
	}
	record.Run, record.Frames = found.RunInfo, frames
	return record, nil
}

// lastCell searches backwards for the start of the last frame. It gives nil if there is none.
func (r *reader) lastCell() (found *journal.Snapshot, err error) {
	for to, count := r.entries, int64(4); found == nil && to > 1; count *= 2 {
		from := max(1, to-count)
		for seq := from; seq < to; {
			page, err := r.page(seq, to)
			if err != nil {
				return nil, err
			}
			for _, e := range page {
				if e.Kind != kindCell {
					continue
				}
				head, err := decode[cellHead](r, e)
				if err != nil {
					return nil, err
				}
				found = &journal.Snapshot{Frames: head.Frame, Mark: e.Seq}
			}
			seq += int64(len(page))
		}
		to = from
	}
	return found, nil
}
