// Package files serves a worker the files under a few granted folders.
//
// It runs on the supervisor's side and trusts no path. Every access goes through
// an [os.Root]. Dotfiles and special files are never served, symlinks are followed
// only while they stay inside a granted folder, and the totals are capped.
//
// Paths have slashes and are relative to the root, so that a worker learns
// nothing of where the root is. One in another granted folder starts with "..".
package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/shared/textfile"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// The default caps.
const (
	DefaultMaxFiles = 20_000
	DefaultMaxBytes = 128 << 20
)

// looksPerFile allows for the extensions and folders that resolving one import tries.
const looksPerFile = 50

// Options says what a Tree serves.
type Options struct {
	// Root is the folder that paths are relative to. Default: the working directory.
	Root string
	// Allow lists more folders.
	Allow []string
	// Memory, unless nil, is served in place of any folder: files by their paths under MemoryRoot. They can't be listed.
	Memory map[string][]byte
	// MaxFiles and MaxBytes cap what is read in all. One file may hold cell.MaxSourceBytes.
	MaxFiles int
	MaxBytes int64
}

// Tree serves one worker. It is not safe for concurrent use.
type Tree struct {
	grants       []grant // the root first
	opts         Options
	looks, files int
	bytes        int64
}

// A grant is known by the path that was given and by its real one.
type grant struct {
	given, real string
	// It has one of these.
	root   *os.Root
	memory *memory
}

// Open opens the granted folders.
func Open(opts Options) (*Tree, error) {
	if opts.MaxFiles < 0 || opts.MaxBytes < 0 {
		return nil, fmt.Errorf("the caps on files and bytes can't be negative: got %d and %d", opts.MaxFiles, opts.MaxBytes)
	}
	opts.MaxFiles, opts.MaxBytes = cmp.Or(opts.MaxFiles, DefaultMaxFiles), cmp.Or(opts.MaxBytes, DefaultMaxBytes)
	t := &Tree{opts: opts}
	if opts.Memory != nil {
		if opts.Root != "" || len(opts.Allow) > 0 {
			return nil, errors.New("files in memory can't be served together with folders")
		}
		m, err := newMemory(opts.Memory)
		if err != nil {
			return nil, err
		}
		t.grants = []grant{{given: MemoryRoot, real: MemoryRoot, memory: m}}
		return t, nil
	}
	for _, dir := range append([]string{cmp.Or(opts.Root, ".")}, opts.Allow...) {
		g, err := openGrant(dir)
		if err != nil {
			t.Close()
			return nil, fmt.Errorf("open folder %q: %w", dir, cause(err))
		}
		t.grants = append(t.grants, g)
	}
	return t, nil
}

func openGrant(dir string) (g grant, err error) {
	if dir == "" {
		return g, fs.ErrNotExist // an unset shell variable must not grant the working directory
	}
	if g.given, err = filepath.Abs(dir); err != nil {
		return g, err
	}
	if g.real, err = filepath.EvalSymlinks(g.given); err != nil {
		return g, err
	}
	g.root, err = os.OpenRoot(g.real + "/")
	return g, err
}

// Close releases the folders.
func (t *Tree) Close() {
	for _, g := range t.grants {
		if g.root != nil {
			_ = g.root.Close() // nothing was written
		}
	}
}

// Name gives the tree's path for one that the host's user wrote, which is
// absolute or relative to the working directory.
func (t *Tree) Name(file string) (string, error) {
	if t.opts.Memory != nil {
		return t.name(t.HostPath(file)), nil
	}
	abs, err := filepath.Abs(file)
	if err != nil {
		return "", err
	}
	if g, rest := t.locate(abs); g != nil {
		abs = filepath.Join(g.real, rest)
	} else if dir, err := filepath.EvalSymlinks(filepath.Dir(abs)); err == nil {
		abs = filepath.Join(dir, filepath.Base(abs))
	}
	return t.name(abs), nil
}

// HostPath is the absolute path of one of the tree's.
func (t *Tree) HostPath(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(t.grants[0].real, path)
}

// Up is how many folders above the root a granted one branches off.
func (t *Tree) Up() int {
	up := 0
	for _, g := range t.grants {
		up = max(up, strings.Count(t.name(g.real)+"/", "../"))
	}
	return up
}

func (t *Tree) name(abs string) string {
	rel, _ := filepath.Rel(t.grants[0].real, abs) // both are absolute
	return rel
}

// Look says what is at path.
func (t *Tree) Look(path string) wire.Entry {
	entry, _ := t.walk(path)
	return entry
}

// Read gives the file at path as UTF-8 with LF line endings. The text is good
// only if the entry is a File.
func (t *Tree) Read(path string) (wire.Entry, string) {
	entry, found := t.walk(path)
	if entry.Kind != wire.File {
		return entry, ""
	}
	if t.files++; t.files > t.opts.MaxFiles {
		return wire.Entry{Kind: wire.Capped, Why: fmt.Sprintf("is past the cap of %d files", t.opts.MaxFiles)}, ""
	}
	if m := found.grant.memory; m != nil {
		return t.take(entry, bytes.NewReader(m.content[found.rest]))
	}
	// What is there may have changed since the walk: a pipe must not block, nor a new symlink be followed.
	f, err := found.grant.root.OpenFile(found.rest, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return failure(err), ""
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() || !os.SameFile(info, found.info) {
		return wire.Entry{Kind: wire.Unreadable, Why: "changed while it was being opened"}, ""
	}
	return t.take(entry, f)
}

// take reads a file within the caps on bytes.
func (t *Tree) take(entry wire.Entry, f io.Reader) (wire.Entry, string) {
	left := t.opts.MaxBytes - t.bytes
	data, err := io.ReadAll(io.LimitReader(f, min(left, cell.MaxSourceBytes)+1))
	t.bytes += min(left, int64(len(data)))
	switch {
	case err != nil:
		return failure(err), ""
	case len(data) > cell.MaxSourceBytes:
		return wire.Entry{Kind: wire.Capped, Why: fmt.Sprintf("is over the cap of %d MiB for one source", cell.MaxSourceBytes>>20)}, ""
	case int64(len(data)) > left:
		return wire.Entry{Kind: wire.Capped, Why: fmt.Sprintf("is past the cap of %d bytes for all files", t.opts.MaxBytes)}, ""
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return failure(err), ""
	}
	return entry, text
}

func failure(err error) wire.Entry {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return wire.Entry{Kind: wire.Missing, Why: "does not exist"}
	}
	return wire.Entry{Kind: wire.Unreadable, Why: "can't be read: " + cause(err).Error()}
}

// cause drops the path from an error, since it may be the host's.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
