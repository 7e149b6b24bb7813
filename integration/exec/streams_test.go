package exec

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

func TestStreamsPassThrough(t *testing.T) {
	eachUser(t, func(u user) {
		u.want(u.shell(`head -c 3000000 /dev/urandom > a; $S exec cat < a > b && cat a | $S exec cat /dev/stdin | cmp - b && cmp a b`), 0, "")
		u.want(u.shell(`$S exec sh -c 'for i in $(seq 200); do echo a; echo b >&2; done' 2>&1 | uniq | wc -l`), 0, "400\n")
		u.want(u.shell(`{ $S exec yes; echo $? >&2; } | head -1`), 0, "y\n", "141")
		u.want(u.shell(`yes | $S exec head -1`), 0, "y\n")
		u.want(u.shell(`$S exec cat <&-`), 0, "")
		u.want(u.shell(`$S exec echo a > /dev/full`), 125, "", "no space left")
		u.want(u.shell(`$S exec --json true > /dev/full`), 125, "", "no space left")
	})
}

func TestNeitherOpenInputNorADaemonHoldsItUp(t *testing.T) {
	eachUser(t, func(u user) {
		cmd := u.command("sh", "-c", `setsid sleep 1000 & echo ask; read a; echo "got $a"`)
		stdin, _ := cmd.StdinPipe()
		stdout := u.start(cmd)
		fmt.Fprintln(stdin, "this")
		u.want(u.finish(cmd, stdout), 0, "got this\n")
	})
}

func TestSignalsAreForwarded(t *testing.T) {
	eachUser(t, func(u user) {
		for _, signal := range []syscall.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2} {
			// A test that is run under nohup, or in the background of a script, inherits some as ignored.
			cmd := u.host("sh", "-c", fmt.Sprintf(`exec env --default-signal $S exec sh -c 'trap "echo caught; exit 7" %d; sleep 1000 & echo; wait'`, signal))
			stdout := u.start(cmd)
			_ = cmd.Process.Signal(signal)
			u.want(u.finish(cmd, stdout), 7, "caught\n")
		}
		cmd := u.host("sh", "-c", `trap "" HUP; exec $S exec sh -c "echo; exec sleep 1000"`)
		stdout := u.start(cmd)
		_, _ = cmd.Process.Signal(unix.SIGHUP), cmd.Process.Signal(unix.SIGTERM)
		u.want(u.finish(cmd, stdout), 143, "")
	})
}

func TestAStalledReaderDoesNotOutlastASignal(t *testing.T) {
	eachUser(t, func(u user) {
		reader, writer, err := os.Pipe()
		if err != nil {
			u.Fatal(err)
		}
		defer reader.Close()
		defer writer.Close()
		cmd := u.command("yes")
		if cmd.Stdout = writer; cmd.Start() != nil {
			u.Fatal("it did not start")
		}
		for room := 1; room != 0; time.Sleep(time.Millisecond) {
			room, _ = unix.Poll([]unix.PollFd{{Fd: int32(writer.Fd()), Events: unix.POLLOUT}}, 0)
		}
		_ = cmd.Process.Signal(unix.SIGTERM)
		u.want(u.finish(cmd, strings.NewReader("")), 143, "")
	})
}

func TestAtATerminal(t *testing.T) {
	eachUser(t, func(u user) {
		cmd := u.host("env", "--default-signal", "PS1=ready>", "bash", "--norc", "--noediting", "-i")
		terminal, err := pty.Start(cmd)
		if err != nil {
			u.Fatal(err)
		}
		defer func() { terminal.Close(); _ = cmd.Wait() }()
		_ = terminal.SetReadDeadline(time.Now().Add(2 * time.Minute))
		screen := u.until(bufio.NewReader(terminal), "ready>")
		typing := func(keys, shows string) {
			u.Helper()
			fmt.Fprint(terminal, keys)
			u.until(screen, shows)
		}
		typing("$S exec sh -c 'echo $((1+1))nd; tr a-z A-Z'; echo code $?\n", "2nd")
		typing("words\n\x04", "WORDS\r\ncode 0")

		// Bash goes on waiting if it alone is interrupted.
		typing(`$S exec bash -c '(echo $((1+2))rd; exec sleep 1000); echo not here'`+"\n", "3rd")
		typing("\x03", "ready>")
		typing("echo code $?\n", "code 130")

		typing("$S exec sh -c 'echo $((2+2))th; tr a-z A-Z'\n", "4th")
		typing("\x1a", "Stopped")
		typing("fg\n", "A-Z'\r\n")
		typing("again\n\x04", "AGAIN")
		u.until(screen, "ready>")

		typing("$S exec sleep 0.1 & wait $!; echo code $?\n", "code 0")

		// The recipe for a program that needs a terminal of its own.
		typing("$S exec script -qec tty /dev/null\n", "/dev/pts/0")
	})
}
