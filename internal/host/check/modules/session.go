// Package modules takes a worker through modules and policies: it serves their
// files, and checks each step's answer.
package modules

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/cache/assets"
	"github.com/cellblock-run/cellblock/internal/host/check"
	"github.com/cellblock-run/cellblock/internal/host/check/files"
	"github.com/cellblock-run/cellblock/internal/host/jail"
	"github.com/cellblock-run/cellblock/internal/host/workers"
	"github.com/cellblock-run/cellblock/internal/shared/value"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Options are module.Options, which documents them.
type Options struct {
	Root      string
	AllowRead []string
	Files     map[string][]byte
	Params    map[string]any
	Limits    cell.Limits
	MaxFiles  int
	MaxBytes  int64
	MaxTime   time.Duration
	Clock     func() time.Time
	Seed      *uint64
	OnPrint   func(file, text string)
	OnResults func(bytes int64) error
}

// Session is one call of module.Eval or Policy. It has one worker at a time, and starts
// another when a limit has spoiled the last.
type Session struct {
	workers *workers.Provider
	options Options
	limits  cell.Limits
	open    wire.OpenModules
	// opening is the parameters and then the input.
	opening []byte
	workDir string

	tree   *files.Tree
	worker *check.Conn
	// These add up its steps.
	spent       time.Duration
	resultBytes int64
}

// New starts no worker yet. input is a policy's.
func New(from *workers.Provider, input []byte, options Options) (*Session, error) {
	if err := options.Limits.Validate(); err != nil {
		return nil, err
	}
	params := []byte("{}")
	if options.Params != nil {
		var err error
		if params, err = json.Marshal(options.Params); err != nil {
			return nil, fmt.Errorf("the parameters are not JSON: %w", err)
		}
	}
	if err := value.Check(params); err != nil {
		return nil, fmt.Errorf("the parameters are %w", err)
	}
	limits := options.Limits.Or(cell.DefaultLimits())
	s := &Session{workers: from, options: options, limits: limits, opening: append(params, input...), open: wire.OpenModules{
		MemoryBytes: limits.MemoryBytes, Steps: limits.Steps, PrintBytes: limits.PrintBytes, Compute: limits.Time,
		Seed: options.Seed, ParamsSize: len(params),
	}}
	if options.Clock != nil {
		now := options.Clock()
		if now.Year() < 1970 || now.Year() > 2261 {
			return nil, fmt.Errorf("the clock gave %v, want a time from 1970 to 2261", now)
		}
		s.open.NowMs = new(now.UnixMilli())
	}
	if options.Files != nil {
		s.workDir = files.MemoryRoot
	} else if dir, err := os.Getwd(); err == nil {
		s.workDir, _ = filepath.EvalSymlinks(dir) // without it, paths are shown in full
	}
	return s, s.openTree()
}

func (s *Session) openTree() (err error) {
	o := s.options
	s.tree, err = files.Open(files.Options{Root: o.Root, Allow: o.AllowRead, Memory: o.Files, MaxFiles: o.MaxFiles, MaxBytes: o.MaxBytes})
	return err
}

// start gets a new worker, with the caps on files counted afresh.
func (s *Session) start(ctx context.Context) (err error) {
	if s.tree == nil {
		if err := s.openTree(); err != nil {
			return err
		}
	}
	s.open.Up = s.tree.Up()
	s.worker, err = check.Start(ctx, s.workers, workers.Job{Name: wire.JobModule, Set: assets.Core, Image: wire.ModuleImage},
		jail.Limits{MemoryBytes: s.limits.MemoryBytes, CPU: s.limits.CPU, Silence: s.limits.Silence})
	if err == nil {
		s.worker.Files = s.serve
	}
	return err
}

func (s *Session) serve(kind, path string) (wire.Entry, string, error) {
	if kind == wire.KindLook {
		return s.tree.Look(path), "", nil
	}
	entry, text := s.tree.Read(path)
	return entry, text, nil
}

// Resident reports whether the next step finds the modules of the last.
func (s *Session) Resident() bool { return s.worker != nil }

// Close ends the worker. A later step starts another.
func (s *Session) Close() {
	if s.worker != nil {
		s.worker.Close()
	}
	if s.tree != nil {
		s.tree.Close()
	}
	s.worker, s.tree = nil, nil
}

// maxPath bounds a path that a worker names.
const maxPath = 4096

// shown turns a path from the worker into one for the user. The worker may lie
// about where a fault is, but nothing is opened by this name.
func (s *step) shown(path string) string {
	if path == "" || path == s.path || len(path) > maxPath {
		return s.file
	}
	abs := s.tree.HostPath(strings.ToValidUTF8(path, "\uFFFD"))
	rel, _ := filepath.Rel(s.workDir, abs)
	return cmp.Or(rel, abs)
}
