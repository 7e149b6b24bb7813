package setup

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/jail/pid1"
	"github.com/cellblock-run/cellblock/internal/host/jail/spawn"
	"github.com/cellblock-run/cellblock/internal/shared/procfs"
	"github.com/cellblock-run/cellblock/rlimit"
)

// check holds the kernel's view of init, which every program inherits, against the plan.
func (j *Jail) check(h spawn.Host, limits rlimit.Set, mounts map[string]access, grants []*grant) error {
	proc := procfs.Of(j.Init.Pid)
	for _, ns := range spawn.JailNamespaces {
		theirs, err := os.Readlink(proc.Path("ns/" + ns.Name))
		if err != nil {
			return err
		}
		if ours, _ := os.Readlink(procfs.Self.Path("ns/" + ns.Name)); ours == theirs {
			return fmt.Errorf("it shares the supervisor's %s namespace", ns.Name)
		}
	}
	if err := j.checkThreads(proc, h); err != nil {
		return err
	}
	if err := limits.Check(j.Init.Pid); err != nil {
		return err
	}
	if err := checkDescriptors(proc); err != nil {
		return err
	}
	table, err := os.ReadFile(proc.Path("mountinfo"))
	if err != nil {
		return err
	}
	if err := checkMounts(string(table), mounts); err != nil {
		return err
	}
	return checkGrants(proc, grants)
}

func (j *Jail) checkThreads(proc procfs.Dir, h spawn.Host) error {
	threads, err := proc.Threads()
	if err != nil {
		return err
	}
	const none = "0000000000000000"
	four := func(id int) string { return strings.Join(slices.Repeat([]string{strconv.Itoa(id)}, 4), "\t") }
	for _, thread := range threads {
		status, err := thread.Status()
		if err != nil {
			return err
		}
		want := [][2]string{{"NoNewPrivs", "1"}, {"Seccomp_filters", strconv.FormatInt(h.Filters+1, 10)}, {"Uid", four(j.UID)}, {"Gid", four(j.GID)}}
		if path.Base(string(thread)) == strconv.Itoa(j.Init.Pid) { // the one that starts programs
			want = append(want, [][2]string{{"CapPrm", none}, {"CapInh", none}, {"CapAmb", none}, {"CapBnd", none}}...)
		} else if !linksLibc {
			want = append(want, [2]string{"CapPrm", none})
		}
		for _, field := range want {
			if got := status.Field(field[0]); got != field[1] {
				return fmt.Errorf("%s is %q in %s, want %q", field[0], got, thread.Path("status"), field[1])
			}
		}
	}
	return nil
}

// checkDescriptors makes sure that none would be inherited but the standard streams, which are replaced.
func checkDescriptors(proc procfs.Dir) error {
	names, err := proc.List("fdinfo")
	if err != nil {
		return err
	}
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd < pid1.Socket {
			continue
		}
		info, err := proc.Read("fdinfo/" + name)
		if os.IsNotExist(err) { // one of those that it has just sent
			continue
		} else if err != nil {
			return err
		}
		if flags, _ := strconv.ParseUint(procfs.Status(info).Field("flags"), 8, 64); flags&unix.O_CLOEXEC == 0 {
			return fmt.Errorf("its descriptor %s would be inherited", name)
		}
	}
	return nil
}

// checkGrants makes sure that the jail sees the very files that were opened.
func checkGrants(proc procfs.Dir, grants []*grant) error {
	if len(grants) == 0 {
		return nil
	}
	root, err := os.OpenFile(proc.Path("root"), unix.O_PATH, 0)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, g := range grants {
		var stat unix.Stat_t
		fd, err := unix.Openat2(int(root.Fd()), g.path[1:], &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
		if err == nil {
			err = unix.Fstat(fd, &stat)
			unix.Close(fd)
		}
		if err != nil {
			return fmt.Errorf("%w: can't grant %s: %w", ErrPolicy, g.path, err)
		}
		if stat.Dev != g.stat.Dev || stat.Ino != g.stat.Ino {
			return fmt.Errorf("%w: can't grant %s: it was replaced while the jail was built", ErrPolicy, g.path)
		}
	}
	return nil
}
