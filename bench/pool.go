package main

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/internal/drive"
	"github.com/cellblock-run/cellblock/internal/site"
)

func init() {
	register("pool", measurePool)
	register("sustained", measureSustained)
}

// oneCell is work that starts a run, gives it one cell, and closes it.
func (r *rig) oneCell(sup *cellblock.Supervisor) func() error {
	return func() error {
		run, err := sup.Start(r.ctx, cellblock.RunOptions{})
		if err != nil {
			return err
		}
		defer run.Close()
		return r.evaluate(run, "ctx.done(1+2)", "3")()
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
	var theirs times
	t, err := r.interleave(300,
		func() error {
			return r.until(func() bool { pool := site.Of(sup).Pools()[drive.Job.Name]; return pool.Waiting == pool.Size })
		},
		func() error {
			var answer struct {
				Ms    float64
				Value string
			}
			if err := node.ask("return 1+2", &answer); err != nil || answer.Value != "3" {
				return errors.Join(err, errors.New("run gave "+answer.Value))
			}
			theirs = append(theirs, time.Duration(answer.Ms*float64(time.Millisecond)))
			return nil
		},
		// Node tidies up after it has answered.
		func() error { time.Sleep(10 * time.Millisecond); return nil },
		r.oneCell(sup))
	if err != nil {
		return nil, err
	}
	const work = "A one-cell run in a fresh process, from a warm pool"
	return []row{
		{work: work, ours: t[3].figure(), beside: "its ceiling", peer: duration(2 * time.Millisecond), atMost: 1},
		{work: work, ours: t[3].figure(), beside: "the npm package `run`", peer: theirs[1:].figure(), atMost: 1.0 / 3},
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
	work := []func() error{
		d.as("quiet").trivial,
		func() error { return exec.Command("true").Run() },
		// With no arguments the worker prints its usage and exits with 2.
		func() error {
			if exit, ok := errors.AsType[*exec.ExitError](exec.Command(r.worker).Run()); !ok || exit.ExitCode() != 2 {
				return errors.New("the worker did not start")
			}
			return nil
		},
	}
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
	const name, unit = "Sustained one-cell runs over HTTP", "a second"
	return []row{
		{work: name, ours: number(rates[0], unit), beside: "starting `true`", peer: number(rates[1], unit)},
		{work: name, ours: number(rates[0], unit), beside: "starting a worker that exits at once", peer: number(rates[2], unit)},
	}, nil
}
