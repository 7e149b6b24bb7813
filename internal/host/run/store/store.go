// Package store keeps the journals of durable runs: the format, which every later version must
// read and docs/durable.md describes, and all that reads and writes it. A [Database] holds the rows.
package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
)

// The errors that callers tell apart.
var (
	ErrStore    = errors.New("the run store failed")
	ErrExists   = errors.New("it already exists")
	ErrNotFound = errors.New("there is no such run")
	// ErrBusy comes as a [BusyError].
	ErrBusy = errors.New("another owner has it open")
	// ErrAway means that the database did not answer in time. It comes with ErrStore. A write that
	// gives it was made whole or not at all, and its claim is lost.
	ErrAway = errors.New("its database can't be reached")
	// ErrFenced means that nothing was written, because the claim is lost. It comes with ErrStore.
	ErrFenced = errors.New("this owner's lease on the run is gone")
	// ErrQuota means that nothing was written, because it would have passed a Quota's Bytes.
	ErrQuota = errors.New("its owner's runs take all the room that they may")
	// ErrTooMany means that no run was made, because it would have passed a Quota's Runs.
	ErrTooMany = errors.New("its owner has all the runs that it may")
	// ErrRepeat means that nothing was written, because the request's key is recorded already.
	ErrRepeat = errors.New("a request with that key was carried out already")
)

// BusyError is ErrBusy, with where to find the owner.
type BusyError struct {
	// Address is the one that the owner advertises, if any. What follows a # in it is a secret.
	Address string
}

func (e *BusyError) Error() string {
	if e.Address == "" {
		return ErrBusy.Error()
	}
	where, _, _ := strings.Cut(e.Address, "#")
	return ErrBusy.Error() + ", at " + where
}

func (e *BusyError) Unwrap() error { return ErrBusy }

// Damage is a record that the database can read, and that is not what was written.
type Damage string

func (d Damage) Error() string { return string(d) }

// Named says which run an error is about.
func Named(id string, err error) error { return fmt.Errorf("run %q: %w", id, err) }

// PrefixEnd sorts, by bytes, after every id that starts with prefix. No id has 0xff, which UTF-8 never uses.
func PrefixEnd(prefix string) string { return prefix + "\xff" }

// Store is safe for concurrent use, by several processes too.
type Store struct{ db Database }

// New returns the store that db holds.
func New(db Database) *Store { return &Store{db} }

// Close closes the database. Every write is on disk already.
func (s *Store) Close() { s.db.Close() }

// Row is what is known of a run without reading its entries.
type Row struct {
	cell.RunInfo
	// Number is never given to another run.
	Number  int64
	Entries int64
	Origin  Origin
	// Epoch grows with each claim. It is zero in a database that has no leases.
	Epoch int64
	// Address is the one that the run's owner advertises, while it is Busy.
	Address string
}

// Database is where a store's rows are. It checks no content. Its errors have been through
// Fault, and a row that is missing is ErrNotFound.
type Database interface {
	Find(ctx context.Context, id string) (Row, error)
	// List gives the runs whose ids start with prefix, oldest first.
	List(ctx context.Context, prefix string) ([]Row, error)
	Page(ctx context.Context, q Query) ([]Row, error)
	// Origin is known of a deleted run too, for as long as it has a fork. So are the rows that they share.
	Origin(run int64) (Origin, error)
	// Entries gives those in [from, to), in order. It may stop early, and does once it has that many bytes.
	Entries(run, from, to int64, bytes int) ([]Entry, error)
	// Snapshot has no Kind.
	Snapshot(run int64) (Entry, error)
	// Files gives the first row from seq on.
	Files(run, seq int64) (FilesRow, error)
	Chunk(run int64, hash tree.Hash) ([]byte, error)
	Requested(ctx context.Context, key string) (Requested, error)

	// Create makes a run with its first write, and claims it. Of the row it gives the Number and Epoch.
	Create(id, label string, quota Quota, first Write) (Claim, Row, error)
	// Claim also returns the row as the last owner left it.
	Claim(ctx context.Context, id string, quota Quota) (Claim, Row, error)
	// Remove deletes a run that nobody owns, and frees all that no fork shares.
	Remove(ctx context.Context, id string) error
	// Prune is Remove for those under prefix that last changed before a time. It returns their ids, after an error too.
	Prune(ctx context.Context, prefix string, beforeMs int64) ([]string, error)

	// Fault gives an error, such as Damage, its place and its remedy.
	Fault(error) error
	Close()
}

// Claim is the sole right to write to one run. Its methods take no context: an event
// that has happened is recorded, whoever has stopped waiting.
type Claim interface {
	// Write returns once all of it is on disk, or else none of it.
	Write(Write) error
	// Admit gives ErrQuota unless there is room for those of the chunks that are new.
	Admit([]*tree.Chunk) error
	// Lost is closed once the claim is known to be gone, other than by Release.
	Lost() <-chan struct{}
	// Release may be repeated.
	Release()
}

// Write is one transaction on a run. Each part may be zero.
type Write struct {
	// Room is how much of the quota must be free beforehand. Zero asks for none.
	Room int64
	// Bytes is added to the run's size. If it is not zero, the run counts as changed.
	Bytes int64

	// Entries go on from the run's last. They come with the State after them, and with Frames if they begin one.
	Entries []Entry
	State   cell.RunState
	Frames  int
	// Request shares the transaction with what it began, so that a crash leaves both or neither. Its Run is not set.
	Request Requested

	Files *FilesRow
	// Snapshot replaces the run's last.
	Snapshot *Entry
	// Chunks are refused if the quota is passed once they are in.
	Chunks []*tree.Chunk

	// These are for a run's first write. With an Origin whose Parent was deleted, it is ErrNotFound.
	Metadata cell.Metadata
	Origin   Origin
}
