package cellblock

import (
	"context"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run"
)

// ForkOptions says how a fork differs from its parent. It has the parent's realm, files,
// profile, limits, input and label, and its own call keys and randomness.
type ForkOptions struct {
	// ID names the fork of a durable run, which is durable too. Any other takes none.
	ID string
	// Metadata is added to the parent's.
	Metadata map[string]string
	// Seed is for the fork of a run that has one. Default: a new one, drawn at random.
	Seed *uint64
	// Secrets are kept out of the fork's record. [Run.Fork] adds its run's.
	Secrets []string
	// OnPrint is for [Run.Fork]. Default: the parent's.
	OnPrint func(text string)
}

// Fork makes a new stored run from one that is between frames, whoever owns it, and sends no
// call again. It needs no worker: [Supervisor.Resume] opens the fork. The fork outlives its
// parent. A parent whose last frame has not ended gives [ErrUnfinished].
func (s *Supervisor) Fork(ctx context.Context, parent string, options ForkOptions) (cell.RunInfo, error) {
	return s.host().Runs().Fork(ctx, parent, run.Options{ID: options.ID, Metadata: options.Metadata, Seed: options.Seed, Secrets: options.Secrets})
}

// Fork opens a new run with this one's realm, files, flows and other options, durable or
// not. Neither then sees what the other does, and the fork outlives its parent. ctx is as for
// [Supervisor.Start]. While a frame is under way or unfinished, the error is [ErrUnfinished].
func (r *Run) Fork(ctx context.Context, options ForkOptions) (*Run, error) {
	o := r.run.ForkOptions()
	o.ID, o.Metadata, o.Seed, o.Secrets = options.ID, options.Metadata, options.Seed, append(o.Secrets, options.Secrets...)
	if options.OnPrint != nil {
		o.OnPrint = options.OnPrint
	}
	return wrap(r.run.Fork(ctx, nil, o))
}

// Metadata is the run's, with its secrets hidden.
func (r *Run) Metadata() cell.Metadata { return r.run.Metadata() }
