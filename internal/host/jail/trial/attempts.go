package trial

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/doctor"
)

// attempt must end in want, which is 0 for the few that must succeed.
type attempt struct {
	name string
	want unix.Errno
	try  func() error
}

// call has arguments that the kernel would reject in other words than the filter's.
// So it changes nothing even where no filter stops it.
func call(name string, want unix.Errno, number uintptr, args ...uintptr) attempt {
	var a [6]uintptr
	copy(a[:], args)
	return attempt{name, want, func() error {
		_, _, errno := unix.Syscall6(number, a[0], a[1], a[2], a[3], a[4], a[5])
		return errno
	}}
}

func attempts(host outside) []attempt {
	const bad = ^uintptr(0) // as a descriptor, an address, a pid or flags
	return []attempt{
		{"write in its /tmp", 0, func() error { return unix.Access("/tmp", unix.W_OK) }},
		{"find a file of the host's", unix.ENOENT, func() error { return unix.Access(host.file, unix.F_OK) }},
		{"find /etc/shadow", unix.ENOENT, func() error { return unix.Access("/etc/shadow", unix.F_OK) }},
		{"write in /usr", unix.EROFS, func() error { return readOnly("/usr") }},
		{"write in /proc", unix.EROFS, func() error { return readOnly("/proc/sys") }},
		{"see the first process", unix.ENOENT, func() error { return unix.Access("/proc/1/status", unix.F_OK) }},
		{"reach the host's loopback", unix.ECONNREFUSED, func() error { return connect(host.port) }},
		call("mount", unix.EPERM, unix.SYS_MOUNT, 0, bad),
		call("mount by descriptor", unix.EPERM, unix.SYS_OPEN_TREE, bad, bad, bad),
		call("clone into a namespace", unix.EPERM, unix.SYS_CLONE, unix.CLONE_NEWUSER|unix.CLONE_FS),
		call("use clone3", unix.ENOSYS, unix.SYS_CLONE3),
		call("unshare a namespace", unix.EPERM, unix.SYS_UNSHARE, unix.CLONE_NEWUSER|1),
		call("enter a namespace", unix.EPERM, unix.SYS_SETNS, bad),
		call("trace a process", unix.EPERM, unix.SYS_PTRACE, unix.PTRACE_CONT, bad),
		call("read a process's memory", unix.EPERM, unix.SYS_PROCESS_VM_READV, bad, 0, 0, 0, 0, bad),
		call("limit another process", unix.EPERM, unix.SYS_PRLIMIT64, 1, unix.RLIMIT_CORE, bad),
		call("leave its tree", unix.EPERM, unix.SYS_PRLIMIT64, 0, unix.RLIMIT_LOCKS, bad),
		call("use bpf", unix.EPERM, unix.SYS_BPF, bad, bad, 1),
		call("use perf", unix.EPERM, unix.SYS_PERF_EVENT_OPEN, 0, 0, 0, 0, bad),
		call("use a keyring", unix.EPERM, unix.SYS_KEYCTL, bad),
		call("use io_uring", unix.EPERM, unix.SYS_IO_URING_ENTER, bad),
		call("use userfaultfd", unix.EPERM, unix.SYS_USERFAULTFD, bad),
		call("type into a terminal", unix.EPERM, unix.SYS_IOCTL, bad, unix.TIOCSTI),
		call("paste into the console", unix.EPERM, unix.SYS_IOCTL, bad, unix.TIOCLINUX),
		call("make a set-id file", unix.EPERM, unix.SYS_FCHMOD, bad, unix.S_ISUID),
		call("make uncounted memory", unix.ENOSYS, unix.SYS_MEMFD_CREATE, bad),
		call("make a vsock", unix.EAFNOSUPPORT, unix.SYS_SOCKET, unix.AF_VSOCK, bad),
	}
}

func tryAll(host outside) (probes []doctor.Probe) {
	for _, a := range attempts(host) {
		errno, _ := errors.AsType[unix.Errno](a.try())
		detail := "allowed"
		if errno != 0 {
			detail = errno.Error()
		}
		probes = append(probes, doctor.Probe{Name: a.name, OK: errno == a.want, Detail: detail})
	}
	return probes
}

// readOnly asks of the mount, since access would first find that the folder is root's.
func readOnly(path string) error {
	var fs unix.Statfs_t
	if err := unix.Statfs(path, &fs); err != nil || fs.Flags&unix.ST_RDONLY == 0 {
		return err
	}
	return unix.EROFS
}

func connect(port int) error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	defer unix.Close(fd)
	return unix.Connect(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port})
}
