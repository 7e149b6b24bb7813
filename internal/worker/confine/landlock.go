package confine

import (
	"errors"
	"fmt"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/shared/landlock"
)

// go-landlock is not used here: with cgo on, it finds threads by their ids in
// /proc, which are not their ids in a pid namespace.

// denyAll puts every thread under a Landlock ruleset with no rules, and proves
// it: /proc does not show Landlock, and the filter will hide it.
func denyAll() (abi int, err error) {
	if abi, err = landlock.ABI(); err != nil {
		return 0, err
	}
	attr := landlock.Everything(abi)
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return 0, fmt.Errorf("create a ruleset: %w", errno)
	}
	defer unix.Close(int(ruleset))
	if err := restrictThreads(ruleset, abi); err != nil {
		return 0, err
	}
	if fd, err := unix.Open("/", unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
		unix.Close(fd)
		return 0, errors.New("the kernel took the ruleset, but / can still be opened")
	}
	return abi, nil
}

func restrictThreads(ruleset uintptr, abi int) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if abi >= 8 {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return fmt.Errorf("set no_new_privs: %w", err)
		}
		if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, unix.LANDLOCK_RESTRICT_SELF_TSYNC, 0); errno == 0 {
			return nil
		}
	}
	return restrictEachThread(ruleset)
}

// restrictEachThread gives each thread a domain of its own.
func restrictEachThread(ruleset uintptr) error {
	_, _, errno := syscall.AllThreadsSyscall6(unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0, 0)
	if errno == 0 {
		_, _, errno = syscall.AllThreadsSyscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
	}
	switch errno {
	case 0:
		return nil
	case unix.ENOTSUP:
		return errors.New("on this kernel it needs a cellworker built with CGO_ENABLED=0")
	}
	return fmt.Errorf("restrict all threads: %w", errno)
}
