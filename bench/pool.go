package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
)

// oneCell is work that starts a run, gives it one cell, and closes it.
func (r *rig) oneCell(sup *cellblock.Supervisor, lang cell.Lang) func() error {
	return func() error {
		run, err := sup.Start(r.ctx, cellblock.RunOptions{})
		if err != nil {
			return err
		}
		defer run.Close()
		return r.evaluateCell(run, cell.Cell{Source: "ctx.done(1+2)", Lang: lang}, "3")
	}
}

// until polls for at most a minute.
func (r *rig) until(holds func() bool) error {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if r.ctx.Err() != nil || time.Now().After(deadline) {
			return errors.New("gave up waiting")
		}
	}
	return nil
}

func (r *rig) awaitPool(sup *cellblock.Supervisor) error {
	return r.until(func() bool {
		pool := (*host.Supervisor)(sup).Workers().Pools()[cells.Job.Name]
		return pool.Waiting == pool.Size
	})
}

// measurePool has each side go while the pool is full, so that neither pays for a refill.
func measurePool(r *rig) ([]row, error) {
	sup, err := cellblock.Open(r.ctx, cellblock.Options{Worker: r.worker, Pool: cellblock.Pool{Cells: 8}})
	if err != nil {
		return nil, err
	}
	defer sup.Close()
	node, err := r.startPeer("run")
	if err != nil {
		return nil, err
	}
	defer node.close()
	full := func() error { return r.awaitPool(sup) }
	// Node tidies up after it has answered.
	settle := func() error { time.Sleep(10 * time.Millisecond); return nil }
	var theirs times
	t, err := r.interleave(300, full, node.timedSum(&theirs), settle, r.oneCell(sup, cell.JavaScript))
	if err != nil {
		return nil, err
	}
	typed, err := r.interleave(100, full, settle, r.oneCell(sup, cell.JavaScript), full, settle, r.oneCell(sup, cell.TypeScript))
	if err != nil {
		return nil, err
	}
	const work = "A one-cell run in a fresh process, from a warm pool"
	return []row{
		{work: work, ours: t[3].figure(), beside: "its ceiling", peer: duration(2 * time.Millisecond), atMost: 1},
		{work: work, ours: t[3].figure(), beside: "the npm package `run`", peer: theirs[1:].figure(), atMost: 0.1},
		{work: "The same with a TypeScript cell", ours: typed[5].figure(), beside: "a JavaScript cell", peer: typed[2].figure()},
	}, nil
}

// rate repeats work on two goroutines a core, and returns how often it ran a second.
func (r *rig) rate(length time.Duration, work func() error) (float64, error) {
	var count atomic.Int64
	began := time.Now()
	limited, cancel := context.WithTimeout(r.ctx, length)
	defer cancel()
	group, ctx := errgroup.WithContext(limited)
	for range 2 * runtime.NumCPU() {
		group.Go(func() error {
			for ; ctx.Err() == nil; count.Add(1) {
				if err := work(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return float64(count.Load()) / time.Since(began).Seconds(), err
}

func measureSustained(r *rig) ([]row, error) {
	d, err := r.startDaemon()
	if err != nil {
		return nil, err
	}
	defer d.close()
	empty := filepath.Join(r.scratch, "empty")
	if out, err := exec.Command("go", "build", "-o", empty, "./bench/empty").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("build the empty program: %w\n%s", err, out)
	}
	once, err := r.script("once")
	if err != nil {
		return nil, err
	}
	work := []func() error{r.oneCell(r.sup, cell.JavaScript), d.as("quiet").trivial, r.process("3", "node", once, "1+2"), r.process("", empty)}
	rates := make([]float64, len(work))
	rounds := r.rounds(5)
	for range rounds {
		for i, fn := range work {
			rate, err := r.rate(2*time.Second, fn)
			if err != nil {
				return nil, err
			}
			rates[i] += rate / float64(rounds)
		}
	}
	const api, unit = "Sustained runs, a new process each", "a second"
	ours, floor := number(rates[0], unit), number(rates[3], unit)
	return []row{
		{work: api, ours: ours, beside: "a Node process each, with quickjs-emscripten", peer: number(rates[2], unit), atLeast: 6},
		{work: api, ours: ours, beside: "starting an empty Go program", peer: floor, atLeast: 0.13},
		{work: "Sustained runs over HTTP", ours: number(rates[1], unit), beside: "starting an empty Go program", peer: floor},
	}, nil
}
