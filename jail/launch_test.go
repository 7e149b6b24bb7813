package jail_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/jail"
)

func TestRealProgramsRun(t *testing.T) {
	t.Parallel()
	t.Run("sh", func(t *testing.T) {
		t.Parallel()
		run(t, jail.Policy{}, sh(`echo b a | tr ' ' '\n' | sort | awk '{printf $0}' >/dev/stdout; echo " $(id -un) $(uname -n)" >/dev/stderr`)).prints(t, "ab jail jail")
	})
	t.Run("python3", func(t *testing.T) {
		t.Parallel()
		runPython(t, jail.Policy{}, `
import multiprocessing, os, pty, socket, sqlite3, ssl, subprocess, threading
with multiprocessing.get_context("fork").Pool(2) as pool: print(sum(pool.map(abs, [-1, -2])))
server = socket.create_server(("localhost", 0))
socket.create_connection(server.getsockname()).send(b"tcp")
print(server.accept()[0].recv(3).decode())
local = socket.socket(socket.AF_UNIX); local.bind("/tmp/s"); local.listen()
socket.socket(socket.AF_UNIX).connect("/tmp/s")
sqlite3.connect("db").execute("create table t(a)")
print(os.isatty(pty.openpty()[1]), subprocess.run(["true"]).returncode)`).prints(t, "3\ntcp\nTrue 0")
	})
	t.Run("node", func(t *testing.T) {
		t.Parallel()
		if _, err := exec.LookPath("node"); err != nil && os.Geteuid() == ordinaryUser {
			t.Skip("node is installed for root alone")
		}
		node, ro := installed("node", "-p", "process.execPath")
		// It reserves gigabytes for WebAssembly, which must not count.
		run(t, jail.Policy{ReadOnly: ro, Limits: jail.Limits{MemoryBytes: 200 << 20}}, jail.Command{Argv: []string{node, "-e", `
			new WebAssembly.Memory({initial: 1}); os.networkInterfaces(); os.userInfo()
			const server = http.createServer((_, res) => res.end(child_process.execSync("echo hi"))).listen(0, "127.0.0.1", async () => {
				await fs.promises.writeFile("f", await (await fetch("http://127.0.0.1:" + server.address().port)).text())
				console.log(fs.readFileSync("f", "utf8")); process.exit()
			})`}}).prints(t, "hi")
	})
	t.Run("git", func(t *testing.T) {
		t.Parallel()
		dir := folder(t, "a")
		c := sh(`git init -q 2>/dev/null && git add a && git -c user.name=n -c user.email=n@example.com commit -qm first && git clone -q . /tmp/copy && git -C /tmp/copy log --format=%s`)
		c.Dir = dir
		run(t, jail.Policy{ReadWrite: []string{dir}}, c).prints(t, "first")
		run(t, jail.Policy{}, sh(`git init -q 2>/dev/null && git rev-parse --show-toplevel`)).prints(t, "/tmp")
	})
	t.Run("cc", func(t *testing.T) {
		t.Parallel()
		c := sh(`cc -x c - && ./a.out`)
		c.Stdin = strings.NewReader("#include <stdio.h>\nint main(void) { printf(\"%d\", 6 * 7); }")
		run(t, jail.Policy{}, c).prints(t, "42")
	})
}

func TestLaunchIsExact(t *testing.T) {
	t.Parallel()
	j := open(t, jail.Policy{})
	argv := []string{"sh", "-c", `cat /proc/$$/cmdline; :`, "", "a b", "$HOME *", "\n\xff", strings.Repeat("x", 100_000), strings.Repeat("y", 130_000)}
	if got := runIn(t, j, jail.Command{Argv: argv}); got.output != strings.Join(argv, "\x00")+"\x00" {
		t.Errorf("got the arguments %.200q", got.output)
	}
	runIn(t, j, jail.Command{Argv: []string{"env"}}).prints(t, "")
	runIn(t, j, jail.Command{Argv: []string{"env"}, Env: []string{"B=1", "A=x=\ny", "B=", "GODEBUG=z"}}).prints(t, "B=\nA=x=\ny\nGODEBUG=z")
	runIn(t, j, jail.Command{Argv: []string{"./pwd"}, Dir: "/bin"}).prints(t, strings.TrimSpace(runIn(t, j, sh("cd /bin; pwd -P")).output))
	runIn(t, j, jail.Command{Argv: []string{"pwd"}}).prints(t, "/tmp")
	runIn(t, j, jail.Command{Argv: []string{"ls", "/proc/self/fd"}}).prints(t, "0\n1\n2\n3")
	runIn(t, j, jail.Command{Argv: []string{"grep", "-cE", `^(SigBlk|SigIgn|Cap...):\s0+$`, "/proc/self/status"}}).prints(t, "7")

	data := make([]byte, 3<<20)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	if got := runIn(t, j, jail.Command{Argv: []string{"cat", "/dev/stdin"}, Stdin: bytes.NewReader(data)}); got.output != string(data) {
		t.Errorf("got %d other bytes back, and %+v", len(got.output), got.Outcome)
	}
	var stdout, stderr strings.Builder
	c := sh(`echo out; echo err >&2`)
	c.Stdout, c.Stderr = &stdout, &stderr
	if must(must(j.Start(t.Context(), c)).Wait(t.Context())); stdout.String() != "out\n" || stderr.String() != "err\n" {
		t.Errorf("got %q and %q", &stdout, &stderr)
	}
}

func TestWhatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	j := open(t, jail.Policy{})
	ok(t, j.WriteFile(t.Context(), "plain", strings.NewReader("echo"), 0o644))
	ok(t, j.WriteFile(t.Context(), "text", strings.NewReader("echo"), 0o755))
	for _, c := range []struct {
		jail.Command
		want error
	}{
		{jail.Command{}, jail.ErrCommand},
		{jail.Command{Argv: []string{"echo", "a\x00b"}}, jail.ErrCommand},
		{jail.Command{Argv: []string{"echo"}, Env: []string{"A"}}, jail.ErrCommand},
		{jail.Command{Argv: []string{"echo"}, Dir: "/nowhere"}, jail.ErrCommand},
		{jail.Command{Argv: []string{"echo"}, Dir: "/proc/self/cwd"}, jail.ErrCommand},
		{jail.Command{Argv: []string{"no-such-program"}}, jail.ErrNotFound},
		{jail.Command{Argv: []string{"echo"}, Env: []string{"PATH=/tmp"}}, jail.ErrNotFound},
		{jail.Command{Argv: []string{"plain"}, Env: []string{"PATH=/tmp"}}, jail.ErrNotExecutable},
		{jail.Command{Argv: []string{"./text"}}, jail.ErrNotExecutable},
		{jail.Command{Argv: []string{"/usr"}}, jail.ErrNotExecutable},
		{jail.Command{Argv: []string{"/proc/self/exe"}}, jail.ErrNotExecutable},
		{jail.Command{Argv: []string{"echo", strings.Repeat("x", 1<<20)}}, jail.ErrNotExecutable},
		{jail.Command{Argv: []string{"echo", strings.Repeat("x", 17<<20)}}, jail.ErrNotExecutable},
	} {
		c.Stdout = io.Discard
		if _, err := j.Start(t.Context(), c.Command); !errors.Is(err, c.want) {
			t.Errorf("%.40q: got %v, want %v", c.Argv, err, c.want)
		}
	}
	runIn(t, j, sh("echo still")).prints(t, "still")
	j.Close()
	if _, err := j.Start(t.Context(), sh("")); !errors.Is(err, jail.ErrClosed) {
		t.Errorf("got %v from a closed jail", err)
	}
}

func TestEndingsAreTypedAndFollowTheirOutput(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]struct {
		json string
		code int
	}{
		"exit 0":        {`{"type":"exited","code":0}`, 0},
		"exit 137":      {`{"type":"exited","code":137}`, 137},
		"kill -KILL $$": {`{"type":"signalled","signal":"SIGKILL"}`, 137},
		"kill -TERM $$": {`{"type":"signalled","signal":"SIGTERM"}`, 143},
		"kill -40 $$":   {`{"type":"signalled","signal":"40"}`, 168},
	} {
		got := run(t, jail.Policy{}, sh("head -c 200000 /dev/zero; "+script))
		if text := string(must(json.Marshal(got.Outcome))); text != want.json || got.Outcome.ExitCode() != want.code || len(got.output) != 200000 {
			t.Errorf("%s: got %s, code %d and %d bytes", script, text, got.Outcome.ExitCode(), len(got.output))
		}
		if u := got.Usage; u.WallMs <= 0 || u.CPUMs <= 0 || u.PeakBytes <= 0 {
			t.Errorf("%s: got %+v", script, u)
		}
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestOutputOutlastsItsJail(t *testing.T) {
	t.Parallel()
	j := open(t, jail.Policy{})
	var got []byte
	c := sh(`head -c 10 /dev/zero; head -c 30000 /dev/zero; echo >/tmp/written; sleep 100`)
	c.Stdout = writerFunc(func(data []byte) (int, error) {
		<-j.Done()
		got = append(got, data...)
		return len(data), nil
	})
	runIn(t, j, sh("mkfifo written"))
	p := must(j.Start(t.Context(), c))
	runIn(t, j, sh("cat written"))
	j.Close()
	if result := must(p.Wait(t.Context())); result.Outcome.Reason != jail.KilledCancelled || len(got) != 30010 {
		t.Errorf("got %+v and %d bytes", result.Outcome, len(got))
	}
}

func TestAWriterThatFailsClosesThePipe(t *testing.T) {
	t.Parallel()
	result := must(jail.Run(t.Context(), jail.Policy{}, jail.Command{Argv: []string{"yes"}, Stdout: writerFunc(func([]byte) (int, error) { return 0, syscall.EPIPE })}))
	if result.Outcome.Signal != "SIGPIPE" {
		t.Errorf("got %+v", result.Outcome)
	}
}

func TestCancellingRunKills(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	never, _ := io.Pipe()
	defer never.Close()
	c := sh(`echo; cat`)
	c.Stdin, c.Stdout = never, writerFunc(func(data []byte) (int, error) { cancel(); return len(data), nil })
	ran{Result: must(jail.Run(ctx, jail.Policy{}, c))}.killedFor(t, jail.KilledCancelled)
}

func TestKillEndsOneWholeTree(t *testing.T) {
	t.Parallel()
	j := open(t, jail.Policy{Limits: jail.Limits{Procs: 2000}})
	running, finished, other := newMark(), newMark(), newMark()
	bystander := ready(t, j, sh(daemons+"echo; exec sleep 100", other))
	// A chain of processes, each of which forks and exits, never has one pid for long.
	first := ready(t, j, sh(daemons+`hop() { hop & }; hop; echo; sleep 100`, running))
	second := ready(t, j, sh(daemons+"sleep 100 & echo", finished))
	if result := must(second.Wait(t.Context())); result.Outcome.ExitCode() != 0 || marked(finished) == 0 {
		t.Fatalf("got %+v, want its daemon to go on", result.Outcome)
	}
	first.Kill()
	ran{Result: must(first.Wait(t.Context()))}.killedFor(t, jail.KilledCancelled)
	if marked(running) != 0 || marked(finished) == 0 {
		t.Errorf("%d of its own are left, and %d of another's", marked(running), marked(finished))
	}
	if second.Kill(); marked(finished) != 0 || marked(other) == 0 {
		t.Errorf("%d of its own are left, and %d of another's", marked(finished), marked(other))
	}
	ok(t, bystander.Signal(syscall.SIGINT))
	if result := must(bystander.Wait(t.Context())); result.Outcome.Signal != "SIGINT" {
		t.Errorf("got %+v", result.Outcome)
	}
	if err := bystander.Signal(syscall.SIGINT); !errors.Is(err, os.ErrProcessDone) {
		t.Errorf("got %v", err)
	}
	if j.Close(); marked(other) != 0 {
		t.Error("a daemon outlived its jail")
	}
}

func TestAProgramsOwnTimeSparesTheJail(t *testing.T) {
	t.Parallel()
	j := open(t, jail.Policy{})
	c := sh("sleep 100")
	c.Time = 20 * time.Millisecond
	runIn(t, j, c).killedFor(t, jail.KilledDeadline)
	runIn(t, j, sh("echo still")).prints(t, "still")
}
