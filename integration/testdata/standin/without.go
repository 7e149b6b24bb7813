package main

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// without makes this process and its workers see a kernel that lacks a feature,
// by a filter that fails the feature's system call.
func without(feature string) {
	const firstArgument, secondArgument = 16, 24
	var call, flags uint32
	argument, ifSame, ifOther := uint32(secondArgument), uint8(0), uint8(1)
	switch feature {
	case "":
		return
	case "landlock":
		call, flags = unix.SYS_LANDLOCK_CREATE_RULESET, 0
	case "landlock-tsync":
		call, flags = unix.SYS_LANDLOCK_RESTRICT_SELF, unix.LANDLOCK_RESTRICT_SELF_TSYNC
	case "seccomp":
		call, flags = unix.SYS_SECCOMP, unix.SECCOMP_FILTER_FLAG_TSYNC
	case "prlimit": // of any process but the caller
		call, argument, ifSame, ifOther = unix.SYS_PRLIMIT64, firstArgument, 1, 0
	}
	const (
		load    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		ifEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	)
	filter := []unix.SockFilter{
		{Code: load},
		{Code: ifEqual, K: call, Jf: 3},
		{Code: load, K: argument},
		{Code: ifEqual, K: flags, Jt: ifSame, Jf: ifOther},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	noNewPrivs()
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		check(errno)
	}
}
