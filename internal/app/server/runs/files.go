package runs

import (
	"context"
	"errors"
	"io"
	"iter"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
)

// Files is the run's tree as its last frame left it. It starts no worker.
func (h *Handle) Files(ctx context.Context) (tree.Tree, error) {
	h.mu.Lock()
	attached := h.run
	h.mu.Unlock()
	if attached != nil {
		return attached.Files(), nil
	}
	return h.table.sup.Runs().Files(ctx, h.options.ID, h.options.Secrets)
}

// errNoFrame ends work that went well, and was no frame.
var errNoFrame = errors.New("there is no frame")

// WriteFiles gives files to an idle run. It returns only when they are read no more.
func (h *Handle) WriteFiles(ctx context.Context, files iter.Seq2[string, io.Reader]) error {
	var refused error
	step, err := h.begin(ctx, move{need: Idle, noFrame: true, do: func(context.Context) (cell.Frame, error) {
		refused = h.run.WriteFiles(files)
		return cell.Frame{}, errNoFrame
	}})
	if err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for !step.work.done {
		changed := h.changed
		h.mu.Unlock()
		<-changed
		h.mu.Lock()
	}
	step.work.told = true
	return errors.Join(step.work.failure, refused)
}

// fileRoom is run.Options.FileRoom.
func (h *Handle) fileRoom(bytes int64) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.life.Err() != nil {
		return tenant.ErrNoFileRoom
	}
	return h.tenant.HoldFiles(&h.kept.newFiles, bytes)
}
