package seccomp

import (
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

const (
	testPid = 4242
	allowed = unix.SECCOMP_RET_ALLOW
	killed  = unix.SECCOMP_RET_KILL_PROCESS
)

// filter runs a compiled policy as the kernel would.
type filter struct {
	arch
	libc bool
	vm   *bpf.VM
	// known is every system call of the architecture, according to x/sys.
	known map[string]uint32
}

func eachFilter(t *testing.T, test func(*testing.T, filter)) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "golang.org/x/sys/unix").Output()
	if err != nil {
		t.Fatal(err)
	}
	for name, a := range map[string]arch{"amd64": amd64(), "arm64": arm64()} {
		source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "zsysnum_linux_"+name+".go"))
		if err != nil {
			t.Fatal(err)
		}
		known := map[string]uint32{}
		for _, m := range regexp.MustCompile(`SYS_(\w+)\s*= (\d+)`).FindAllStringSubmatch(string(source), -1) {
			number, _ := strconv.Atoi(m[2])
			known[strings.ToLower(m[1])] = uint32(number)
		}
		for _, libc := range []bool{false, true} {
			vm, err := bpf.NewVM(compile(a, policy(a, testPid, libc)))
			if err != nil {
				t.Fatal(err)
			}
			t.Run(fmt.Sprintf("%s libc=%v", name, libc), func(t *testing.T) { test(t, filter{a, libc, vm, known}) })
		}
	}
}

// run lays out struct seccomp_data in the big-endian words that the VM loads.
func (f filter) run(audit, number uint32, args ...uint64) uint32 {
	data := make([]byte, 64)
	binary.BigEndian.PutUint32(data, number)
	binary.BigEndian.PutUint32(data[4:], audit)
	for i, arg := range args {
		binary.BigEndian.PutUint32(data[16+8*i:], uint32(arg))
		binary.BigEndian.PutUint32(data[20+8*i:], uint32(arg>>32))
	}
	action, err := f.vm.Run(data)
	if err != nil {
		panic(err)
	}
	return uint32(action)
}

func TestNumbersAreTheKernels(t *testing.T) {
	eachFilter(t, func(t *testing.T, f filter) {
		for call, number := range f.numbers {
			if want, known := f.known[call]; !known || number != want {
				t.Errorf("%s: got %d, want %d", call, number, want)
			}
		}
	})
}

// This list is apart from the policy so that widening it takes two edits.
func TestOnlyTheseCallsCanRun(t *testing.T) {
	eachFilter(t, func(t *testing.T, f filter) {
		want := strings.Fields(`clock_gettime clone close epoll_ctl epoll_pwait exit exit_group futex getpid getrandom gettid
			madvise mmap mprotect munmap nanosleep prctl prlimit64 read restart_syscall rt_sigaction rt_sigprocmask
			rt_sigreturn sched_yield sigaltstack tgkill write`)
		if f.libc {
			want = append(want, "brk", "clock_nanosleep", "rseq", "sched_getaffinity", "set_robust_list")
		}
		runs, named := map[string]bool{}, map[uint32]bool{}
		for _, r := range policy(f.arch, testPid, f.libc) {
			if named[f.known[r.call]] = true; r.action == allowed {
				runs[r.call] = true
			}
		}
		if got := slices.Sorted(maps.Keys(runs)); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("got %q, want %q", got, want)
		}
		const x32 = 1 << 30
		for number := range uint32(1024) {
			if !named[number] && f.run(f.audit, number) != killed {
				t.Errorf("call %d is not in the policy, and does not kill", number)
			}
			if f.run(f.audit, number|x32) != killed || f.run(unix.AUDIT_ARCH_I386, number) != killed || f.run(unix.AUDIT_ARCH_ARM, number) != killed {
				t.Errorf("call %d of another architecture does not kill", number)
			}
		}
	})
}

func TestArgumentsAreNarrowed(t *testing.T) {
	eachFilter(t, func(t *testing.T, f filter) {
		const heap, futexLockPI, high = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS, 6, 1 << 32
		check := func(want uint32, call string, args ...uint64) {
			if got := f.run(f.audit, f.known[call], args...); got != want {
				t.Errorf("%s%#x: got %#x, want %#x", call, args, got, want)
			}
		}
		check(allowed, "mmap", 0, 4096, readWrite, heap|unix.MAP_FIXED)
		check(killed, "mmap", 0, 4096, unix.PROT_READ|unix.PROT_EXEC, heap)
		for _, flags := range []uint64{
			unix.MAP_PRIVATE, unix.MAP_SHARED | unix.MAP_ANONYMOUS, heap | unix.MAP_SHARED, heap | unix.MAP_GROWSDOWN,
			heap | unix.MAP_HUGETLB, heap | unix.MAP_LOCKED, heap | unix.MAP_POPULATE, heap | high,
		} {
			check(killed, "mmap", 0, 4096, readWrite, flags)
		}
		check(allowed, "mprotect", 0, 4096, readWrite)
		check(killed, "mprotect", 0, 4096, unix.PROT_EXEC)
		check(killed, "mprotect", 0, 4096, readWrite|unix.PROT_GROWSDOWN)

		check(allowed, "clone", f.threadFlags)
		check(killed, "clone", uint64(unix.SIGCHLD))
		for bit := range 64 {
			check(killed, "clone", f.threadFlags^1<<bit)
		}

		check(allowed, "tgkill", testPid, testPid+1, uint64(unix.SIGURG))
		check(killed, "tgkill", testPid+1, testPid+1, uint64(unix.SIGURG))
		check(killed, "futex", 0, futexLockPI)
		check(allowed, "clock_gettime", unix.CLOCK_MONOTONIC)
		check(killed, "clock_gettime", 0xfffffff2) // process 1's CPU time
		check(killed, "epoll_ctl", 5, unix.EPOLL_CTL_ADD)
		check(killed, "ioctl", 2, unix.TIOCSTI)
		check(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOTTY), "ioctl", 2, unix.TCGETS)

		check(allowed, "prctl", unix.PR_SET_DUMPABLE, 0)
		check(killed, "prctl", unix.PR_SET_DUMPABLE, 1)
		check(killed, "prctl", unix.PR_SET_PDEATHSIG, 0)
		check(allowed, "prlimit64", 0, unix.RLIMIT_DATA)
		check(killed, "prlimit64", 1, unix.RLIMIT_DATA)
		check(killed, "prlimit64", 0, unix.RLIMIT_CORE)
	})
}
