package jails

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/jail"
)

// WriteFile writes a file, unless the request is a repeat. A first try that comes late would otherwise undo later changes.
func (j *Jail) WriteFile(ctx context.Context, key journal.Request, path string, content []byte, mode fs.FileMode) (repeat bool, err error) {
	if err := checkPath(path); err != nil {
		return false, err
	}
	_, repeat, err = j.acts.once(ctx, key, func() (string, error) {
		// A client that goes away leaves no half of a file that is written in place.
		return "", j.explainFile("written", path, j.inner.WriteFile(context.WithoutCancel(ctx), path, bytes.NewReader(content), mode))
	})
	return repeat, err
}

// ReadFile gives jail.ErrTooLarge for a file over maxBytes.
func (j *Jail) ReadFile(ctx context.Context, path string, maxBytes int64) ([]byte, fs.FileMode, error) {
	if err := checkPath(path); err != nil {
		return nil, 0, err
	}
	content, mode, err := j.inner.ReadFile(ctx, path, maxBytes)
	if errors.Is(err, jail.ErrTooLarge) || errors.Is(err, context.Canceled) {
		return nil, 0, err
	}
	return content, mode, j.explainFile("read", path, err)
}

func checkPath(path string) error {
	if len(path) > maxPathBytes || strings.Contains(path, "\x00") {
		return invalid("A file's path may have %d bytes, and no NUL.", maxPathBytes)
	}
	return nil
}

func (j *Jail) explainFile(done, path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	code := refusal.InvalidRequest
	switch {
	case err == nil:
		return nil
	case j.over():
		return j.errEnded()
	case errors.Is(err, fs.ErrNotExist):
		code = refusal.NotFound
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EFBIG):
		code = refusal.TooLarge
	}
	return refusal.New(code, "The file %.200q can't be %s: %v.", path, done, err)
}
