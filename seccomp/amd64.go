package seccomp

import "golang.org/x/sys/unix"

// amd64 is built on every architecture, so that any machine can test it.
func amd64() arch {
	return arch{
		audit:       unix.AUDIT_ARCH_X86_64,
		threadFlags: goThread | unix.CLONE_SETTLS,
		numbers: map[string]uint32{
			"brk":               12,
			"clock_gettime":     228,
			"clock_nanosleep":   230,
			"clone":             56,
			"clone3":            435,
			"close":             3,
			"epoll_ctl":         233,
			"epoll_pwait":       281,
			"exit":              60,
			"exit_group":        231,
			"futex":             202,
			"getcwd":            79,
			"getpid":            39,
			"getrandom":         318,
			"gettid":            186,
			"ioctl":             16,
			"madvise":           28,
			"mmap":              9,
			"mprotect":          10,
			"munmap":            11,
			"nanosleep":         35,
			"prctl":             157,
			"prlimit64":         302,
			"read":              0,
			"restart_syscall":   219,
			"rseq":              334,
			"rt_sigaction":      13,
			"rt_sigprocmask":    14,
			"rt_sigreturn":      15,
			"sched_getaffinity": 204,
			"sched_yield":       24,
			"set_robust_list":   273,
			"sigaltstack":       131,
			"tgkill":            234,
			"write":             1,
		},
	}
}
