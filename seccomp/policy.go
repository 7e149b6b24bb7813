package seccomp

import "golang.org/x/sys/unix"

const (
	goThread = unix.CLONE_VM | unix.CLONE_FS | unix.CLONE_FILES | unix.CLONE_SIGHAND | unix.CLONE_SYSVSEM | unix.CLONE_THREAD
	pthread  = goThread | unix.CLONE_SETTLS | unix.CLONE_PARENT_SETTID | unix.CLONE_CHILD_CLEARTID

	readWrite   = unix.PROT_READ | unix.PROT_WRITE
	privateAnon = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS

	futexWaitPrivate       = 128
	futexWakePrivate       = 129
	futexWaitBitsetPrivate = 137
	futexClockRealtime     = 256
)

func allow(call string, tests ...test) rule { return rule{call, tests, unix.SECCOMP_RET_ALLOW} }

// policy is all that process pid may ask of the kernel. Busy calls come first.
func policy(a arch, pid int, libc bool) []rule {
	rules := []rule{
		// Descriptors that it already holds.
		allow("read"),
		allow("write"),
		allow("epoll_pwait"),

		// The scheduler. Other futex operations have a history of kernel bugs.
		allow("futex", is(1, futexWaitPrivate)),
		allow("futex", is(1, futexWakePrivate)),
		allow("nanosleep"),
		allow("sched_yield"),
		allow("clone", is(0, a.threadFlags)),
		allow("gettid"),
		allow("getpid"),
		allow("exit"),
		allow("exit_group"),

		// Memory: never executable, and of no kind that RLIMIT_DATA leaves out.
		allow("mmap", only(2, readWrite), has(3, privateAnon),
			only(3, privateAnon|unix.MAP_FIXED|unix.MAP_NORESERVE|unix.MAP_STACK)),
		allow("mprotect", only(2, readWrite)),
		allow("munmap"),
		allow("madvise", is(2, unix.MADV_DONTNEED)),
		allow("madvise", is(2, unix.MADV_FREE)),
		allow("madvise", is(2, unix.MADV_HUGEPAGE)),
		allow("madvise", is(2, unix.MADV_NOHUGEPAGE)),

		// Signals, which Go sends to its own threads to preempt them.
		allow("tgkill", is(0, uint64(pid))),
		allow("rt_sigreturn"),
		allow("rt_sigprocmask"),
		allow("rt_sigaction"),
		allow("sigaltstack"),
		// The kernel resumes a sleep with this after SIGSTOP and SIGCONT.
		allow("restart_syscall"),

		// For hosts without a vDSO. The ids left out name other processes' clocks.
		allow("clock_gettime", only(0, 7)),
		allow("getrandom"),
		// Go asks for such pages for the vDSO's getrandom, and does without.
		{call: "mmap", tests: []test{is(3, unix.MAP_DROPPABLE|unix.MAP_ANONYMOUS)}, action: fail(unix.ENOMEM)},

		// Closing a file takes it out of the poller first.
		allow("close"),
		allow("epoll_ctl", is(1, unix.EPOLL_CTL_DEL)),

		// esbuild asks whether stderr is a terminal, and where it is. Neither runs.
		{call: "ioctl", tests: []test{is(0, 2), is(1, unix.TCGETS)}, action: fail(unix.ENOTTY)},
		{call: "getcwd", action: fail(unix.EACCES)},

		// A waiting worker may be asked to tighten these. It has no right to loosen them.
		allow("prctl", is(0, unix.PR_SET_DUMPABLE), is(1, 0)),
		allow("prlimit64", is(0, 0), is(1, unix.RLIMIT_DATA)),
		allow("prlimit64", is(0, 0), is(1, unix.RLIMIT_CPU)),
	}
	if !libc {
		return rules
	}
	// What pthread_create adds.
	return append(rules,
		// A filter can't read clone3's flags. libc falls back to clone.
		rule{call: "clone3", action: fail(unix.ENOSYS)},
		allow("clone", is(0, pthread)),
		allow("futex", is(1, futexWaitBitsetPrivate|futexClockRealtime)),
		allow("set_robust_list"),
		allow("rseq"),
		allow("brk"),
		allow("sched_getaffinity"),
		allow("clock_nanosleep"),
		// Newer versions try MADV_GUARD_INSTALL, and fall back to mprotect.
		rule{call: "madvise", action: fail(unix.EINVAL)},
	)
}
