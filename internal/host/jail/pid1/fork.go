package pid1

import (
	"errors"
	"syscall"
	"unsafe"
)

// launch is all that fork needs, made ready beforehand.
type launch struct {
	path      *byte
	argv, env **byte
	streams   [3]uintptr
	report    uintptr // takes the errno of a failed exec, and closes at one that succeeds
	key       uintptr
	// Init's own threads count against the programs' limit, so it keeps a higher one for itself.
	own, theirs syscall.Rlimit
}

// run starts a program of a tree. The caller holds j.mu.
func (j *jail) run(tree uint64, path string, argv, env []string, streams [3]uintptr) (pid int, err error) {
	l := &launch{path: (*byte)(c(path)), argv: vector(argv), env: vector(env), streams: streams, key: j.key}
	if err := j.prepareLimits(l, tree); err != nil {
		return 0, err
	}
	var pipe [2]int
	if err := syscall.Pipe2(pipe[:], syscall.O_CLOEXEC); err != nil {
		return 0, err
	}
	defer syscall.Close(pipe[0])
	l.report = uintptr(pipe[1])
	child, errno := l.fork()
	if syscall.Close(pipe[1]); errno != 0 {
		return 0, errno
	}
	var report [word]byte
	n, err := syscall.Read(pipe[0], report[:])
	for errors.Is(err, syscall.EINTR) {
		n, err = syscall.Read(pipe[0], report[:])
	}
	if n != word {
		return int(child), nil
	}
	_, _ = syscall.Wait4(int(child), nil, 0, nil)
	return 0, syscall.Errno(wordAt(report[:]))
}

func vector(texts []string) **byte {
	pointers := make([]*byte, len(texts)+1)
	for i, text := range texts {
		pointers[i] = (*byte)(c(text))
	}
	return &pointers[0]
}

func (j *jail) prepareLimits(l *launch, tree uint64) error {
	tasks, err := j.openat(j.proc, "1/task", oPath, 0, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(tasks)
	var stat syscall.Stat_t
	if err := syscall.Fstat(tasks, &stat); err != nil {
		return err
	}
	if err := j.limit(0, rlimitThreads, nil, &l.own); err != nil {
		return err
	}
	ours := uint64(stat.Nlink) - 2 //nolint:unconvert // narrower on arm64
	l.theirs = syscall.Rlimit{Cur: min(j.threads+ours, l.own.Max), Max: l.own.Max}
	return j.limit(0, rlimitLocks, &syscall.Rlimit{Cur: tree, Max: ^uint64(0)}, nil)
}

// fork takes on the programs' limit for one system call. Under syscall.ForkExec, Go's scheduler could
// want a new thread meanwhile, and in a full jail that would end init. Nothing here enters the runtime.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (l *launch) fork() (pid uintptr, errno syscall.Errno) {
	const setMask = 2
	if _, _, errno = syscall.RawSyscall6(syscall.SYS_PRLIMIT64, 0, rlimitThreads, uintptr(unsafe.Pointer(&l.theirs)), 0, 0, l.key); errno != 0 {
		return 0, errno
	}
	if pid, _, errno = syscall.RawSyscall6(syscall.SYS_CLONE, uintptr(syscall.SIGCHLD), 0, 0, 0, 0, 0); pid != 0 || errno != 0 {
		_, _, _ = syscall.RawSyscall6(syscall.SYS_PRLIMIT64, 0, rlimitThreads, uintptr(unsafe.Pointer(&l.own)), 0, 0, l.key)
		return pid, errno
	}
	var zeros [4]uintptr // the default action, and an empty mask
	for i := range len(faults) {
		_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(faults[i]), uintptr(unsafe.Pointer(&zeros)), 0, word, 0, 0)
	}
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, setMask, uintptr(unsafe.Pointer(&zeros)), 0, word, 0, 0)
	_, _, errno = syscall.RawSyscall6(syscall.SYS_SETSID, 0, 0, 0, 0, 0, 0)
	for fd := uintptr(0); fd < 3 && errno == 0; fd++ {
		_, _, errno = syscall.RawSyscall6(syscall.SYS_DUP3, l.streams[fd], fd, 0, 0, 0, 0)
	}
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(syscall.SYS_EXECVE, uintptr(unsafe.Pointer(l.path)), uintptr(unsafe.Pointer(l.argv)), uintptr(unsafe.Pointer(l.env)), 0, 0, 0)
	}
	_, _, _ = syscall.RawSyscall6(syscall.SYS_WRITE, l.report, uintptr(unsafe.Pointer(&errno)), word, 0, 0, 0)
	for {
		_, _, _ = syscall.RawSyscall6(syscall.SYS_EXIT_GROUP, 1, 0, 0, 0, 0, 0)
	}
}
