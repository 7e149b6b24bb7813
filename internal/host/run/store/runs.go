package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/flows/dispatch"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
)

// Find reads one run's row.
func (s *Store) Find(ctx context.Context, id string) (Row, error) { return s.db.Find(ctx, id) }

// Rows reads those of the runs whose ids start with prefix, oldest first.
func (s *Store) Rows(ctx context.Context, prefix string) ([]Row, error) {
	return s.db.List(ctx, prefix)
}

// Remove deletes a run that nobody owns.
func (s *Store) Remove(ctx context.Context, id string) error { return s.db.Remove(ctx, id) }

// Prune deletes the runs under prefix that were last changed before a time and
// that nobody owns. It returns their ids, after an error too.
func (s *Store) Prune(ctx context.Context, prefix string, before time.Time) ([]string, error) {
	roundedUp := before.Add(time.Millisecond - 1).UnixMilli()
	return s.db.Prune(ctx, prefix, roundedUp)
}

// Info sums up one run.
func (s *Store) Info(ctx context.Context, id string) (cell.RunInfo, error) {
	found, err := s.Find(ctx, id)
	return found.RunInfo, err
}

// List sums up the runs whose ids start with prefix, oldest first.
func (s *Store) List(ctx context.Context, prefix string) ([]cell.RunInfo, error) {
	found, err := s.Rows(ctx, prefix)
	runs := make([]cell.RunInfo, len(found))
	for n, r := range found {
		runs[n] = r.RunInfo
	}
	return runs, err
}

// Record reads a whole run, whoever owns it.
func (s *Store) Record(ctx context.Context, id string) (cell.Record, error) {
	frames := []cell.FrameRecord{}
	record, err := s.Scan(ctx, id, func(frame cell.FrameRecord) error {
		frames = append(frames, frame)
		return nil
	})
	if err == nil {
		record.Frames = frames
	}
	return record, err
}

// Scan is Record with each frame given to visit and not kept. An error from visit ends it.
func (s *Store) Scan(ctx context.Context, id string, visit func(cell.FrameRecord) error) (cell.Record, error) {
	found, err := s.Find(ctx, id)
	if err != nil {
		return cell.Record{}, err
	}
	record, err := read(ctx, s.reader(found, nil), nil, visit)
	if err != nil {
		return cell.Record{}, s.unlessRemoved(ctx, id, err)
	}
	record.Run = found.RunInfo
	return record, nil
}

func read(ctx context.Context, r *reader, after *journal.Snapshot, visit func(cell.FrameRecord) error) (cell.Record, error) {
	settings, err := r.settings()
	if err != nil {
		return cell.Record{}, err
	}
	record := cell.Record{Profile: settings.Profile, Limits: settings.Limits, Input: shownInput(settings.Input), Clock: settings.Clock, Seed: settings.Seed, ForkOf: settings.ForkOf}
	for frame, err := range r.Frames(after) {
		if err != nil {
			return record, err
		}
		if err := ctx.Err(); err != nil {
			return record, err
		}
		if err := visit(describe(settings, frame)); err != nil {
			return record, err
		}
	}
	return record, nil
}

func shownInput(input json.RawMessage) json.RawMessage {
	if len(input) > 0 && !json.Valid(input) {
		input, _ = json.Marshal(string(input)) // a secret stood outside any string
	}
	return input
}

func describe(settings journal.Settings, frame *journal.Frame) cell.FrameRecord {
	c := frame.Cell
	out := cell.FrameRecord{
		Index: frame.Index, Name: c.Name, Source: c.Source, Lang: c.Lang, Markdown: c.Markdown, Limits: c.Limits, Input: shownInput(c.Input), Label: frame.Label,
		Flows: frame.Listing, Calls: make([]cell.CallRecord, len(frame.Calls)), Trace: journal.Trace(frame.Events),
	}
	if settings.Clock {
		out.Now = time.UnixMilli(frame.NowMs).UTC()
	}
	for n, call := range frame.Calls {
		out.Calls[n] = cell.CallRecord{Sent: call.State == journal.Sent, Result: call.Result, Approval: call.Approval, Call: cell.Call{
			Flow: call.Flow, Input: call.Input, At: call.At, Frame: frame.Index, Index: n, Key: dispatch.Key(settings.IdentityOf(frame.Start).Key, frame.Index, n),
		}}
	}
	if end := frame.End; end != nil {
		out.Outcome, out.Prints, out.Usage, out.Engine, out.Image = &end.Outcome, end.Prints, end.Usage, end.Build.Engine, end.Build.Image
		out.Warnings, out.Files = end.Warnings, end.Files
	}
	return out
}
