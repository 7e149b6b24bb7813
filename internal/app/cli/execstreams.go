package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/cellblock-run/cellblock/jail"
)

// execStreams carry a jailed program's input and output, and then say how it ended.
type execStreams struct {
	stdin *os.File
	// These are not the app's, whose failure Main would give a code that a program may have.
	stdout, stderr *output
	captured       *[2]bytes.Buffer // nil without --json
}

func newExecStreams(a *app, asJSON bool) *execStreams {
	s := &execStreams{stdin: a.stdin, stdout: &output{file: os.Stdout}, stderr: &output{file: os.Stderr}}
	if asJSON {
		s.captured = new([2]bytes.Buffer)
	}
	return s
}

// attach is called once the jail exists, which would otherwise inherit an ignored signal.
func (s *execStreams) attach(c *jail.Command) {
	c.Stdin, c.Stdout, c.Stderr = s.stdin, s.stdout, s.stderr
	if isTerminal(s.stdin) {
		signal.Ignore(syscall.SIGTTIN)
		c.Stdin = foregroundReader{s.stdin}
	}
	if s.captured != nil {
		c.Stdout, c.Stderr = &s.captured[0], &s.captured[1]
	} else if sameFile(s.stdout.file, s.stderr.file) {
		c.Stderr = c.Stdout // one pipe keeps their order
	}
}

func sameFile(a, b *os.File) bool {
	first, errFirst := a.Stat()
	second, errSecond := b.Stat()
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// foregroundReader reads a terminal only from the foreground. We read whether or not the
// program does, and that must not stop a job in the background.
type foregroundReader struct{ terminal *os.File }

func (r foregroundReader) Read(p []byte) (int, error) {
	for {
		if n, err := r.terminal.Read(p); !errors.Is(err, syscall.EIO) || !isTerminal(r.terminal) {
			return n, err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// execReport is what --json prints.
type execReport struct {
	Outcome jail.Outcome `json:"outcome"`
	Stdout  string       `json:"stdout"`
	Stderr  string       `json:"stderr"`
	// These have the exact bytes of a stream that is not UTF-8.
	StdoutBase64 []byte         `json:"stdoutBase64,omitempty"`
	StderrBase64 []byte         `json:"stderrBase64,omitempty"`
	Usage        jail.Usage     `json:"usage"`
	Refused      []jail.Refusal `json:"refused,omitempty"`
}

func textAndBytes(stream *bytes.Buffer) (text string, exact []byte) {
	if !utf8.Valid(stream.Bytes()) {
		exact = stream.Bytes()
	}
	return stream.String(), exact
}

func (s *execStreams) finish(result jail.Result) error {
	if s.captured != nil {
		report := execReport{Outcome: result.Outcome, Usage: result.Usage, Refused: result.Refused}
		report.Stdout, report.StdoutBase64 = textAndBytes(&s.captured[0])
		report.Stderr, report.StderrBase64 = textAndBytes(&s.captured[1])
		_ = writeJSON(s.stdout, report) // s.stdout keeps the failure
	} else {
		explainEnd(s.stderr, result)
	}
	if lost := errors.Join(s.stdout.failure(), s.stderr.failure()); lost != nil {
		return s.fail(lost)
	}
	return exitCode(result.Outcome.ExitCode())
}

func explainEnd(w io.Writer, result jail.Result) {
	for _, refusal := range result.Refused {
		fmt.Fprintln(w, "supervisor: refused:", refusal)
	}
	if o := result.Outcome; o.Type == jail.Killed {
		flag := map[jail.Reason]string{
			jail.KilledDeadline: " (--time)", jail.KilledCPU: " (--cpu)", jail.KilledMemory: " (--memory)", jail.KilledOutput: " (--output)",
		}[o.Reason]
		fmt.Fprintf(w, "supervisor: killed: %s%s\n", o.Message, flag)
	}
}

// fail reports a fault that is not the program's.
func (s *execStreams) fail(err error) error {
	name, code := "invalid", exitNoJail
	switch {
	case errors.Is(err, jail.ErrNotFound):
		name, code = "not_found", exitNotFound
	case errors.Is(err, jail.ErrNotExecutable):
		name, code = "not_executable", exitNotExecutable
	case errors.Is(err, jail.ErrUnavailable):
		name = "unavailable"
	}
	fmt.Fprintln(s.stderr, "supervisor:", err)
	if s.captured != nil {
		_ = writeJSON(s.stdout, map[string]any{"error": map[string]string{"code": name, "message": err.Error()}})
	}
	return code
}
