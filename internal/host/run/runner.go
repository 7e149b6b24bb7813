// Package run does a run's work, for the Go API and the service alike. It journals
// each frame as it runs, and rebuilds the realm in a new worker by running the same
// cells against the recorded results. So a run outlives its worker and, with the
// journal in the store, its supervisor too.
package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cellblock-run/cellblock/internal/host/cache/assets"
	"github.com/cellblock-run/cellblock/internal/host/flows/dispatch"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/host/workers"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// The errors that callers tell apart.
var (
	ErrClosed         = errors.New("it is closed")
	ErrReplay         = errors.New("it can't be replayed")
	ErrUnfinished     = store.ErrUnfinished
	ErrNothingPending = errors.New("nothing is pending")
	ErrFixedInput     = errors.New("the run was stored in format 1, so its input can't be replaced; start a new run")
)

// Runner starts and resumes one supervisor's runs, and has their store.
type Runner struct {
	where    StoreOptions
	catalogs dispatch.Cache
	// open ends at Close.
	open  context.Context
	close context.CancelFunc

	mu      sync.Mutex
	store   *store.Store // nil until it is needed
	builds  map[workers.Job]journal.Build
	durable map[*Run]bool
}

// NewRunner touches neither disk nor database.
func NewRunner(where StoreOptions) *Runner {
	rn := &Runner{where: where, builds: map[workers.Job]journal.Build{}, durable: map[*Run]bool{}}
	rn.open, rn.close = context.WithCancel(context.Background())
	return rn
}

// Close closes the durable runs, and then the store.
func (rn *Runner) Close() {
	rn.close()
	rn.mu.Lock()
	runs, opened := slices.Collect(maps.Keys(rn.durable)), rn.store
	rn.mu.Unlock()
	var closing sync.WaitGroup
	for _, r := range runs {
		closing.Go(r.Close)
	}
	closing.Wait()
	if opened != nil {
		opened.Close()
	}
}

func (rn *Runner) identify(ctx context.Context, provider *workers.Provider, job workers.Job) (journal.Build, error) {
	image, err := provider.Image(ctx, job)
	if err != nil {
		return journal.Build{}, err
	}
	rn.mu.Lock()
	defer rn.mu.Unlock()
	if _, known := rn.builds[job]; !known {
		engine, engineErr := assets.Checksum(image.Assets, wire.EngineFile)
		// A user's image is named by its content.
		cells, imageErr := strings.TrimSuffix(filepath.Base(image.Path), ".image"), error(nil)
		if !image.User {
			cells, imageErr = assets.Checksum(filepath.Split(image.Path))
		}
		if err := errors.Join(engineErr, imageErr); err != nil {
			return journal.Build{}, fmt.Errorf("%w: %w", workers.ErrSandbox, err)
		}
		rn.builds[job] = journal.Build{Engine: engine, Image: cells, Version: provider.Assets.Version()}
	}
	return rn.builds[job], nil
}

// Start begins a run, which is durable if it has an ID. It ends with ctx.
func (rn *Runner) Start(ctx context.Context, provider *workers.Provider, o Options) (*Run, error) {
	settings, err := o.settings()
	if err != nil {
		return nil, err
	}
	return rn.newRun(ctx, provider, o, func(r *Run) error {
		if rn.open.Err() != nil {
			return fmt.Errorf("the supervisor can't start a run: %w", ErrClosed)
		}
		r.settings = settings
		// The worker comes first, so that a sandbox that fails leaves no record.
		if err := r.startWorker(0); err != nil || o.ID == "" {
			return err
		}
		return r.claim(ctx, true, func(s *store.Store) (*store.Log, error) {
			return s.Create(o.ID, o.Label, settings, r.build, r.secrets, o.Quota)
		})
	})
}

// Resume claims a stored run and rebuilds its realm, up to any unfinished frame.
func (rn *Runner) Resume(ctx context.Context, provider *workers.Provider, o Options) (*Run, error) {
	return rn.newRun(ctx, provider, o, func(r *Run) error {
		if err := r.claim(ctx, false, func(s *store.Store) (*store.Log, error) {
			if o.Claimed != nil {
				return o.Claimed, nil
			}
			return s.Claim(ctx, o.ID, r.secrets, o.Quota)
		}); err != nil {
			return err
		}
		r.settings = r.stored.Settings
		if err := r.resume(r.life); err != nil {
			return err
		}
		return r.loadFiles()
	})
}

// claim makes the run durable.
func (r *Run) claim(ctx context.Context, create bool, from func(*store.Store) (*store.Log, error)) error {
	rn := r.runner
	s, err := rn.openStore(r.id, create)
	if err != nil {
		return err
	}
	if r.build, err = rn.identify(ctx, r.workers, r.job); err != nil {
		return err
	}
	if r.stored, err = from(s); err != nil {
		return err
	}
	r.log = r.stored
	rn.mu.Lock()
	defer rn.mu.Unlock()
	if rn.open.Err() != nil {
		return fmt.Errorf("the supervisor can't open a run: %w", ErrClosed)
	}
	rn.durable[r] = true
	context.AfterFunc(r.life, r.releaseClaim)
	return nil
}

// releaseClaim gives up the claim of a run whose life has ended, once its last frame is recorded.
func (r *Run) releaseClaim() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stored.Close()
	r.runner.mu.Lock()
	defer r.runner.mu.Unlock()
	delete(r.runner.durable, r)
}
