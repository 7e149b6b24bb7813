package run

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"slices"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/host/workers"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// The errors of a fork that callers tell apart.
var (
	ErrNoCopy   = errors.New("its realm is too large to keep a copy of in memory, and the run is not durable")
	ErrUnseeded = errors.New("only a run that has a seed can give its fork one")
)

// forked gives a fork its settings, from its parent's. Of o it reads the seed, the metadata and the request.
func (o Options) forked(s journal.Settings) (_ journal.Settings, err error) {
	switch {
	case o.Seed != nil && s.Seed == nil:
		return s, ErrUnseeded
	case o.Seed != nil:
		s.Seed = new(*o.Seed)
	case s.Seed != nil:
		s.Seed = new(mathrand.Uint64N(1 << 53)) // which any reader of JSON can give again
	}
	if s.Key, s.Forks, s.Request = rand.Text(), s.Forks+1, o.Request; len(s.Entropy) > 0 {
		s.Entropy = entropy(s.Seed)
	}
	pairs := s.Metadata.Map()
	maps.Copy(pairs, o.Metadata)
	s.Metadata, err = Metadata(pairs, o.Secrets)
	return s, err
}

// Fork makes the stored run o.ID from another, whoever owns that. It needs no worker.
func (rn *Runner) Fork(ctx context.Context, parent string, o Options) (cell.RunInfo, error) {
	if o.ID == "" {
		return cell.RunInfo{}, errors.New("the fork of a durable run needs an id of its own")
	} else if err := checkID(o.ID); err != nil {
		return cell.RunInfo{}, err
	}
	s, err := rn.openStore(parent, false)
	if err != nil {
		return cell.RunInfo{}, err
	}
	row, err := s.Fork(ctx, parent, o.ID, o.Quota, o.forked)
	return row.RunInfo, err
}

// lockToFork takes r.mu, unless a frame has it: the caller may be one of that frame's flows.
// It then takes a snapshot if one is due, so that the forks need not each replay what is costly.
func (r *Run) lockToFork() error {
	if r.performing.Load() {
		return fmt.Errorf("the run can't be forked: %w", ErrUnfinished)
	}
	r.mu.Lock()
	err := r.checkOpen()
	if err == nil {
		err = context.Cause(r.life)
	}
	if err != nil {
		r.mu.Unlock()
		return err
	}
	if r.lost() || r.maySnapshot() && forkCadence.due(r.backlog) {
		r.snapshot()
		r.publish()
	}
	return nil
}

// ForkStored is Runner.Fork, for a durable run that is open.
func (r *Run) ForkStored(ctx context.Context, o Options) (cell.RunInfo, error) {
	if err := r.lockToFork(); err != nil {
		return cell.RunInfo{}, err
	}
	defer r.mu.Unlock()
	return r.runner.Fork(ctx, r.id, o)
}

// ForkOptions are those that a fork needs to act as the run does.
func (r *Run) ForkOptions() Options {
	o := r.given
	return Options{Flows: o.Flows, Secrets: slices.Clone(o.Secrets), Checkpoint: o.Checkpoint, Clock: o.Clock, OnPrint: o.OnPrint, Approve: o.Approve}
}

// Fork opens a fork, which is durable if r is, and ends with ctx. One that isn't gets its worker
// with its first cell. A nil provider stands for r's.
func (r *Run) Fork(ctx context.Context, provider *workers.Provider, o Options) (*Run, error) {
	provider, o.Packages = cmp.Or(provider, r.workers), r.packages // a snapshot fits no other image
	if r.stored != nil {
		if _, err := r.ForkStored(ctx, o); err != nil {
			return nil, err
		}
		fork, err := r.runner.Resume(ctx, provider, o)
		if err != nil {
			_ = r.runner.Remove(context.WithoutCancel(ctx), o.ID) // so that it can be tried again
		}
		return fork, err
	} else if o.ID != "" {
		return nil, errors.New("the fork of a run that is not durable can't be, so it takes no id")
	}
	if err := r.lockToFork(); err != nil {
		return nil, err
	}
	defer r.mu.Unlock()
	if r.lost() {
		return nil, fmt.Errorf("the run can't be forked: %w", ErrNoCopy)
	}
	return r.runner.newRun(ctx, provider, o, func(fork *Run) (err error) {
		fork.settings, err = o.forked(r.settings)
		*fork.memory = r.memory.Fork(r.settings.Identity())
		fork.job, fork.frames, fork.bindings = r.job, r.frames, slices.Clone(r.bindings)
		fork.checkpoints.Add(r.checkpoints.IDs()...)
		fork.files.Store(new(r.Files()))
		return err
	})
}

// chanceOf is nil unless the run is a fork.
func (r *Run) chanceOf(start journal.Start) *wire.Chance {
	if r.settings.Forks == 0 {
		return nil
	}
	of := r.settings.IdentityOf(start)
	return &wire.Chance{Forks: of.Forks, Seed: of.Seed, Entropy: of.Entropy}
}

// Metadata is the run's.
func (r *Run) Metadata() cell.Metadata { return r.settings.Metadata }

// ErrMetadata is joined to the refusal of a run's metadata.
var ErrMetadata = errors.New("the metadata can't be used")

// Metadata checks a run's, and hides the secrets in it.
func Metadata(pairs map[string]string, secrets []string) (cell.Metadata, error) {
	if len(pairs) == 0 {
		return cell.Metadata{}, nil
	}
	hider, hidden := redact.New(secrets...), make(map[string]string, len(pairs))
	for key, value := range pairs {
		if hidden[key] = hider.Text(value); hider.Text(key) != key {
			return cell.Metadata{}, fmt.Errorf("%w: the key %.80q holds a secret", ErrMetadata, hider.Text(key))
		}
	}
	metadata, err := cell.NewMetadata(hidden)
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrMetadata, err)
	}
	return metadata, err
}

// Page reads one page of the stored runs.
func (rn *Runner) Page(ctx context.Context, q store.Query) ([]store.Row, error) {
	s, err := rn.openStore(q.Prefix, false)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return s.Page(ctx, q)
}

// Latest reads a stored run's record with only its last frame.
func (rn *Runner) Latest(ctx context.Context, id string) (cell.Record, error) {
	return withStore(ctx, rn, id, (*store.Store).Latest)
}
