package flow

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
	"github.com/cellblock-run/cellblock/internal/host/jail/proctree"
	"github.com/cellblock-run/cellblock/jail"
)

// program is a host program, found and ready to start any number of times.
type program struct {
	path, dir string
	argv, env []string
	jail      *jail.Policy // nil if it has the host's rights
}

func findProgram(argv []string, env map[string]string, dir string) (*program, error) {
	if len(argv) == 0 || argv[0] == "" {
		return nil, errors.New("the command is empty")
	}
	p := &program{path: argv[0], dir: dir, argv: slices.Clone(argv)}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(env[name], "\x00") {
			return nil, fmt.Errorf("%q can't be set as an environment variable", name)
		}
		p.env = append(p.env, name+"="+env[name])
	}
	if info, err := os.Stat(dir); dir != "" && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("can't run in %s: it is not a directory", dir)
	}
	var err error
	if strings.Contains(p.path, "/") && !filepath.IsAbs(p.path) {
		if p.path, err = filepath.Abs(filepath.Join(dir, p.path)); err != nil {
			return nil, err
		}
	}
	if p.path, err = exec.LookPath(p.path); err != nil {
		return nil, fmt.Errorf("can't run %q: %w%s", argv[0], errors.Unwrap(err), remedy(argv[0], dir, err))
	}
	return p, nil
}

func remedy(name, dir string, err error) string {
	_, absent := os.Stat(filepath.Join(dir, name))
	switch {
	case errors.Is(err, os.ErrPermission):
		return "; is it executable?"
	case absent == nil && !strings.Contains(name, "/"):
		return "; write ./" + name
	case strings.Contains(name, " "):
		return "; no shell reads it, so each argument must stand apart in a list"
	}
	return ""
}

// start runs the program with more variables than its own.
func (p *program) start(more ...string) (*proctree.Tree, error) {
	tree, err := proctree.Start(proctree.Program{Path: p.path, Dir: p.dir, Argv: p.argv, Env: slices.Concat(p.env, more)})
	if err != nil {
		return nil, p.startError(err)
	}
	return tree, nil
}

// startError explains the kernel's two misleading answers about scripts.
func (p *program) startError(err error) error {
	if _, absent := os.Stat(p.path); errors.Is(err, syscall.ENOEXEC) || errors.Is(err, syscall.ENOENT) && absent == nil {
		return fmt.Errorf("%s could not start: its first line must be #! and an installed interpreter, with no BOM or CRLF", p.argv[0])
	}
	return fmt.Errorf("%s could not start: %w", p.argv[0], err)
}

func describeExit(status syscall.WaitStatus) string {
	if status.Signaled() {
		return "was killed by signal " + unix.SignalName(status.Signal())
	}
	return fmt.Sprintf("ended with exit code %d", status.ExitStatus())
}

// stderrTail keeps the end of what a program wrote. It keeps more than it
// shows, so that a secret is whole when it is looked for.
type stderrTail struct {
	mu   sync.Mutex
	data []byte
}

func (t *stderrTail) Write(p []byte) (int, error) {
	const kept = 32 * excerptBytes
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.data = append(t.data, p...); len(t.data) > 2*kept {
		t.data = slices.Delete(t.data, 0, len(t.data)-kept)
	}
	return len(p), nil
}

// suffix is ": " and the last lines, or nothing.
func (t *stderrTail) suffix(secrets *redact.Secrets) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(secrets.Text(string(t.data)))
	if text == "" {
		return ""
	}
	if len(text) > excerptBytes {
		text = "…" + text[len(text)-excerptBytes:]
	}
	return ": " + strings.ToValidUTF8(text, "\ufffd")
}
