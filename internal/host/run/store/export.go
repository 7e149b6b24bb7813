package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/cellblock-run/cellblock/internal/host/run/tree"
)

// Exporter is a Database from which runs can be copied.
type Exporter interface {
	// Export gives a deleted run too, for as long as it has a fork.
	Export(run int64) (Export, error)
}

// Importer is a Database to which runs can be copied.
type Importer interface {
	// Import adds runs, all or none, that nobody owns and that no quota bounds. The first is forked from parent,
	// unless that is zero, and each other from the one before. If an id is taken it gives ErrExists.
	// A request whose key another run has is left out.
	Import(ctx context.Context, parent int64, line []Export) (numbers []int64, err error)
}

// Export is one run's own rows: none that it shares with its parent.
type Export struct {
	Row
	Deleted  bool
	Bytes    int64
	Requests []Requested
	Chunks   []ChunkUse

	from Database
	// files is the seq at which its files end, at the latest.
	files int64
}

// ChunkUse is a chunk that a run wrote, and the first row of files that can name it.
type ChunkUse struct {
	Hash tree.Hash
	Seq  int64
}

func export(from Database, run int64) (Export, error) {
	e, err := from.(Exporter).Export(run)
	e.from, e.files = from, math.MaxInt64
	return e, err
}

// sharedWith leaves only what a fork shares.
func (e Export) sharedWith(fork Origin) Export {
	e.Entries, e.files, e.Requests = fork.Entries, fork.Files, nil
	e.Chunks = slices.DeleteFunc(slices.Clone(e.Chunks), func(use ChunkUse) bool { return use.Seq >= fork.Files })
	return e
}

// Parts are the rest of its rows, a few megabytes at a time, each checked. A damaged snapshot is left out.
func (e Export) Parts() iter.Seq2[Write, error] {
	return func(yield func(Write, error) bool) {
		stopped := errors.New("stopped")
		err := e.walk(func(part Write) error {
			if !yield(part, nil) {
				return stopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(Write{}, err)
		}
	}
}

func (e Export) walk(visit func(Write) error) error {
	r := &reader{store: New(e.from), id: e.ID, number: e.Number}
	for _, span := range [][2]int64{{0, 1}, {max(1, e.Origin.Entries), e.Entries}} {
		for seq := span[0]; seq < span[1]; {
			page, err := r.page(seq, span[1])
			if err != nil {
				return r.fault(err)
			} else if err := visit(Write{Entries: page}); err != nil {
				return err
			}
			seq += int64(len(page))
		}
	}
	for seq := e.Origin.Files; seq < e.files; seq++ {
		row, err := e.from.Files(e.Number, seq)
		if errors.Is(err, ErrNotFound) {
			break
		} else if err != nil {
			return err
		} else if row.Seq != seq || !row.Entry().intact(e.Number) {
			return r.fault(r.damagedFiles())
		} else if err := visit(Write{Files: &row}); err != nil {
			return err
		}
	}
	for uses := range slices.Chunk(e.Chunks, chunksAtOnce) {
		var part Write
		for _, use := range uses {
			data, err := e.from.Chunk(e.Number, use.Hash)
			if errors.Is(err, ErrNotFound) || err == nil && sha256.Sum256(data) != use.Hash {
				err = r.damagedFiles()
			}
			if err != nil {
				return r.fault(err)
			}
			part.Chunks = append(part.Chunks, &tree.Chunk{Hash: use.Hash, Data: data})
		}
		if err := visit(part); err != nil {
			return err
		}
	}
	snapshot, err := e.from.Snapshot(e.Number)
	if snapshot.Kind = kindSnapshot; err == nil && snapshot.intact(e.Number) {
		return visit(Write{Snapshot: &snapshot})
	}
	return nil
}

// A mismatch is the first row that a copy lacks, or has otherwise.
type mismatch string

func (m mismatch) Error() string { return string(m) }

// otherRun is that of the first entry, which has the run's random key.
const otherRun mismatch = "entry 0"

// heldBy checks that a run of another database has all of e's rows. It may have later ones.
func (e Export) heldBy(ctx context.Context, to Database, run int64, snapshotToo bool) error {
	same := func(ours, theirs Entry, err error, what string) error {
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		} else if err != nil || ours.Seq != theirs.Seq || ours.Kind != theirs.Kind || ours.Head != theirs.Head || !bytes.Equal(ours.Data, theirs.Data) || !theirs.intact(run) {
			return mismatch(what)
		}
		return ctx.Err()
	}
	err := e.walk(func(part Write) error {
		var theirs []Entry
		for _, ours := range part.Entries {
			var err error
			if len(theirs) == 0 {
				theirs, err = to.Entries(run, ours.Seq, part.Entries[len(part.Entries)-1].Seq+1, pageBytes)
			}
			if len(theirs) == 0 {
				theirs = []Entry{{}}
			}
			if err := same(ours, theirs[0], err, fmt.Sprint("entry ", ours.Seq)); err != nil {
				return err
			}
			theirs = theirs[1:]
		}
		for _, chunk := range part.Chunks {
			if data, err := to.Chunk(run, chunk.Hash); err != nil && !errors.Is(err, ErrNotFound) {
				return err
			} else if err != nil || !bytes.Equal(data, chunk.Data) {
				return mismatch("a file's content")
			}
		}
		if part.Files != nil {
			row, err := to.Files(run, part.Files.Seq)
			return same(part.Files.Entry(), row.Entry(), err, "its files")
		} else if part.Snapshot != nil && snapshotToo {
			snapshot, err := to.Snapshot(run)
			snapshot.Kind = kindSnapshot
			return same(*part.Snapshot, snapshot, err, "its snapshot")
		}
		return nil
	})
	for _, ours := range e.Requests {
		if err != nil {
			break
		}
		var theirs Requested
		if theirs, err = to.Requested(ctx, ours.Key); errors.Is(err, ErrNotFound) || err == nil && theirs.Run == ours.Run && theirs != ours {
			err = mismatch("a request")
		}
	}
	return err
}
