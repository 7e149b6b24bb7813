package seccomp

import (
	"encoding/binary"
	"fmt"
	"slices"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Jail returns the filter for ordinary programs, as the kernel takes it. It refuses
// calls with an error. A call newer than its table gets ENOSYS, and one of
// another architecture kills the process. A shared anonymous mapping waits for the
// filter's listener, and gets ENOSYS if there is none.
//
// The jail's init passes key as a sixth argument, where it makes a call that
// programs may not. They can't read a filter, and so can't learn it.
func Jail(key uint64) ([]byte, error) {
	a := withJailNumbers(native())
	raw, err := bpf.Assemble(compileWide(a, jailPolicy(a, key)))
	if err != nil {
		return nil, fmt.Errorf("assemble the seccomp filter: %w", err)
	}
	program := make([]byte, 0, 8*len(raw))
	for _, i := range raw {
		program = binary.LittleEndian.AppendUint32(append(binary.LittleEndian.AppendUint16(program, i.Op), i.Jt, i.Jf), i.K)
	}
	return program, nil
}

func refuse(errno unix.Errno, call string, tests ...test) rule { return rule{call, tests, fail(errno)} }

func refuseAll(errno unix.Errno, calls ...string) (rules []rule) {
	for _, call := range calls {
		rules = append(rules, refuse(errno, call))
	}
	return rules
}

// noSetID keeps a program from leaving a set-id file in a granted folder.
func noSetID(call string, mode uint32) []rule {
	return []rule{allow(call, none(mode, unix.S_ISUID|unix.S_ISGID)), refuse(unix.EPERM, call)}
}

// noSetIDCreated is noSetID for a call whose mode may be rubbish unless it creates.
func noSetIDCreated(call string, flags uint32) []rule {
	const creates = unix.O_CREAT | unix.O_TMPFILE&^unix.O_DIRECTORY
	return append([]rule{allow(call, none(flags, creates))}, noSetID(call, flags+1)...)
}

// jailPolicy is what a jailed program may not ask of the kernel.
func jailPolicy(a arch, key uint64) []rule {
	const namespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
		unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP
	const socketType = 0xf
	fromInit := is(5, key)
	rules := slices.Concat(
		// Mounts.
		refuseAll(unix.EPERM, "mount", "umount2", "pivot_root", "chroot", "open_tree", "move_mount",
			"fsopen", "fsconfig", "fsmount", "fspick", "mount_setattr", "open_by_handle_at", "fanotify_init"),
		// Other processes.
		refuseAll(unix.EPERM, "ptrace", "process_vm_readv", "process_vm_writev", "process_madvise",
			"pidfd_getfd", "move_pages", "migrate_pages"),
		// Large parts of the kernel that ordinary programs do without.
		refuseAll(unix.EPERM, "bpf", "perf_event_open", "userfaultfd", "add_key", "request_key", "keyctl",
			"io_uring_setup", "io_uring_enter", "io_uring_register", "modify_ldt", "uselib"),
		// The machine.
		refuseAll(unix.EPERM, "syslog", "acct", "quotactl", "quotactl_fd", "swapon", "swapoff", "reboot", "vhangup", "iopl",
			"ioperm", "kexec_load", "kexec_file_load", "init_module", "finit_module", "delete_module"),
		// Memory that no sample could see. Programs fall back to /dev/shm, which is counted.
		refuseAll(unix.ENOSYS, "memfd_create", "memfd_secret", "msgget", "semget"),
		// These lend a pipe or socket whole pages for a few bytes. Programs fall back to read and write.
		refuseAll(unix.EINVAL, "splice", "vmsplice", "tee", "sendfile"),

		noSetID("chmod", 1), noSetID("fchmod", 1), noSetID("fchmodat", 2), noSetID("fchmodat2", 2), noSetID("creat", 1),
		noSetID("mknod", 1), noSetID("mknodat", 2), noSetIDCreated("open", 1), noSetIDCreated("openat", 2),
		[]rule{
			// A filter can't read the flags of these two. libc falls back to clone and openat.
			refuse(unix.ENOSYS, "clone3"),
			allow("openat2", fromInit), refuse(unix.ENOSYS, "openat2"),

			allow("kcmp", fromInit), refuse(unix.EPERM, "kcmp"),

			// Descriptors are counted by process, so no thread may have a table of its own.
			refuse(unix.EPERM, "clone", has(0, unix.CLONE_THREAD), none(0, unix.CLONE_FILES)),
			refuse(unix.EPERM, "unshare", has(0, unix.CLONE_FILES)),
			refuse(unix.EINVAL, "close_range", has(2, unix.CLOSE_RANGE_UNSHARE)),

			allow("clone", none(0, namespaces)), refuse(unix.EPERM, "clone"),
			allow("unshare", none(0, namespaces|unix.CLONE_NEWTIME)), refuse(unix.EPERM, "unshare"),
			refuse(unix.EPERM, "setns"),

			// Only its making shows how large such memory is: it stays whole while one page is mapped.
			{"mmap", []test{has(3, unix.MAP_SHARED|unix.MAP_ANONYMOUS)}, unix.SECCOMP_RET_USER_NOTIF},
			// A socket keeps the buffers that it has. The size is only ever a wish, so this is no error.
			{"setsockopt", []test{is32(1, unix.SOL_SOCKET), is32(2, unix.SO_SNDBUF)}, fail(0)},
			{"setsockopt", []test{is32(1, unix.SOL_SOCKET), is32(2, unix.SO_RCVBUF)}, fail(0)},

			// Typing into a terminal, taking the console, and loading a line discipline.
			refuse(unix.EPERM, "ioctl", is32(1, unix.TIOCSTI)),
			refuse(unix.EPERM, "ioctl", is32(1, unix.TIOCLINUX)),
			refuse(unix.EPERM, "ioctl", is32(1, unix.TIOCCONS)),
			refuse(unix.EPERM, "ioctl", is32(1, unix.TIOCSETD)),

			// A program sets only its own limits, and not the two that init sets for it.
			// RLIMIT_LOCKS, which Linux ignores, says whose tree a process belongs to.
			allow("prlimit64", is(2, 0)),
			allow("prlimit64", fromInit),
			refuse(unix.EPERM, "prlimit64", is32(1, unix.RLIMIT_LOCKS)),
			refuse(unix.EPERM, "prlimit64", is32(1, unix.RLIMIT_NPROC)),
			allow("prlimit64", is32(0, 0)), refuse(unix.EPERM, "prlimit64"),
			refuse(unix.EPERM, "setrlimit", is32(0, unix.RLIMIT_LOCKS)),
			refuse(unix.EPERM, "setrlimit", is32(0, unix.RLIMIT_NPROC)),

			// Some families, such as vsock, reach past a network namespace.
			allow("socketpair", is32(0, unix.AF_UNIX)), refuse(unix.EAFNOSUPPORT, "socketpair"),
			allow("socket", is32(0, unix.AF_UNIX)),
			allow("socket", is32(0, unix.AF_NETLINK), is32(2, unix.NETLINK_ROUTE)), // getifaddrs
		},
	)
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		stream, datagram := test{1, socketType, unix.SOCK_STREAM}, test{1, socketType, unix.SOCK_DGRAM}
		rules = append(rules,
			allow("socket", is32(0, family), stream, is32(2, 0)),
			allow("socket", is32(0, family), stream, is32(2, unix.IPPROTO_TCP)),
			allow("socket", is32(0, family), datagram, is32(2, 0)),
			allow("socket", is32(0, family), datagram, is32(2, unix.IPPROTO_UDP)),
			refuse(unix.EPROTONOSUPPORT, "socket", is32(0, family)))
	}
	rules = append(rules, refuse(unix.EAFNOSUPPORT, "socket"))
	return slices.DeleteFunc(rules, func(r rule) bool { return a.numbers[r.call] == absent })
}
