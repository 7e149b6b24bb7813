// Package jail gives the supervisor confined workers. It starts each one,
// checks it from outside, watches it, and says how it died.
package jail

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/rs/zerolog"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/jail/spawn"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/wire/launch"
)

// Config sets up a Launcher.
type Config struct {
	// Worker is the path of the cellworker binary.
	Worker string
	// Version must equal the worker's.
	Version string
	// Require names the optional layers without which Spawn fails.
	Require []string
	// Stderr gets what workers write, a whole line at a time. Default: nothing does.
	Stderr io.Writer
	Log    zerolog.Logger
}

// Image says what a worker loads before it confines itself.
type Image struct {
	Job, Assets, Path string
	// Bytes is the image's size.
	Bytes int64
	// User marks an image that a worker made from a user's code.
	User bool
	// Warm has the worker spend a little longer starting, to be quicker at first.
	Warm wire.Warmth
}

// BootError is a worker's failure to start.
type BootError struct {
	// Assets says that the worker could not load its native code or image, so
	// that mending the cache may help.
	Assets  bool
	Message string
	// Death is set if the worker died for no reason that it gave.
	Death *Death

	cause error
}

func (e *BootError) Error() string { return e.Message }

func (e *BootError) Unwrap() error { return e.cause }

// OutOfDescriptors reports a failure that comes of load, and says nothing of the sandbox.
func OutOfDescriptors(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

var errClosed = errors.New("the supervisor is closed")

// Launcher starts workers. It is safe for concurrent use.
type Launcher struct {
	config   Config
	spawner  *spawn.Spawner
	stderrMu sync.Mutex
	reported sync.Once
	alive    sync.WaitGroup
	shut     sync.Once

	mu      sync.Mutex
	workers map[*Worker]struct{}
	closed  bool
}

// New starts no process.
func New(config Config) (*Launcher, error) {
	if err := CheckLayerNames(config.Require); err != nil {
		return nil, err
	}
	var err error
	if config.Worker, err = filepath.Abs(config.Worker); err != nil {
		return nil, err
	}
	spawner, err := spawn.New()
	if err != nil {
		return nil, err
	}
	return &Launcher{config: config, spawner: spawner, workers: map[*Worker]struct{}{}}, nil
}

// Close kills the workers that are left, and waits until all are reaped.
func (l *Launcher) Close() {
	l.mu.Lock()
	l.closed = true
	left := slices.Collect(maps.Keys(l.workers))
	l.mu.Unlock()
	for _, w := range left {
		w.condemn(cell.KilledCancelled, closedMessage)
	}
	l.alive.Wait()
	l.shut.Do(l.spawner.Close)
}

// Adopt has the next worker be one that was started ahead. It is checked as any other is.
func (l *Launcher) Adopt(a *spawn.Ahead) { l.spawner.Adopt(a) }

const closedMessage = "The supervisor was closed, so the worker was killed."

// Spawn returns a worker that is confined, checked and sealed, and has seen no
// user input. ctx bounds only the start. The error is ctx's or a *BootError.
func (l *Launcher) Spawn(ctx context.Context, image Image) (*Worker, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w, err := l.start(image)
	if err != nil {
		return nil, &BootError{Message: err.Error(), cause: err}
	}
	stop := context.AfterFunc(ctx, w.cancel)
	err = w.greet()
	if !stop() {
		<-w.done
		return nil, ctx.Err()
	}
	if err != nil {
		failure := w.bootFailure(err)
		if failure.Death != nil && w.process.Adopted {
			// It may have been killed as it waited, or be of a version that can't wait.
			return l.Spawn(ctx, image)
		}
		return nil, failure
	}
	l.reported.Do(func() {
		for _, layer := range w.layers {
			if !layer.Active {
				l.config.Log.Info().Str("layer", layer.Name).Str("why", layer.Detail).Msg("workers run without an optional layer")
			}
		}
	})
	return w, nil
}

func (l *Launcher) start(image Image) (*Worker, error) {
	if !l.spawner.Host.ShowsConfinement {
		return nil, errors.New("this kernel's /proc does not show NoNewPrivs, as under gVisor, so no worker can be checked and nothing may run. " +
			"Use a Linux kernel: an ordinary container, or a virtual machine")
	}
	boot := wire.Boot{Job: image.Job, Assets: image.Assets, Image: image.Path, UserImage: image.User, Warm: image.Warm}
	// A worker starts in /.
	for _, path := range []*string{&boot.Assets, &boot.Image} {
		if *path != "" {
			var err error
			if *path, err = filepath.Abs(*path); err != nil {
				return nil, err
			}
		}
	}
	l.mu.Lock()
	if l.closed {
		l.mu.Unlock()
		return nil, errClosed
	}
	l.alive.Add(1)
	l.mu.Unlock()

	host := l.spawner.Host
	process, err := l.spawner.Start(spawn.Command{
		Path: l.config.Worker,
		Env:  launch.Environment(),
		Args: func(userNamespace bool) []string {
			boot.Plan = wire.Plan{User: host.User, DataBytes: dataBytes(image.Bytes, maxMemoryBytes)}
			if userNamespace && host.CountsThreadsApart {
				boot.Plan.Threads = threadRlimit
			}
			return boot.Args()
		},
	})
	if err != nil {
		l.alive.Done()
		return nil, fmt.Errorf("can't start a worker: %w", err)
	}
	w := newWorker(l, process, image, boot.Plan)
	l.mu.Lock()
	l.workers[w] = struct{}{}
	closed := l.closed
	l.mu.Unlock()
	go w.attend()
	if closed {
		w.condemn(cell.KilledCancelled, closedMessage)
	}
	return w, nil
}

func (l *Launcher) forget(w *Worker) {
	l.mu.Lock()
	delete(l.workers, w)
	l.mu.Unlock()
	l.alive.Done()
}
