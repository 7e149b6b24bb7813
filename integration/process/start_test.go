package process

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/cellblock-run/cellblock/internal/host/doctor"
	"github.com/cellblock-run/cellblock/internal/host/jail"
	"github.com/cellblock-run/cellblock/internal/host/jail/spawn"
	"github.com/cellblock-run/cellblock/internal/shared/procfs"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// dropsRoot reports whether this process's workers change user.
func dropsRoot(t *testing.T) bool {
	s, err := spawn.New()
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	return s.Host.User != 0
}

func TestRefusedStarts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name   string
		config jail.Config
		image  jail.Image
		words  []string
	}{
		{"another version", jail.Config{Version: "2"}, jail.Image{}, []string{"version mismatch", `"test"`, `"2"`, "same build"}},
		{"another protocol", jail.Config{}, jail.Image{Job: "other-protocol"}, []string{"version mismatch", "same build"}},
		{"no binary", jail.Config{Worker: "/no/such/cellworker"}, jail.Image{}, []string{"/no/such/cellworker", "no such file"}},
		{"no image", jail.Config{}, jail.Image{Path: "/no/such/image"}, []string{"/no/such/image"}},
		{"early exit", jail.Config{}, jail.Image{Job: "exits"}, []string{"did not start", "code 9", "no luck today"}},
		{"unconfined", jail.Config{}, jail.Image{Job: "unconfined"}, []string{"not confined as asked"}},
		{"no filter", jail.Config{}, jail.Image{Job: "no-filter"}, []string{"not confined as asked", "Seccomp"}},
		{"no rlimits", jail.Config{}, jail.Image{Job: "no-rlimits"}, []string{"not confined as asked", "RLIMIT_"}},
		{"holds a file", jail.Config{}, jail.Image{Job: "holds-file"}, []string{"not confined as asked", "descriptor"}},
		{"dumpable", jail.Config{}, jail.Image{Job: "dumpable"}, []string{"not confined as asked", "dumpable"}},
		{"keeps root", jail.Config{}, jail.Image{Job: "keeps-root"}, []string{"not confined as asked", "Uid"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if user := os.Geteuid(); !dropsRoot(t) && (c.name == "keeps root" || c.name == "dumpable" && (user == 0 || user == 65534)) {
				t.Skip("this user can't see the difference")
			}
			_, err := newLauncher(t, c.config).Spawn(t.Context(), c.image)
			boot, refused := errors.AsType[*jail.BootError](err)
			if !refused || boot.Assets != (c.name == "no image") {
				t.Fatalf("got %#v, want a BootError that blames the assets only for a missing image", err)
			}
			for _, words := range c.words {
				if !strings.Contains(boot.Message, words) {
					t.Errorf("got %q, want it to say %q", boot.Message, words)
				}
			}
		})
	}
}

func TestRunLimitsReachTheKernel(t *testing.T) {
	t.Parallel()
	const limited, refused = `(?s)Max cpu time +77 +77 .*Max data size +1101004800 +1101004800 `, `^protocol .*RLIMIT_DATA`
	for _, c := range []struct {
		sys             *syscall.SysProcAttr
		host, job, want string
	}{
		{nil, "true", "honest", limited},
		{ordinaryUser(), "true", "ignores-terms", limited},
		{nil, "export STANDIN_WITHOUT=prlimit", "honest", limited},
		{nil, "export STANDIN_WITHOUT=prlimit", "ignores-terms", refused},
	} {
		if stdout, stderr := onHost(t, c.sys, c.host, "limits", c.job); !regexp.MustCompile(c.want).MatchString(stdout) {
			t.Errorf("%s worker after %q: got %s%s, want %s", c.job, c.host, stdout, stderr, c.want)
		}
	}

	r := start(t, jail.Limits{})
	if got := string(r.answer(act("raise-limit", 0), roomy()).Body); got != "operation not permitted" {
		t.Errorf("raising RLIMIT_DATA: got %q, want a refusal", got)
	}
	if r.Assign(t.Context(), jail.Limits{}) == nil {
		t.Error("a worker was given to a second run")
	}
}

type self struct {
	Args, Env []string
	Image     string
}

func (r *run) self() (s self) {
	r.t.Helper()
	if err := json.Unmarshal(r.answer(act("self", 0), roomy()).Body, &s); err != nil {
		r.t.Fatal(err)
	}
	return s
}

func TestWorkerGetsNothingButItsPlan(t *testing.T) {
	t.Setenv("CELLBLOCK_TOKEN", "secret")
	r := &run{t: t}
	r.assign(newLauncher(t, jail.Config{}), jail.Image{Job: "cell", Assets: "/some assets"}, jail.Limits{})
	got := r.self()
	user := "--user=0"
	if dropsRoot(t) {
		user = "--user=65534"
	}
	args := []string{standin, "serve", "--protocol=1", "--job=cell", "--assets=/some assets", "--image=", "--user-image=false", "--warm=", user, "--data=5393874944"}
	if last := len(got.Args) - 1; !slices.Equal(got.Args[:last], args) || !slices.Contains([]string{"--threads=0", "--threads=128"}, got.Args[last]) {
		t.Errorf("argv: got %q, want %q and --threads", got.Args, args)
	}
	env := []string{"GOGC=off", "GOMAXPROCS=1", "GODEBUG=containermaxprocs=0,updatemaxprocs=0,decoratemappings=0", "MALLOC_ARENA_MAX=1"}
	if !slices.Equal(got.Env, env) {
		t.Errorf("environment: got %q, want %q", got.Env, env)
	}

	// A sealed worker shows its descriptors only to the privileged.
	proc := procfs.Of(r.Pid())
	if _, err := os.Readlink(proc.Path("fd/0")); err != nil {
		return
	}
	names, _ := proc.List("fd")
	var kinds []string
	for _, name := range names {
		target, _ := os.Readlink(proc.Path("fd/" + name))
		kinds = append(kinds, strings.TrimRight(target, ":[0123456789]"))
	}
	if want := []string{"/dev/null", "pipe", "pipe", "socket", "pipe", "anon_inode:[eventpoll", "anon_inode:[eventfd"}; !slices.Equal(kinds, want) {
		t.Errorf("descriptors: got %q, want %q", kinds, want)
	}
}

func TestImageIsReadBeforeTheUserChanges(t *testing.T) {
	t.Parallel()
	cache := t.TempDir()
	image := filepath.Join(cache, "image")
	if err := errors.Join(os.Chmod(cache, 0o700), os.WriteFile(image, []byte("memory"), 0o600)); err != nil {
		t.Fatal(err)
	}
	r := &run{t: t}
	r.assign(newLauncher(t, jail.Config{}), jail.Image{Path: image}, jail.Limits{})
	if got := r.self().Image; got != "memory" {
		t.Errorf("got the image %q", got)
	}
	status, err := procfs.Of(r.Pid()).Status()
	if err != nil {
		t.Fatal(err)
	}
	if dropsRoot(t) && (status.Field("Uid") != "65534\t65534\t65534\t65534" || status.Field("Groups") != "") {
		t.Errorf("got user %q and groups %q, want nobody and none", status.Field("Uid"), status.Field("Groups"))
	}
}

func wantHealthy(t *testing.T, report doctor.Report) {
	t.Helper()
	if !report.OK || len(report.Probes) != len(wire.ForbiddenCalls())+1 {
		t.Fatalf("got %+v, want every probe to pass", report)
	}
	for _, p := range report.Probes[1:] {
		if p.Detail != "killed by SIGSYS" {
			t.Errorf("%s: %s", p.Name, p.Detail)
		}
	}
}

func TestForbiddenCallsKill(t *testing.T) {
	t.Parallel()
	report, err := doctor.Examine(t.Context(), jail.Config{Worker: standin, Version: "test"})
	if err != nil {
		t.Fatal(err)
	}
	wantHealthy(t, report)
}

// A plain `go build` or `go install` links libc wherever there is a C compiler.
func TestWorkerThatLinksLibc(t *testing.T) {
	if _, err := exec.LookPath("gcc"); err != nil || !long {
		t.Skip("needs gcc and CELLBLOCK_LONG=1")
	}
	config := jail.Config{Worker: filepath.Join(t.TempDir(), "standin"), Version: "test"}
	if err := buildStandin(config.Worker, "1"); err != nil {
		t.Fatal(err)
	}
	report, err := doctor.Examine(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	wantHealthy(t, report)
	r := &run{t: t}
	r.assign(newLauncher(t, config), jail.Image{}, jail.Limits{})
	r.answer(act("threads", 30), roomy())
	r.answer(act("collect", 1500), roomy())
}

// Root's worker is started in two ways, by whether root needs a capability to reach it.
func TestWorkerHoldsNoCapabilityWhereverItLies(t *testing.T) {
	t.Parallel()
	program, err := os.ReadFile(standin)
	if err != nil {
		t.Fatal(err)
	}
	private := filepath.Join(t.TempDir(), "private")
	copied := filepath.Join(private, "standin")
	syscall.ForkLock.RLock() // a child that held the file open would make it busy
	err = errors.Join(os.Mkdir(private, 0o700), os.WriteFile(copied, program, 0o700))
	syscall.ForkLock.RUnlock()
	if err == nil && dropsRoot(t) {
		err = os.Chown(private, 65534, 65534)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, worker := range []string{standin, copied} {
		r := &run{t: t}
		r.assign(newLauncher(t, jail.Config{Worker: worker}), jail.Image{}, jail.Limits{})
		threads, err := procfs.Of(r.Pid()).Threads()
		if err != nil {
			t.Fatal(err)
		}
		for _, thread := range threads {
			status, _ := thread.Status()
			for _, set := range []string{"CapInh", "CapPrm", "CapEff", "CapAmb"} {
				if got := status.Field(set); got != "0000000000000000" {
					t.Errorf("%s: %s is %q in %s, want none", worker, set, got, thread)
				}
			}
		}
	}
}
