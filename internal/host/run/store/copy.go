package store

import (
	"context"
	"errors"
	"fmt"
)

// Copier copies runs from one store to another, where they get other numbers. It never changes a run
// that is there, so it can be repeated. One goroutine uses it at a time.
type Copier struct {
	from, to Database
	// copies are runs there that hold some or all of a deleted run here, by its number.
	copies map[int64]int64
}

// NewCopier needs a store that can export, and one that can import.
func NewCopier(from, to *Store) (*Copier, error) {
	_, exports := from.db.(Exporter)
	if _, imports := to.db.(Importer); !exports || !imports {
		return nil, errors.New("runs can be copied only from SQLite to PostgreSQL")
	}
	return &Copier{from: from.db, to: to.db, copies: map[int64]int64{}}, nil
}

// Copy copies a run that nobody owns, whole or not at all, and reads it back. It reports false
// if all of it was there already. A fork must come after its parent, unless that is deleted.
func (c *Copier) Copy(ctx context.Context, id string) (copied bool, err error) {
	claim, row, err := c.from.Claim(ctx, id, Quota{})
	if err != nil {
		return false, err
	}
	defer claim.Release()
	run, err := export(c.from, row.Number)
	if err != nil {
		return false, err
	}
	there, err := c.to.Find(ctx, id)
	if errors.Is(err, ErrNotFound) {
		// With ErrExists, another got there first, or the answer to our own commit was lost.
		if err = c.add(ctx, run); !errors.Is(err, ErrExists) {
			return err == nil, err
		}
		there, err = c.to.Find(ctx, id)
	}
	if err == nil {
		err = run.heldBy(ctx, c.to, there.Number, false)
	}
	if at, differs := errors.AsType[mismatch](err); at == otherRun {
		return false, fmt.Errorf("run %q: %w there, as a different run", id, ErrExists)
	} else if differs {
		return false, fmt.Errorf("run %q: %w there, but differs at %s, as if it went on here after it was copied; to replace it, remove it there first", id, ErrExists, string(at))
	} else if err != nil {
		return false, err
	}
	return false, c.noteAncestors(run.Origin, there.Origin)
}

// noteAncestors lets later forks share what an earlier, interrupted copy wrote.
func (c *Copier) noteAncestors(here, there Origin) (err error) {
	for here.Parent != 0 && there.Parent != 0 && c.copies[here.Parent] == 0 {
		c.copies[here.Parent] = there.Parent
		if here, err = c.from.Origin(here.Parent); err == nil {
			there, err = c.to.Origin(there.Parent)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// add writes a run together with the deleted ancestors that only it needs so far.
func (c *Copier) add(ctx context.Context, run Export) error {
	parent, line, err := c.lineOf(ctx, run)
	if err != nil {
		return err
	}
	numbers, err := c.to.(Importer).Import(ctx, parent, line)
	if err != nil {
		return err
	}
	there, err := c.to.Find(ctx, run.ID)
	if err != nil {
		return err
	}
	// Once it has been claimed there, it may have gone on.
	untouched := there.Epoch == 0
	for n, member := range line {
		if c.copies[member.Number] = numbers[n]; err == nil {
			err = member.heldBy(ctx, c.to, numbers[n], untouched)
		}
	}
	if err == nil && untouched && (there.RunInfo != run.RunInfo || there.Entries != run.Entries ||
		there.Origin.Entries != run.Origin.Entries || there.Origin.Files != run.Origin.Files) {
		err = mismatch("its row")
	}
	if at, differs := errors.AsType[mismatch](err); differs {
		return c.to.Fault(Damage(fmt.Sprintf("the copy of run %q reads back wrong at %s", run.ID, at)))
	}
	return err
}

// lineOf goes back from a run until it meets an ancestor that is there, whose number there it returns.
func (c *Copier) lineOf(ctx context.Context, run Export) (parent int64, line []Export, err error) {
	for line = []Export{run}; line[0].Origin.Parent != 0; {
		fork := line[0].Origin
		above, err := export(c.from, fork.Parent)
		if errors.Is(err, ErrNotFound) || err == nil && above.Origin.Parent >= above.Number {
			err = c.from.Fault(Damage(fmt.Sprintf("a run that %q was forked from is missing", run.ID)))
		}
		if err != nil {
			return 0, nil, err
		}
		if parent = c.copies[above.Number]; !above.Deleted {
			there, err := c.to.Find(ctx, above.ID)
			if parent = there.Number; err != nil && !errors.Is(err, ErrNotFound) {
				return 0, nil, err
			}
		}
		if parent != 0 {
			if err := above.sharedWith(fork).heldBy(ctx, c.to, parent, false); !errors.As(err, new(mismatch)) {
				return parent, line, err
			}
		}
		if !above.Deleted {
			return 0, nil, fmt.Errorf("run %q descends from %q, which must be copied first", run.ID, above.ID)
		}
		line = append([]Export{above}, line...)
	}
	return 0, line, nil
}
