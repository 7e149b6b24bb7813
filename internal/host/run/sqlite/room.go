package sqlite

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// reserveBytes is kept in a file, and given up when a deletion finds the disk full.
// It is twice the size at which the WAL is checkpointed, since that grows the database.
const reserveBytes = 2 << 20

// full reports SQLite's two ways of finding no room.
func full(err error) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && (cause.Code() == codes.SQLITE_FULL || cause.Code() == codes.SQLITE_IOERR_SHMSIZE)
}

func (s *database) freeBytes() int64 {
	var disk unix.Statfs_t
	if unix.Statfs(s.dir, &disk) != nil {
		return 0
	}
	return int64(disk.Bavail) * disk.Bsize
}

func fileBytes(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func (s *database) reservePath() string { return filepath.Join(s.dir, "runs.reserve") }

func (s *database) dropReserve() { _ = os.Remove(s.reservePath()) }

// keepReserve makes the reserve if the disk can well spare it.
func (s *database) keepReserve() {
	if fileBytes(s.reservePath()) == reserveBytes || s.freeBytes() < 3*reserveBytes {
		return
	}
	if file, err := os.OpenFile(s.reservePath(), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_ = unix.Fallocate(int(file.Fd()), 0, 0, reserveBytes)
		file.Close()
	}
}

// shrink gives free pages back to the disk. What it fails to give stays free for
// new runs, and for the next deletion to try again.
func (s *database) shrink(ctx context.Context, wasFull bool) {
	// So few are soon used again, and are not worth the syncs.
	const fewPages = 16
	for before := math.MaxInt; ; {
		var free, incremental int
		err := s.db.QueryRowContext(ctx, "SELECT freelist_count, auto_vacuum FROM pragma_freelist_count, pragma_auto_vacuum").Scan(&free, &incremental)
		if err != nil || free == 0 || free >= before || before == math.MaxInt && free < fewPages && !wasFull {
			return
		}
		before = free
		checkpoint(ctx, s.db)
		// In steps, so that the WAL stays small and other runs get their turn.
		step := "PRAGMA incremental_vacuum(1024)"
		if incremental == 0 {
			step = "PRAGMA auto_vacuum = INCREMENTAL; VACUUM" // once, for a store that was made without
		} else if wasFull {
			step = "PRAGMA incremental_vacuum(32)"
		}
		if _, err = s.db.ExecContext(ctx, step); full(err) {
			_ = s.rewrite(ctx, func(session) error { return nil })
			checkpoint(ctx, s.db)
			return
		}
		checkpoint(ctx, s.db)
	}
}

// checkpoint empties the WAL, unless that means waiting for another process's long read.
func checkpoint(ctx context.Context, db session) {
	var busy, frames, copied int
	if db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(PASSIVE)").Scan(&busy, &frames, &copied) == nil && busy == 0 && copied == frames {
		_, _ = db.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	}
}
