package spawn

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/shared/procfs"
)

// JailNamespaces lists those of a program's jail, which must have them all.
var JailNamespaces = append(Namespaces[:len(Namespaces):len(Namespaces)],
	Namespace{"mnt", unix.CLONE_NEWNS}, Namespace{"uts", unix.CLONE_NEWUTS}, Namespace{"cgroup", unix.CLONE_NEWCGROUP})

// StartInit starts our own executable as the first process of a jail, with the capabilities
// that it needs to build one. Of the files, it has only Channel, which is its descriptor 3.
// Its ids are mapped by the time that this returns. A copy, if given, is run in the executable's place.
func (s *Spawner) StartInit(env []string, copied *os.File) (*Process, error) {
	var flags uintptr
	for _, ns := range JailNamespaces {
		flags |= ns.Flag
	}
	if s.Host.User != 0 {
		return s.startSelf(flags, env, copied, s.Host.uids, s.Host.gids)
	}
	only := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	return s.startSelf(flags, env, copied, only(os.Geteuid()), only(os.Getegid()))
}

// OwnerMap returns a user namespace for an id-mapped mount, through which the files
// of uid and gid belong to Host.User. It is for root. Env must make our executable wait.
func (s *Spawner) OwnerMap(env []string, uid, gid int) (*os.File, error) {
	p, err := s.startSelf(unix.CLONE_NEWUSER|unix.CLONE_NEWPID, env, nil, swap(s.Host.uids, uid, nobody), swap(s.Host.gids, gid, nobody))
	if err != nil {
		return nil, err
	}
	defer p.discard()
	return os.Open(procfs.Of(p.Pid).Path("ns/user"))
}

// swap makes two ids change places in an identity map.
func swap(identity []syscall.SysProcIDMap, a, b int) (ranges []syscall.SysProcIDMap) {
	if a == b {
		return identity
	}
	for _, r := range identity {
		from, end := r.HostID, r.HostID+r.Size
		for _, id := range []int{min(a, b), max(a, b)} {
			if from <= id && id < end {
				ranges = append(ranges, syscall.SysProcIDMap{ContainerID: from, HostID: from, Size: id - from},
					syscall.SysProcIDMap{ContainerID: id, HostID: a + b - id, Size: 1})
				from = id + 1
			}
		}
		ranges = append(ranges, syscall.SysProcIDMap{ContainerID: from, HostID: from, Size: end - from})
	}
	return slices.DeleteFunc(ranges, func(r syscall.SysProcIDMap) bool { return r.Size == 0 })
}

// CopySelf returns a copy of our executable that nobody can change.
func CopySelf() (*os.File, error) {
	self, err := os.Open(procfs.Self.Path("exe"))
	if err != nil {
		return nil, err
	}
	defer self.Close()
	const flags = unix.MFD_CLOEXEC | unix.MFD_ALLOW_SEALING
	fd, err := unix.MemfdCreate("cellblock-jail", flags|unix.MFD_EXEC)
	if errors.Is(err, unix.EINVAL) { // before Linux 6.3
		fd, err = unix.MemfdCreate("cellblock-jail", flags)
	}
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	copied := os.NewFile(uintptr(fd), "copy of the executable")
	if _, err = io.Copy(copied, self); err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_SEAL|unix.F_SEAL_SHRINK|unix.F_SEAL_GROW|unix.F_SEAL_WRITE)
	}
	if err != nil {
		copied.Close()
		return nil, err
	}
	return copied, nil
}

// RootInName reports whether our user 0 stands for an ordinary user outside, as under `unshare -r`.
func RootInName() bool {
	text, _ := procfs.Self.Read("uid_map")
	fields := strings.Fields(string(text))
	return len(fields) == 3 && fields[1] != "0" && fields[2] == "1"
}

func (s *Spawner) startSelf(flags uintptr, env []string, copied *os.File, uids, gids []syscall.SysProcIDMap) (*Process, error) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: os.DevNull, Err: err}
	}
	defer unix.Close(null)
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	defer unix.Close(pair[1])
	err = unix.SetNonblock(pair[0], true)
	p := &Process{Channel: os.NewFile(uintptr(pair[0]), "init")}
	path, files := procfs.Self.Path("exe"), []uintptr{uintptr(null), uintptr(null), uintptr(null), uintptr(pair[1])}
	if copied != nil {
		path, files = procfs.Self.Path("fd/4"), append(files, copied.Fd())
	}
	if err == nil {
		err = s.onHeldThread(func() (err error) {
			p.Pid, err = syscall.ForkExec(path, []string{"cellblock-jail"}, &syscall.ProcAttr{
				Dir: "/", Env: env, Files: files,
				// In a session of its own, it has no terminal.
				Sys: &syscall.SysProcAttr{Cloneflags: flags | shareMemory, Pdeathsig: unix.SIGKILL, Setsid: true, AmbientCaps: []uintptr{
					unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP, unix.CAP_DAC_OVERRIDE, unix.CAP_CHOWN, unix.CAP_SETGID, unix.CAP_SETUID,
				}},
			})
			return os.NewSyscallError("create namespaces", err)
		})
	}
	if err != nil {
		p.closeFiles()
		return nil, err
	}
	if s.Host.User == 0 {
		err = writeEntry(p.Pid, "setgroups", []byte("deny"))
	}
	if err = errors.Join(err, writeMap(p.Pid, "gid_map", gids)); err == nil {
		err = writeMap(p.Pid, "uid_map", uids)
	}
	if err != nil {
		p.discard()
		return nil, os.NewSyscallError("map ids", err)
	}
	// When the host runs out of memory, the jail's processes go first. Only that choice depends on it.
	_ = writeEntry(p.Pid, "oom_score_adj", []byte("1000"))
	return p, nil
}
