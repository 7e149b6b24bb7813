package seccomp

import "golang.org/x/sys/unix"

// arm64 is built on every architecture, so that any machine can test it.
func arm64() arch {
	return arch{
		audit:       unix.AUDIT_ARCH_AARCH64,
		threadFlags: goThread,
		numbers: map[string]uint32{
			"brk":               214,
			"clock_gettime":     113,
			"clock_nanosleep":   115,
			"clone":             220,
			"clone3":            435,
			"close":             57,
			"epoll_ctl":         21,
			"epoll_pwait":       22,
			"exit":              93,
			"exit_group":        94,
			"futex":             98,
			"getcwd":            17,
			"getpid":            172,
			"getrandom":         278,
			"gettid":            178,
			"ioctl":             29,
			"madvise":           233,
			"mmap":              222,
			"mprotect":          226,
			"munmap":            215,
			"nanosleep":         101,
			"prctl":             167,
			"prlimit64":         261,
			"read":              63,
			"restart_syscall":   128,
			"rseq":              293,
			"rt_sigaction":      134,
			"rt_sigprocmask":    135,
			"rt_sigreturn":      139,
			"sched_getaffinity": 123,
			"sched_yield":       124,
			"set_robust_list":   99,
			"sigaltstack":       132,
			"tgkill":            131,
			"write":             64,
		},
	}
}
