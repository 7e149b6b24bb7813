// Package seccomp confines a Go process to computing, and to the descriptors
// that it already holds.
//
// The filter is an allowlist with narrowed arguments. Any other system call,
// and any call of another architecture, kills the whole process with SIGSYS.
//
// The process must run with GODEBUG=containermaxprocs=0,updatemaxprocs=0,
// decoratemappings=0, must have started Go's poller, and must not load a time
// zone afterwards. A binary that links libc also needs MALLOC_ARENA_MAX=1.
package seccomp

import (
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Install sets no_new_privs and the filter on every thread, for good.
func Install() error {
	raw, err := bpf.Assemble(compile(native(), policy(native(), os.Getpid(), linksLibc)))
	if err != nil {
		return fmt.Errorf("assemble the seccomp filter: %w", err)
	}
	program := unix.SockFprog{Len: uint16(len(raw)), Filter: (*unix.SockFilter)(unsafe.Pointer(&raw[0]))}

	// TSYNC copies no_new_privs from the calling thread to the others.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("set no_new_privs: %w", err)
	}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("install the seccomp filter: %w", errno)
	}
	if thread != 0 {
		return fmt.Errorf("install the seccomp filter: thread %d has a filter of its own", thread)
	}
	return nil
}

func native() arch {
	if runtime.GOARCH == "arm64" {
		return arm64()
	}
	return amd64()
}
