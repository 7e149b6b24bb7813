package jail_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/jail"
)

func TestTimeAndCPUAreBoundedForTheWholeJail(t *testing.T) {
	t.Parallel()
	run(t, jail.Policy{Limits: jail.Limits{Time: 50 * time.Millisecond}}, sh("trap '' TERM; sleep 100")).killedFor(t, jail.KilledDeadline)
	cpu := jail.Policy{Limits: jail.Limits{CPU: 100 * time.Millisecond}}
	for _, script := range []string{"(while :; do :; done &); sleep 100", "while :; do /bin/true; done"} {
		got := run(t, cpu, sh(script))
		if got.killedFor(t, jail.KilledCPU); got.Usage.CPUMs < 100 || got.Outcome.ExitCode() != 124 {
			t.Errorf("%s: got %+v", script, got.Result)
		}
	}
	idle := open(t, jail.Policy{Limits: jail.Limits{Time: time.Millisecond}})
	<-idle.Done()
	ran{Result: jail.Result{Outcome: idle.Outcome()}}.killedFor(t, jail.KilledDeadline)
}

const prelude = "import ctypes, mmap, os, socket, subprocess, threading, time\nM = 1 << 20\nlibc = ctypes.CDLL(None)\n"

func TestMemoryIsBoundedForTheWholeJail(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"one process":       `a = b"x" * (60 * M)`,
		"several together":  "os.fork(); os.fork()\n" + `a = b"x" * (16 * M)`,
		"a shared mapping":  "a = mmap.mmap(-1, 30 * M)\nfor i in range(30): a.write(b'x' * M)\nb = a[:]",
		"/tmp and /dev/shm": "for d in '/tmp', '/dev/shm': open(d + '/f', 'wb').write(b'x' * (16 * M))\n" + `a = b"x" * (20 * M)`,
		"detached System V segments": `libc.shmat.restype = ctypes.c_void_p
for i in range(15):
    a = ctypes.c_void_p(libc.shmat(libc.shmget(0, 4 * M, 0o600), None, 0)); ctypes.memset(a, 1, 4 * M); libc.shmdt(a)`,
		"a process whose first thread has ended": `def fill():
    while open("/proc/self/stat").read().split()[2] != "Z": time.sleep(0.001)
    a = b"x" * (60 * M); time.sleep(100)
threading.Thread(target=fill).start()
libc.syscall({"x86_64": 60, "aarch64": 93}[os.uname().machine], 0)`,
		"an undumpable process": "libc.prctl(4, 0)\n" + `a = b"x" * (60 * M)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := runPython(t, small, prelude+script+"\ntime.sleep(100)")
			if got.killedFor(t, jail.KilledMemory); got.Usage.PeakBytes <= 48<<20 {
				t.Errorf("got %+v", got.Usage)
			}
		})
	}
	t.Run("shared pages count once", func(t *testing.T) {
		t.Parallel()
		// The child of posix_spawn has its parent's memory while it waits to open the FIFO.
		runPython(t, small, prelude+`a = b"x" * (28 * M)
for i in range(3):
    if os.fork() == 0: time.sleep(0.3); os._exit(0)
for i in range(3): os.wait()
os.mkfifo("f"); subprocess.Popen("sleep 0.4; echo >f", shell=True)
os.posix_spawn("/bin/true", ["true"], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 0, "f", os.O_RDONLY, 0)])
print("lived")`).prints(t, "lived")
	})
}

func TestProcessesAreBoundedForTheWholeJail(t *testing.T) {
	t.Parallel()
	policy, c := python(jail.Policy{Limits: jail.Limits{Procs: 10}}, `
import os, resource, time
try: resource.setrlimit(resource.RLIMIT_NPROC, [resource.getrlimit(resource.RLIMIT_NPROC)[1]] * 2)
except ValueError: pass
n = 1
try:
    while n < 100:
        if os.fork() == 0: time.sleep(100)
        n += 1
except BlockingIOError: print(7 <= n <= 10 or n)`)
	j := open(t, policy)
	runIn(t, j, c).prints(t, "True")
	var err error
	for i := 0; err == nil && i < 5; i++ {
		_, err = j.Start(t.Context(), jail.Command{Argv: []string{"sleep", "100"}})
	}
	// Init lives through it, with all its garbage to collect.
	for i := 0; errors.Is(err, jail.ErrFull) && i < 300; i++ {
		_, err = j.Start(t.Context(), jail.Command{Argv: []string{"true", strings.Repeat("x", 50_000)}})
	}
	if !errors.Is(err, jail.ErrFull) {
		t.Errorf("got %v", err)
	}
	run(t, jail.Policy{Limits: jail.Limits{Procs: 1}}, sh("echo alone")).prints(t, "alone")
}

func TestOutputIsBoundedForTheWholeJail(t *testing.T) {
	t.Parallel()
	policy := jail.Policy{Limits: jail.Limits{OutputBytes: 1000}}
	run(t, policy, sh("printf %1000s x")).prints(t, "x")
	for _, script := range []string{"printf %1001s x", "yes"} {
		got := run(t, policy, sh(script))
		if got.killedFor(t, jail.KilledOutput); len(got.output) != 1000 {
			t.Errorf("%s: got %d bytes", script, len(got.output))
		}
	}
	j := open(t, policy)
	runIn(t, j, sh("printf %600s x")).prints(t, "x")
	runIn(t, j, sh("printf %600s x")).killedFor(t, jail.KilledOutput)
}

func TestTmpIsBounded(t *testing.T) {
	t.Parallel()
	got := run(t, jail.Policy{Limits: jail.Limits{TmpBytes: 1 << 20}}, sh("head -c 600000 /dev/zero >/tmp/a && echo one && head -c 600000 /dev/zero >/dev/shm/b"))
	if got.Outcome.Code != 1 || !strings.HasPrefix(got.output, "one\n") || !strings.Contains(got.output, "No space left") {
		t.Errorf("got %+v", got)
	}
}

func TestLimitsAsJSON(t *testing.T) {
	t.Parallel()
	var policy jail.Policy
	ok(t, json.Unmarshal([]byte(`{"limits":{"timeMs":-5,"memoryBytes":1000000,"procs":3}}`), &policy))
	const want = `{"timeMs":-1,"cpuMs":-1,"memoryBytes":1000000,"procs":3,"outputBytes":67108864,"tmpBytes":1000000}`
	if got := must(json.Marshal(open(t, policy).InForce().Limits)); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, bad := range []string{`{"time":1}`, `{"timeMs":9223372036855}`, `{"procs":1.5}`} {
		if json.Unmarshal([]byte(bad), new(jail.Limits)) == nil {
			t.Errorf("%s was taken", bad)
		}
	}
}
