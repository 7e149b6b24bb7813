package store_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
)

func (r *rig) tryFork(parent, id string, quota store.Quota) error {
	_, err := r.Fork(r.Context(), parent, id, quota, func(s journal.Settings) (journal.Settings, error) {
		s.Key, s.Forks = id, s.Forks+1
		return s, nil
	})
	return err
}

// write records a frame that leaves data in the file "f".
func (r *rig) write(log *store.Log, index int, source string, data []byte) {
	r.Helper()
	r.must(log.Begin(start(index, source)))
	before, err := log.Files(index)
	r.must(err)
	files, err := before.With([]tree.Change{{Path: "/data/f", Node: &tree.Node{Content: tree.ContentOf(data)}}})
	r.must(err)
	end := done
	end.Tree, end.Index = &files, index
	r.must(log.End(end))
}

func (r *rig) wantRows(want string) {
	r.Helper()
	var got []string
	for _, table := range []string{"runs", "entries", "files", "chunks", "snapshots"} {
		got = append(got, r.sql("SELECT count(*) FROM @"+table))
	}
	if fmt.Sprint(got) != want {
		r.Fatalf("runs, entries, files, chunks and snapshots have %v rows, want %s", got, want)
	}
}

func TestDeletingFreesWhatNoForkShares(t *testing.T) {
	both(t, func(r *rig) {
		log := r.create("a", store.Quota{})
		for n, fork := range []string{"early", "late", ""} {
			r.write(log, n, fmt.Sprint(n), []byte{byte(n + 1)})
			if fork != "" {
				r.must(r.tryFork("a", fork, store.Quota{}))
			}
		}
		r.must(log.Keep(journal.Snapshot{Frames: 3, Data: []byte("heap")}))
		log.Close()
		r.wantRows("[3 10 3 3 1]")
		r.must(r.Remove(r.Context(), "a"))
		r.wantRows("[3 8 2 2 0]")

		// It is gone under any name, and its name is free.
		hidden := "a " + r.sql("SELECT min(run) FROM @runs")
		for _, id := range []string{"a", hidden} {
			_, err := r.Claim(r.Context(), id, nil, store.Quota{})
			r.want(err, store.ErrNotFound)
			r.want(r.Remove(r.Context(), id), store.ErrNotFound)
			r.want(r.tryFork(id, "b", store.Quota{}), store.ErrNotFound)
		}
		r.create("a", store.Quota{}).Close()
		r.must(r.Remove(r.Context(), "a"))
		if got := r.ids(""); !slices.Equal(got, []string{"early", "late"}) {
			r.Fatal(got)
		}
		r.must(r.Remove(r.Context(), "late"))
		r.wantRows("[2 5 1 1 0]")
		r.must(r.Remove(r.Context(), "early"))
		r.wantRows("[0 0 0 0 0]")
	})
}

// A model of plain copies says what each run must hold, whatever was forked and deleted around it.
func TestForksAreAsGoodAsCopies(t *testing.T) {
	both(t, func(r *rig) {
		random, model, ids := rand.New(rand.NewPCG(22, 3)), map[string][]string{"r0": nil}, []string{"r0"}
		r.create("r0", store.Quota{}).Close()
		for step := 1; step <= 120; step++ {
			at := random.IntN(len(ids))
			id := ids[at]
			switch move := random.IntN(7); {
			case move < 3:
				log, source := r.claim(id), fmt.Sprint(id, ":", step)
				log.Snapshot()
				r.write(log, len(model[id]), source, []byte(source))
				if model[id] = append(model[id], source); move == 0 {
					r.must(log.Keep(journal.Snapshot{Frames: len(model[id]), Data: []byte(source)}))
				}
				log.Close()
			case move < 5 || len(ids) < 3:
				fork := fmt.Sprint("r", step)
				r.must(r.tryFork(id, fork, store.Quota{}))
				model[fork], ids = slices.Clone(model[id]), append(ids, fork)
			default:
				r.must(r.Remove(r.Context(), id))
				ids = slices.Delete(ids, at, at+1)
			}
			for _, id := range ids[:len(ids)*min(1, step%10/9)] {
				r.wantHistory(id, model[id])
			}
		}
		var removing sync.WaitGroup
		for _, id := range ids {
			removing.Go(func() {
				if err := r.Remove(r.Context(), id); err != nil {
					r.Error(err)
				}
			})
		}
		removing.Wait()
		r.wantRows("[0 0 0 0 0]")
		if r.url != "" && r.sql("SELECT (sum(runs), sum(bytes))::text FROM @usage") != "(0,0)" {
			r.Fatal("the usage is not back at zero")
		}
	})
}

func (r *rig) wantHistory(id string, want []string) {
	r.Helper()
	log := r.claim(id)
	defer log.Close()
	log.Snapshot()
	var got []string
	for _, frame := range slices.Backward(r.frames(log, nil)) {
		files, err := log.Files(frame.Index + 1)
		r.must(err)
		file, err := files.Open("f")
		r.must(err)
		data := make([]byte, file.Size())
		_, _ = file.Read(data)
		// Each source begins with the id of the run that wrote it, which is a fork's key too.
		key := log.Settings.IdentityOf(frame.Start).Key
		if source := frame.Cell.Source; string(data) != source || source[:3] != "r0:" && source[:len(key)+1] != key+":" {
			r.Fatalf("frame %d of %s is %q, with the file %q and the key %q", frame.Index, id, source, data, key)
		}
		got = slices.Insert(got, 0, frame.Cell.Source)
	}
	latest, err := r.Latest(r.Context(), id)
	if r.must(err); !slices.Equal(got, want) || len(latest.Frames) != min(1, len(want)) || len(want) > 0 && latest.Frames[0].Source != want[len(want)-1] {
		r.Fatalf("%s has %q, the latest %+v, want %q", id, got, latest.Frames, want)
	}
}

func TestAForkIsMadeWholeOrNotAtAllWhileItsParentIsDeleted(t *testing.T) {
	both(t, func(r *rig) {
		other := r.another()
		for range 20 {
			log := r.create("a", store.Quota{})
			r.write(log, 0, "r0:1", []byte("r0:1"))
			log.Close()
			removed := make(chan error)
			go func() { removed <- other.Remove(r.Context(), "a") }()
			err := r.tryFork("a", "b", store.Quota{})
			if r.must(<-removed); !errors.Is(err, store.ErrNotFound) {
				r.must(err)
				r.wantHistory("b", []string{"r0:1"})
				r.must(r.Remove(r.Context(), "b"))
			}
			r.wantRows("[0 0 0 0 0]")
		}
	})
}

func TestForksCountInQuotas(t *testing.T) {
	both(t, func(r *rig) {
		quota := store.Quota{Prefix: "serve/t/", Bytes: 250_000, Runs: 2}
		log := r.create("serve/t/a", quota)
		r.frame(log, 0, string(make([]byte, 100_000)))
		r.must(log.Keep(journal.Snapshot{Frames: 1, Data: make([]byte, 60_000)}))
		log.Close()
		r.must(r.tryFork("serve/t/a", "serve/t/b", quota)) // so the history counts once
		r.want(r.tryFork("serve/t/a", "serve/t/c", quota), store.ErrTooMany)
		r.want(r.tryFork("serve/t/a", "serve/t/b", store.Quota{}), store.ErrExists)
		r.must(r.Remove(r.Context(), "serve/t/a"))
		r.must(r.tryFork("serve/t/b", "serve/t/c", quota)) // a deleted parent is no run
		quota.Runs = 0
		r.want(r.tryFork("serve/t/b", "serve/t/d", quota), store.ErrQuota) // but its bytes count
	})
}

// counting counts the rows and bytes that a store reads.
type counting struct {
	store.Database
	rows, bytes int
}

func (c *counting) Entries(run, from, to int64, bytes int) ([]store.Entry, error) {
	entries, err := c.Database.Entries(run, from, to, bytes)
	for _, e := range entries {
		c.rows, c.bytes = c.rows+1, c.bytes+len(e.Data)
	}
	return entries, err
}

func (c *counting) Files(run, seq int64) (store.FilesRow, error) {
	c.rows++
	return c.Database.Files(run, seq)
}

func (c *counting) Origin(run int64) (store.Origin, error) {
	c.rows++
	return c.Database.Origin(run)
}

func TestAForkReadsAndWritesAsMuchAfterManyFramesAsAfterFew(t *testing.T) {
	both(t, func(r *rig) {
		cost := func(frames int) string {
			// The history is a line of forks too, one for each five frames.
			id := fmt.Sprint("of", frames)
			log := r.create(id, store.Quota{})
			for n := range frames {
				if n%5 == 2 {
					log.Close()
					r.must(r.tryFork(id, id+"+", store.Quota{}))
					id += "+"
					log = r.claim(id)
					log.Snapshot()
				}
				if r.write(log, n, "source", fmt.Append(nil, n)); n%5 == 3 {
					r.must(log.Keep(journal.Snapshot{Frames: n + 1, Data: []byte("heap")}))
				}
			}
			log.Close()
			const rows = "SELECT (SELECT count(*) FROM @entries) + (SELECT count(*) FROM @files) + (SELECT count(*) FROM @run_chunks) - "
			before, counted := r.sql(rows+"0"), &counting{Database: r.Database()}
			through := *r
			through.Store = store.New(counted)
			r.must(through.tryFork(id, id+"!", store.Quota{}))
			_, err := through.Latest(r.Context(), id+"!")
			r.must(err)
			fork := through.claim(id + "!")
			if replayed := r.frames(fork, fork.Snapshot()); len(replayed) != 1 {
				r.Fatalf("%d frames are replayed", len(replayed))
			}
			r.write(fork, frames, "first", []byte("new"))
			return fmt.Sprintf("%d rows and %d bytes read, %s rows written", counted.rows, counted.bytes, r.sql(rows+before))
		}
		if few, many := cost(5), cost(100); few != many {
			r.Fatalf("after 5 frames: %s; after 100: %s", few, many)
		}
	})
}

func TestPagesGoOnFromTheirPlace(t *testing.T) {
	both(t, func(r *rig) {
		metadata := func(pairs ...string) cell.Metadata {
			m, err := cell.NewMetadata(map[string]string{pairs[0]: pairs[1], "all": ""})
			r.must(err)
			return m
		}
		const odd = `é'"=%\ <{a,b}>`
		for n, id := range []string{"serve/t/0", "serve/t/1", "serve/tt/2", "serve/t/3", "cli4", "serve/t/5"} {
			log, err := r.Create(id, "", journal.Settings{Metadata: metadata("a.b", []string{"1", odd}[n%2])}, journal.Build{}, nil, store.Quota{})
			r.must(err)
			log.Close()
		}
		r.sql("UPDATE @runs SET created_ms = 1 + run / 3, state = CASE WHEN run = 3 THEN 'waiting-approval' ELSE state END")
		r.must(r.tryFork("serve/t/1", "serve/t/6", store.Quota{}))
		r.must(r.Remove(r.Context(), "serve/t/1"))
		for want, q := range map[string]store.Query{
			"0356": {Prefix: "serve/t/"}, "03256": {Prefix: "serve/"}, "043256": {}, "2": {Prefix: "serve/", State: cell.RunWaitingApproval},
			"356": {Prefix: "serve/t/", Metadata: metadata("a.b", odd)}, "": {Metadata: metadata("a.b", "01")},
		} {
			got := ""
			for q.Limit = 2; ; {
				page, err := r.Page(r.Context(), q)
				if r.must(err); len(page) == 0 || len(page) > 2 {
					break
				}
				for _, row := range page {
					if got, q.After = got+row.ID[len(row.ID)-1:], row.Place(); !row.Metadata.Has(q.Metadata) {
						r.Errorf("%+v", row)
					}
				}
			}
			if got != want {
				r.Errorf("%+v gave %q, want %q", q, got, want)
			}
		}
	})
}
