// Package sqlite is the store's database for one host: a SQLite file, with kernel locks for claims.
package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// File is the database's name in its directory.
const File = "runs.db"

// applicationID is "CBLK", in the database's header.
const applicationID = 0x43424c4b

// migrations[n] takes the schema from version n to n+1. Only ever append.
var migrations = []string{`
CREATE TABLE runs (
	run        INTEGER PRIMARY KEY AUTOINCREMENT,
	id         TEXT NOT NULL UNIQUE,
	label      TEXT NOT NULL,
	state      TEXT NOT NULL,
	frames     INTEGER NOT NULL,
	entries    INTEGER NOT NULL,
	created_ms INTEGER NOT NULL,
	updated_ms INTEGER NOT NULL,
	bytes      INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE TABLE entries (
	run  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
	seq  INTEGER NOT NULL,
	kind TEXT NOT NULL,
	crc  INTEGER NOT NULL,
	head TEXT NOT NULL,
	data BLOB,
	PRIMARY KEY (run, seq)
) STRICT;
CREATE TABLE snapshots (
	run  INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
	seq  INTEGER NOT NULL,
	crc  INTEGER NOT NULL,
	head TEXT NOT NULL,
	data BLOB NOT NULL
) STRICT;`, `
CREATE TABLE requests (
	key   TEXT PRIMARY KEY,
	body  TEXT NOT NULL,
	run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
	frame INTEGER NOT NULL,
	seq   INTEGER NOT NULL
) STRICT;
CREATE INDEX requests_by_run ON requests (run);
CREATE TABLE files (
	run     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
	seq     INTEGER NOT NULL,
	frame   INTEGER NOT NULL,
	crc     INTEGER NOT NULL,
	changes BLOB NOT NULL,
	PRIMARY KEY (run, seq)
) STRICT;
CREATE TABLE chunks (
	chunk INTEGER PRIMARY KEY,
	owner TEXT NOT NULL,
	hash  BLOB NOT NULL,
	bytes INTEGER NOT NULL,
	data  BLOB,
	UNIQUE (owner, hash)
) STRICT;
CREATE TABLE owners (
	owner       TEXT PRIMARY KEY,
	chunk_bytes INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE run_chunks (
	run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
	hash  BLOB NOT NULL,
	chunk INTEGER NOT NULL,
	PRIMARY KEY (run, hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX run_chunks_by_chunk ON run_chunks (chunk);
CREATE TRIGGER drop_unused_chunk AFTER DELETE ON run_chunks BEGIN
	DELETE FROM chunks WHERE chunk = old.chunk AND NOT EXISTS (SELECT 1 FROM run_chunks WHERE chunk = old.chunk);
END;
CREATE TRIGGER count_chunk AFTER INSERT ON chunks BEGIN
	INSERT INTO owners VALUES (new.owner, new.bytes) ON CONFLICT DO UPDATE SET chunk_bytes = chunk_bytes + new.bytes;
END;
CREATE TRIGGER discount_chunk AFTER DELETE ON chunks BEGIN
	UPDATE owners SET chunk_bytes = chunk_bytes - old.bytes WHERE owner = old.owner;
END;
`, `
ALTER TABLE runs ADD COLUMN metadata TEXT NOT NULL DEFAULT '{}';
ALTER TABLE runs ADD COLUMN parent INTEGER REFERENCES runs;
ALTER TABLE runs ADD COLUMN parent_entries INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN parent_files INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run_chunks ADD COLUMN seq INTEGER NOT NULL DEFAULT 0;
CREATE INDEX runs_by_parent ON runs (parent) WHERE parent IS NOT NULL;
CREATE INDEX runs_by_age ON runs (created_ms, id);
-- The expression is the id up to its last slash, which for a tenant's run is the tenant's prefix.
CREATE INDEX runs_by_tenant ON runs (rtrim(id, replace(id, '/', '')), created_ms, id);
`,
}

// database is safe for concurrent use, by several processes too.
type database struct {
	dir  string
	db   *sql.DB
	user *claim
	// connecting is held to connect, and throughout a rewrite.
	connecting sync.Mutex
	// behind is set while a full disk keeps the schema from being checked or migrated.
	behind atomic.Bool
}

// Dir returns given, or else CELLBLOCK_STATE, or else the default directory.
func Dir(given string) (string, error) {
	if given = cmp.Or(given, os.Getenv("CELLBLOCK_STATE")); given != "" {
		return filepath.Abs(given)
	}
	return DefaultDir()
}

// DefaultDir is ours in the XDG state directory.
func DefaultDir() (string, error) {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "cellblock"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w: it has no directory (%w); set CELLBLOCK_STATE", store.ErrStore, err)
	}
	return filepath.Join(home, ".local", "state", "cellblock"), nil
}

// Open opens the store in the directory that [Dir] gives. Unless create is set,
// it makes nothing, and a missing store is store.ErrNotFound.
func Open(given string, create bool) (*store.Store, error) {
	dir, err := Dir(given)
	if err != nil {
		return nil, err
	}
	s := &database{dir: dir}
	if _, err := os.Stat(s.path()); !create && errors.Is(err, os.ErrNotExist) {
		return nil, store.ErrNotFound
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, s.Fault(err)
	}
	// SQLite does not wait for another process while it turns WAL on.
	setup, err := s.lock(setupSlot, true)
	if err != nil {
		return nil, s.Fault(err)
	}
	defer setup.release()
	if err := s.makePrivate(); err != nil {
		return nil, s.Fault(err)
	}
	query := url.Values{"_txlock": {"immediate"}, "_pragma": {
		"busy_timeout(30000)", "synchronous(FULL)", "foreign_keys(ON)", "secure_delete(ON)", "journal_size_limit(8388608)",
		"wal_autocheckpoint(256)",
	}}
	if s.user, err = s.lockAs(userSlot, unix.F_RDLCK, true); err != nil {
		return nil, s.Fault(err)
	}
	s.db = sql.OpenDB(connector{s, (&url.URL{Scheme: "file", Path: s.path(), RawQuery: query.Encode()}).String()})
	s.db.SetMaxOpenConns(1) // writers queue here, where SQLite would have them poll
	if err = s.migrate(); full(err) {
		s.dropReserve()
		err = s.migrate()
	}
	// On a full disk it opens all the same, so that runs can be deleted.
	if s.behind.Store(full(err)); err != nil && !full(err) {
		s.Close()
		return nil, s.Fault(err)
	}
	s.keepReserve()
	return store.New(s), nil
}

// Close closes the database. Every write is on disk already.
func (s *database) Close() {
	_ = s.db.Close()
	s.user.release()
}

// catchUp does what Open had no room for.
func (s *database) catchUp() error {
	if !s.behind.Load() {
		return nil
	}
	setup, err := s.lock(setupSlot, true)
	if err != nil {
		return err
	}
	defer setup.release()
	err = s.migrate()
	s.behind.Store(err != nil)
	return err
}

func (s *database) path() string { return filepath.Join(s.dir, File) }

// makePrivate creates the database owner-only; SQLite gives its side files the same
// mode. It must not open one that exists: closing that would drop this process's locks.
func (s *database) makePrivate() error {
	info, err := os.Stat(s.path())
	if errors.Is(err, os.ErrNotExist) {
		file, err := os.OpenFile(s.path(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		return file.Close()
	} else if err != nil {
		return err
	}
	if owner := info.Sys().(*syscall.Stat_t).Uid; int(owner) != os.Geteuid() {
		return fmt.Errorf("it belongs to user %d, not to this one; set CELLBLOCK_STATE to a directory of your own", owner)
	}
	if info.Mode().Perm()&0o077 != 0 {
		return os.Chmod(s.path(), 0o600)
	}
	return nil
}

// schemaVersion fails unless the database is one that we can use.
func schemaVersion(ctx context.Context, db session) (int, error) {
	var id, version, tables int
	err := db.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &tables)
	switch {
	case err != nil:
		return 0, err
	case id != applicationID && tables > 0 || version < 0:
		return 0, errors.New("it is a database of some other program's")
	case version > len(migrations):
		return 0, fmt.Errorf("it has schema version %d, and this Cellblock knows only up to version %d; use a newer one", version, len(migrations))
	}
	return version, nil
}

func (s *database) migrate() error {
	version, err := schemaVersion(context.Background(), s.db)
	if err != nil {
		return err
	}
	if version == 0 {
		if _, err := s.db.Exec("PRAGMA auto_vacuum = INCREMENTAL"); err != nil {
			return err
		}
	}
	if _, err := s.db.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for ; version < len(migrations); version++ {
		err := s.transact(func(tx *sql.Tx) error {
			_, err := tx.Exec(migrations[version] + fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, version+1))
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// write takes no context: an event that has happened is recorded, whoever has stopped waiting.
func (s *database) write(change func(*sql.Tx) error) error {
	if err := s.catchUp(); err != nil {
		return err
	}
	return s.transact(change)
}

func (s *database) transact(change func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // SQLite may have done so itself
		return err
	}
	return tx.Commit()
}

// Fault gives an error its file and its remedy.
func (s *database) Fault(err error) error {
	if err == nil || errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrQuota) || errors.Is(err, store.ErrTooMany) || errors.Is(err, store.ErrRepeat) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	code := 0
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		code = cause.Code() & 0xff
	}
	_, damaged := errors.AsType[store.Damage](err)
	switch {
	case code == codes.SQLITE_FULL || code == codes.SQLITE_IOERR:
		return fmt.Errorf("%w: %s can't be written or read, perhaps because the disk is full (%w); what it had recorded is kept, so make room and resume",
			store.ErrStore, s.path(), err)
	case errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE):
		return fmt.Errorf("%w: %s: %w; keep fewer runs open at once, or raise ulimit -n", store.ErrStore, s.path(), err)
	case damaged || code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB:
		return fmt.Errorf("%w: %s is damaged (%w); restore it from a backup, or move it away to start an empty one", store.ErrStore, s.path(), err)
	case errors.As(err, new(*os.PathError)) || code == codes.SQLITE_CANTOPEN || code == codes.SQLITE_READONLY:
		return fmt.Errorf("%w: %s: %w; set CELLBLOCK_STATE to a directory that you can write", store.ErrStore, s.path(), err)
	}
	return fmt.Errorf("%w: %s: %w", store.ErrStore, s.path(), err)
}
