package jail_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/jail"
)

// The test's own executable is a supervisor on other hosts, given one of these first.
const (
	supervise = "-supervise" // runs a script in a jail
	countOwn  = "-count"     // reports what jails leave in their supervisor
	showSelf  = "-show-self"
	// without, in the environment, names a system call that the kernel then seems to lack.
	without = "JAIL_TEST_WITHOUT"
)

func TestMain(m *testing.M) {
	if call := os.Getenv(without); call == "listener" { // a container's runtime has taken it
		forbid(unix.SYS_ACCT, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH)
	} else if call != "" {
		forbid(map[string]uint32{"landlock": unix.SYS_LANDLOCK_CREATE_RULESET, "seccomp": unix.SYS_SECCOMP}[call], 0)
	}
	switch append(os.Args, "")[1] {
	case showSelf:
		fmt.Println(must(os.Readlink("/proc/self/exe")))
	case countOwn:
		count()
	case supervise:
		c := sh(os.Args[2], os.Args[3:]...)
		c.Stdout, c.Stderr = os.Stdout, os.Stdout
		if _, err := jail.Run(context.Background(), jail.Policy{}, c); err != nil {
			fmt.Println(errors.Is(err, jail.ErrUnavailable), err)
		}
	default:
		m.Run()
	}
}

func forbid(number uint32, flags uintptr) {
	code := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, {Code: unix.BPF_JMP | unix.BPF_JEQ, K: number, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}, {Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	must(0, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC|flags, uintptr(unsafe.Pointer(&program))); errno != 0 {
		panic(errno)
	}
}

func count() {
	round := func() {
		for _, script := range []string{"sleep 100 & echo", "yes"} {
			c := sh(script)
			c.Stdin, c.Stdout, c.Stderr = strings.NewReader("x"), io.Discard, new(strings.Builder)
			must(jail.Run(context.Background(), jail.Policy{AllowHosts: []string{"host.test"}, ReadOnly: []string{"/usr/bin"}, Limits: jail.Limits{OutputBytes: 9}}, c))
		}
		_, _ = jail.Run(context.Background(), jail.Policy{}, jail.Command{Argv: []string{"absent"}, Stdout: io.Discard})
	}
	// The thread that forks stays, and so may a namespace for mapping owners.
	descriptors := func() int { return len(must(os.ReadDir("/proc/self/fd"))) }
	round()
	held := descriptors()
	for range 5 {
		round()
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if runtime.NumGoroutine() <= 1+min(runtime.NumCPU(), 4) && descriptors() <= held {
			break
		}
	}
	_, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
	fmt.Println(runtime.NumGoroutine() <= 1+min(runtime.NumCPU(), 4), descriptors() <= held, err)
}

func self(args ...string) *exec.Cmd { return exec.Command(must(os.Executable()), args...) }

func passes(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil || !strings.HasPrefix(string(out), "PASS") {
		t.Errorf("%v:\n%s", err, out)
	}
}

const ordinaryUser = 4321

func TestAllOfItHoldsForAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("the other tests run as one")
	}
	dir := must(os.MkdirTemp("/tmp", "jail"))
	defer os.RemoveAll(dir)
	ok(t, os.Chmod(dir, 0o755))
	// Another process writes it: a child that we forked meanwhile would hold it open, and so busy.
	ok(t, exec.Command("install", "-m", "755", must(os.Executable()), dir+"/test").Run())
	cmd := exec.Command(dir + "/test")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: ordinaryUser, Gid: ordinaryUser}}
	passes(t, cmd)
}

func TestJailsHoldWithoutLandlock(t *testing.T) {
	t.Parallel()
	cmd := self("-test.run", "^Test(AJailShows|AJailReachesNo|AJailHasNone|Grants|AProgramCannot|FilePaths|KillEnds|WhatCannot|WaysRound)")
	cmd.Env = append(os.Environ(), without+"=landlock")
	passes(t, cmd)
}

func TestWithoutAListenerAJailHasNoSharedAnonymousMemory(t *testing.T) {
	t.Parallel()
	cmd := self(supervise, `python3 -c 'import mmap; mmap.mmap(-1, 1)' 2>&1 | tail -n 1`)
	cmd.Env = append(os.Environ(), without+"=listener")
	if out := must(cmd.CombinedOutput()); !strings.Contains(string(out), "[Errno 38]") {
		t.Errorf("got %s", out)
	}
}

func TestNothingRunsOnAHostThatCannotConfine(t *testing.T) {
	t.Parallel()
	for remedy, setUp := range map[string]string{
		"user.max_user_namespaces": "echo 0 >/proc/sys/user/max_user_namespaces",
		"user.max_*_namespaces":    "echo 0 >/proc/sys/user/max_net_namespaces",
		"systempaths=unconfined":   "mount --bind /dev/null /proc/version", // as container runtimes do
		"seccomp":                  "export " + without + "=seccomp",
	} {
		cmd := exec.Command("sh", "-c", setUp+` && exec "$@"`, "sh", must(os.Executable()), supervise, "echo it ran")
		// What it changes holds only in its own namespaces.
		outside := os.Geteuid()
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: outside, Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		}
		if outside == 0 {
			remedy = "Run it as an ordinary user" // root itself, with no other user to become
		}
		if out, err := cmd.CombinedOutput(); err != nil || !strings.HasPrefix(string(out), "true can't make a jail") || !strings.Contains(string(out), remedy) {
			t.Errorf("%s: got %s, %v; want %q", setUp, out, err, remedy)
		}
	}
}

func TestNoDescriptorIsInherited(t *testing.T) {
	t.Parallel()
	cmd := self(supervise, "exec ls /proc/self/fd")
	root := must(os.Open("/"))
	defer root.Close()
	cmd.ExtraFiles = []*os.File{root, root, nil, root}
	if out := must(cmd.Output()); string(out) != "0\n1\n2\n3\n" {
		t.Errorf("got %q", out)
	}
}

func TestNoJailOutlivesAKilledSupervisor(t *testing.T) {
	t.Parallel()
	mark := newMark()
	cmd := self(supervise, daemons+"echo; sleep 100", mark)
	stdout := bufio.NewReader(must(cmd.StdoutPipe()))
	ok(t, cmd.Start())
	if must(stdout.ReadString('\n')); marked(mark) < 3 {
		t.Errorf("only %d processes bear the mark", marked(mark))
	}
	ok(t, cmd.Process.Kill())
	_ = cmd.Wait()
	for deadline := time.Now().Add(time.Minute); marked(mark) > 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("its programs live on")
		}
	}
}

func TestAKillThatInitCannotCarryOutEndsTheJail(t *testing.T) {
	t.Parallel()
	if os.Getenv("CELLBLOCK_LONG") == "" {
		t.Skip("it waits 10 s")
	}
	j, mark := open(t, jail.Policy{}), newMark()
	p := ready(t, j, sh("echo; read never </dev/ptmx", mark))
	// The program's parent is init.
	ok(t, syscall.Kill(int(must(bearing(mark)[0].Status()).Number("PPid")), syscall.SIGSTOP))
	if p.Kill(); marked(mark) != 0 || j.Outcome().Reason != jail.KilledCrash {
		t.Errorf("%d processes are left, and the jail has %+v", marked(mark), j.Outcome())
	}
}

func TestJailsLeaveNothingInTheirSupervisor(t *testing.T) {
	t.Parallel()
	if out := must(self(countOwn).Output()); string(out) != "true true no child processes\n" {
		t.Errorf("of goroutines, descriptors and children: got %s", out)
	}
}

func TestInitTakesOverBeforePackageOS(t *testing.T) {
	t.Parallel()
	cmd := self(showSelf)
	cmd.Env = []string{"GODEBUG=inittrace=1"}
	trace := string(must(cmd.CombinedOutput()))
	if before, _, found := strings.Cut(trace, "init os @"); !found || !strings.Contains(before, "/jail/pid1 @") {
		t.Errorf("pid1 is not among these: %s", before)
	}
}
