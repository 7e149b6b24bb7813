package postgres

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/testing/testpg"
)

func TestMain(m *testing.M) {
	code := m.Run()
	testpg.CloseShared()
	os.Exit(code)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func query(t *testing.T, url, statement string) string {
	t.Helper()
	value, err := testpg.Query(url, statement)
	must(t, err)
	return value
}

func open(t *testing.T, url string, o Options) *store.Store {
	t.Helper()
	s, err := Open(url, o)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func create(t *testing.T, s *store.Store, id string) *store.Log {
	t.Helper()
	log, err := s.Create(id, "", journal.Settings{Key: "K"}, journal.Build{}, nil, store.Quota{})
	must(t, err)
	return log
}

func begin(log *store.Log, index int) error {
	return log.Begin(journal.Start{Index: index, Listing: []byte("[]"), Cell: cell.Cell{Source: "1"}})
}

var done = journal.End{Outcome: cell.Outcome{Type: cell.Complete}}

// link stands between a store and its database, as a network does.
type link struct {
	url string
	// silent makes it swallow what either side sends.
	silent atomic.Bool
	// cutAfter, once, cuts a connection in place of the answer to a statement that has this text.
	cutAfter atomic.Pointer[string]
	// afterCut runs before that connection is closed.
	afterCut func()
}

func newLink(t *testing.T, to string) *link {
	t.Helper()
	target, err := url.Parse(to)
	must(t, err)
	dir, err := os.MkdirTemp("/tmp", "cellblock-link-") // a socket's path must be short
	must(t, err)
	const socket = ".s.PGSQL.5432"
	listener, err := net.Listen("unix", filepath.Join(dir, socket))
	must(t, err)
	params := target.Query()
	upstream := filepath.Join(params.Get("host"), socket)
	params.Set("host", dir)
	target.RawQuery = params.Encode()
	l := &link{url: target.String(), afterCut: func() {}}
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("unix", upstream)
			if err != nil {
				client.Close()
				continue
			}
			l.join(t, &serving, client, server)
		}
	})
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
		os.RemoveAll(dir)
	})
	return l
}

func (l *link) join(t *testing.T, serving *sync.WaitGroup, client, server net.Conn) {
	var doomed atomic.Bool
	relay := func(to, from net.Conn, pass func([]byte) bool) {
		defer to.Close()
		defer context.AfterFunc(t.Context(), func() { from.Close() })()
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil || !pass(buffer[:n]) {
				from.Close()
				return
			}
			if !l.silent.Load() {
				_, _ = to.Write(buffer[:n])
			}
		}
	}
	serving.Go(func() {
		relay(server, client, func(sent []byte) bool {
			// A statement is described, once, before it is executed.
			executes := bytes.Contains(sent, []byte("E\x00\x00\x00\x09\x00\x00\x00\x00\x00"))
			if text := l.cutAfter.Load(); text != nil && executes && bytes.Contains(sent, []byte(*text)) && l.cutAfter.CompareAndSwap(text, nil) {
				doomed.Store(true)
			}
			return true
		})
	})
	serving.Go(func() {
		relay(client, server, func([]byte) bool {
			if doomed.Load() {
				l.afterCut()
			}
			return !doomed.Load()
		})
	})
}
