package jail_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/jail"
)

func TestAJailShowsOnlyTheSystem(t *testing.T) {
	t.Parallel()
	j := open(t, jail.Policy{})
	for _, name := range strings.Fields(runIn(t, j, sh("ls -A /")).output) {
		if !slices.Contains(strings.Fields("bin dev etc lib lib32 lib64 libx32 nix proc sbin tmp usr"), name) {
			t.Errorf("it has /%s", name)
		}
	}
	runIn(t, j, sh("echo $(ls -A /dev) $(ls -A /tmp /dev/shm)")).prints(t, "fd full null ptmx pts random shm stderr stdin stdout tty urandom zero /dev/shm: /tmp:")
	runIn(t, j, sh(`set /proc/[0-9]*; test "$*" = /proc/$$ && echo alone`)).prints(t, "alone")
	runIn(t, j, sh(`for f in /etc/shadow /etc/ssl/private /etc/resolv.conf /proc/cmdline /proc/keys /dev/tty; do (: <$f) 2>/dev/null && echo $f; done
		for f in /f /etc/f /usr/f /dev/f /etc/passwd /proc/self/oom_score_adj /proc/sys/kernel/hostname; do (: >>$f) 2>/dev/null && echo $f; done; :`)).prints(t, "")
}

func TestGrantsMeanThosePaths(t *testing.T) {
	t.Parallel()
	dir := folder(t, "secret", "ro/a", "ro/rw/b", "rw/c", "rw/deep/ro/d", "one file", "two")
	ok(t, os.Symlink(dir+"/secret", dir+"/rw/absolute"))
	ok(t, os.Symlink("../secret", dir+"/rw/relative"))
	policy := jail.Policy{ReadOnly: []string{dir + "/rw/deep/ro", dir + "/ro/", dir + "/two"}, ReadWrite: []string{dir + "/ro/rw", dir + "/rw", dir + "/one file"}}
	j := open(t, policy)
	runIn(t, j, sh(`cd "$1"; exec 2>/dev/null
		for f in secret rw/absolute rw/relative ro/../secret ro/a ro/rw/b rw/c rw/deep/ro/d "one file" two; do cat "$f" && printf , && printf + >>"$f" && printf w; done
		mv rw/deep rw/aside && echo moved; mv rw/deep/ro rw/deep/aside && echo moved; ln ro/a rw/link && echo linked; chmod 777 ro/a && echo changed
		mkdir rw/new && echo made >rw/new/e && mv rw/c rw/moved`, dir)).prints(t, "ro/a,ro/rw/b,wrw/c,wrw/deep/ro/d,one file,wtwo,")
	for name, want := range map[string]string{"ro/a": "ro/a", "ro/rw/b": "ro/rw/b+", "one file": "one file+", "rw/moved": "rw/c+", "rw/new/e": "made\n"} {
		if got := must(os.ReadFile(dir + "/" + name)); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if owner := must(os.Stat(dir + "/rw/new/e")).Sys().(*syscall.Stat_t).Uid; int(owner) != os.Geteuid() {
		t.Errorf("a new file belongs to %d", owner)
	}
	if got := j.InForce(); !slices.Equal(got.ReadWrite, policy.ReadWrite) || got.ReadOnly[1] != dir+"/ro" || got.UID == 0 {
		t.Errorf("got %+v", got)
	}
}

func TestTheHostsTmpCanBeGranted(t *testing.T) {
	t.Parallel()
	file := must(os.CreateTemp("/tmp", "jail"))
	defer os.Remove(file.Name())
	ok(t, errors.Join(file.Chmod(0o666), file.Close()))
	script := sh(`cat "$1" && { (echo >>"$1") 2>/dev/null || echo read-only; }`, file.Name())
	run(t, jail.Policy{ReadOnly: []string{"/tmp"}}, script).prints(t, "read-only")
	run(t, jail.Policy{ReadWrite: []string{"/tmp"}}, script).prints(t, "")
}

func TestBadPoliciesAreRefused(t *testing.T) {
	t.Parallel()
	dir := folder(t, "private/sub/key", "work/out/a")
	ok(t, syscall.Mkfifo(dir+"/fifo", 0o600))
	// An earlier jail leaves a link where a later one's grant will be.
	run(t, jail.Policy{ReadWrite: []string{dir + "/work"}}, sh(`cd "$1/work" && rm -r out && ln -s ../private out`, dir)).prints(t, "")
	ro := func(path string) jail.Policy { return jail.Policy{ReadOnly: []string{path}} }
	for words, policy := range map[string]jail.Policy{
		"if you mean " + dir + "/private,":     ro(dir + "/work/out"),
		"if you mean " + dir + "/private/sub,": ro(dir + "/work/out/sub"),
		"no such file":                         ro(dir + "/absent"),
		"neither a folder":                     ro(dir + "/fifo"),
		"a root of its own":                    ro("/usr/.."),
		"a /proc and":                          ro("/proc/1"),
		"not a path":                           ro(""),
		"choose one":                           {ReadOnly: []string{dir}, ReadWrite: []string{dir + "/"}},
		"negative":                             {Limits: jail.Limits{MemoryBytes: -1}},
		"host":                                 {AllowHosts: []string{""}},
	} {
		if _, err := jail.Open(t.Context(), policy); !errors.Is(err, jail.ErrPolicy) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestAGrantThatIsSwappedForALinkIsNeverFollowed(t *testing.T) {
	t.Parallel()
	dir := folder(t, "private/f", "work/out/f")
	ok(t, os.Symlink("../private", dir+"/work/link"))
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-done:
				return
			default:
				_ = unix.Renameat2(unix.AT_FDCWD, dir+"/work/out", unix.AT_FDCWD, dir+"/work/link", unix.RENAME_EXCHANGE)
			}
		}
	}()
	defer func() { close(done); <-stopped }()
	for range 30 {
		if j, err := jail.Open(t.Context(), jail.Policy{ReadOnly: []string{dir + "/work/out"}}); err == nil {
			data, _, err := j.ReadFile(t.Context(), dir+"/work/out/f", 100)
			if j.Close(); string(data) != "work/out/f" {
				t.Fatalf("got %q, %v", data, err)
			}
		} else if !errors.Is(err, jail.ErrPolicy) {
			t.Fatalf("got %v, want the policy blamed", err)
		}
	}
}

func TestAJailHasNoneOfRootsRights(t *testing.T) {
	t.Parallel()
	dir := folder(t, "f")
	runPython(t, jail.Policy{ReadOnly: []string{"/etc"}, ReadWrite: []string{dir}}, `
import os, sys
os.chdir(sys.argv[1])
for i, attempt in enumerate([lambda: open("/etc/shadow"), lambda: os.chmod("f", 0o4755), lambda: os.chmod("f", 0o2755),
        lambda: os.open("g", os.O_CREAT, 0o4755), lambda: os.open(".", os.O_TMPFILE | os.O_RDWR, 0o4755), lambda: os.mknod("h", 0o104755),
        lambda: os.mknod("i", 0o20600, os.makedev(1, 3)), lambda: os.setuid(0), lambda: os.chown("f", 4000, -1),
        lambda: os.setxattr("f", "security.capability", bytes([0, 0, 0, 2] + [1] * 16))]):
    try: attempt(); print("allowed", i)
    except OSError: pass
os.chmod("f", 0o755)`, dir).prints(t, "")
	if entries := must(os.ReadDir(dir)); len(entries) != 1 || must(entries[0].Info()).Mode() != 0o755 {
		t.Errorf("got %v", entries)
	}
}

func TestRootCanGrantAnotherUsersFolder(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	dir := folder(t, "roots")
	ok(t, os.Chown(dir, 4321, 4322))
	run(t, jail.Policy{ReadWrite: []string{dir}}, sh(`cd "$1"; : >new; ! cat roots 2>/dev/null`, dir)).prints(t, "")
	if stat := must(os.Stat(dir + "/new")).Sys().(*syscall.Stat_t); stat.Uid != 4321 || stat.Gid != 4322 {
		t.Errorf("a new file belongs to %d:%d", stat.Uid, stat.Gid)
	}
}

func TestAJailReachesNoSocketOfTheHosts(t *testing.T) {
	t.Parallel()
	dir := must(os.MkdirTemp("/var/tmp", "jail"))
	defer os.RemoveAll(dir)
	abstract := newMark()
	tcp, hidden, named := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("unix", "@"+abstract)), must(net.Listen("unix", dir+"/s"))
	defer func() { tcp.Close(); hidden.Close(); named.Close() }()
	ok(t, syscall.Mkfifo(dir+"/fifo", 0o600))
	var want []string // what this kernel can't refuse
	if landlockABI() < 9 {
		want = append(want, "named")
	}
	if landlockABI() < 1 {
		want = append(want, "fifo")
	}
	runPython(t, jail.Policy{ReadOnly: []string{dir}}, `
import os, socket, sys
unix = lambda address: socket.socket(socket.AF_UNIX).connect(address)
for name, attempt in dict(tcp=lambda: socket.create_connection(("127.0.0.1", sys.argv[1])), abstract=lambda: unix("\0" + sys.argv[2]),
        named=lambda: unix(sys.argv[3] + "/s"), fifo=lambda: os.open(sys.argv[3] + "/fifo", os.O_RDWR)).items():
    try: attempt(); print(name)
    except OSError: pass
`, fmt.Sprint(tcp.Addr().(*net.TCPAddr).Port), abstract, dir).prints(t, strings.Join(want, "\n"))
}

func TestAJailReachesAllowedHostsThroughItsProxy(t *testing.T) {
	t.Parallel()
	handler := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "served") })
	allowed, other := httptest.NewServer(handler), httptest.NewServer(handler)
	defer allowed.Close()
	defer other.Close()
	got := runPython(t, jail.Policy{AllowHosts: []string{allowed.Listener.Addr().String()}}, `
import sys, urllib.request
for url in sys.argv[1:]:
    try: print(urllib.request.urlopen(url).read().decode())
    except urllib.error.HTTPError as e: print(e.code)`, allowed.URL, other.URL)
	if got.prints(t, "served\n403"); len(got.Refused) != 1 || got.Refused[0].Host != other.Listener.Addr().String() {
		t.Errorf("got %+v", got.Refused)
	}
}

func TestAProgramCannotReachInit(t *testing.T) {
	t.Parallel()
	policy, c := python(jail.Policy{}, `
import os, resource
for pid in range(1, os.getpid()): # init, and its threads
    for signal in range(1, 65):
        try: os.kill(pid, signal)
        except OSError: pass
    for attempt in [lambda: os.listdir(f"/proc/{pid}/fd"), lambda: open(f"/proc/{pid}/exe"), lambda: open(f"/proc/{pid}/mem"),
            lambda: resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, 0))]:
        try: attempt(); print("allowed", pid)
        except OSError: pass`)
	j := open(t, policy)
	runIn(t, j, c).prints(t, "")
	runIn(t, j, sh("echo still")).prints(t, "still")

	// The kernel reads a script's first line while its process is still a copy of init.
	ok(t, j.WriteFile(t.Context(), "script", strings.NewReader("#!/proc/self/exe "+showSelf+"\n"), 0o755))
	if script := (jail.Command{Argv: []string{"./script"}}); landlockABI() == 0 {
		runIn(t, j, script).prints(t, "/memfd:cellblock-jail (deleted)")
	} else if _, err := j.Start(t.Context(), script); !errors.Is(err, jail.ErrNotExecutable) {
		t.Errorf("got %v, want the host's executable refused", err)
	}
}

func TestOtherABIsAreRefused(t *testing.T) {
	t.Parallel()
	if runtime.GOARCH != "amd64" {
		t.Skip("the program is for amd64")
	}
	c := sh(`cc -x c - && exec ./a.out`)
	c.Stdin = strings.NewReader(`#include <unistd.h>
		int main(void) { long r = 20; if (syscall(39 | 1 << 30) != -1) return 1; __asm__ volatile("int $0x80" : "+a"(r)); return 2; }`)
	// A kernel without i386 calls gives SIGSEGV.
	if got := run(t, jail.Policy{}, c); got.Outcome.Signal != "SIGSYS" && got.Outcome.Signal != "SIGSEGV" {
		t.Errorf("got %+v", got)
	}
}
