package confine

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/shared/procfs"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// closeInherited closes what the supervisor's own parent leaked, such as make's
// job server. Whatever Go opened is close-on-exec, and so is told apart.
func closeInherited() error {
	names, err := procfs.Self.List("fd")
	if err != nil {
		return err
	}
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		if fd <= wire.FeedFD {
			continue
		}
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			unix.Close(fd)
		}
	}
	return nil
}

// dropPrivileges changes user, unless that is 0, and drops all capabilities, on
// every thread.
func dropPrivileges(user int) error {
	if user != 0 {
		// Some user namespaces forbid setgroups. The groups then stay.
		if err := syscall.Setgroups(nil); err != nil && !errors.Is(err, unix.EPERM) {
			return fmt.Errorf("drop groups: %w", err)
		}
		if err := syscall.Setresgid(user, user, user); err != nil {
			return fmt.Errorf("change to group %d: %w", user, err)
		}
		if err := syscall.Setresuid(user, user, user); err != nil {
			return fmt.Errorf("change to user %d: %w", user, err)
		}
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held, none [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return fmt.Errorf("read capabilities: %w", err)
	}
	permitted := held[0].Permitted|held[1].Permitted != 0
	if permitted || held[0].Inheritable|held[1].Inheritable != 0 {
		_, _, errno := syscall.AllThreadsSyscall(unix.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none[0])), 0)
		switch {
		case errno == unix.ENOTSUP && permitted:
			return errors.New("a cellworker that links libc can't drop its capabilities: build it with CGO_ENABLED=0")
		case errno == unix.ENOTSUP: // an inheritable one counts only at an exec, which the filter forbids
		case errno != 0:
			return fmt.Errorf("drop capabilities: %w", errno)
		}
	}
	// A change of user clears this. Had the supervisor died meanwhile, the closed
	// channel would end the worker. One thread is enough: Go's never exit.
	return os.NewSyscallError("prctl(PR_SET_PDEATHSIG)", unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0))
}
