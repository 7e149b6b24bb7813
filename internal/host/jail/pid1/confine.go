package pid1

import (
	"errors"
	"slices"
	"syscall"
	"unsafe"
)

func (j *jail) confine(m Message) *failure {
	user, port := int(m.Nums[1]), int(m.Nums[2])
	j.key, j.threads = uintptr(m.Nums[0]), m.Nums[3]
	var err error
	// The programs' /proc hides what they may not trace. This one is for counting them all.
	if j.proc, err = newFileSystem("proc", nil, mountNoSuidDevExec); err != nil {
		return failed("mount /proc", err)
	}
	for pairs := m.Texts[1:]; len(pairs) > 0; pairs = pairs[2:] {
		if err := j.write(j.proc, pairs[0], 0, pairs[1]); err != nil {
			return failed("set /proc/"+pairs[0], err)
		}
	}
	if err := setAttributes(j.proc, 0, mountReadOnly); err != nil {
		return failed("mount /proc", err)
	}
	if j.pids, err = j.openat(j.proc, ".", syscall.O_DIRECTORY, 0, 0); err != nil { // Landlock will forbid this
		return failed("open /proc", err)
	}
	if err := j.enter(); err != nil {
		return failed("enter the root", err)
	}
	if j.null, err = j.openat(atCWD, "/dev/null", syscall.O_RDWR, 0, 0); err != nil {
		return failed("open /dev/null", err)
	}
	segments, err := j.openat(j.proc, "sysvipc/shm", syscall.O_RDONLY, 0, 0)
	if errors.Is(err, syscall.ENOENT) { // a kernel without System V's calls
		segments, err = j.openat(atCWD, "/dev/null", syscall.O_RDONLY, 0, 0)
	}
	if err != nil {
		return failed("open /proc/sysvipc/shm", err)
	}
	const sockDiag = 4
	diag, err := syscall.Socket(syscall.AF_NETLINK, syscall.SOCK_RAW|syscall.SOCK_CLOEXEC|syscall.SOCK_NONBLOCK, sockDiag)
	if err != nil {
		diag = j.null
	}
	socket, err := raiseLoopback()
	if err == nil && port != 0 {
		err = listen(socket, port)
	}
	if err != nil {
		return failed("set up the loopback", err)
	}
	if f := j.dropRights(user); f != nil {
		return f
	}
	notices, err := j.install(m.Texts[0])
	if err != nil {
		return failed("install the seccomp filter", err)
	}
	go j.reap()
	answer := Message{Op: Answer, ID: m.ID, FDs: []int{j.proc, j.scratch, segments, diag, notices}}
	if port != 0 {
		answer.FDs = append(answer.FDs, socket)
	}
	j.send(answer)
	for _, fd := range []int{j.scratch, segments, diag, notices, socket} {
		if fd != j.null {
			syscall.Close(fd)
		}
	}
	return nil
}

// raiseLoopback returns the TCP socket that it used.
func raiseLoopback() (int, error) {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	request := [40]byte{'l', 'o', syscall.IFNAMSIZ: syscall.IFF_UP}
	return socket, check(syscall.Syscall(syscall.SYS_IOCTL, uintptr(socket), syscall.SIOCSIFFLAGS, uintptr(unsafe.Pointer(&request))))
}

func listen(socket, port int) error {
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}); err != nil {
		return err
	}
	return syscall.Listen(socket, syscall.SOMAXCONN)
}

func (j *jail) dropRights(user int) *failure {
	const setNoNewPrivs = 38
	if err := dropCapabilities(user); err != nil {
		return failed("drop capabilities", err)
	}
	if err := ignoreSignals(); err != nil {
		return failed("ignore signals", err)
	}
	// What programs inherit: the usual mask and timer slack, and not the supervisor's.
	syscall.Umask(0o022)
	_ = prctl(syscall.PR_SET_TIMERSLACK, 50_000)
	// A change of user clears this. Had the supervisor died meanwhile, the closed socket would end us.
	if err := prctl(syscall.PR_SET_PDEATHSIG, uintptr(syscall.SIGKILL)); err != nil {
		return failed("follow the supervisor", err)
	}
	if err := prctl(setNoNewPrivs, 1); err != nil {
		return failed("set no_new_privs", err)
	}
	if j.ruleset >= 0 {
		defer syscall.Close(j.ruleset)
		if err := check(syscall.RawSyscall(sysLandlockRestrict, uintptr(j.ruleset), 0, 0)); err != nil {
			return failed("enforce Landlock", err)
		}
		// /proc does not show Landlock. Our executable lies outside the root, so it is the proof.
		if fd, err := j.openat(j.proc, "self/exe", syscall.O_RDONLY, 0, 0); err == nil {
			syscall.Close(fd)
			return &failure{"prove Landlock", syscall.ENOTSUP}
		}
	}
	return nil
}

// install puts the filter on every thread, and returns its listener.
func (j *jail) install(filter string) (int, error) {
	const setFilter, allThreads, withListener = 1, 1 | 16, 8
	code := []byte(filter)
	program := syscall.SockFprog{Len: uint16(len(code) / 8), Filter: (*syscall.SockFilter)(unsafe.Pointer(&code[0]))}
	listener, err := result(syscall.Syscall(sysSeccomp(), setFilter, allThreads|withListener, uintptr(unsafe.Pointer(&program))))
	if errors.Is(err, syscall.EBUSY) { // a container's runtime has the one listener that a process may have
		return j.null, check(syscall.Syscall(sysSeccomp(), setFilter, allThreads, uintptr(unsafe.Pointer(&program))))
	}
	return listener, err
}

func dropCapabilities(user int) error {
	for capability := uintptr(0); ; capability++ {
		if err := prctl(syscall.PR_CAPBSET_DROP, capability); errors.Is(err, syscall.EINVAL) {
			break
		} else if err != nil {
			return err
		}
	}
	header, none := [2]uint32{0x20080522}, [6]uint32{}
	if user != 0 {
		// Some user namespaces forbid setgroups. The groups then stay.
		if err := check(syscall.RawSyscall(syscall.SYS_SETGROUPS, 0, 0, 0)); err != nil && !errors.Is(err, syscall.EPERM) {
			return err
		}
		if err := syscall.Setresgid(user, user, user); err != nil {
			return err
		}
		// This takes every thread's capabilities too.
		if err := syscall.Setresuid(user, user, user); err != nil {
			return err
		}
	} else if _, _, errno := syscall.AllThreadsSyscall(syscall.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none)), 0); errno != syscall.ENOTSUP {
		return check(0, 0, errno)
	}
	// With libc linked, Go can reach only this thread. The others start no program and open no file for one.
	return check(syscall.RawSyscall(syscall.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none)), 0))
}

// faults are ignored and not handled, so that a true one still ends init. A child resets them.
var faults = [...]syscall.Signal{syscall.SIGILL, syscall.SIGTRAP, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGSEGV, syscall.SIGSYS}

// ignoreSignals keeps programs from ending init. The kernel spares a first process only the signals
// that have no handler, and those only while no thread blocks them, as one does to start another.
func ignoreSignals() error {
	type action struct{ handler, flags, restorer, mask uintptr }
	swap := func(signal syscall.Signal, next, old *action) error {
		return check(syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(old)), word, 0, 0))
	}
	ignore, handle := action{handler: 1}, action{}
	if err := swap(syscall.SIGUSR1, nil, &handle); err != nil {
		return err
	}
	code := nothing
	handle.handler = **(**uintptr)(unsafe.Pointer(&code))
	for signal := syscall.Signal(1); signal <= 64; signal++ {
		next := &handle // unlike ignoring, this is not inherited by a program
		switch {
		case signal == syscall.SIGKILL || signal == syscall.SIGSTOP:
			continue
		case signal == syscall.SIGCHLD:
			next = &action{}
		case slices.Contains(faults[:], signal):
			next = &ignore
		}
		if err := swap(signal, next, nil); err != nil {
			return err
		}
	}
	return nil
}

// nothing is a signal handler. The kernel calls it, so it must need none of Go's runtime.
//
//go:nosplit
//go:norace
func nothing() {}
