package spawn

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/shared/procfs"
)

// shareMemory has a child borrow our memory until its exec, while the forking thread waits.
// For a user namespace Go would copy our page tables, and each page would fault again.
const shareMemory = unix.CLONE_VM | unix.CLONE_VFORK

func (s *Spawner) forkWith(flags uintptr, c Command, files []uintptr) (pid int, err error) {
	// In a group of its own, a worker does not get the terminal's Ctrl-C.
	sys := syscall.SysProcAttr{Cloneflags: flags, Pdeathsig: unix.SIGKILL, Setpgid: true}
	userNamespace := flags&unix.CLONE_NEWUSER != 0
	argv := append([]string{c.Path}, c.Args(userNamespace)...)
	exec := func(sys syscall.SysProcAttr) (int, error) {
		return syscall.ForkExec(c.Path, argv, &syscall.ProcAttr{Dir: "/", Env: c.Env, Files: files, Sys: &sys})
	}
	if !userNamespace || s.Host.User == 0 {
		sys.Cloneflags |= shareMemory // a worker that keeps our user needs no ids mapped
		pid, err = exec(sys)
	} else if pid, err = s.Host.execThenMap(sys, exec); err != nil {
		// To reach a program in another user's private folder, the ids must be mapped first.
		sys.UidMappings, sys.GidMappings, sys.GidMappingsEnableSetgroups = s.Host.uids, s.Host.gids, s.Host.setgroups
		pid, err = exec(sys)
	}
	if errors.Is(err, unix.EBADF) {
		err = unix.EMFILE // the child moves descriptors above the highest, which was the last allowed
	}
	if err != nil {
		return 0, &os.PathError{Op: "start", Path: c.Path, Err: err}
	}
	return pid, nil
}

// execThenMap maps the ids of root's worker once it runs, so that it too can share our memory.
// The worker waits for that, in confine.AwaitIDs. At its exec it is not yet root in its
// namespace, so it keeps only the capabilities that it needs to load and to change user.
func (h Host) execThenMap(sys syscall.SysProcAttr, exec func(syscall.SysProcAttr) (int, error)) (int, error) {
	sys.Cloneflags |= shareMemory
	sys.AmbientCaps = []uintptr{unix.CAP_DAC_OVERRIDE, unix.CAP_SETGID, unix.CAP_SETUID}
	pid, err := exec(sys)
	if err != nil {
		return 0, err
	}
	if err := errors.Join(writeMap(pid, "uid_map", h.uids), writeMap(pid, "gid_map", h.gids)); err != nil {
		(&Process{Pid: pid}).discard()
		return 0, err
	}
	return pid, nil
}

func writeMap(pid int, file string, ranges []syscall.SysProcIDMap) error {
	var text []byte
	for _, r := range ranges {
		text = fmt.Appendln(text, r.ContainerID, r.HostID, r.Size)
	}
	return writeEntry(pid, file, text)
}

func writeEntry(pid int, file string, text []byte) error {
	fd, err := unix.Open(procfs.Of(pid).Path(file), unix.O_WRONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	_, err = unix.Write(fd, text)
	return err
}
