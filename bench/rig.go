package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock"
	"golang.org/x/sys/unix"
)

// rig is what measurements share. The working directory is the project's.
type rig struct {
	ctx                context.Context
	supervisor, worker string // the programs
	sup                *cellblock.Supervisor
	scratch            string // removed at the end
	quick              bool
}

func newRig(ctx context.Context, quick bool) (*rig, error) {
	bin, err := filepath.Abs("bin")
	if err != nil {
		return nil, err
	}
	r := &rig{ctx: ctx, supervisor: filepath.Join(bin, "supervisor"), worker: filepath.Join(bin, "cellworker"), quick: quick}
	if r.sup, err = cellblock.Open(ctx, cellblock.Options{Worker: r.worker}); err != nil {
		return nil, err
	}
	r.scratch, err = os.MkdirTemp("", "cellblock-bench-")
	return r, err
}

func (r *rig) close() {
	r.sup.Close()
	_ = os.RemoveAll(r.scratch)
}

// rounds scales a sample count for -quick.
func (r *rig) rounds(n int) int {
	if r.quick {
		return max(1, n/10)
	}
	return n
}

// interleave runs each piece of work in turn, n times after one warm-up. A nil
// piece, for an absent peer, gets no samples.
func (r *rig) interleave(n int, work ...func() error) ([]times, error) {
	samples := make([]times, len(work))
	for round := range r.rounds(n) + 1 {
		for i, fn := range work {
			if fn == nil {
				continue
			}
			start := time.Now()
			err := fn()
			took := time.Since(start)
			if err = errors.Join(err, r.ctx.Err()); err != nil {
				return nil, err
			}
			if round > 0 {
				samples[i] = append(samples[i], took)
			}
		}
	}
	return samples, nil
}

// process is work that runs a whole program, and checks what it prints. It is nil
// if the program is not installed.
func (r *rig) process(want string, argv ...string) func() error {
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return nil
	}
	return func() error {
		cmd := exec.CommandContext(r.ctx, path, argv[1:]...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "NO_COLOR=1", "DENO_NO_UPDATE_CHECK=1"), os.Stderr
		out, err := cmd.Output()
		if got := strings.TrimSpace(string(out)); err == nil && got != want {
			err = fmt.Errorf("printed %.200q, want %q", got, want)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", argv[0], err)
		}
		return nil
	}
}

// privateBytes is the memory that a process shares with no other and can't drop.
func privateBytes(pid int) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	match := regexp.MustCompile(`RssAnon:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0, fmt.Errorf("process %d has no RssAnon", pid)
	}
	kib, err := strconv.ParseInt(string(match[1]), 10, 64)
	return kib << 10, err
}

func (r *rig) machine() string {
	model := runtime.GOARCH
	cpuinfo, _ := os.ReadFile("/proc/cpuinfo")
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(cpuinfo); match != nil {
		model = string(match[1])
	}
	var name unix.Utsname
	_ = unix.Uname(&name)
	kernel, _, _ := strings.Cut(unix.ByteSliceToString(name.Release[:]), "-")
	text := fmt.Sprintf("%s, %d cores, Linux %s, %s", model, runtime.NumCPU(), kernel, runtime.Version())
	for _, peer := range []string{"node", "deno"} {
		out, _ := exec.Command(peer, "--version").Output()
		if version := regexp.MustCompile(`\d+\.\d+\.\d+`).Find(out); version != nil {
			text += fmt.Sprintf(", %s %s", peer, version)
		} else {
			text += ", no " + peer
		}
	}
	// Root's workers change user, which costs a full fork.
	if os.Geteuid() == 0 {
		return text + ", as root"
	}
	return text + ", as an ordinary user"
}
