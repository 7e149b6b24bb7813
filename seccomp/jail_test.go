package seccomp

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

const testKey = 0x1122334455667788

func eachJailFilter(t *testing.T, test func(*testing.T, filter)) {
	eachFilter(t, func(t *testing.T, f filter) {
		if f.libc {
			return // the jail's table is the same
		}
		f.arch = withJailNumbers(map[uint32]arch{unix.AUDIT_ARCH_X86_64: amd64(), unix.AUDIT_ARCH_AARCH64: arm64()}[f.audit])
		var err error
		if f.vm, err = bpf.NewVM(compileWide(f.arch, jailPolicy(f.arch, testKey))); err != nil {
			t.Fatal(err)
		}
		test(t, f)
	})
}

func fails(errno unix.Errno) uint32 { return unix.SECCOMP_RET_ERRNO | uint32(errno) }

// This list is apart from the policy so that widening it takes two edits.
func TestAJailRefusesJustTheseCalls(t *testing.T) {
	refused := strings.Fields(`acct add_key bpf chroot clone3 delete_module fanotify_init finit_module fsconfig fsmount fsopen fspick
		init_module io_uring_enter io_uring_register io_uring_setup ioperm iopl kcmp kexec_file_load kexec_load keyctl memfd_create memfd_secret
		migrate_pages modify_ldt mount mount_setattr move_mount move_pages msgget open_by_handle_at open_tree openat2 perf_event_open
		pidfd_getfd pivot_root process_madvise process_vm_readv process_vm_writev ptrace quotactl quotactl_fd reboot request_key semget
		sendfile setns socket socketpair splice swapoff swapon syslog tee umount2 uprobe uretprobe uselib userfaultfd vhangup vmsplice`)
	eachJailFilter(t, func(t *testing.T, f filter) {
		for call, number := range f.numbers {
			if want, known := f.known[call]; known && number != want || !known && number != absent {
				t.Errorf("%s: got %d, want %d", call, number, want)
			}
		}
		for call, number := range f.known {
			want := !slices.Contains(refused, call) && number <= f.known["mseal"]
			if got := f.run(f.audit, number); (got == allowed) != want || got == killed {
				t.Errorf("%s: got %#x, want it allowed: %t", call, got, want)
			}
			const x32 = 1 << 30
			if f.run(f.audit, number|x32) != fails(unix.ENOSYS) || f.run(unix.AUDIT_ARCH_I386, number) != killed || f.run(unix.AUDIT_ARCH_ARM, number) != killed {
				t.Errorf("call %d of another ABI runs", number)
			}
		}
		for _, unknown := range []uint32{400, 423, 463, 512, 1<<32 - 1} {
			if got := f.run(f.audit, unknown); got != fails(unix.ENOSYS) {
				t.Errorf("call %d: got %#x", unknown, got)
			}
		}
	})
}

func TestAJailsArgumentsAreNarrowed(t *testing.T) {
	eachJailFilter(t, func(t *testing.T, f filter) {
		const high, pointer = 1 << 32, 1 << 40
		check := func(want uint32, call string, args ...uint64) {
			if number, ok := f.known[call]; ok && f.run(f.audit, number, args...) != want {
				t.Errorf("%s%#x: got %#x, want %#x", call, args, f.run(f.audit, number, args...), want)
			}
		}
		denied := fails(unix.EPERM)
		check(allowed, "clone", pthread)
		check(allowed, "unshare", unix.CLONE_FS)
		check(denied, "unshare", unix.CLONE_NEWTIME)
		for _, flag := range []uint64{unix.CLONE_NEWUSER, unix.CLONE_NEWNS, unix.CLONE_NEWPID, unix.CLONE_NEWNET, unix.CLONE_NEWIPC, unix.CLONE_NEWUTS, unix.CLONE_NEWCGROUP} {
			check(denied, "clone", flag|uint64(unix.SIGCHLD))
			check(denied, "unshare", flag)
		}
		check(denied, "clone", pthread&^unix.CLONE_FILES)
		check(denied, "unshare", unix.CLONE_FILES)
		check(fails(unix.EINVAL), "close_range", 3, 9, unix.CLOSE_RANGE_UNSHARE|unix.CLOSE_RANGE_CLOEXEC)
		check(allowed, "close_range", 3, 9, unix.CLOSE_RANGE_CLOEXEC)
		check(unix.SECCOMP_RET_USER_NOTIF, "mmap", 0, 1, unix.PROT_READ, unix.MAP_SHARED|unix.MAP_ANONYMOUS|unix.MAP_POPULATE|high)
		check(allowed, "mmap", 0, 1, unix.PROT_READ, unix.MAP_SHARED)
		check(allowed, "mmap", 0, 1, unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
		check(fails(0), "setsockopt", 0, unix.SOL_SOCKET|high, unix.SO_SNDBUF|high)
		check(fails(0), "setsockopt", 0, unix.SOL_SOCKET, unix.SO_RCVBUF)
		check(allowed, "setsockopt", 0, unix.SOL_SOCKET, unix.SO_REUSEADDR)
		check(allowed, "ioctl", 0, unix.TCGETS)
		for _, request := range []uint64{unix.TIOCSTI, unix.TIOCLINUX, unix.TIOCCONS, unix.TIOCSETD} {
			check(denied, "ioctl", 0, request)
			check(denied, "ioctl", 0, request|high)
		}
		for mode, want := range map[uint64]uint32{0o1777: allowed, 0o4755: denied, 0o2755: denied} {
			for call, before := range map[string][]uint64{
				"chmod": {0}, "fchmod": {0}, "creat": {0}, "mknod": {0}, "fchmodat": {0, 0}, "fchmodat2": {0, 0}, "mknodat": {0, 0},
				"open": {0, unix.O_CREAT}, "openat": {0, 0, unix.O_TMPFILE},
			} {
				check(want, call, append(before, mode)...)
			}
			check(allowed, "openat", 0, 0, unix.O_DIRECTORY, mode)
		}
		check(allowed, "prlimit64", 1, unix.RLIMIT_LOCKS)
		check(allowed, "prlimit64", 0, unix.RLIMIT_STACK, pointer)
		check(denied, "prlimit64", 1, unix.RLIMIT_STACK, pointer)
		for _, resource := range []uint64{unix.RLIMIT_LOCKS, unix.RLIMIT_NPROC, unix.RLIMIT_LOCKS | high} {
			check(denied, "setrlimit", resource)
			check(denied, "prlimit64", 0, resource, pointer, 0, 0, testKey^high)
			check(allowed, "prlimit64", 0, resource, pointer, 0, 0, testKey)
		}
		check(allowed, "socket", unix.AF_INET6, unix.SOCK_STREAM|unix.SOCK_CLOEXEC)
		check(allowed, "socket", unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_ROUTE)
		check(fails(unix.EPROTONOSUPPORT), "socket", unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_SCTP)
		check(fails(unix.EPROTONOSUPPORT), "socket", unix.AF_INET, unix.SOCK_SEQPACKET)
		check(fails(unix.EAFNOSUPPORT), "socket", unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_NETFILTER)
		for _, family := range []uint64{unix.AF_VSOCK, unix.AF_PACKET, unix.AF_ALG, unix.AF_TIPC, unix.AF_BLUETOOTH} {
			check(fails(unix.EAFNOSUPPORT), "socket", family, unix.SOCK_STREAM)
			check(fails(unix.EAFNOSUPPORT), "socketpair", family, unix.SOCK_STREAM)
		}
	})
}
