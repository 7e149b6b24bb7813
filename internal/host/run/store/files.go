package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
)

// A run's files are rows of changes, each with the first frame that sees it. Their
// bytes are chunks, which the runs of one owner share.

// storedChange is one item of a row's JSON.
type storedChange struct {
	Path string `json:"path"`
	// Kind is "file", "folder" or "removed".
	Kind       string `json:"kind"`
	ModifiedMs int64  `json:"modifiedMs,omitempty"`
	Size       int64  `json:"size,omitempty"`
	// Chunks are SHA-256 hashes. A null stands for zeros.
	Chunks    [][]byte `json:"chunks,omitempty"`
	Holes     []hole   `json:"holes,omitempty"`
	PathHoles []hole   `json:"pathHoles,omitempty"`
}

// filesCursor is the tree as the rows before seq leave it. The last of those has frame.
type filesCursor struct {
	tree.Tree
	seq   int64
	frame int
}

// wholeFiles is a filesCursor as a snapshot keeps it.
type wholeFiles struct {
	Seq     int64          `json:"seq"`
	Frame   int            `json:"frame"`
	Changes []storedChange `json:"changes"`
}

// wholeFiles is nil for a run that has had none. It is of use only if no secret was put back into them.
func (r *reader) wholeFiles(frame int) (*wholeFiles, error) {
	files, err := r.Files(frame)
	if err != nil || r.files.seq == 0 {
		return nil, err
	}
	whole := &wholeFiles{Seq: r.files.seq, Frame: r.files.frame}
	for _, change := range files.Since(tree.Tree{}) {
		s := storedChange{Path: change.Path, Kind: "removed"}
		if change.Node != nil && change.Dir {
			s.Kind, s.ModifiedMs = "folder", change.ModifiedMs
		} else if change.Node != nil {
			s.Kind, s.ModifiedMs, s.Size, s.Chunks = "file", change.ModifiedMs, change.Size, make([][]byte, len(change.Chunks))
			for at, chunk := range change.Chunks {
				if chunk != nil {
					s.Chunks[at] = chunk.Hash[:]
				}
			}
		}
		whole.Changes = append(whole.Changes, s)
	}
	return whole, nil
}

// Files reads a run's latest tree. A file keeps the mark of a secret that is not among secrets.
func (s *Store) Files(ctx context.Context, id string, secrets *redact.Secrets) (tree.Tree, error) {
	found, err := s.Find(ctx, id)
	if err != nil {
		return tree.Tree{}, err
	}
	r := s.reader(found, &vault{secrets: secrets, lenient: true})
	if _, err := r.settings(); err != nil {
		return tree.Tree{}, err
	}
	return r.Files(math.MaxInt)
}

// Files implements journal.Log.
func (r *reader) Files(frame int) (tree.Tree, error) {
	if frame < r.files.frame {
		r.files = filesCursor{}
	}
	if whole := r.whole; whole != nil && whole.Frame <= frame && whole.Seq > r.files.seq {
		r.files = filesCursor{}
		if err := r.applyFiles(whole.Changes, whole.Frame); err != nil {
			return tree.Tree{}, r.fault(err)
		}
		r.files.seq = whole.Seq
	}
	for {
		row, run, err := r.filesRow(r.files.seq)
		var stored []storedChange
		switch {
		case errors.Is(err, ErrNotFound):
			return r.files.Tree, nil
		case err != nil:
			return tree.Tree{}, r.fault(err)
		case row.Seq != r.files.seq || !row.Entry().intact(run) || json.Unmarshal(row.Changes, &stored) != nil:
			return tree.Tree{}, r.fault(r.damagedFiles())
		case row.Frame > frame:
			return r.files.Tree, nil
		}
		if err := r.applyFiles(stored, row.Frame); err != nil {
			return tree.Tree{}, r.fault(err)
		}
	}
}

func (r *reader) damagedFiles() error {
	return Damage(fmt.Sprintf("the files of run %q fail their checksum", r.id))
}

func (r *reader) applyFiles(stored []storedChange, frame int) error {
	changes := make([]tree.Change, len(stored))
	for n, s := range stored {
		path, err := r.fill("a file's name", []byte(s.Path), s.PathHoles)
		if changes[n].Path = path; err != nil {
			return err
		} else if s.Kind == "removed" {
			continue
		}
		node := &tree.Node{Dir: s.Kind == "folder", ModifiedMs: s.ModifiedMs, Content: tree.Content{Size: s.Size, Chunks: make([]*tree.Chunk, len(s.Chunks))}}
		for at, hash := range s.Chunks {
			if len(hash) == sha256.Size {
				node.Chunks[at] = &tree.Chunk{Hash: tree.Hash(hash), Load: r.loadChunk}
			}
		}
		if changes[n].Node = node; len(s.Holes) > 0 {
			marked, err := io.ReadAll(node.Reader())
			if err != nil {
				return err
			}
			text, err := r.fill("the file "+s.Path, marked, s.Holes)
			if node.Content = tree.ContentOf([]byte(text)); err != nil {
				return err
			}
		}
	}
	next, err := r.files.With(changes)
	if err != nil {
		return r.damagedFiles()
	}
	r.files = filesCursor{next, r.files.seq + 1, frame}
	return nil
}

// loadChunk is safe for concurrent use. It keeps the last one, which small reads ask for again.
func (r *reader) loadChunk(hash tree.Hash) ([]byte, error) {
	if last := r.lastChunk.Load(); last != nil && last.Hash == hash {
		return last.Data, nil
	}
	data, err := r.chunk(hash)
	if errors.Is(err, ErrNotFound) || err == nil && sha256.Sum256(data) != hash {
		err = r.damagedFiles()
	}
	if err != nil {
		return nil, r.fault(err)
	}
	r.lastChunk.Store(&tree.Chunk{Data: data, Hash: hash})
	return data, nil
}

// Give implements journal.Log.
func (r *Log) Give(frame int, files tree.Tree) (tree.Tree, error) {
	write, err := r.prepareFiles(frame, files)
	if err == nil {
		err = r.claim.Write(write)
	}
	if err != nil {
		return tree.Tree{}, err
	}
	return r.Files(frame)
}

// prepareFiles stores the new chunks, and returns the write that makes them the run's files from that frame on.
func (r *Log) prepareFiles(frame int, files tree.Tree) (Write, error) {
	before, err := r.Files(frame)
	if err != nil {
		return Write{}, err
	}
	stored, fresh := []storedChange{}, []*tree.Chunk(nil)
	for _, change := range files.Since(before) {
		s := storedChange{Kind: "removed"}
		if s.Path, s.PathHoles = r.vault.punch(change.Path); change.Node != nil && change.Dir {
			s.Kind, s.ModifiedMs = "folder", change.ModifiedMs
		} else if change.Node != nil {
			content, holes, err := r.withoutSecrets(change.Content)
			if err != nil {
				return Write{}, err
			}
			s.Kind, s.ModifiedMs, s.Size, s.Holes, s.Chunks = "file", change.ModifiedMs, content.Size, holes, make([][]byte, len(content.Chunks))
			for at, chunk := range content.Chunks {
				if chunk != nil && chunk.Load == nil {
					chunk = &tree.Chunk{Data: chunk.Data, Hash: sha256.Sum256(chunk.Data)}
					fresh = append(fresh, chunk)
				}
				if chunk != nil {
					s.Chunks[at] = chunk.Hash[:]
				}
			}
		}
		stored = append(stored, s)
	}
	if err := r.storeChunks(fresh); err != nil {
		return Write{}, err
	}
	row := &FilesRow{Seq: r.files.seq, Frame: frame}
	row.Changes, _ = json.Marshal(stored) // these always encode
	size := weigh(row.Entry())
	return Write{Files: row, Room: size, Bytes: size}, nil
}

// withoutSecrets reads the whole file only if it has one.
func (r *Log) withoutSecrets(content tree.Content) (tree.Content, []hole, error) {
	forms := r.vault.secrets.Forms()
	if len(forms) == 0 {
		return content, nil, nil
	}
	window := make([]byte, min(content.Size, int64(4*tree.ChunkBytes+len(forms[0]))))
	for offset := int64(0); offset < content.Size; offset += 4 * tree.ChunkBytes {
		n, err := content.ReadAt(window, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return content, nil, err
		}
		text := string(window[:n])
		if slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) }) {
			whole, err := io.ReadAll(content.Reader())
			marked, holes := r.vault.punch(string(whole))
			return tree.ContentOf([]byte(marked)), holes, err
		}
	}
	return content, nil, nil
}

// chunksAtOnce keeps a transaction short, since other runs wait for it.
const chunksAtOnce = 32

// storeChunks first asks room for all that are new, so that a refusal leaves none behind.
func (r *Log) storeChunks(chunks []*tree.Chunk) error {
	seen := map[tree.Hash]bool{}
	chunks = slices.DeleteFunc(chunks, func(chunk *tree.Chunk) bool {
		repeat := seen[chunk.Hash]
		seen[chunk.Hash] = true
		return repeat
	})
	if len(chunks) > 0 {
		if err := r.claim.Admit(chunks); err != nil {
			return err
		}
	}
	for batch := range slices.Chunk(chunks, chunksAtOnce) {
		if err := r.claim.Write(Write{Chunks: batch}); err != nil {
			return err
		}
	}
	return nil
}
