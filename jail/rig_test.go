package jail_test

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/shared/landlock"
	"github.com/cellblock-run/cellblock/internal/shared/procfs"
	"github.com/cellblock-run/cellblock/jail"
)

var withPath = []string{"PATH=" + jail.DefaultPath}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sh(script string, args ...string) jail.Command {
	return jail.Command{Argv: append([]string{"sh", "-c", script, "sh"}, args...), Env: withPath}
}

// installed returns a program, and the grants that it needs if it is not the system's.
func installed(name string, ask ...string) (path string, ro []string) {
	for _, dir := range filepath.SplitList(jail.DefaultPath) {
		if path, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil && strings.HasPrefix(path, "/usr/") {
			return path, nil
		}
	}
	path = must(filepath.EvalSymlinks(strings.TrimSpace(string(must(exec.Command(name, ask...).Output())))))
	return path, []string{filepath.Dir(filepath.Dir(path))}
}

// python adds to a policy what the interpreter needs.
func python(policy jail.Policy, script string, args ...string) (jail.Policy, jail.Command) {
	path, ro := installed("python3", "-c", "import sys; print(sys.executable)")
	policy.ReadOnly = append(policy.ReadOnly, ro...)
	return policy, jail.Command{Argv: append([]string{path, "-c", script}, args...), Env: withPath}
}

type ran struct {
	jail.Result
	output string
}

func run(t *testing.T, policy jail.Policy, c jail.Command) ran {
	t.Helper()
	var output bytes.Buffer
	c.Stdout, c.Stderr = &output, &output
	result, err := jail.Run(t.Context(), policy, c)
	ok(t, err)
	return ran{result, output.String()}
}

func runPython(t *testing.T, policy jail.Policy, script string, args ...string) ran {
	t.Helper()
	policy, c := python(policy, script, args...)
	return run(t, policy, c)
}

func (r ran) prints(t *testing.T, want string) {
	t.Helper()
	if r.Outcome != (jail.Outcome{Type: jail.Exited}) || strings.TrimSpace(r.output) != want {
		t.Errorf("got %+v and %q, want %q", r.Outcome, r.output, want)
	}
}

func (r ran) killedFor(t *testing.T, reason jail.Reason) {
	t.Helper()
	if r.Outcome.Type != jail.Killed || r.Outcome.Reason != reason || r.Outcome.Message == "" {
		t.Errorf("got %+v and %.200q, want it killed for %s", r.Outcome, r.output, reason)
	}
}

func open(t *testing.T, policy jail.Policy) *jail.Jail {
	t.Helper()
	j, err := jail.Open(t.Context(), policy)
	ok(t, err)
	t.Cleanup(j.Close)
	return j
}

func runIn(t *testing.T, j *jail.Jail, c jail.Command) ran {
	t.Helper()
	var output bytes.Buffer
	c.Stdout, c.Stderr = &output, &output
	p, err := j.Start(t.Context(), c)
	ok(t, err)
	return ran{must(p.Wait(t.Context())), output.String()}
}

// ready starts a program, and waits for its first line.
func ready(t *testing.T, j *jail.Jail, c jail.Command) *jail.Process {
	t.Helper()
	r, w := io.Pipe()
	t.Cleanup(func() { r.Close() })
	c.Stdout = w
	p, err := j.Start(t.Context(), c)
	ok(t, err)
	must(bufio.NewReader(r).ReadString('\n'))
	return p
}

// folder makes a private folder that holds files, each with its own name for contents.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	ok(t, os.Chmod(dir, 0o700))
	for _, name := range files {
		ok(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		ok(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600))
	}
	return dir
}

func marked(mark string) int { return len(bearing(mark)) }

// bearing finds the host's processes that have mark among their arguments.
func bearing(mark string) (found []procfs.Dir) {
	for _, path := range must(filepath.Glob("/proc/[0-9]*/cmdline")) {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(mark)) {
			found = append(found, procfs.Dir(filepath.Dir(path)))
		}
	}
	return found
}

// daemons leaves a process in a new session, with no parent, variable or stream. It has $1 among its arguments.
const daemons = `mkfifo /tmp/$1; (setsid env -i sh -c 'echo >/tmp/$0; while :; do sleep 100; done' $1 </dev/null >/dev/null 2>&1 &); cat /tmp/$1 >/dev/null; `

func newMark() string { return "mark" + rand.Text() }

func landlockABI() int {
	abi, _ := landlock.ABI()
	return abi
}
