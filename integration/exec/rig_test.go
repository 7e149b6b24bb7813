// Package exec tests `supervisor exec`, with real jails and real programs.
package exec

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

const systemPath = "PATH=/usr/local/bin:/usr/bin:/bin"

// user runs the supervisor in a folder of that user's own.
type user struct {
	*testing.T
	dir        string
	credential *syscall.Credential
}

// eachUser runs test as the present user and, if that is root, as an ordinary one.
func eachUser(t *testing.T, test func(user)) {
	t.Parallel()
	credentials := map[string]*syscall.Credential{"present": nil}
	if os.Geteuid() == 0 {
		credentials["ordinary"] = &syscall.Credential{Uid: 4321, Gid: 4321}
	}
	for name, credential := range credentials {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, err := os.MkdirTemp("", "exec, é ")
			if err == nil {
				dir, err = filepath.EvalSymlinks(dir)
			}
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { os.RemoveAll(dir) })
			u := user{t, dir, credential}
			u.own(dir)
			test(u)
		})
	}
}

func (u user) own(path string) {
	if u.credential != nil {
		if err := os.Chown(path, int(u.credential.Uid), int(u.credential.Gid)); err != nil {
			u.Fatal(err)
		}
	}
}

func (u user) host(argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), argv[0], argv[1:]...)
	// A cache or a worker that exec wanted would be missing.
	cmd.Env = []string{systemPath, "HOME=/nonexistent", "OURS=a value", "S=" + testrig.Build(u, "cmd/supervisor")}
	cmd.Dir, cmd.SysProcAttr = u.dir, &syscall.SysProcAttr{Credential: u.credential}
	return cmd
}

// shell runs a script on the host, in which $S is the supervisor.
func (u user) shell(script string) testrig.Result {
	u.Helper()
	return testrig.Exec(u, u.host("sh", "-c", script))
}

func (u user) command(args ...string) *exec.Cmd {
	return u.host(append([]string{testrig.Build(u, "cmd/supervisor"), "exec"}, args...)...)
}

func (u user) exec(args ...string) testrig.Result {
	u.Helper()
	return testrig.Exec(u, u.command(args...))
}

// want takes all of stdout, and parts of stderr; with none, that must be empty.
func (u user) want(got testrig.Result, code int, stdout string, stderr ...string) {
	u.Helper()
	ok := got.Code == code && got.Stdout == stdout && (len(stderr) > 0 || got.Stderr == "")
	for _, part := range stderr {
		ok = ok && strings.Contains(got.Stderr, part)
	}
	if !ok {
		u.Errorf("got %d %.500q %.1000q\nwant %d %q %q", got.Code, got.Stdout, got.Stderr, code, stdout, stderr)
	}
}

// start returns once the command has begun to write.
func (u user) start(cmd *exec.Cmd) *bufio.Reader {
	u.Helper()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		u.Fatal(err)
	}
	return u.until(bufio.NewReader(stdout), "\n")
}

func (u user) until(r *bufio.Reader, text string) *bufio.Reader {
	u.Helper()
	for seen := ""; !strings.HasSuffix(seen, text); {
		b, err := r.ReadByte()
		if seen += string(b); err != nil {
			u.Fatalf("waiting for %q: %v after %q", text, err, seen)
		}
	}
	return r
}

func (u user) finish(cmd *exec.Cmd, stdout io.Reader) testrig.Result {
	rest, _ := io.ReadAll(stdout)
	_ = cmd.Wait()
	return testrig.Result{Stdout: string(rest), Code: cmd.ProcessState.ExitCode()}
}
