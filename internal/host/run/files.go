package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// ErrNoFiles refuses files for a run whose cells could not read them.
var ErrNoFiles = errors.New("only a run in the standard profile has files")

// Files is the tree as the last frame or WriteFiles left it. It never waits.
func (r *Run) Files() tree.Tree {
	if files := r.files.Load(); files != nil {
		return *files
	}
	return tree.Tree{}
}

// Files reads a stored run's tree, without claiming it.
func (rn *Runner) Files(ctx context.Context, id string, secrets []string) (tree.Tree, error) {
	store, err := rn.openStore(id, false)
	if err != nil {
		return tree.Tree{}, err
	}
	return store.Files(ctx, id, redact.New(secrets...))
}

// WriteFiles adds files between frames: all of them, or after an error none.
func (r *Run) WriteFiles(files iter.Seq2[string, io.Reader]) error {
	if !wire.FeaturesOf(r.Profile()).Files {
		return ErrNoFiles
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.publish()
	if err := r.checkOpen(); err != nil {
		return err
	} else if u := r.Unfinished(); u != nil {
		return fmt.Errorf("run %q can't take files: %w (frame %d)", r.id, ErrUnfinished, u.Frame)
	}
	before, err := r.log.Files(r.frames)
	if err != nil {
		return r.explain(err)
	}
	draft, now := before.Draft(r.settings.Limits.FileBytes), r.given.Clock()
	for name, content := range files {
		if r.secrets.Text(name) != name {
			return fmt.Errorf("file %.300q: %w", r.secrets.Text(name), &tree.Error{Code: "EINVAL", Why: "its name holds a secret"})
		}
		if err := draft.Put(name, content, now.UnixMilli(), r.given.FileRoom); err != nil {
			return fmt.Errorf("file %.300q: %w", name, err)
		}
	}
	kept, err := r.log.Give(r.frames, draft.Tree)
	if err == nil {
		r.files.Store(&kept)
		r.bound()
	}
	return err
}

// Tree does what a standard cell asks of its files.
func (c *calls) Tree(op wire.TreeOp, data []byte) (wire.TreeResult, []byte, error) {
	if c.draft == nil {
		before, err := c.run.log.Files(c.frame.Index)
		if err != nil {
			return wire.TreeResult{}, nil, err
		}
		c.before, c.draft = before, before.Draft(c.run.settings.Limits.FileBytes)
	}
	result, read, err := c.draft.Do(op, data)
	// To fail the write would make the frame depend on other runs, and so differ on replay.
	if room := c.run.given.FileRoom; err == nil && room != nil && c.frame.End == nil {
		if full := room(c.draft.Made()); full != nil {
			err = &cells.NoRoom{Why: "The frame was stopped: " + full.Error() + "."}
		}
	}
	return result, read, err
}

// written adds to a frame the files that it wrote, and returns the tree that it leaves, or nil if that is unchanged.
func (c *calls) written(frame *cell.Frame) *tree.Tree {
	if c.draft == nil {
		return nil
	}
	changes := c.draft.Since(c.before)
	if changes == nil {
		return nil
	}
	frame.Files = tree.Files(changes)
	if at := slices.IndexFunc(changes, func(c tree.Change) bool { return c.IsFile() && !strings.HasPrefix(c.Path, wire.WorkDir+"/") }); at >= 0 {
		frame.Warnings = append(frame.Warnings, fmt.Sprintf(
			"Later cells can read %q, but only files in the working directory, %s, are handed back. Write results to a relative path.", changes[at].Path, wire.WorkDir))
	}
	return new(c.draft.Tree)
}

// loadFiles brings Files up to date with the log. It needs r.mu.
func (r *Run) loadFiles() error {
	files, err := r.log.Files(r.frames)
	if err == nil {
		r.files.Store(&files)
	}
	return err
}
