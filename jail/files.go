package jail

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/jail/pid1"
)

// ReadFile returns a regular file and its permissions, if a program of the jail could read
// it. One of more than maxBytes is refused whole. A relative path is taken from /tmp, and
// a symbolic link means what it does in the jail. Errors are of type *fs.PathError.
func (j *Jail) ReadFile(ctx context.Context, name string, maxBytes int64) (data []byte, mode fs.FileMode, err error) {
	defer describe(&err, "read", name)
	file, stat, err := j.openRegular(ctx, inJail(name), unix.O_RDONLY, 0)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	if stat.Size <= maxBytes {
		// It may grow meanwhile.
		if data, err = io.ReadAll(io.LimitReader(reader{ctx, file}, max(maxBytes, maxBytes+1))); err != nil {
			return nil, 0, err
		}
	}
	if size := max(stat.Size, int64(len(data))); size > maxBytes {
		return nil, 0, fmt.Errorf("%w: it has %d bytes, and the most is %d", ErrTooLarge, size, maxBytes)
	}
	return data, fs.FileMode(stat.Mode).Perm(), nil
}

// WriteFile writes a file, and makes the folders above it, if a program of the jail could.
// Paths and errors are as for ReadFile. The file appears whole or not at all, except where
// it can't be replaced: a symbolic link's target, or a file that is itself a grant.
func (j *Jail) WriteFile(ctx context.Context, name string, content io.Reader, mode fs.FileMode) (err error) {
	defer describe(&err, "write", name)
	if mode != mode.Perm() {
		return fmt.Errorf("%w: a mode can hold only permissions, up to 0777", fs.ErrInvalid)
	}
	target := inJail(name)
	dir, base := path.Split(target)
	if base == "" || base == "." || base == ".." {
		return ErrNotRegular
	}
	inPlace, err := j.irreplaceable(ctx, target)
	if err != nil {
		return err
	} else if inPlace {
		return j.write(ctx, target, unix.O_TRUNC, content, mode)
	}
	if err := j.makeFolders(ctx, dir); err != nil {
		return err
	}
	partial := dir + ".partial-" + rand.Text()
	if err = j.write(ctx, partial, unix.O_EXCL, content, mode); err == nil {
		_, err = j.call(ctx, pid1.Message{Op: pid1.Rename, Texts: []string{partial, target}}, nil)
	}
	if err != nil {
		_, _ = j.call(context.WithoutCancel(ctx), pid1.Message{Op: pid1.Remove, Texts: []string{partial}}, nil)
	}
	return err
}

func (j *Jail) write(ctx context.Context, name string, flags int, content io.Reader, mode fs.FileMode) error {
	file, _, err := j.openRegular(ctx, name, unix.O_WRONLY|unix.O_CREAT|flags, 0o600)
	if err != nil {
		return err
	}
	// The mode comes first, which also takes any set-id bit off.
	if err = file.Chmod(mode); err == nil {
		_, err = io.Copy(file, reader{ctx, content})
	}
	return errors.Join(err, file.Close())
}

// irreplaceable reports whether name is a link or a mount point. It refuses any other that is not a regular file.
func (j *Jail) irreplaceable(ctx context.Context, name string) (bool, error) {
	fd, err := j.open(ctx, name, unix.O_PATH|unix.O_NOFOLLOW, 0)
	if errors.Is(err, unix.ENOENT) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer unix.Close(fd)
	var stat unix.Statx_t
	if err := unix.Statx(fd, "", unix.AT_EMPTY_PATH, unix.STATX_TYPE, &stat); err != nil {
		return false, err
	}
	kind := stat.Mode & unix.S_IFMT
	if kind != unix.S_IFREG && kind != unix.S_IFLNK {
		return false, ErrNotRegular
	}
	return kind == unix.S_IFLNK || stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0, nil
}

func (j *Jail) makeFolders(ctx context.Context, dir string) error {
	fd, err := j.open(ctx, dir, unix.O_PATH|unix.O_DIRECTORY, 0)
	if err == nil {
		return unix.Close(fd)
	} else if !errors.Is(err, unix.ENOENT) {
		return err
	}
	above, _ := path.Split(strings.TrimRight(dir, "/"))
	if err := j.makeFolders(ctx, above); err != nil {
		return err
	}
	if _, err := j.call(ctx, pid1.Message{Op: pid1.Mkdir, Texts: []string{dir}}, nil); !errors.Is(err, unix.EEXIST) {
		return err
	}
	return nil
}

// open has init open a file, so the jail's root, mounts, user and Landlock all apply.
func (j *Jail) open(ctx context.Context, name string, flags int, mode uint64) (int, error) {
	switch {
	case strings.Contains(name, "\x00"):
		return -1, fmt.Errorf("%w: the path holds a zero byte", fs.ErrInvalid)
	case len(name) >= unix.PathMax:
		return -1, unix.ENAMETOOLONG
	}
	answer, err := j.call(ctx, pid1.Message{Op: pid1.Open, Texts: []string{name}, Nums: []uint64{uint64(flags), mode}}, nil)
	if err != nil {
		return -1, err
	} else if len(answer.FDs) != 1 {
		answer.CloseFDs()
		return -1, unix.EMFILE
	}
	return answer.FDs[0], nil
}

// openRegular does not wait for a FIFO, and refuses /proc, where "self" would be init.
func (j *Jail) openRegular(ctx context.Context, name string, flags int, mode uint64) (*os.File, unix.Stat_t, error) {
	var stat unix.Stat_t
	var system unix.Statfs_t
	fd, err := j.open(ctx, name, flags|unix.O_NONBLOCK|unix.O_NOCTTY, mode)
	if errors.Is(err, unix.ENXIO) || errors.Is(err, unix.EISDIR) {
		return nil, stat, ErrNotRegular
	} else if err != nil {
		return nil, stat, err
	}
	err = errors.Join(unix.Fstat(fd, &stat), unix.Fstatfs(fd, &system))
	if err == nil && (stat.Mode&unix.S_IFMT != unix.S_IFREG || system.Type == unix.PROC_SUPER_MAGIC) {
		err = ErrNotRegular
	}
	if err != nil {
		unix.Close(fd)
		return nil, stat, err
	}
	return os.NewFile(uintptr(fd), name), stat, nil
}

// describe names the caller's path in an error, and not that of a partial file.
func describe(err *error, op, name string) {
	if *err == nil {
		return
	}
	if inner, ok := errors.AsType[*fs.PathError](*err); ok && strings.Contains(inner.Path, "/.partial-") {
		*err = inner.Err
	}
	*err = &fs.PathError{Op: op, Path: name, Err: *err}
}

// reader stops when its context ends.
type reader struct {
	ctx context.Context
	io.Reader
}

func (r reader) Read(data []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(data)
}
