package run

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/cache/packages"
	"github.com/cellblock-run/cellblock/internal/host/flows/dispatch"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/shared/value"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// The caps on a cell's name and a run's label.
const (
	MaxNameBytes  = 4096
	MaxLabelBytes = 64 << 10
)

// Options is what a run's owner gives it. cellblock.RunOptions describes the fields.
type Options struct {
	ID string
	// AwaitRoom is that of cells.Realm.
	AwaitRoom  func(ctx context.Context, bytes int64)
	Flows      cell.Catalog
	Checkpoint func(context.Context, cell.Call) (string, error)
	Clock      func() time.Time
	OnPrint    func(string)
	Secrets    []string
	Packages   *packages.Set
	Approve    func(context.Context, cell.Call) (cell.Approval, error)
	// WatchCall may be nil.
	WatchCall dispatch.Watcher
	// FileRoom, if set, is told how much memory the new files of a frame or of WriteFiles hold
	// so far. Its error refuses them, and kills a frame.
	FileRoom func(bytes int64) error
	// FlowsOf gives again the catalog of an unfinished frame that was begun with a label.
	FlowsOf func(label string) (cell.Catalog, error)
	// Quota bounds a durable run's part of the store.
	Quota store.Quota
	// Claimed is the run's log, if the caller of Resume has it from Runner.Claim. The run closes it.
	Claimed *store.Log
	// Request is recorded with a new durable run.
	Request journal.Request
	// HasResult is asked about a call that was sent before an interruption, just before the
	// cell is told that its effect is unknown. True promises that the flow will give the
	// call's result without carrying it out again.
	HasResult func(key string) bool

	// A resumed run has these from its record.
	Profile cell.Profile
	Limits  cell.Limits
	Input   json.RawMessage
	Seed    *uint64
	Label   string
	// Metadata of a fork is added to its parent's.
	Metadata map[string]string
}

func checkID(id string) error {
	if len(id) > 256 || !utf8.ValidString(id) || strings.ContainsFunc(id, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
		return fmt.Errorf("invalid run id %.80q: want up to 256 bytes, printable and with no spaces", id)
	}
	return nil
}

// settings checks the options of a new run, and copies what its journal holds of them.
func (o Options) settings() (journal.Settings, error) {
	features := wire.FeaturesOf(o.Profile)
	s := journal.Settings{
		Key: rand.Text(), Profile: cmp.Or(o.Profile, cell.Minimal), Edition: wire.Edition,
		Limits: o.Limits.Or(o.Profile.Limits()), Input: bytes.Clone(o.Input), Clock: o.Clock != nil || features.Time,
	}
	if features.Chance {
		s.Entropy = entropy(o.Seed)
	}
	s.Request = o.Request
	if o.Seed != nil {
		s.Seed = new(*o.Seed)
	}
	var naming error
	if s.Metadata, naming = Metadata(o.Metadata, o.Secrets); len(o.Label) > MaxLabelBytes {
		naming = fmt.Errorf("the run's label has %d bytes, over the cap of 64 KiB", len(o.Label))
	}
	if err := errors.Join(o.Profile.Validate(), o.Limits.Validate(), checkID(o.ID), naming); err != nil || len(s.Input) == 0 {
		return s, err
	}
	if err := value.Check(s.Input); err != nil {
		return s, fmt.Errorf("the input is %w", err)
	}
	return s, nil
}

// prepare checks a cell, completes its limits, and returns its catalog.
func (r *Run) prepare(c *cell.Cell) (*dispatch.Catalog, error) {
	if err := c.Limits.Validate(); err != nil {
		return nil, err
	}
	own := r.settings.Limits
	c.Limits = c.Limits.Or(own)
	switch {
	case c.Limits.MemoryBytes != own.MemoryBytes:
		return nil, errors.New("invalid limit memoryBytes: it is set for a run, not for one frame")
	case c.Limits.FileBytes != own.FileBytes:
		return nil, errors.New("invalid limit fileBytes: it is set for a run, not for one frame")
	case c.Limits.CPU != own.CPU:
		return nil, errors.New("invalid limit cpuMs: it is set for a run, not for one frame")
	case c.Lang != "" && c.Lang != cell.JavaScript && c.Lang != cell.TypeScript:
		return nil, fmt.Errorf("unknown language %q: want %q or %q", c.Lang, cell.JavaScript, cell.TypeScript)
	case len(c.Name) > MaxNameBytes:
		return nil, fmt.Errorf("the cell's name has %d bytes, over the cap of %d", len(c.Name), MaxNameBytes)
	case len(c.Input) > 0 && r.settings.Edition == 1:
		return nil, ErrFixedInput
	}
	if c.Input = bytes.Clone(c.Input); len(c.Input) > 0 {
		if err := value.Check(c.Input); err != nil {
			return nil, fmt.Errorf("the input is %w", err)
		}
	}
	if c.Flows != nil {
		return r.runner.catalogs.Prepare(c.Flows)
	}
	return r.catalog, nil
}

// entropy is 256 bits, which a seed pins.
func entropy(seed *uint64) []byte {
	var bits [sha256.Size]byte
	if seed != nil {
		bits = sha256.Sum256(fmt.Append(nil, *seed))
	} else {
		_, _ = rand.Read(bits[:]) // it never fails
	}
	return bits[:]
}
