package setup

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/jail/spawn"
	"github.com/cellblock-run/cellblock/internal/shared/procfs"
)

func TestTheCheckRefusesMountsThatDifferFromThePlan(t *testing.T) {
	planned := map[string]access{"/": readOnly, "/usr": readOnly, "/my work": writableFolder}
	const good = `1 0 0:1 / / ro,nosuid,nodev - tmpfs none rw
2 1 8:1 /usr /usr ro,nosuid,nodev - ext4 /dev/a rw
3 2 8:2 / /usr/local ro,nosuid,nodev,noatime - ext4 /dev/b rw
4 1 8:1 /my\040work /my\040work rw,nosuid,nodev - ext4 /dev/a rw
5 2 8:3 / /usr/local/covered rw - ext4 /dev/c rw
`
	if err := checkMounts(good, planned); err != nil {
		t.Fatal(err)
	}
	for want, change := range map[string][2]string{
		"covered is not":         {"5 2", "5 3"},
		"/usr/local is not ro":   {"local ro", "local rw"},
		"/my work is not nosuid": {"rw,nosuid", "rw"},
		"/usr is not nodev":      {"/usr ro,nosuid,nodev", "/usr ro,nosuid"},
		"/home, which was not":   {"3 2 8:2 / /usr/local", "3 1 8:2 / /home"},
		"ext4 at /, which":       {"tmpfs", "ext4"},
		"no mount at /usr":       {"/usr /usr ", "/usr /usr/lib "},
		"follows the host's":     {"noatime -", "noatime master:1 -"},
		"a /proc is mounted":     {"ext4 /dev/b", "proc proc"},
	} {
		if err := checkMounts(strings.Replace(good, change[0], change[1], 1), planned); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheCheckRefusesAProcessThatIsNotConfined(t *testing.T) {
	j := &Jail{Init: &spawn.Process{Pid: unix.Getpid()}}
	if err := j.check(spawn.Host{}, nil, nil, nil); err == nil || !strings.Contains(err.Error(), "shares the supervisor's user namespace") {
		t.Errorf("got %v", err)
	}
	if err := j.checkThreads(procfs.Self, spawn.Host{Filters: 100}); err == nil {
		t.Error("its threads passed")
	}
	leaked, err := unix.Open("/", unix.O_RDONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(leaked)
	if err := checkDescriptors(procfs.Self); err == nil || !strings.Contains(err.Error(), "would be inherited") {
		t.Errorf("got %v", err)
	}
}

func TestTheRemedyNamesTheSettingThatForbids(t *testing.T) {
	for _, setting := range []string{"kernel.apparmor_restrict_unprivileged_userns", "kernel.unprivileged_userns_clone"} {
		is := func(name, _ string) bool { return name == setting }
		for _, step := range []string{"", "make mounts private"} {
			if got := remedyGiven(is, step, unix.EACCES); !strings.Contains(got, setting) {
				t.Errorf("got %q, want %s", got, setting)
			}
		}
		if got := remedyGiven(is, "", unix.EMFILE); got != "" {
			t.Errorf("got %q for a shortage", got)
		}
	}
}
