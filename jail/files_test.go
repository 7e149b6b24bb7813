package jail_test

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/cellblock-run/cellblock/jail"
)

func TestFilesGoInAndOut(t *testing.T) {
	t.Parallel()
	dir := folder(t, "single", "rw/old")
	j, ctx := open(t, jail.Policy{ReadWrite: []string{dir + "/rw", dir + "/single"}, Limits: jail.Limits{TmpBytes: 1 << 20}}), t.Context()
	runIn(t, j, sh("ln -s target link"))
	for _, name := range []string{"a/b/c", "/dev/shm/d", "link", dir + "/single", dir + "/rw/old", dir + "/rw/new/e"} {
		ok(t, j.WriteFile(ctx, name, strings.NewReader("#!/bin/sh\necho hi"), 0o757))
		runIn(t, j, sh(`case $1 in /*) "$1";; *) "./$1";; esac`, name)).prints(t, "hi")
		for _, most := range []int64{17, math.MaxInt64} {
			if data, mode, err := j.ReadFile(ctx, name, most); string(data) != "#!/bin/sh\necho hi" || mode != 0o757 {
				t.Errorf("%s: got %q, %v, %v", name, data, mode, err)
			}
		}
		if data, _, err := j.ReadFile(ctx, name, 16); data != nil || !errors.Is(err, jail.ErrTooLarge) {
			t.Errorf("%s: got %q, %v", name, data, err)
		}
	}
	for want, content := range map[error]io.Reader{
		syscall.ENOSPC:    strings.NewReader(strings.Repeat("x", 2<<20)),
		iotest.ErrTimeout: iotest.TimeoutReader(strings.NewReader("half")),
	} {
		if err := j.WriteFile(ctx, "a/b/c", content, 0o600); !errors.Is(err, want) || strings.Contains(err.Error(), "partial") {
			t.Errorf("got %v, want %v", err, want)
		}
		runIn(t, j, sh("ls -A a/b; a/b/c")).prints(t, "c\nhi")
	}
}

func TestFilePathsCannotLeaveTheJail(t *testing.T) {
	t.Parallel()
	dir := folder(t, "secret", "ro/a", "rw/b")
	j, ctx := open(t, jail.Policy{ReadOnly: []string{dir + "/ro"}, ReadWrite: []string{dir + "/rw"}}), t.Context()
	runIn(t, j, sh(`mkfifo fifo; ln -s /proc/self/exe exe; ln -s "$1/secret" "$1/rw/link"`, dir)).prints(t, "")
	for name, want := range map[string]error{
		dir + "/secret": fs.ErrNotExist, dir + "/rw/link": fs.ErrNotExist, "../../../.." + dir + "/rw/../secret": fs.ErrNotExist,
		"fifo": jail.ErrNotRegular, "/dev/zero": jail.ErrNotRegular, "/tmp": jail.ErrNotRegular, "/proc/self/maps": jail.ErrNotRegular,
		"exe": syscall.ELOOP, "/proc/self/fd/3": syscall.ELOOP, "/proc/self/root/etc/passwd": syscall.ELOOP, "a\x00": fs.ErrInvalid,
	} {
		if data, _, err := j.ReadFile(ctx, name, 1<<30); !errors.Is(err, want) {
			t.Errorf("read %q: got %.20q, %v; want %v", name, data, err, want)
		}
	}
	for _, name := range []string{dir + "/ro/a", dir + "/ro/new", "/usr/new", "/new/a", "fifo", "exe", "/dev/null", "/tmp", "a/", "/proc/self/comm", "/proc/self/cwd/a"} {
		if err := j.WriteFile(ctx, name, strings.NewReader("x"), 0o644); err == nil {
			t.Errorf("%s was written", name)
		}
	}
	if err := j.WriteFile(ctx, dir+"/rw/b", strings.NewReader("x"), 0o755|fs.ModeSetuid); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("got %v for a set-id mode", err)
	}
	// The link's target may be a place in the jail's own /tmp, but it is not the host's file.
	_ = j.WriteFile(ctx, dir+"/rw/link", strings.NewReader("x"), 0o644)
	if got := must(os.ReadFile(dir + "/secret")); string(got) != "secret" {
		t.Errorf("the host's file holds %q", got)
	}
}
