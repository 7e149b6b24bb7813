package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
	"modernc.org/sqlite"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// SQLite can change nothing without some room beside the database. A rewrite needs
// none: it changes and compacts a copy in the temporary directory, and writes that
// over the original. Meanwhile a symbolic link, which takes no block, points to the
// copy, so that whoever connects next can finish what a crash cut short.

func (s *database) rewriteLink() string { return filepath.Join(s.dir, "runs.rewrite") }

// connector lets no connection see a half-written database.
type connector struct {
	db  *database
	dsn string
}

func (c connector) Driver() driver.Driver { return &sqlite.Driver{} }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	c.db.connecting.Lock()
	defer c.db.connecting.Unlock()
	if err := c.db.finishRewrite(); err != nil {
		return nil, err
	}
	return c.Driver().Open(c.dsn)
}

var errShared = errors.New("the disk is full, and another process has the store open; delete through that one, or stop it, or make some room")

// rewrite applies change, all or nothing. Nobody else may have the store open.
func (s *database) rewrite(ctx context.Context, change func(session) error) error {
	if err := s.disconnect(ctx); err != nil {
		return err
	}
	defer s.connecting.Unlock()
	// This comes first: closing the database would drop the locks of another store in this process.
	if s.user.change(userSlot, unix.F_WRLCK) != nil {
		return errShared
	}
	defer func() { _ = s.user.change(userSlot, unix.F_RDLCK) }()
	original, err := os.OpenFile(s.path(), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	others := &claim{original}
	defer others.release()
	// Any other program's connection holds a lock within this file.
	if unix.FcntlFlock(original.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}) != nil {
		return errShared
	}
	dir, err := os.MkdirTemp("", "cellblock-")
	if err == nil {
		if err = s.prepareRewrite(ctx, dir, change); err != nil {
			os.RemoveAll(dir)
		}
	}
	if err != nil {
		// Not wrapped: the remedies that go with these errors are for the store's own directory.
		return fmt.Errorf("the disk is full, and the store could not be compacted in %s (%s); "+
			"make some room, or set TMPDIR to another disk with room for it twice", os.TempDir(), err.Error())
	}
	return s.finishRewrite()
}

// disconnect closes the one connection, and returns with s.connecting locked.
func (s *database) disconnect(ctx context.Context) error {
	for {
		conn, err := s.db.Conn(ctx)
		if err == nil {
			_ = conn.Raw(func(any) error { s.connecting.Lock(); return driver.ErrBadConn })
			return nil
		} else if !full(err) {
			return err
		}
		// There was no room to connect, unless another has found some since.
		if s.connecting.Lock(); s.db.Stats().OpenConnections == 0 {
			return nil
		}
		s.connecting.Unlock()
	}
}

// prepareRewrite leaves the new database in dir, on disk, and links to it.
func (s *database) prepareRewrite(ctx context.Context, dir string, change func(session) error) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	copied, compact := filepath.Join(dir, "copy.db"), filepath.Join(dir, File)
	if err := overwrite(copied, s.path()); err != nil {
		return err
	}
	if err := overwrite(copied+"-wal", s.path()+"-wal"); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	err = withDatabase(copied, func(db *sql.DB) error {
		if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = ON"); err != nil {
			return err
		}
		if err := change(db); err != nil {
			return err
		}
		_, err := db.ExecContext(ctx, "VACUUM INTO ?", compact)
		return err
	})
	if err != nil {
		return err
	}
	err = withDatabase(compact, func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		return err
	})
	if err != nil {
		return err
	}
	if fileBytes(compact) > fileBytes(s.path())+fileBytes(s.path()+"-wal")+s.freeBytes() {
		return errors.New("the result would not fit")
	}
	if err := syncAll(compact, dir, filepath.Dir(dir)); err != nil {
		return err
	}
	return os.Symlink(dir, s.rewriteLink())
}

// finishRewrite does nothing unless the link is there. It can be repeated.
func (s *database) finishRewrite() error {
	if _, err := os.Lstat(s.rewriteLink()); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	alone, err := s.lock(rewriteSlot, true)
	if err != nil {
		return err
	}
	defer alone.release()
	dir, err := os.Readlink(s.rewriteLink())
	if errors.Is(err, os.ErrNotExist) {
		return nil // another has finished it
	} else if err != nil {
		return err
	}
	// Anyone could have made a directory of that name, once ours was cleared away.
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return store.Damage("it was being rewritten from " + dir + ", which is gone; remove " + s.rewriteLink() + " to try it as it is")
	}
	source := filepath.Join(dir, File)
	if err := syncAll(source, s.dir); err != nil {
		return err
	}
	for _, side := range []string{"-wal", "-shm"} {
		if err := os.Remove(s.path() + side); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	if err := overwrite(s.path(), source); err != nil {
		return err
	}
	if err := syncAll(s.path(), s.dir); err != nil {
		return err
	}
	if err := os.Remove(s.rewriteLink()); err != nil {
		return err
	}
	if err := syncAll(s.dir); err != nil {
		return err
	}
	_ = os.RemoveAll(dir)
	return nil
}

func withDatabase(path string, do func(*sql.DB) error) error {
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path}).String())
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(1)
	return errors.Join(do(db), db.Close())
}

// overwrite copies a file into the blocks that to has already.
func overwrite(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	size, err := io.Copy(target, source)
	if err == nil {
		err = target.Truncate(size)
	}
	return errors.Join(err, target.Close())
}

func syncAll(paths ...string) error {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
