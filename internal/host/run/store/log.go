package store

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Log is one run's journal.Log, for its one owner. Each event is on disk when its
// method returns. Results, catalogs and cells' names must come free of secrets,
// because the realm has to see them as they are stored. So must approvals.
type Log struct {
	*reader
	Settings journal.Settings
	claim    Claim
	epoch    int64
}

// Create records a new run, and claims it.
func (s *Store) Create(id, label string, settings journal.Settings, by journal.Build, secrets *redact.Secrets, quota Quota) (*Log, error) {
	r := &Log{reader: &reader{store: s, id: id, vault: &vault{secrets: secrets, salt: settings.Key}}, Settings: settings}
	input, holes := r.vault.punch(string(settings.Input))
	open := newEntry(kindOpen, openHead{
		Key: settings.Key, Limits: settings.Limits, Clock: settings.Clock, Seed: settings.Seed, Holes: holes, Build: build(by),
		Profile: settings.Profile, Edition: settings.Edition, Entropy: settings.Entropy,
	}, []byte(input))
	size := weigh(open) + int64(len(label)) + weighRequest(settings.Request) + weighMetadata(settings.Metadata)
	claim, row, err := s.db.Create(id, secrets.Text(label), quota, Write{
		Room: size, Bytes: size, State: cell.RunNew, Entries: []Entry{open}, Request: Requested{Request: settings.Request, Frame: Opening},
		Metadata: settings.Metadata,
	})
	if err != nil {
		return nil, err
	}
	r.claim, r.number, r.entries, r.epoch = claim, row.Number, 1, row.Epoch
	return r, nil
}

// Claim makes the caller the owner of a stored run.
func (s *Store) Claim(ctx context.Context, id string, secrets *redact.Secrets, quota Quota) (*Log, error) {
	claim, row, err := s.db.Claim(ctx, id, quota)
	if err != nil {
		return nil, err
	}
	r := &Log{reader: s.reader(row, &vault{secrets: secrets}), claim: claim, epoch: row.Epoch}
	if r.Settings, err = r.settings(); err != nil {
		r.Close()
		return nil, err
	}
	r.Settings.Metadata = row.Metadata
	return r, nil
}

// Close gives up the claim. It may be repeated.
func (r *Log) Close() { r.claim.Release() }

// Lost is closed once the claim is known to be gone, other than by Close. Nothing more can then be
// written, and the run must be claimed anew. It is safe for concurrent use, as Epoch is.
func (r *Log) Lost() <-chan struct{} { return r.claim.Lost() }

// Epoch is the run's [Row.Epoch] for as long as nobody else has claimed it.
func (r *Log) Epoch() int64 { return r.epoch }

// append adds entries, all or none. start is nil unless they begin a frame.
func (r *Log) append(state cell.RunState, start *journal.Start, entries ...Entry) error {
	return r.appendTo(Write{}, state, start, entries...)
}

// appendTo makes them part of another write.
func (r *Log) appendTo(w Write, state cell.RunState, start *journal.Start, entries ...Entry) error {
	if start != nil {
		w.Frames, w.Request = start.Index+1, Requested{Request: start.Request, Frame: start.Index, Seq: r.entries}
	}
	for n := range entries {
		entries[n].Seq = r.entries + int64(n)
	}
	size := weigh(entries...) + weighRequest(w.Request.Request)
	if kind := entries[0].Kind; kind != kindResult && kind != kindEnd {
		w.Room += size
	}
	w.State, w.Entries, w.Bytes = state, entries, w.Bytes+size
	err := r.claim.Write(w)
	if err == nil {
		r.entries += int64(len(entries))
	}
	return err
}

// Begin implements journal.Log.
func (r *Log) Begin(start journal.Start) error {
	var entries []Entry
	catalog := r.catalog
	// A fork writes its own, so that its frames need no ancestor.
	if catalog.Seq < max(1, r.origin.Entries) || !bytes.Equal(catalog.Data, start.Listing) {
		catalog = newEntry(kindCatalog, struct{}{}, start.Listing)
		catalog.Seq = r.entries
		entries = append(entries, catalog)
	}
	c := start.Cell
	source, holes := r.vault.punch(c.Source)
	entries = append(entries, newEntry(kindCell, cellHead{
		Frame: start.Index, Name: c.Name, Lang: c.Lang, Markdown: c.Markdown, Limits: c.Limits,
		Catalog: catalog.Seq, NowMs: start.NowMs, Holes: holes, Label: start.Label,
	}, []byte(source)))
	if len(c.Input) > 0 {
		input, holes := r.vault.punch(string(c.Input))
		entries = append(entries, newEntry(kindInput, inputHead{holes}, []byte(input)))
	}
	err := r.append(cell.RunUnfinished, &start, entries...)
	if err == nil {
		r.catalog = catalog
	}
	return err
}

// Call implements journal.Log.
func (r *Log) Call(call journal.Call, at cells.Progress) error {
	head := callHead{
		Index: call.Index, Flow: call.Flow, At: call.At, State: string(call.State), Idempotent: call.Idempotent, Progress: storedProgress(at),
		Approval: call.Approval,
	}
	input := []byte(call.Input)
	head.Redacted = r.vault.hide(&input, &head.Flow, &head.At)
	state := cell.RunUnfinished
	if call.State == journal.Pending {
		state = cell.RunWaitingApproval
	}
	return r.append(state, nil, newEntry(kindCall, head, input))
}

// Event implements journal.Log.
func (r *Log) Event(event journal.Event, at cells.Progress) error {
	kind := kindResult
	if event.Trace.Flow = ""; event.Index == wire.Wake {
		kind = kindWake
	}
	head := eventHead{Index: event.Index, Failed: event.Failed, NowMs: event.NowMs, Progress: storedProgress(at), Trace: event.Trace}
	return r.append(cell.RunUnfinished, nil, newEntry(kind, head, event.Result))
}

// Output implements journal.Log.
func (r *Log) Output(flow string, schema json.RawMessage) error {
	return r.append(cell.RunUnfinished, nil, newEntry(kindOutput, outputHead{flow}, schema))
}

// Library comes before the realm first uses one.
func (r *Log) Library(name, version string) error {
	return r.append(cell.RunUnfinished, nil, newEntry(kindLibrary, libraryHead{name, version}, nil))
}

// End implements journal.Log. It keeps no bindings, which a replay gives again.
func (r *Log) End(end journal.End) error {
	head := endHead{
		Outcome: end.Outcome, Prints: end.Prints, Warnings: slices.Clone(end.Warnings), Files: slices.Clone(end.Files), Usage: end.Usage, Void: end.Void,
		Cut: string(end.Cut), Exchanges: end.Exchanges, Position: end.Position, Digest: end.Digest, Build: build(end.Build),
	}
	o := &head.Outcome
	value := []byte(o.Value)
	o.Value, o.Sent, o.Cause = nil, slices.Clone(o.Sent), slices.Clone(o.Cause)
	texts := []*string{&head.Prints, &o.Last, &o.Justification, &o.Name, &o.Message, &o.Stack}
	for n := range o.Sent {
		texts = append(texts, &o.Sent[n].Flow)
	}
	for n := range o.Cause {
		texts = append(texts, &o.Cause[n].Name, &o.Cause[n].Message)
	}
	for n := range head.Warnings {
		texts = append(texts, &head.Warnings[n])
	}
	for n := range head.Files {
		texts = append(texts, &head.Files[n].Path)
	}
	for _, binding := range end.Bindings {
		texts = append(texts, &binding.Name)
	}
	inFields := r.vault.hide((*[]byte)(&o.Fields))
	head.Redacted = r.vault.hide(&value, texts...) || inFields
	if end.Tree == nil {
		return r.append(cell.RunState(o.Type), nil, newEntry(kindEnd, head, value))
	}
	files, err := r.prepareFiles(end.Index+1, *end.Tree)
	if err != nil {
		return err
	}
	return r.appendTo(files, cell.RunState(o.Type), nil, newEntry(kindEnd, head, value))
}

// Exposed reports whether the realm is known to hold a secret, so that Keep would do nothing.
func (r *Log) Exposed() bool { return r.vault.exposed }

// Keep implements journal.Log.
func (r *Log) Keep(snapshot journal.Snapshot) error {
	files, err := r.wholeFiles(snapshot.Frames)
	if err != nil || r.Exposed() {
		return err
	}
	e := newEntry(kindSnapshot, snapshotHead{
		Frames: snapshot.Frames, Build: build(snapshot.Build), Bindings: snapshot.Bindings, Checkpoints: snapshot.Checkpoints, Files: files,
	}, snapshot.Data)
	e.Seq = r.entries
	return r.claim.Write(Write{Room: weigh(e), Snapshot: &e})
}

// Snapshot implements journal.Log. One that can't be read counts as none.
func (r *Log) Snapshot() *journal.Snapshot {
	e, head, ok := r.snapshot()
	if !ok || e.Seq > r.entries {
		return nil
	}
	return &journal.Snapshot{
		Frames: head.Frames, Build: journal.Build(head.Build), Bindings: head.Bindings, Checkpoints: head.Checkpoints, Data: e.Data, Mark: e.Seq,
	}
}

// snapshot also spares Files the rows that came before it.
func (r *reader) snapshot() (e Entry, head snapshotHead, ok bool) {
	e, err := r.store.db.Snapshot(r.number)
	e.Kind = kindSnapshot
	if ok = err == nil && e.intact(r.number) && json.Unmarshal([]byte(e.Head), &head) == nil; ok && e.Seq <= r.entries {
		r.whole = head.Files
	}
	return e, head, ok
}
