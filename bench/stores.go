package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/postgres"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/testing/testpg"
)

// measureStores has PostgreSQL on this machine, with its default settings. Both stores sync each commit.
func measureStores(r *rig) ([]row, error) {
	server, err := testpg.New()
	if err != nil {
		return nil, err
	}
	defer server.Close()
	url, err := server.NewDatabase()
	if err != nil {
		return nil, err
	}
	var frames []func() error
	for _, options := range []cellblock.Options{{Store: url}, {StateDir: filepath.Join(r.scratch, "stores")}} {
		options.Worker = r.worker
		sup, err := cellblock.Open(r.ctx, options)
		if err != nil {
			return nil, err
		}
		defer sup.Close()
		run, err := sup.Start(r.ctx, cellblock.RunOptions{ID: "frames", Flows: cell.Catalog{"one": constant("1")}})
		if err != nil {
			return nil, err
		}
		frames = append(frames, r.evaluate(run, `await ctx.call("one")`, "1"))
	}
	const n, rounds = 10, 100
	var t []times
	commits, err := countCommits(url, func() (err error) {
		t, err = r.interleave(rounds, batch(n, frames[0]), batch(n, frames[1]))
		return err
	})
	if err != nil {
		return nil, err
	}
	perFrame, frame := commits/float64(n*(r.rounds(rounds)+1)), t[0].each(n)
	rate, err := r.commitRate(url)
	if err != nil {
		return nil, err
	}
	oneRun := perFrame / frame.median().Seconds()
	return []row{
		{work: "A durable frame with one call, on PostgreSQL", ours: frame.figure(), beside: "on SQLite", peer: t[1].each(n).figure(), atMost: 2},
		{
			work: "Commits that one PostgreSQL takes from 32 runs of one tenant", ours: number(rate, "a second"),
			beside: fmt.Sprintf("those of one run that never rests, at %.2f a frame", perFrame), peer: number(oneRun, "a second"),
		},
	}, nil
}

// countCommits asks the server how many transactions wrote during work: snapshots and renewals too.
func countCommits(url string, work func() error) (float64, error) {
	next := func() (float64, error) {
		id, err := testpg.Query(url, "SELECT pg_snapshot_xmax(pg_current_snapshot())")
		if err != nil {
			return 0, err
		}
		return strconv.ParseFloat(id, 64)
	}
	before, err := next()
	if err == nil {
		err = work()
	}
	after, failed := next()
	return after - before, errors.Join(err, failed)
}

// commitRate writes the records of such frames as fast as the database takes them, under a quota and with no workers.
func (r *rig) commitRate(url string) (float64, error) {
	s, err := postgres.Open(url, postgres.Options{})
	if err != nil {
		return 0, err
	}
	defer s.Close()
	logs := make([]*store.Log, 32)
	for n := range logs {
		if logs[n], err = s.Create(fmt.Sprint("t/", n), "", journal.Settings{}, journal.Build{}, nil, store.Quota{Prefix: "t/", Bytes: 1 << 30}); err != nil {
			return 0, err
		}
	}
	var took time.Duration
	commits, err := countCommits(url, func() error {
		var writing sync.WaitGroup
		failures, began := make([]error, len(logs)), time.Now()
		for n, log := range logs {
			writing.Go(func() {
				for index := 0; index < r.rounds(200) && failures[n] == nil; index++ {
					failures[n] = errors.Join(
						log.Begin(journal.Start{Index: index, Listing: []byte("{}"), Cell: cell.Cell{Source: `await ctx.call("one")`, Limits: cell.DefaultLimits()}}),
						log.Call(journal.Call{Flow: "one", State: journal.Sent}, cells.Progress{}),
						log.Event(journal.Event{Event: cells.Event{Result: []byte("1")}}, cells.Progress{}),
						log.End(journal.End{Outcome: cell.Outcome{Type: cell.Continue, Last: "1"}}))
				}
			})
		}
		writing.Wait()
		took = time.Since(began)
		return errors.Join(failures...)
	})
	return commits / took.Seconds(), err
}
