package process

import (
	"bufio"
	"errors"
	"io"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/shared/procfs"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// waiting is a command that has started its worker ahead, and has yet to read its cell.
type waiting struct {
	*exec.Cmd
	worker int
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr text
}

func startWaiting(t *testing.T, flags ...string) *waiting {
	t.Helper()
	w := &waiting{Cmd: testrig.Command(t, append([]string{"run", "--time=1h", "-"}, flags...)...)}
	w.Stderr = &w.stderr
	stdin, inErr := w.StdinPipe()
	stdout, outErr := w.StdoutPipe()
	if err := errors.Join(inErr, outErr, w.Start()); err != nil {
		t.Fatal(err)
	}
	w.stdin, w.stdout = stdin, bufio.NewReader(stdout)
	eventually(t, "a worker waits", func() bool {
		for _, w.worker = range childrenOf(w.Process.Pid) {
			if argv, _ := procfs.Of(w.worker).Read("cmdline"); strings.HasSuffix(string(argv), "\x00await\x00") {
				return true
			}
		}
		return false
	})
	return w
}

func (w *waiting) give(source string) {
	_, _ = io.WriteString(w.stdin, source)
	w.stdin.Close()
}

func TestWorkerStartedAheadServesTheRunConfined(t *testing.T) {
	t.Parallel()
	w := startWaiting(t)
	w.give(`console.log("busy"); "a".repeat(3e6).indexOf("a".repeat(1e5) + "b")`)
	if _, err := w.stdout.ReadString('\n'); err != nil {
		t.Fatal(err, w.stderr.String())
	}
	if got := childOf(t, w.Process.Pid); got != w.worker {
		t.Errorf("got worker %d, want %d, which waited", got, w.worker)
	}
	if status, _ := procfs.Of(w.worker).Status(); status.Field("Seccomp") != "2" || dropsRoot(t) && !strings.HasPrefix(status.Field("Uid"), "65534") {
		t.Errorf("the worker is not confined:\n%s", status)
	}
	_ = w.Process.Kill()
	_ = w.Wait()
	eventually(t, "the worker is gone", func() bool { return gone(w.worker) })
}

func TestWorkerKilledAsItWaitsAheadIsReplaced(t *testing.T) {
	t.Parallel()
	w := startWaiting(t)
	_ = unix.Kill(w.worker, unix.SIGKILL)
	w.give("ctx.done(1 + 2)")
	got, _ := io.ReadAll(w.stdout)
	if err := w.Wait(); err != nil || string(got) != "3\n" || w.stderr.String() != "" {
		t.Errorf("got %q, %q and %v, want 3", got, w.stderr.String(), err)
	}
}

func TestUnusedWorkerStartedAheadIsReaped(t *testing.T) {
	t.Parallel()
	w := startWaiting(t, "--input=/no/such/file")
	w.give("ctx.done(1 + 2)")
	_ = w.Wait()
	if code := w.ProcessState.ExitCode(); code != 2 || state(w.worker) != "" {
		t.Errorf("got exit code %d and a worker in state %q, want 2 and none", code, state(w.worker))
	}
}

// One import too many would put either behind the initialisers that it is there to precede.
func TestStartsAreHastenedBeforeTheCostlyInitialisers(t *testing.T) {
	t.Parallel()
	cmd := testrig.Command(t, "run", "-e", "ctx.done(3)")
	cmd.Env = append(cmd.Env, "GODEBUG=inittrace=1")
	trace := testrig.Exec(t, cmd).Stderr
	for first, then := range map[string]string{"/hugeheap/advise @": "init os @", "/app/ahead @": "/protobuf/reflect/protodesc @", "/jailahead @": "/go-plugin @"} {
		if _, after, _ := strings.Cut(trace, first); !strings.Contains(after, then) {
			t.Errorf("%q does not come before %q in:\n%s", first, then, trace)
		}
	}
}
