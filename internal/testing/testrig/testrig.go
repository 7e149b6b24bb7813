// Package testrig gives tests the real binaries and assets. Both are built once,
// and shared by all test packages. Assets go to the usual cache.
package testrig

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host"
	"github.com/cellblock-run/cellblock/internal/host/cache/assets"
	"golang.org/x/sys/unix"
)

// Root is the project's directory.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Long reports whether CELLBLOCK_LONG asks for the full-sized variants of slow tests.
func Long() bool { return os.Getenv("CELLBLOCK_LONG") != "" }

// Race reports whether the tests were built with the race detector. If so, the supervisor is too.
var Race = func() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}()

// binDir is outside the checkout, so that tests can run its programs as another user.
func binDir() string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("cellblock-test-%d-%.6x", os.Geteuid(), sha256.Sum256(fmt.Append(nil, Root(), Race))))
}

// locked runs fn while no other test package does, for the same name.
func locked(name string, fn func() error) error {
	if err := os.MkdirAll(binDir(), 0o755); err != nil {
		return err
	}
	lock, err := os.Create(filepath.Join(binDir(), name+".lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil {
		return err
	}
	return fn()
}

var builds sync.Map // package path to func() error

func build(pkg string) (string, error) {
	path := filepath.Join(binDir(), filepath.Base(pkg))
	race, cgo := "-race=false", "CGO_ENABLED=0"
	if Race && pkg == "cmd/supervisor" { // a worker can't: the detector needs more than its jail allows
		race, cgo = "-race", "CGO_ENABLED=1"
	}
	once, _ := builds.LoadOrStore(pkg, sync.OnceValue(func() error {
		return locked(filepath.Base(pkg), func() error {
			// go build leaves an up-to-date program alone. It runs in the package, which may be a module of its own.
			cmd := exec.Command("go", "build", "-buildvcs=false", race, "-o", path, ".")
			cmd.Dir, cmd.Env = filepath.Join(Root(), pkg), append(os.Environ(), cgo)
			if output, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("go build %s: %w\n%s", pkg, err, output)
			}
			return nil
		})
	}))
	return path, once.(func() error)()
}

// Build builds a main package, given by its path in the project, and returns the program.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	path, err := build(pkg)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Worker returns the real cellworker.
func Worker(t testing.TB) string { return Build(t, "cmd/cellworker") }

// ExampleOptions is for Example functions, which have no testing.T.
func ExampleOptions() cellblock.Options {
	worker, err := build("cmd/cellworker")
	if err != nil {
		panic(err)
	}
	return cellblock.Options{Worker: worker}
}

// setUpLibraries keeps a test's runs from changing image under it, when another test first imports.
var setUpLibraries = sync.OnceValue(func() error {
	sup, err := cellblock.Open(context.Background(), ExampleOptions())
	if err != nil {
		return err
	}
	defer sup.Close()
	_, err = (*host.Supervisor)(sup).Workers().Dir(context.Background(), assets.Libraries)
	return err
})

// Open opens a Supervisor that closes with the test. adjust may change its options.
func Open(t testing.TB, adjust ...func(*cellblock.Options)) *cellblock.Supervisor {
	t.Helper()
	options := cellblock.Options{Worker: Worker(t)}
	if err := setUpLibraries(); err != nil {
		t.Fatal(err)
	}
	for _, fn := range adjust {
		fn(&options)
	}
	sup, err := cellblock.Open(context.Background(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { sup.Close() })
	return sup
}

// Start starts a run, under a Supervisor of its own, that closes with the test.
func Start(t testing.TB, options cellblock.RunOptions) *cellblock.Run {
	t.Helper()
	run, err := Open(t).Start(context.Background(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { run.Close() })
	return run
}

// Eval runs JavaScript as one cell.
func Eval(t testing.TB, run *cellblock.Run, source string) cell.Frame {
	t.Helper()
	return EvalCell(t, run, cell.Cell{Source: source})
}

// EvalCell runs one cell.
func EvalCell(t testing.TB, run *cellblock.Run, c cell.Cell) cell.Frame {
	t.Helper()
	frame, err := run.Eval(context.Background(), c)
	if err != nil {
		t.Fatal(err)
	}
	return frame
}

// Done runs a cell that must complete, and returns its value's JSON.
func Done(t testing.TB, run *cellblock.Run, source string) string {
	t.Helper()
	outcome := Eval(t, run, source).Outcome
	if outcome.Type != cell.Complete {
		t.Fatalf("%s\ngave %+v, want complete", source, outcome)
	}
	return string(outcome.Value)
}
