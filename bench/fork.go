package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
)

func measureFork(r *rig) ([]row, error) {
	sup, err := cellblock.Open(r.ctx, cellblock.Options{Worker: r.worker, StateDir: filepath.Join(r.scratch, "forks")})
	if err != nil {
		return nil, err
	}
	defer sup.Close()
	flows := cell.Catalog{"row": constant(`{"id":12345,"tags":["a","b"],"name":"a row of ordinary size"}`)}
	const source = `(globalThis.rows ??= []).push(await ctx.call("row")); rows.map((row) => row.id).length`

	var fork []func() error
	forks := 0
	for _, frames := range []int{500, 5} {
		parent, err := sup.Start(r.ctx, cellblock.RunOptions{ID: fmt.Sprint(frames), Flows: flows})
		if err != nil {
			return nil, err
		}
		defer parent.Close()
		for n := 1; n <= frames; n++ {
			if err := r.evaluate(parent, source, fmt.Sprint(n))(); err != nil {
				return nil, err
			}
		}
		fork = append(fork, func() error {
			forks++
			run, err := parent.Fork(r.ctx, cellblock.ForkOptions{ID: fmt.Sprint("fork", forks)})
			if err != nil {
				return err
			}
			return errors.Join(r.evaluate(run, source, fmt.Sprint(frames+1))(), run.Close())
		})
	}
	t, err := r.interleave(50, fork...)
	if err != nil {
		return nil, err
	}
	return []row{{work: "Forking a run after 500 frames, and the fork's first cell", ours: t[0].figure(), beside: "after 5", peer: t[1].figure(), atMost: 3}}, nil
}
