package testrig

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cellblock-run/cellblock/cell"
)

var warmed sync.Once

// Supervisor returns the real supervisor, with its worker beside it and the assets
// of cells ready, so that no progress line reaches a test's stderr.
func Supervisor(t testing.TB) string {
	t.Helper()
	warmed.Do(func() { Open(t) })
	Worker(t)
	return Build(t, "cmd/supervisor")
}

// Command prepares the supervisor with args and an empty run store of its own.
// Append to Env to override that.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Supervisor(t), args...)
	// A developer's own collector is to get no spans of ours.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "OTEL_") })
	cmd.Env = append(cmd.Env, "CELLBLOCK_STORE=", "CELLBLOCK_STATE="+filepath.Join(t.TempDir(), "state"))
	if Race {
		// Reports go to files, because many tests kill the supervisor or ignore how it ends.
		dir := t.TempDir()
		cmd.Env = append(cmd.Env, `GORACE=atexit_sleep_ms=0 log_path="`+dir+`/race"`)
		t.Cleanup(func() {
			reports, _ := os.ReadDir(dir)
			for _, report := range reports {
				text, _ := os.ReadFile(filepath.Join(dir, report.Name()))
				t.Errorf("the supervisor has a race:\n%s", text)
			}
		})
	}
	return cmd
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Exec runs cmd to its end.
func Exec(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// CLI runs the supervisor with args.
func CLI(t testing.TB, args ...string) Result {
	t.Helper()
	return Exec(t, Command(t, args...))
}

// Frames parses --json output.
func (r Result) Frames(t testing.TB) []cell.Frame {
	t.Helper()
	var frames []cell.Frame
	for line := range strings.Lines(r.Stdout) {
		var frame cell.Frame
		if err := json.Unmarshal([]byte(line), &frame); err != nil {
			t.Fatalf("stdout has a line that is no frame: %v\n%s\nstderr: %s", err, line, r.Stderr)
		}
		frames = append(frames, frame)
	}
	return frames
}

// File writes content to a new file of that name, and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
