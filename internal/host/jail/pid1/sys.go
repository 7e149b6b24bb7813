package pid1

import (
	"errors"
	"runtime"
	"syscall"
	"unsafe"
)

// What package syscall lacks. These are the same on every architecture that we run on.
const (
	sysOpenTree, sysMoveMount, sysFsopen, sysFsconfig, sysFsmount = 428, 429, 430, 431, 432
	sysOpenat2, sysMountSetattr                                   = 437, 442
	sysLandlockCreate, sysLandlockAddRule, sysLandlockRestrict    = 444, 445, 446

	atCWD, atEmptyPath, atRecursive        = -100, 0x1000, 0x8000
	oPath                                  = 0x200000
	resolveNoMagicLinks, resolveNoSymlinks = 2, 4
	mountReadOnly, mountNoSuidDevExec      = 1, 2 | 4 | 8
	rlimitThreads, rlimitLocks             = 6, 10
)

// numbered picks a call's number, where the architectures differ.
func numbered(amd64, arm64 uintptr) uintptr {
	if runtime.GOARCH == "arm64" {
		return arm64
	}
	return amd64
}

func sysSeccomp() uintptr { return numbered(317, 277) }
func sysKcmp() uintptr    { return numbered(312, 272) }

func result(r, _ uintptr, errno syscall.Errno) (int, error) {
	if errno != 0 {
		return -1, errno
	}
	return int(r), nil
}

func check(_, _ uintptr, errno syscall.Errno) error {
	if errno != 0 {
		return errno
	}
	return nil
}

// c is text as the kernel takes it. The supervisor sends none with a zero byte.
func c(text string) unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(text + "\x00")) }

func prctl(option, value uintptr) error {
	return check(syscall.RawSyscall6(syscall.SYS_PRCTL, option, value, 0, 0, 0, 0))
}

func (j *jail) openat(dir int, path string, flags, mode, resolve uint64) (int, error) {
	how := [3]uint64{flags | syscall.O_CLOEXEC, mode, resolve}
	for {
		fd, err := result(syscall.Syscall6(sysOpenat2, uintptr(dir), uintptr(c(path)), uintptr(unsafe.Pointer(&how)), unsafe.Sizeof(how), 0, j.key))
		if !errors.Is(err, syscall.EINTR) {
			return fd, err
		}
	}
}

// limit reads a process's rlimit into old, and sets it to next. Either may be nil.
func (j *jail) limit(pid int, resource uintptr, next, old *syscall.Rlimit) error {
	return check(syscall.RawSyscall6(syscall.SYS_PRLIMIT64, uintptr(pid), resource, uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(old)), 0, j.key))
}

// eachNumber visits the entries of a folder of /proc that are numbers.
func eachNumber(fd int, visit func(int)) error {
	if _, err := syscall.Seek(fd, 0, 0); err != nil {
		return err
	}
	var entries [4 << 10]byte
	for {
		size, err := syscall.ReadDirent(fd, entries[:])
		if size <= 0 {
			return err
		}
		_, _, names := syscall.ParseDirent(entries[:size], -1, nil)
		for _, name := range names {
			if n := 0; name[0] >= '0' && name[0] <= '9' {
				for _, digit := range name {
					n = 10*n + int(digit-'0')
				}
				visit(n)
			}
		}
	}
}

// cut splits text at its first separator.
func cut(text string, separator byte) (before, after string, found bool) {
	for i := range len(text) {
		if text[i] == separator {
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}
