package store_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
)

// awkward has what PostgreSQL's text refuses, and what its literals escape.
const awkward = "a\x00b\xff\xc0\\x41'\"{,}NULL"

func TestARunComesBackAsWritten(t *testing.T) {
	both(t, func(r *rig) {
		opening, sending := journal.Request{Key: "k" + awkward, Body: awkward}, journal.Request{Key: "second", Body: ""}
		log, err := r.Create("é'\\%", awkward, journal.Settings{Key: "K", Input: []byte(awkward), Request: opening}, journal.Build{}, nil, store.Quota{})
		r.must(err)
		r.frame(log, 0, "")
		first := start(1, awkward)
		first.Request, first.Cell.Name = sending, "nul\x00"
		r.must(log.Begin(first))
		r.must(log.Call(journal.Call{Flow: "f", Input: []byte(awkward), State: journal.Sent}, cells.Progress{}))
		r.must(log.Event(journal.Event{Event: cells.Event{Result: []byte(awkward)}}, cells.Progress{}))
		r.must(log.Call(journal.Call{Index: 1, Flow: "g", State: journal.Pending}, cells.Progress{}))
		log.Close()

		r = r.another()
		info, err := r.Info(r.Context(), "é'\\%")
		if r.must(err); info.Label != awkward || info.State != cell.RunWaitingApproval || info.Frames != 2 || info.Busy || time.Since(info.Created).Abs() > time.Hour {
			r.Fatalf("%+v", info)
		}
		log = r.claim(info.ID)
		f := r.frames(log, nil)[1]
		got := []string{string(log.Settings.Input), f.Cell.Source, string(f.Calls[0].Input), string(f.Calls[0].Result)}
		if !slices.Equal(got, slices.Repeat([]string{awkward}, 4)) || f.Cell.Name != "nul\x00" || f.Pending().Flow != "g" || f.Pending().Input != nil {
			r.Fatalf("%q %+v", got, f)
		}

		found, err := r.Requested(r.Context(), opening.Key)
		if r.must(err); found.Request != opening || found.Run != info.ID || found.Frame != store.Opening {
			r.Fatalf("%+v", found)
		}
		found, err = r.Requested(r.Context(), sending.Key)
		r.must(err)
		if frame, err := r.RequestedFrame(r.Context(), found); err != nil || frame.Index != 1 || frame.Source != awkward {
			r.Fatal(frame, err)
		}
		_, err = r.Info(r.Context(), awkward)
		r.want(err, store.ErrNotFound)
		_, err = r.Requested(r.Context(), awkward)
		r.want(err, store.ErrNotFound)
		_, err = r.Claim(r.Context(), awkward, nil, store.Quota{})
		r.want(err, store.ErrNotFound)
		r.want(r.Remove(r.Context(), awkward), store.ErrNotFound)
	})
}

func TestALongRecordIsReadInPages(t *testing.T) {
	both(t, func(r *rig) {
		log, large := r.create("a", store.Quota{}), strings.Repeat("x", 3<<20)
		for n := range 4 {
			r.frame(log, n, fmt.Sprint(n, large))
		}
		record, err := r.Record(r.Context(), "a")
		if r.must(err); len(record.Frames) != 4 || record.Frames[3].Source != "3"+large {
			r.Fatal(len(record.Frames))
		}
	})
}

func TestARunHasOneOwner(t *testing.T) {
	both(t, func(r *rig) {
		log, other := r.create("a", store.Quota{}), r.another()
		_, err := other.Create("a", "", journal.Settings{}, journal.Build{}, nil, store.Quota{})
		r.want(err, store.ErrExists)
		for _, asker := range []*rig{r, other} {
			_, err = asker.Claim(r.Context(), "a", nil, store.Quota{})
			r.want(err, store.ErrBusy)
			r.want(asker.Remove(r.Context(), "a"), store.ErrBusy)
		}
		if info, err := other.Info(r.Context(), "a"); err != nil || !info.Busy {
			r.Fatal(info, err)
		}
		log.Close()

		var claiming sync.WaitGroup
		won := make(chan *store.Log, 8)
		for n := range cap(won) {
			claiming.Go(func() {
				if log, err := []*rig{r, other}[n%2].Claim(r.Context(), "a", nil, store.Quota{}); err == nil {
					won <- log
				} else if !errors.Is(err, store.ErrBusy) {
					r.Error(err)
				}
			})
		}
		if claiming.Wait(); len(won) != 1 {
			r.Fatalf("%d owners", len(won))
		}
		winner := <-won
		log.Close() // a second time, which must not free the new owner's claim
		r.want(r.Remove(r.Context(), "a"), store.ErrBusy)
		r.frame(winner, 0, "1")
		winner.Close()
		r.must(r.Remove(r.Context(), "a"))
	})
}

func TestPrefixesGoByBytes(t *testing.T) {
	both(t, func(r *rig) {
		all := []string{"a/z", "a/é", "a/", "a/\U0010fffd", "A/b", "a0", "a", "a_b", "a%"}
		for _, id := range all {
			r.create(id, store.Quota{}).Close()
		}
		for prefix, want := range map[string][]string{"": all, "a/": all[:4], "a_": {"a_b"}, "a%": {"a%"}, "\x00": nil, "a/\xc3": {"a/é"}} {
			if got := r.ids(prefix); !slices.Equal(got, want) {
				r.Errorf("%q: %q", prefix, got)
			}
		}
		r.claim("a/")
		if removed, err := r.Prune(r.Context(), "a/", time.Now().Add(-time.Hour)); err != nil || len(removed) > 0 {
			r.Fatal(removed, err)
		}
		if removed, err := r.Prune(r.Context(), "a/", time.Now().Add(time.Hour)); err != nil || !slices.Equal(removed, []string{all[0], all[1], all[3]}) {
			r.Fatal(removed, err)
		}
	})
}

func TestARepeatedRequestWritesNothing(t *testing.T) {
	both(t, func(r *rig) {
		log, keyed := r.create("a", store.Quota{}), start(0, "1")
		keyed.Request = journal.Request{Key: "k", Body: "b"}
		r.must(log.Begin(keyed))
		r.must(log.End(done))
		keyed.Index = 1
		r.want(log.Begin(keyed), store.ErrRepeat)
		_, err := r.Create("b", "", journal.Settings{Request: keyed.Request}, journal.Build{}, nil, store.Quota{})
		r.want(err, store.ErrRepeat)
		r.frame(log, 1, "2")
		if frames := r.frames(log, nil); len(frames) != 2 || len(r.ids("")) != 1 {
			r.Fatal(frames, r.ids(""))
		}
		log.Close()
		r.must(r.Remove(r.Context(), "a"))
		_, err = r.Requested(r.Context(), "k")
		r.want(err, store.ErrNotFound)
	})
}

func TestTheLatestSnapshotIsKept(t *testing.T) {
	both(t, func(r *rig) {
		log := r.create("a", store.Quota{})
		if log.Snapshot() != nil {
			r.Fatal("a new run has a snapshot")
		}
		for n := range 2 {
			r.frame(log, n, "1")
			r.must(log.Keep(journal.Snapshot{Frames: n + 1, Data: fmt.Append(nil, awkward, n)}))
		}
		r.frame(log, 2, "last")
		kept := log.Snapshot()
		if after := r.frames(log, kept); string(kept.Data) != awkward+"1" || len(after) != 1 || after[0].Cell.Source != "last" {
			r.Fatal(kept, after)
		}
		if r.sql("UPDATE @snapshots SET crc = crc + 1"); log.Snapshot() != nil {
			r.Fatal("a damaged snapshot was used")
		}
	})
}

func TestDamageIsNamed(t *testing.T) {
	both(t, func(r *rig) {
		for _, id := range []string{"a", "b", "c"} {
			r.frame(r.create(id, store.Quota{}), 0, "1")
		}
		r.sql("UPDATE @entries SET kind = 'wake' WHERE run = 1 AND seq = 2")
		r.sql("DELETE FROM @entries WHERE run = 2 AND seq = 3")
		for id, want := range map[string]string{"a": `entry 2 of run "a" fails its checksum`, "b": `entry 3 of run "b" is missing`} {
			if _, err := r.Record(r.Context(), id); !errors.Is(err, store.ErrStore) || !strings.Contains(err.Error(), want) {
				r.Error(err)
			}
		}
		_, err := r.Record(r.Context(), "c")
		r.must(err)
	})
}

func TestSecretsAreNotStored(t *testing.T) {
	both(t, func(r *rig) {
		secrets := redact.New("hunter2hunter2")
		log, err := r.Create("a", "", journal.Settings{Key: "K"}, journal.Build{}, secrets, store.Quota{})
		r.must(err)
		r.frame(log, 0, "use('hunter2hunter2')")
		log.Close()
		if record, err := r.Record(r.Context(), "a"); err != nil || record.Frames[0].Source != "use('[redacted]')" {
			r.Fatal(record, err)
		}
		log, err = r.Claim(r.Context(), "a", secrets, store.Quota{})
		r.must(err)
		defer log.Close()
		if source := r.frames(log, nil)[0].Cell.Source; source != "use('hunter2hunter2')" {
			r.Fatal(source)
		}
	})
}

func TestChunksAreSharedAndGoWithTheirLastRun(t *testing.T) {
	both(t, func(r *rig) {
		data := chunks(1, 3)
		for _, id := range []string{"t/a", "t/b", "u/a"} {
			log := r.create(id, store.Quota{Prefix: id[:2]})
			files, err := log.Give(0, r.withFile(tree.Tree{}, "one", data))
			r.must(err)
			r.must(log.Begin(start(0, "1")))
			end := done
			end.Tree = new(r.withFile(files, "two", append(slices.Clone(data), awkward...)))
			r.must(log.End(end))
			log.Close()
		}
		for _, step := range []struct{ id, chunks string }{{"t/a", "8"}, {"t/b", "8"}, {"u/a", "4"}} {
			if got := r.sql("SELECT count(*) FROM @chunks"); got != step.chunks {
				r.Fatalf("%s chunks before %s goes", got, step.id)
			}
			r.wantFile(step.id, "one", data)
			r.wantFile(step.id, "two", append(slices.Clone(data), awkward...))
			r.must(r.Remove(r.Context(), step.id))
		}
		if got := r.sql("SELECT count(*) FROM @chunks"); got != "0" {
			r.Fatal(got)
		}
	})
}

func TestAChunkSurvivesTheRemovalOfAnotherRunThatHasIt(t *testing.T) {
	both(t, func(r *rig) {
		var working sync.WaitGroup
		data := []byte("shared")
		for n, host := range []*rig{r, r.another(), r.another()} {
			working.Go(func() {
				for range 15 {
					id := fmt.Sprint("t/", n)
					log := host.create(id, store.Quota{Prefix: "t/"})
					_, err := log.Give(0, r.withFile(tree.Tree{}, "f", data))
					r.must(err)
					host.wantFile(id, "f", data)
					log.Close()
					r.must(host.Remove(r.Context(), id))
				}
			})
		}
		if working.Wait(); r.sql("SELECT count(*) FROM @chunks") != "0" {
			r.Fatal("a chunk is left")
		}
	})
}

// room finds how many bytes of source the quota still has room for, to the byte.
func (r *rig) room(quota store.Quota) int {
	low, high := 0, int(quota.Bytes)
	for low < high {
		try := (low + high + 1) / 2
		log, err := r.Create(quota.Prefix+"probe", "", journal.Settings{Input: make([]byte, try)}, journal.Build{}, nil, quota)
		if errors.Is(err, store.ErrQuota) {
			high = try - 1
			continue
		}
		r.must(err)
		log.Close()
		r.must(r.Remove(r.Context(), quota.Prefix+"probe"))
		low = try
	}
	return low
}

func TestBothDatabasesCountTheSameBytes(t *testing.T) {
	t.Parallel()
	var rooms [2][]int
	for n, r := range []*rig{onSQLite(t), onPostgres(t)} {
		quota := store.Quota{Prefix: "t/", Bytes: 20_000}
		note := func() { rooms[n] = append(rooms[n], r.room(quota)) }
		note()
		r.frame(r.create("u/other", store.Quota{Prefix: "u/"}), 0, "1")
		log := r.create("t/a", quota)
		r.frame(log, 0, "1")
		note()
		r.must(log.Keep(journal.Snapshot{Data: make([]byte, 3000)}))
		r.must(log.Keep(journal.Snapshot{Data: make([]byte, 1000)}))
		note()
		files, err := log.Give(1, r.withFile(tree.Tree{}, "f", []byte(awkward)))
		r.must(err)
		note()
		_, err = log.Give(1, r.withFile(files, "large", chunks(1, 1)))
		r.want(err, store.ErrQuota)
		r.want(log.Begin(start(1, strings.Repeat("x", 20_000))), store.ErrQuota)
		note()
		// An outcome is recorded whatever its size.
		r.must(log.Begin(start(1, "1")))
		r.must(log.End(journal.End{Prints: strings.Repeat("x", 30_000)}))
		note()
		log.Close()
		r.must(r.Remove(t.Context(), "t/a"))
		note()
	}
	got := rooms[1]
	if !reflect.DeepEqual(rooms[0], got) || got[1]-got[2] != 1000+len(`{"frames":0,"build":{"engine":"","image":"","version":""}}`) || got[3] != got[4] || got[5] != 0 || got[6] != got[0] {
		t.Fatal(rooms)
	}
}

func TestQuotasHoldExactlyAcrossHosts(t *testing.T) {
	both(t, func(r *rig) {
		hosts := []*rig{r, r.another(), r.another()}
		race := func(refusal error, try func(host *rig, worker, n int) error) int64 {
			var admitted atomic.Int64
			var racing sync.WaitGroup
			for worker := range 9 {
				racing.Go(func() {
					for n := 0; ; n++ {
						if err := try(hosts[worker%3], worker, n); err != nil {
							if !errors.Is(err, refusal) {
								r.Error(err)
							}
							return
						}
						admitted.Add(1)
					}
				})
			}
			racing.Wait()
			return admitted.Load()
		}
		if made := race(store.ErrTooMany, func(host *rig, worker, n int) error {
			log, err := host.Create(fmt.Sprint("t/", worker, "-", n), "", journal.Settings{}, journal.Build{}, nil, store.Quota{Prefix: "t/", Runs: 60})
			if err == nil {
				log.Close()
			}
			return err
		}); made != 60 {
			r.Errorf("%d runs", made)
		}

		// Each call takes a little over 200,000 bytes, so 60 fit and 61 don't.
		var logs []*store.Log
		for worker := range 9 {
			logs = append(logs, hosts[worker%3].create(fmt.Sprint("u/", worker), store.Quota{Prefix: "u/", Bytes: 12_100_000}))
		}
		if calls := race(store.ErrQuota, func(_ *rig, worker, n int) error {
			return logs[worker].Call(journal.Call{Index: n, Input: make([]byte, 200_000)}, cells.Progress{})
		}); calls != 60 {
			r.Errorf("%d calls", calls)
		}
	})
}
