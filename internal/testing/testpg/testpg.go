// Package testpg runs a real PostgreSQL for tests, the soak and the benchmark, as root or not.
// It listens on a unix socket alone, in a directory of its own.
//
//	func TestMain(m *testing.M) { code := m.Run(); testpg.CloseShared(); os.Exit(code) }
//	url := testpg.URL(t)   // a new database, on the package's one server
//	server := testpg.Own(t) // a server to stop and restart
package testpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// User and Password are those of every URL. The server checks the password.
const (
	User     = "cellblock"
	Password = "pg-test-password"
)

// Server is one cluster. Stop, Crash, Start and Close are for one goroutine at a time.
type Server struct {
	bin, dir  string
	as        *syscall.Credential // nil unless we are root, as which PostgreSQL won't run
	settings  []string
	databases atomic.Int64

	process *os.Process // nil while it is stopped
	exited  chan struct{}
}

// programs finds the directory of initdb and postgres.
func programs() (string, error) {
	if dir := os.Getenv("CELLBLOCK_TEST_POSTGRES"); dir != "" {
		return dir, nil
	}
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path), nil
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", errors.New("PostgreSQL is not installed: run `make postgres`, or set CELLBLOCK_TEST_POSTGRES to the directory of initdb")
}

// New makes a cluster and starts it. Each setting is NAME=VALUE.
func New(settings ...string) (_ *Server, err error) {
	s := &Server{settings: settings}
	if s.bin, err = programs(); err != nil {
		return nil, err
	}
	// Not TMPDIR: a socket's path must be short, and another user must reach it.
	if s.dir, err = os.MkdirTemp("/tmp", "cellblock-pg-"); err != nil {
		return nil, err
	}
	if err = s.initialise(); err == nil {
		err = s.Start()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) initialise() error {
	if os.Geteuid() == 0 {
		s.as = &syscall.Credential{Uid: 65534, Gid: 65534}
		if nobody, err := user.Lookup("nobody"); err == nil {
			uid, _ := strconv.ParseUint(nobody.Uid, 10, 32)
			s.as.Uid = cmp.Or(uint32(uid), s.as.Uid)
		}
		if err := os.Chown(s.dir, int(s.as.Uid), int(s.as.Gid)); err != nil {
			return err
		}
	}
	password := filepath.Join(s.dir, "password")
	if err := os.WriteFile(password, []byte(Password), 0o600); err != nil {
		return err
	} else if s.as != nil {
		if err := os.Chown(password, int(s.as.Uid), int(s.as.Gid)); err != nil {
			return err
		}
	}
	output, err := s.command("initdb", "-D", "data", "-U", User, "--pwfile", password, "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-sync").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w: %s", err, output)
	}
	return nil
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, name), args...)
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.as, Setpgid: true, Pdeathsig: syscall.SIGQUIT}
	return cmd
}

// Start starts a stopped server, and returns once it answers.
func (s *Server) Start() error {
	if s.process != nil {
		return nil
	}
	log, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	// Recovery would otherwise sync each file of the cluster by itself.
	args := []string{"-D", "data", "-k", s.dir, "-c", "listen_addresses=", "-c", "max_connections=300", "-c", "recovery_init_sync_method=syncfs"}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	cmd := s.command("postgres", args...)
	cmd.Stdout, cmd.Stderr = log, log
	exited, err := StartHeld(cmd)
	if err != nil {
		return err
	}
	s.process, s.exited = cmd.Process, exited
	for deadline := time.Now().Add(2 * time.Minute); ; {
		if err = Exec(s.urlOf("postgres"), "SELECT"); err == nil {
			return nil
		}
		select {
		case <-exited:
		case <-time.After(20 * time.Millisecond):
			if time.Now().Before(deadline) {
				continue
			}
		}
		s.Crash()
		return fmt.Errorf("PostgreSQL did not start: %w: %s", err, s.Log())
	}
}

func (s *Server) end(signal syscall.Signal) {
	if s.process != nil {
		_ = s.process.Signal(signal)
		<-s.exited
		s.process = nil
	}
}

// Stop ends every connection and shuts down cleanly.
func (s *Server) Stop() { s.end(syscall.SIGINT) }

// Crash stops it with no checkpoint, so that Start has to recover.
func (s *Server) Crash() { s.end(syscall.SIGQUIT) }

// Restart is Stop and Start.
func (s *Server) Restart() error {
	s.Stop()
	return s.Start()
}

// Close stops it and deletes its files.
func (s *Server) Close() {
	s.Crash()
	_ = os.RemoveAll(s.dir)
}

// Log is what the server has written of itself.
func (s *Server) Log() string {
	text, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	return string(text)
}

// Socket is the path on which it listens.
func (s *Server) Socket() string { return filepath.Join(s.dir, ".s.PGSQL.5432") }

func (s *Server) urlOf(database string) string {
	query := url.Values{"host": {s.dir}, "port": {"5432"}}
	return (&url.URL{Scheme: "postgres", User: url.UserPassword(User, Password), Path: "/" + database, RawQuery: query.Encode()}).String()
}

// NewDatabase makes an empty database, and returns its URL.
func (s *Server) NewDatabase() (string, error) {
	name := fmt.Sprint("test", s.databases.Add(1))
	return s.urlOf(name), Exec(s.urlOf("postgres"), "CREATE DATABASE "+name+" TEMPLATE template0")
}

// Exec runs statements on a connection of their own.
func Exec(url, statements string) error {
	_, err := Query(url, statements)
	return err
}

// Query is Exec, and returns the first value of the last statement, as text.
func Query(url, statements string) (string, error) {
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, statements).ReadAll()
	if err != nil || len(results) == 0 {
		return "", err
	}
	if rows := results[len(results)-1].Rows; len(rows) > 0 && len(rows[0]) > 0 {
		return string(rows[0][0]), nil
	}
	return "", nil
}

// T is the part of testing.TB that is needed here.
type T interface {
	Helper()
	Fatal(...any)
	Cleanup(func())
}

var shared struct {
	sync.Once
	server *Server
	err    error
}

// URL is that of a new database, on a server that the process's tests share and none may stop.
func URL(t T) string {
	t.Helper()
	shared.Do(func() { shared.server, shared.err = New("fsync=off") })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.server.URL(t)
}

// CloseShared ends the server of [URL], if there is one. It is for TestMain.
func CloseShared() {
	if shared.server != nil {
		shared.server.Close()
	}
}

// Own starts a server that ends with the test. It does not sync, which only a power cut would show.
func Own(t T, settings ...string) *Server {
	t.Helper()
	s, err := New(append([]string{"fsync=off"}, settings...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// URL is NewDatabase for a test.
func (s *Server) URL(t T) string {
	t.Helper()
	url, err := s.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	return url
}
