package sqlite

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// A claim is a lock on one byte of the lock file: the byte at the run's number.
// It belongs to an open file, so it holds between goroutines as between
// processes, and the kernel clears it when its owner dies.
type claim struct{ file *os.File }

// The slots that are no run's. Runs count from 1.
const (
	// setupSlot is held while the database is opened.
	setupSlot = 0
	// userSlot is shared by every open store, and held alone for a rewrite.
	userSlot = 1 << 62
	// rewriteSlot is held while the database is written over.
	rewriteSlot = userSlot + 1
)

func (s *database) openLocks() (*os.File, error) {
	return os.OpenFile(filepath.Join(s.dir, "runs.lock"), os.O_RDWR|os.O_CREATE, 0o600)
}

func (s *database) lock(slot int64, wait bool) (*claim, error) {
	return s.lockAs(slot, unix.F_WRLCK, wait)
}

func (s *database) lockAs(slot int64, kind int16, wait bool) (*claim, error) {
	file, err := s.openLocks()
	if err != nil {
		return nil, err
	}
	command := unix.F_OFD_SETLK
	if wait {
		command = unix.F_OFD_SETLKW
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.FcntlFlock(file.Fd(), command, &unix.Flock_t{Type: kind, Start: slot, Len: 1})
	}
	if err == nil {
		return &claim{file}, nil
	}
	file.Close()
	if errors.Is(err, unix.EAGAIN) {
		return nil, store.ErrBusy
	}
	return nil, err
}

// change turns a shared lock into a sole one or back, without waiting.
func (c *claim) change(slot int64, kind int16) error {
	return unix.FcntlFlock(c.file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: kind, Start: slot, Len: 1})
}

func (c *claim) release() {
	// Closing is not enough while a child between fork and exec shares the file.
	_ = unix.FcntlFlock(c.file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_UNLCK})
	c.file.Close()
}

func claimed(locks *os.File, slot int64) bool {
	probe := unix.Flock_t{Type: unix.F_WRLCK, Start: slot, Len: 1}
	return unix.FcntlFlock(locks.Fd(), unix.F_OFD_GETLK, &probe) == nil && probe.Type != unix.F_UNLCK
}
