package store

import (
	"errors"
	"fmt"

	"github.com/cellblock-run/cellblock/internal/host/run/journal"
)

// A fork's record is its own open entry, then its parent's rows up to the fork, then its own. They keep
// their numbers. Ancestors are looked up only as far back as a read goes, and a snapshot ends that early.

// Origin is what a fork shares with its parent. It is zero for a run that is no fork.
type Origin struct {
	// Parent is a Row.Number, and lower than the fork's.
	Parent int64
	// Entries and Files are the seq of the fork's first own row of each kind.
	Entries, Files int64
}

// An ancestor is a run whose rows a reader reads: its own, or one that it descends from.
type ancestor struct {
	number int64
	Origin
}

func (s *Store) reader(row Row, vault *vault) *reader {
	return &reader{store: s, id: row.ID, number: row.Number, entries: row.Entries, origin: row.Origin, vault: vault}
}

// parentOf is safe for concurrent use.
func (r *reader) parentOf(child ancestor) (ancestor, error) {
	if known, ok := r.ancestors.Load(child.Parent); ok {
		return known.(ancestor), nil
	}
	origin, err := r.store.db.Origin(child.Parent)
	if errors.Is(err, ErrNotFound) || err == nil && origin.Parent >= child.Parent {
		err = Damage(fmt.Sprintf("a run that %q was forked from is missing", r.id))
	}
	parent := ancestor{child.Parent, origin}
	if err == nil {
		r.ancestors.Store(parent.number, parent)
	}
	return parent, err
}

// holder finds the run that has the entry seq, and lowers to to the end of what it shares.
func (r *reader) holder(seq, to int64) (run, end int64, err error) {
	a := ancestor{r.number, r.origin}
	for err == nil && seq > 0 && seq < a.Entries {
		to = min(to, a.Entries)
		a, err = r.parentOf(a)
	}
	return a.number, to, err
}

// filesRow gives the first row from seq on, and the run that has it.
func (r *reader) filesRow(seq int64) (row FilesRow, run int64, err error) {
	a := ancestor{r.number, r.origin}
	for seq < a.Files {
		if a, err = r.parentOf(a); err != nil {
			return row, 0, err
		}
	}
	if row, err = r.store.db.Files(a.number, seq); errors.Is(err, ErrNotFound) && a.number != r.number {
		err = r.damagedFiles()
	}
	return row, a.number, err
}

// chunk is with the run that wrote it.
func (r *reader) chunk(hash [32]byte) ([]byte, error) {
	for a := (ancestor{r.number, r.origin}); ; {
		data, err := r.store.db.Chunk(a.number, hash)
		if !errors.Is(err, ErrNotFound) || a.Files == 0 {
			return data, err
		}
		if a, err = r.parentOf(a); err != nil {
			return nil, err
		}
	}
}

// inherited is the identity of the ancestor that has the entry seq, or nil if the run itself does.
func (r *reader) inherited(seq int64) (*journal.Identity, error) {
	run, _, err := r.holder(seq, seq)
	if err != nil || run == r.number {
		return nil, err
	}
	if r.identity.of != run {
		_, head, err := (&reader{store: r.store, id: r.id, number: run}).opening()
		if err != nil {
			return nil, err
		}
		r.identity.of, r.identity.is = run, &journal.Identity{Key: head.Key, Forks: head.Fork.Forks, Seed: head.Seed, Entropy: head.Entropy}
	}
	return r.identity.is, nil
}
