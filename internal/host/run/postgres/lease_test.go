package postgres

import (
	"errors"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/check/cells"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
	"github.com/cellblock-run/cellblock/internal/testing/testpg"
)

// unrenewed is so long that no renewal comes during a test, as on a host that is paused.
var unrenewed = Options{Lease: time.Hour, Address: "http://first"}

const lapse = "UPDATE cellblock.runs SET expires = clock_timestamp()"

// until polls for what only the database can tell.
func until(t *testing.T, met func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !met(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened")
		}
	}
}

func TestAPausedOwnerCannotWriteOnceTheRunIsTaken(t *testing.T) {
	t.Parallel()
	url := testpg.URL(t)
	first, second := open(t, url, unrenewed), open(t, url, Options{Lease: time.Hour, Address: "http://second"})
	files, err := tree.Tree{}.With([]tree.Change{{Path: "/f", Node: &tree.Node{Content: tree.ContentOf([]byte("x"))}}})
	must(t, err)
	for id, write := range map[string]func(*store.Log) error{
		"cell":     func(log *store.Log) error { return begin(log, 0) },
		"call":     func(log *store.Log) error { return log.Call(journal.Call{State: journal.Sent}, cells.Progress{}) },
		"result":   func(log *store.Log) error { return log.Event(journal.Event{}, cells.Progress{}) },
		"end":      func(log *store.Log) error { return log.End(done) },
		"snapshot": func(log *store.Log) error { return log.Keep(journal.Snapshot{Data: []byte("x")}) },
		"files":    func(log *store.Log) error { _, err := log.Give(0, files); return err },
	} {
		paused := create(t, first, id)
		_, err := second.Claim(t.Context(), id, nil, store.Quota{})
		if busy, ok := errors.AsType[*store.BusyError](err); !ok || busy.Address != "http://first" {
			t.Fatal(err)
		}
		query(t, url, lapse)
		taken, err := second.Claim(t.Context(), id, nil, store.Quota{})
		must(t, err)
		want(t, write(paused), store.ErrFenced)
		<-paused.Lost()
		want(t, write(paused), store.ErrFenced)
		paused.Close()
		row, err := first.Find(t.Context(), id)
		if must(t, err); !row.Busy || row.Address != "http://second" || row.Entries != 1 || row.Epoch != 2 || taken.Epoch() != 2 || paused.Epoch() != 1 {
			t.Fatalf("%+v", row)
		}
	}
	if n := query(t, url, "SELECT (SELECT count(*) FROM cellblock.snapshots) + (SELECT count(*) FROM cellblock.chunks)"); n != "0" {
		t.Fatal(n)
	}
}

func TestALapsedLeaseThatNobodyTookStillHolds(t *testing.T) {
	t.Parallel()
	url := testpg.URL(t)
	s := open(t, url, unrenewed)
	log := create(t, s, "a")
	query(t, url, lapse)
	if row, err := s.Find(t.Context(), "a"); err != nil || row.Busy || row.Address != "" {
		t.Fatal(row, err)
	}
	must(t, begin(log, 0))
	want(t, s.Remove(t.Context(), "a"), store.ErrBusy)
	query(t, url, lapse)
	must(t, s.Remove(t.Context(), "a"))
	create(t, s, "a")
	want(t, log.End(done), store.ErrFenced)
}

func TestADatabaseThatWentBackInTimeGetsNoGap(t *testing.T) {
	t.Parallel()
	url := testpg.URL(t)
	s := open(t, url, unrenewed)
	log := create(t, s, "a")
	must(t, begin(log, 0))
	query(t, url, "DELETE FROM cellblock.entries WHERE seq > 0; UPDATE cellblock.runs SET entries = 1, frames = 0, writes = 1")
	want(t, log.End(done), store.ErrFenced)
	log, err := s.Claim(t.Context(), "a", nil, store.Quota{})
	must(t, err)
	must(t, begin(log, 0))
	_, err = s.Record(t.Context(), "a")
	must(t, err)
}

func TestRenewalKeepsLeasesAndNoticesThoseTaken(t *testing.T) {
	t.Parallel()
	url := testpg.URL(t)
	s := open(t, url, Options{Lease: 200 * time.Millisecond})
	kept, taken := create(t, s, "kept"), create(t, s, "taken")
	query(t, url, "UPDATE cellblock.runs SET owner = 'another', epoch = 2, expires = '-infinity' WHERE id = 'taken'")
	<-taken.Lost()
	was := query(t, url, "SELECT expires FROM cellblock.runs WHERE id = 'kept'")
	until(t, func() bool {
		return query(t, url, "SELECT string_agg(encode(id, 'escape'), ' ') FROM cellblock.runs WHERE expires > '"+was+"'") == "kept"
	})
	must(t, begin(kept, 0))
}

func TestTheRunOfAHostThatIsCutOffIsTakenOver(t *testing.T) {
	t.Parallel()
	url := testpg.URL(t)
	link := newLink(t, url)
	log, other := create(t, open(t, link.url, Options{Lease: 200 * time.Millisecond}), "a"), open(t, url, unrenewed)
	link.silent.Store(true)
	until(t, func() bool {
		_, err := other.Claim(t.Context(), "a", nil, store.Quota{})
		return err == nil
	})
	link.silent.Store(false)
	<-log.Lost()
	want(t, begin(log, 0), store.ErrFenced)
}

func TestACommitWhoseAnswerIsLostIsNotRepeated(t *testing.T) {
	t.Parallel()
	url := testpg.URL(t)
	link := newLink(t, url)
	s := open(t, link.url, unrenewed)
	cut := func(statement string, do func() error) {
		t.Helper()
		link.cutAfter.Store(&statement)
		if must(t, do()); link.cutAfter.Load() != nil {
			t.Fatalf("no statement had %q", statement)
		}
	}
	var log *store.Log
	quota := store.Quota{Prefix: "t/", Runs: 1}
	cut("create_run($1", func() (err error) {
		log, err = s.Create("t/a", "", journal.Settings{Request: journal.Request{Key: "k"}}, journal.Build{}, nil, quota)
		return err
	})
	cut("cellblock.write(", func() error { return begin(log, 0) })
	cut("owner = NULL", func() error { log.Close(); return nil })
	cut("SET epoch", func() (err error) { log, err = s.Claim(t.Context(), "t/a", nil, quota); return err })
	cut("cellblock.write(", func() error { return log.End(done) })
	if record, err := s.Record(t.Context(), "t/a"); err != nil || len(record.Frames) != 1 || record.Frames[0].Outcome == nil || log.Epoch() != 2 {
		t.Fatal(record, err, log.Epoch())
	}
	if exact := query(t, url, "SELECT (SELECT sum(bytes) FROM cellblock.usage) = 65 + sum(64 + length(head) + coalesce(length(data), 0)) FROM cellblock.entries"); exact != "t" {
		t.Fatal("some bytes were counted twice")
	}
	log.Close()
	cut("cellblock.remove_run", func() error { return s.Remove(t.Context(), "t/a") })
}

func TestAWriteThatMayHaveCommittedIsNotCalledFenced(t *testing.T) {
	t.Parallel()
	url := testpg.URL(t)
	link := newLink(t, url)
	link.afterCut = func() { _ = testpg.Exec(url, "UPDATE cellblock.runs SET owner = 'another', epoch = 2") }
	log := create(t, open(t, link.url, unrenewed), "a")
	link.cutAfter.Store(new("cellblock.write("))
	if err := begin(log, 0); !errors.Is(err, store.ErrAway) || errors.Is(err, store.ErrFenced) {
		t.Fatal(err)
	}
	<-log.Lost()
}

func TestASilentDatabaseIsAway(t *testing.T) {
	t.Parallel()
	url := testpg.URL(t)
	create(t, open(t, url, unrenewed), "schema")
	link := newLink(t, url)
	s := open(t, link.url, Options{Lease: 200 * time.Millisecond, Timeout: 300 * time.Millisecond})
	var log *store.Log
	until(t, func() bool { // so short a timeout may also be met on a busy machine
		var err error
		log, err = s.Claim(t.Context(), "schema", nil, store.Quota{})
		if errors.Is(err, store.ErrBusy) {
			query(t, url, lapse)
		}
		return err == nil
	})
	link.silent.Store(true)
	want(t, begin(log, 0), store.ErrAway)
	<-log.Lost()
	_, err := s.Info(t.Context(), "schema")
	want(t, err, store.ErrAway)
	want(t, err, store.ErrStore)
	link.silent.Store(false)
	until(t, func() bool { return query(t, url, "SELECT owner IS NULL AND entries = 1 FROM cellblock.runs") == "t" })
}

func TestACrashOfTheDatabaseLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	// With these, a commit that did not wait would still be in the server's memory.
	server := testpg.Own(t, "synchronous_commit=off", "wal_writer_delay=10s")
	s := open(t, server.URL(t), unrenewed)
	log := create(t, s, "a")
	for n := range 20 {
		must(t, begin(log, n))
		must(t, log.End(done))
	}
	server.Crash()
	_, err := s.List(t.Context(), "")
	want(t, err, store.ErrAway)
	// An owner waits for it.
	written := make(chan error)
	go func() { written <- begin(log, 20) }()
	must(t, server.Start())
	must(t, <-written)
	if record, err := s.Record(t.Context(), "a"); err != nil || len(record.Frames) != 21 {
		t.Fatal(len(record.Frames), err)
	}
}
