package store_test

import (
	"bytes"
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/postgres"
	"github.com/cellblock-run/cellblock/internal/host/run/sqlite"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
	"github.com/cellblock-run/cellblock/internal/testing/testpg"
)

func TestMain(m *testing.M) {
	code := m.Run()
	testpg.CloseShared()
	os.Exit(code)
}

// rig is one database, of either kind.
type rig struct {
	*testing.T
	*store.Store
	dir, url string
}

// both runs a test on each kind of database.
func both(t *testing.T, test func(*rig)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); test(onSQLite(t)) })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); test(onPostgres(t)) })
}

func onSQLite(t *testing.T) *rig   { return (&rig{T: t, dir: t.TempDir()}).another() }
func onPostgres(t *testing.T) *rig { return (&rig{T: t, url: testpg.URL(t)}).another() }

// another opens the same database, as a second process would.
func (r *rig) another() *rig {
	other := *r
	var err error
	if r.url != "" {
		other.Store, err = postgres.Open(r.url, postgres.Options{})
	} else {
		other.Store, err = sqlite.Open(r.dir, true)
	}
	r.must(err)
	r.Cleanup(other.Close)
	return &other
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) want(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Fatalf("got %v, want %v", err, want)
	}
}

// sql runs a statement behind the store's back, and returns its first value. A table's name starts with @.
func (r *rig) sql(statement string) (value string) {
	r.Helper()
	if r.url != "" {
		value, err := testpg.Query(r.url, strings.ReplaceAll(statement, "@", "cellblock."))
		r.must(err)
		return value
	}
	db, err := sql.Open("sqlite", filepath.Join(r.dir, sqlite.File))
	r.must(err)
	defer db.Close()
	if err := db.QueryRow(strings.ReplaceAll(statement, "@", "")).Scan(&value); !errors.Is(err, sql.ErrNoRows) {
		r.must(err)
	}
	return value
}

func (r *rig) create(id string, quota store.Quota) *store.Log {
	r.Helper()
	log, err := r.Create(id, "", journal.Settings{Key: "K"}, journal.Build{}, nil, quota)
	r.must(err)
	r.Cleanup(log.Close)
	return log
}

func (r *rig) claim(id string) *store.Log {
	r.Helper()
	log, err := r.Claim(r.Context(), id, nil, store.Quota{})
	r.must(err)
	r.Cleanup(log.Close)
	return log
}

func start(index int, source string) journal.Start {
	return journal.Start{Index: index, Listing: []byte("[]"), Cell: cell.Cell{Source: source}}
}

var done = journal.End{Outcome: cell.Outcome{Type: cell.Complete, Value: []byte("1")}}

// frame records a whole one.
func (r *rig) frame(log *store.Log, index int, source string) {
	r.Helper()
	r.must(log.Begin(start(index, source)))
	r.must(log.End(done))
}

func (r *rig) frames(log *store.Log, after *journal.Snapshot) (all []*journal.Frame) {
	r.Helper()
	for frame, err := range log.Frames(after) {
		r.must(err)
		all = append(all, frame)
	}
	return all
}

func (r *rig) ids(prefix string) (ids []string) {
	r.Helper()
	runs, err := r.List(r.Context(), prefix)
	r.must(err)
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return ids
}

// chunks is n chunks that differ from each other, and from those of another seed.
func chunks(seed byte, n int) (data []byte) {
	for at := range n {
		data = append(data, bytes.Repeat([]byte{seed, byte(at), 1, 0}, tree.ChunkBytes/4)...)
	}
	return data
}

func (r *rig) withFile(files tree.Tree, path string, data []byte) tree.Tree {
	r.Helper()
	files, err := files.With([]tree.Change{{Path: "/" + path, Node: &tree.Node{Content: tree.ContentOf(data)}}})
	r.must(err)
	return files
}

func (r *rig) wantFile(id, path string, want []byte) {
	r.Helper()
	files, err := r.Files(r.Context(), id, nil)
	r.must(err)
	file, err := files.Find("/" + path)
	r.must(err)
	got, err := io.ReadAll(file.Reader())
	if r.must(err); !bytes.Equal(got, want) {
		r.Fatalf("%s of %s has other bytes: %d, want %d", path, id, len(got), len(want))
	}
}
