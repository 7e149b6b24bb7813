package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// pageBytes is about how much is read at once. The connection is free between pages.
const pageBytes = 4 << 20

// reader turns a run's entries back into its journal, and checks each one.
type reader struct {
	store   *Store
	id      string
	number  int64
	entries int64
	origin  Origin
	// vault is nil to leave the secrets' marks in place.
	vault   *vault
	catalog Entry // the last one used

	ancestors sync.Map // by number
	// identity is the last ancestor's that was used.
	identity struct {
		of int64
		is *journal.Identity
	}

	files filesCursor
	// whole is the snapshot's tree, once that has been read.
	whole     *wholeFiles
	lastChunk atomic.Pointer[tree.Chunk]
}

func (r *reader) damaged(seq int64, what string) error {
	return Damage(fmt.Sprintf("entry %d of run %q %s", seq, r.id, what))
}

// page returns some of the entries in [from, to), and at least one.
func (r *reader) page(from, to int64) ([]Entry, error) {
	run, to, err := r.holder(from, to)
	if err != nil {
		return nil, err
	}
	page, err := r.store.db.Entries(run, from, to, pageBytes)
	if err != nil {
		return nil, err
	}
	for n, e := range page {
		if seq := from + int64(n); e.Seq != seq {
			return nil, r.damaged(seq, "is missing")
		} else if !e.intact(run) {
			return nil, r.damaged(seq, "fails its checksum")
		}
	}
	if len(page) == 0 {
		return nil, r.damaged(from, "is missing")
	}
	return page, nil
}

func (r *reader) entry(seq int64, kind string) (Entry, error) {
	page, err := r.page(seq, seq+1)
	if err != nil {
		return Entry{}, err
	}
	if page[0].Kind != kind {
		return Entry{}, r.damaged(seq, "is out of place")
	}
	return page[0], nil
}

func decode[Head any](r *reader, e Entry) (head Head, err error) {
	if json.Unmarshal([]byte(e.Head), &head) != nil {
		err = r.damaged(e.Seq, "is unreadable")
	}
	return head, err
}

func (r *reader) fill(what string, data []byte, holes []hole) (string, error) {
	if r.vault == nil {
		return string(data), nil
	}
	text, err := r.vault.fill(string(data), holes)
	if errors.Is(err, ErrSecret) && r.vault.lenient {
		return string(data), nil
	} else if errors.Is(err, ErrSecret) {
		err = fmt.Errorf("%s: %w", what, err)
	}
	return text, err
}

func (r *reader) fault(err error) error {
	if err == nil || errors.Is(err, ErrSecret) || errors.Is(err, ErrStore) {
		return err
	}
	return r.store.db.Fault(err)
}

func (r *reader) opening() (e Entry, head openHead, err error) {
	if e, err = r.entry(0, kindOpen); err == nil {
		head, err = decode[openHead](r, e)
	}
	return e, head, err
}

// settings has no input. A limit that is newer than the run takes its default.
func (head openHead) settings() journal.Settings {
	return journal.Settings{
		Key: head.Key, Limits: head.Limits.Or(cell.DefaultLimits()), Clock: head.Clock, Seed: head.Seed,
		Profile: cmp.Or(head.Profile, cell.Minimal), Edition: cmp.Or(head.Edition, 1), Entropy: head.Entropy,
		Forks: head.Fork.Forks, ForkOf: cell.ForkPoint{Run: head.Fork.Of, Frames: head.Fork.Frames},
	}
}

func (r *reader) settings() (journal.Settings, error) {
	e, head, err := r.opening()
	if err != nil {
		return journal.Settings{}, r.fault(err)
	}
	if r.vault != nil {
		r.vault.salt = cmp.Or(head.Fork.Salt, head.Key)
	}
	input, err := r.fill("the input", e.Data, head.Holes)
	settings := head.settings()
	if input != "" {
		settings.Input = json.RawMessage(input)
	}
	return settings, r.fault(err)
}

// Frames implements journal.Log.
func (r *reader) Frames(after *journal.Snapshot) iter.Seq2[*journal.Frame, error] {
	return func(yield func(*journal.Frame, error) bool) {
		seq, index := int64(1), 0
		if after != nil {
			seq, index = after.Mark, after.Frames
		}
		var frame *journal.Frame
		for page := []Entry(nil); seq < r.entries; seq, page = seq+1, page[1:] {
			var err error
			if len(page) == 0 {
				page, err = r.page(seq, r.entries)
			}
			if err == nil {
				frame, err = r.apply(page[0], frame, index)
			}
			if err != nil {
				yield(nil, r.fault(err))
				return
			}
			if frame != nil && frame.End != nil {
				if !yield(frame, nil) {
					return
				}
				frame, index = nil, index+1
			}
		}
		if frame != nil {
			yield(frame, nil)
		}
	}
}

// apply adds an entry to the frame under way, which is nil between frames.
func (r *reader) apply(e Entry, frame *journal.Frame, index int) (*journal.Frame, error) {
	switch {
	case frame == nil && e.Kind == kindCatalog:
		r.catalog = e
		return nil, nil
	case frame == nil && e.Kind == kindCell:
		return r.begin(e, index)
	case frame != nil && e.Kind == kindInput:
		return frame, r.input(e, frame)
	case frame != nil && e.Kind == kindOutput:
		head, err := decode[outputHead](r, e)
		frame.AddOutput(head.Flow, e.Data)
		return frame, err
	case frame != nil && e.Kind == kindLibrary:
		head, err := decode[libraryHead](r, e)
		frame.AddLibrary(head.Name, head.Version)
		return frame, err
	case frame != nil && e.Kind == kindCall:
		return frame, r.call(e, frame)
	case frame != nil && (e.Kind == kindResult || e.Kind == kindWake):
		return frame, r.event(e, frame)
	case frame != nil && e.Kind == kindEnd:
		return frame, r.end(e, frame)
	}
	return nil, r.damaged(e.Seq, "is out of place")
}

func (r *reader) begin(e Entry, index int) (*journal.Frame, error) {
	head, err := decode[cellHead](r, e)
	if err != nil || head.Frame != index || head.Catalog < 1 {
		return nil, r.damaged(e.Seq, "is out of place")
	}
	if r.catalog.Seq != head.Catalog {
		if r.catalog, err = r.entry(head.Catalog, kindCatalog); err != nil {
			return nil, err
		}
	}
	inherited, err := r.inherited(e.Seq)
	if err != nil {
		return nil, err
	}
	source, err := r.fill(fmt.Sprint("the source of frame ", index), e.Data, head.Holes)
	return &journal.Frame{Start: journal.Start{Index: index, Listing: r.catalog.Data, NowMs: head.NowMs, Label: head.Label, Inherited: inherited, Cell: cell.Cell{
		Source: source, Name: head.Name, Lang: head.Lang, Markdown: head.Markdown, Limits: head.Limits.Or(cell.DefaultLimits()),
	}}}, err
}

func (r *reader) input(e Entry, frame *journal.Frame) error {
	head, err := decode[inputHead](r, e)
	if err != nil {
		return err
	}
	input, err := r.fill(fmt.Sprint("the input of frame ", frame.Index), e.Data, head.Holes)
	frame.Cell.Input = json.RawMessage(input)
	return err
}

func (r *reader) call(e Entry, frame *journal.Frame) error {
	head, err := decode[callHead](r, e)
	if frame.Pending() != nil {
		frame.Calls = frame.Calls[:len(frame.Calls)-1]
	}
	if err != nil || head.Index != len(frame.Calls) {
		return r.damaged(e.Seq, "is out of place")
	}
	r.noteRedacted(head.Redacted)
	frame.Progress = head.Progress.read()
	frame.Calls = append(frame.Calls, journal.Call{
		Index: head.Index, Flow: head.Flow, At: head.At, Input: e.Data,
		State: journal.CallState(head.State), Idempotent: head.Idempotent, Redacted: head.Redacted, Approval: head.Approval,
	})
	return nil
}

func (r *reader) event(e Entry, frame *journal.Frame) error {
	head, err := decode[eventHead](r, e)
	if err != nil || head.Index < wire.Wake || head.Index >= len(frame.Calls) || (head.Index == wire.Wake) != (e.Kind == kindWake) {
		return r.damaged(e.Seq, "is out of place")
	}
	if e.Kind == kindResult {
		frame.Calls[head.Index].Result, head.Trace.Flow = e.Data, frame.Calls[head.Index].Flow
	}
	event := cells.Event{Index: head.Index, Result: e.Data, Failed: head.Failed, NowMs: head.NowMs}
	frame.Events, frame.Progress = append(frame.Events, journal.Event{Event: event, Trace: head.Trace}), head.Progress.read()
	return nil
}

func (r *reader) end(e Entry, frame *journal.Frame) error {
	head, err := decode[endHead](r, e)
	if len(e.Data) > 0 {
		head.Outcome.Value = e.Data
	}
	r.noteRedacted(head.Redacted)
	frame.End = &journal.End{
		Outcome: head.Outcome, Prints: head.Prints, Warnings: head.Warnings, Files: head.Files, Usage: head.Usage, Void: head.Void, Cut: wire.Cut(head.Cut),
		Exchanges: head.Exchanges, Position: head.Position, Digest: head.Digest, Redacted: head.Redacted, Build: journal.Build(head.Build),
	}
	return err
}

func (r *reader) noteRedacted(redacted bool) {
	if redacted && r.vault != nil {
		r.vault.exposed = true
	}
}
