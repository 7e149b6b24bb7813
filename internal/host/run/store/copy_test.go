package store_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// pair is a store, and another in which every run gets another number.
type pair struct{ from, to *rig }

func newPair(t *testing.T) pair {
	t.Parallel()
	p := pair{onSQLite(t), onPostgres(t)}
	p.to.ids("")
	p.to.sql("SELECT setval('@run_numbers', 100)")
	return p
}

// copy is one whole command, which remembers nothing of an earlier one.
func (p pair) copy(ids ...string) (results string, err error) {
	copier, err := store.NewCopier(p.from.Store, p.to.Store)
	p.from.must(err)
	for _, id := range ids {
		copied, err := copier.Copy(p.from.Context(), id)
		if err != nil {
			return results, err
		}
		results += map[bool]string{true: "+", false: "="}[copied]
	}
	return results, nil
}

func (p pair) wantCopy(want string, ids ...string) {
	p.from.Helper()
	if got, err := p.copy(ids...); err != nil || got != want {
		p.from.Fatalf("got %q and %v, want %q", got, err, want)
	}
}

func (p pair) wantRefused(id, why string) {
	p.from.Helper()
	if _, err := p.copy(id); err == nil || !strings.Contains(err.Error(), why) {
		p.from.Fatalf("got %v, want %q", err, why)
	}
}

func (p pair) wantSame() {
	r := p.from
	r.Helper()
	for _, id := range r.ids("") {
		here, err := r.Record(r.Context(), id)
		r.must(err)
		if there, err := p.to.Record(r.Context(), id); err != nil || !reflect.DeepEqual(here, there) {
			r.Fatalf("%v\n%+v\n%+v", err, here, there)
		}
	}
	for _, count := range []string{
		"count(*) FROM @runs", "count(*) FROM @entries", "count(*) FROM @files", "count(*) FROM @chunks", "count(*) FROM @snapshots",
		"count(*) FROM @requests", "coalesce(sum(seq), 0) FROM @run_chunks", "coalesce(sum(bytes), 0) FROM @runs",
	} {
		if here, there := r.sql("SELECT "+count), p.to.sql("SELECT "+count); here != there {
			r.Fatalf("%s is %s, and %s in the copy", count, here, there)
		}
	}
}

func TestACopyHasAllOfARun(t *testing.T) {
	p := newPair(t)
	r, quota := p.from, store.Quota{Prefix: "serve/t/", Bytes: 12 << 20}
	metadata, err := cell.NewMetadata(map[string]string{"k": "é=1"})
	r.must(err)
	request := journal.Request{Key: awkward, Body: "b"}
	log, err := r.Create("serve/t/a", awkward, journal.Settings{Key: "K", Request: request, Metadata: metadata}, journal.Build{}, nil, quota)
	r.must(err)
	r.write(log, 0, awkward, []byte("old"))
	r.write(log, 1, "1", chunks(1, 40))
	r.must(log.Keep(journal.Snapshot{Frames: 2, Data: []byte("heap")}))
	r.must(log.Begin(start(2, "unfinished")))
	p.wantRefused("serve/t/a", "another owner has it open")
	log.Close()

	p.wantCopy("+", "serve/t/a")
	p.wantCopy("=", "serve/t/a")
	p.wantSame()
	p.to.wantFile("serve/t/a", "data/f", chunks(1, 40))
	if found, err := p.to.Requested(t.Context(), awkward); err != nil || found.Run != "serve/t/a" || found.Request != request {
		t.Fatal(found, err)
	}
	quota.Bytes = 40<<18 + 20_000
	if here, there := r.room(quota), p.to.room(quota); here != there || here == 0 {
		t.Fatalf("the tenant has room for %d bytes, and in the copy for %d", here, there)
	}
	log = p.to.claim("serve/t/a")
	if kept := log.Snapshot(); kept == nil || string(kept.Data) != "heap" {
		t.Fatal(kept)
	}
	r.must(log.End(done))
	p.wantCopy("=", "serve/t/a")
}

func TestACopyKeepsForksSharing(t *testing.T) {
	for _, interrupted := range []bool{false, true} {
		t.Run(fmt.Sprint("interrupted=", interrupted), func(t *testing.T) {
			p := newPair(t)
			r := p.from
			grow := func(log *store.Log, from int, forks ...string) {
				for n, fork := range forks {
					r.write(log, from+n, fork, []byte(fork))
					r.must(r.tryFork(map[int]string{0: "root", 2: "middle", 3: "leaf"}[from], fork, store.Quota{}))
				}
				log.Close()
			}
			grow(r.create("root", store.Quota{}), 0, "early", "middle")
			grow(r.claim("middle"), 2, "leaf", "late")
			grow(r.claim("leaf"), 3, "twig")
			r.must(r.Remove(t.Context(), "root"))
			r.must(r.Remove(t.Context(), "middle"))
			p.wantRefused("twig", `descends from "leaf", which must be copied first`)
			if all := r.ids(""); interrupted {
				p.wantCopy("+", all[0])
				p.wantCopy("=+", all[:2]...)
				p.wantCopy("==++", all...)
			} else {
				p.wantCopy("++++", all...)
			}
			for _, id := range r.ids("") {
				p.wantSame()
				p.to.wantFile(id, "data/f", []byte(strings.Replace(id, "leaf", "twig", 1)))
				r.must(r.Remove(t.Context(), id))
				r.must(p.to.Remove(t.Context(), id))
			}
			p.to.wantRows("[0 0 0 0 0]")
		})
	}
}

func TestACopyChangesNoRunThatIsThere(t *testing.T) {
	p := newPair(t)
	r := p.from
	other, err := p.to.Create("taken", "", journal.Settings{Key: "another"}, journal.Build{}, nil, store.Quota{})
	r.must(err)
	other.Close()
	r.create("taken", store.Quota{}).Close()
	p.wantRefused("taken", "as a different run")

	r.create("a", store.Quota{}).Close()
	p.wantCopy("+", "a")
	log := r.claim("a")
	r.frame(log, 0, "here")
	log.Close()
	p.wantRefused("a", "differs at entry 1")
	log = p.to.claim("a")
	r.frame(log, 0, "there")
	log.Close()
	p.wantRefused("a", "differs at entry 2")
	p.to.wantRows("[2 5 0 0 0]")
	r.must(p.to.Remove(t.Context(), "a"))
	p.wantCopy("+", "a")
}

func TestACopyThatFailsLeavesNothing(t *testing.T) {
	p := newPair(t)
	r := p.from
	for _, id := range []string{"a", "b"} {
		log := r.create(id, store.Quota{})
		r.write(log, 0, "1", []byte(id))
		r.must(log.Keep(journal.Snapshot{Frames: 1, Data: []byte("heap")}))
		log.Close()
	}
	r.sql("UPDATE @chunks SET data = x'00' WHERE chunk = 1")
	p.wantRefused("a", `the files of run "a" fail their checksum`)
	p.to.wantRows("[0 0 0 0 0]")
	// A snapshot only saves time.
	r.sql("UPDATE @snapshots SET crc = 0")
	p.wantCopy("+", "b")
	p.to.wantRows("[1 4 1 1 0]")
}

func TestACopyIsReadBack(t *testing.T) {
	p := newPair(t)
	p.to.sql(`CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.crc = new.crc + 1; RETURN new; END';
		CREATE TRIGGER spoil BEFORE INSERT ON @files FOR EACH ROW EXECUTE FUNCTION spoil()`)
	log := p.from.create("a", store.Quota{})
	p.from.write(log, 0, "1", []byte("x"))
	log.Close()
	p.wantRefused("a", "reads back wrong at its files")
}
