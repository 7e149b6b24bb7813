package jail

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/jail/spawn"
	"github.com/cellblock-run/cellblock/internal/shared/procfs"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// checkConfinement holds the kernel's view of the worker against the plan.
func (w *Worker) checkConfinement() error {
	threads, err := w.proc.Threads()
	if err != nil {
		return err
	}
	for _, thread := range threads {
		if err := w.checkThread(thread); err != nil {
			return err
		}
	}
	if err := w.plan.Rlimits().Check(w.Pid()); err != nil {
		return err
	}
	if err := w.checkNamespaces(); err != nil {
		return err
	}
	// The watchdog reads this file from now on.
	if _, err := w.process.ReadStatus(); err != nil {
		return err
	}
	return w.checkDescriptors()
}

func (w *Worker) checkThread(thread procfs.Dir) error {
	status, err := thread.Status()
	if err != nil {
		return err
	}
	const none = "0000000000000000"
	want := [][2]string{{"NoNewPrivs", "1"}, {"Seccomp", "2"}, {"CapPrm", none}, {"CapEff", none}}
	// In a container every process has a filter, so the worker must have one more.
	if status.Field("Seccomp_filters") != "" {
		want = append(want, [2]string{"Seccomp_filters", strconv.FormatInt(w.launcher.spawner.Host.Filters+1, 10)})
	}
	if w.plan.User != 0 {
		ids := strings.Join(slices.Repeat([]string{strconv.Itoa(w.plan.User)}, 4), "\t")
		want = append(want, [2]string{"Uid", ids}, [2]string{"Gid", ids})
	}
	for _, field := range want {
		if got := status.Field(field[0]); got != field[1] {
			return fmt.Errorf("%s is %q in %s, want %q", field[0], got, thread.Path("status"), field[1])
		}
	}
	return nil
}

// hidden reports an error that comes of the worker's change of user: to follow
// its links in /proc then takes CAP_SYS_PTRACE, which containers seldom give.
func (w *Worker) hidden(err error) bool {
	return w.plan.User != 0 && errors.Is(err, fs.ErrPermission)
}

func (w *Worker) checkNamespaces() error {
	for _, ns := range spawn.Namespaces {
		if w.process.Refused[ns.Flag] != nil {
			continue
		}
		theirs, err := os.Readlink(w.proc.Path("ns/" + ns.Name))
		if err != nil && !w.hidden(err) {
			return err
		}
		if ours, _ := os.Readlink(procfs.Self.Path("ns/" + ns.Name)); err == nil && ours == theirs {
			return fmt.Errorf("it shares the supervisor's %s namespace", ns.Name)
		}
	}
	return nil
}

// checkDescriptors allows the inherited five and the two of Go's poller.
func (w *Worker) checkDescriptors() error {
	inherited := [wire.FeedFD + 1]string{os.DevNull, "pipe:", "pipe:", "socket:", "pipe:"}
	names, err := w.proc.List("fd")
	if err != nil && !w.hidden(err) {
		return err
	}
	for _, name := range names {
		target, err := os.Readlink(w.proc.Path("fd/" + name))
		if w.hidden(err) {
			continue
		} else if err != nil {
			return err
		}
		allowed := target == "anon_inode:[eventpoll]" || target == "anon_inode:[eventfd]"
		if fd, _ := strconv.Atoi(name); fd < len(inherited) {
			allowed = strings.HasPrefix(target, inherited[fd])
		}
		if !allowed {
			return fmt.Errorf("it holds descriptor %s, open on %s", name, target)
		}
	}
	if most := len(inherited) + 2; len(names) > most {
		return fmt.Errorf("it holds %d descriptors, want at most %d", len(names), most)
	}
	return nil
}

// checkSealed relies on the kernel giving root the /proc files of a process that
// is not dumpable. For a worker that stays root, that shows nothing.
func (w *Worker) checkSealed() error {
	user := cmp.Or(w.plan.User, os.Geteuid())
	var file unix.Stat_t
	if err := unix.Stat(w.proc.Path("status"), &file); err != nil {
		return err
	}
	// Where root has no id in our own namespace, it shows as nobody.
	const overflowID = 65534
	ambiguous := user == 0 || user == overflowID && w.plan.User == 0
	if !ambiguous && int(file.Uid) == user {
		return errors.New("it is still dumpable")
	}
	return nil
}

// invisible reports whether /proc keeps a live worker from us, as hidepid does with
// one that we may not trace.
func (w *Worker) invisible() bool {
	_, err := os.Stat(w.proc.Path("status"))
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}
