package images

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"path"
	"slices"

	"github.com/cellblock-run/cellblock/internal/host/check"
	"github.com/cellblock-run/cellblock/internal/host/check/files"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// maxAskedBytes caps the questions of one build, which are all kept.
const maxAskedBytes = 32 << 20

// sources are the only kinds of file whose text a worker gets.
var sources = []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".json"}

// texts are the further kinds that an app's files may import with ?raw. Keys, and the formats that settings are kept in, are left out.
var texts = []string{".md", ".mdx", ".txt", ".csv", ".tsv", ".svg", ".html", ".css", ".glsl", ".vert", ".frag", ".wgsl", ".graphql", ".gql"}

// Question is what a worker asked about a path.
type Question struct{ Kind, Path string }

// folder answers a worker's questions, and hashes every answer. An image depends
// on nothing else in the folder, so it is fresh while they hash the same.
type folder struct {
	tree       *files.Tree // nil if there is no folder
	asked      []Question
	askedBytes int
	withTexts  bool
	hash       hash.Hash
}

func openFolder(dir, key string) (f *folder, err error) {
	f = &folder{hash: sha256.New()}
	fmt.Fprintln(f.hash, key)
	if dir != "" {
		f.tree, err = files.Open(files.Options{Root: dir, MaxFiles: 50_000, MaxBytes: 256 << 20})
	}
	return f, err
}

// ServeApp lets a worker ask for the files that one of an app's own imports, until release is called.
func ServeApp(w *check.Conn, dir string) (release func(), err error) {
	f, err := openFolder(dir, "")
	f.withTexts, w.Files = true, f.answer
	return f.close, err
}

func (f *folder) close() {
	if f.tree != nil {
		f.tree.Close()
	}
}

func (f *folder) answer(kind, name string) (entry wire.Entry, text string, err error) {
	if f.askedBytes += 32 + len(name); f.tree == nil || f.askedBytes > maxAskedBytes {
		return entry, "", fmt.Errorf("it asked about too many files (%d)", len(f.asked)+1)
	}
	f.asked = append(f.asked, Question{kind, name})
	if kind == wire.KindList {
		entry = f.tree.List(name)
	} else if entry = f.tree.Look(name); kind == wire.KindRead && entry.Kind == wire.File {
		// The real name counts, since a symlink could have any.
		if ext := path.Ext(entry.Path); slices.Contains(sources, ext) || f.withTexts && slices.Contains(texts, ext) {
			entry, text = f.tree.Read(entry.Path)
		} else {
			entry = wire.Entry{Kind: wire.Refused, Why: "is not JavaScript, TypeScript or JSON"}
		}
	}
	fmt.Fprintf(f.hash, "%q %q %q %d\n%s", kind, name, entry, len(text), text)
	return entry, text, nil
}

func (f *folder) digest() string { return hex.EncodeToString(f.hash.Sum(nil)) }

// Unchanged asks an earlier build's questions again.
func Unchanged(dir, key string, r Record) (bool, error) {
	f, err := openFolder(dir, key)
	if err != nil {
		return false, err
	}
	defer f.close()
	for _, q := range r.Questions {
		if _, _, err := f.answer(q.Kind, q.Path); err != nil {
			break // the record is damaged, so the digests differ
		}
	}
	return f.digest() == r.Content, nil
}
