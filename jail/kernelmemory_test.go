package jail_test

import (
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/jail"
)

var small = jail.Policy{Limits: jail.Limits{MemoryBytes: 48 << 20, Time: time.Minute}}

// fill writes to a descriptor until it is full, and pair connects two TCP sockets.
const buffers = prelude + `kept = []
def fill(fd):
    os.set_blocking(fd, False)
    try:
        while True: os.write(fd, b"x" * 4096)
    except BlockingIOError: pass
server = socket.create_server(("127.0.0.1", 0), backlog=1000)
def pair(): return socket.create_connection(server.getsockname()), server.accept()[0]
`

func TestMemoryThatNoProcessMapsIsCounted(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"shared pages that were dropped": `for i in range(15):
    a = mmap.mmap(-1, 4 * M); a.write(b"x" * (4 * M)); a.madvise(mmap.MADV_DONTNEED); kept.append(a)`,
		"shared objects with one page mapped, by an undumpable process": `libc.prctl(4, 0)
libc.mmap.restype = ctypes.c_void_p
for i in range(15):
    a = libc.mmap(None, 4 * M, 3, mmap.MAP_SHARED | mmap.MAP_ANONYMOUS, -1, ctypes.c_long(0))
    ctypes.memset(a, 1, 4 * M); libc.munmap(ctypes.c_void_p(a + 4096), 4 * M - 4096)
    mmap.mmap(-1, 4096).close()`,
		"pipes": `os.fork(); os.fork()
for i in range(1000):
    r, w = os.pipe(); os.write(w, b"x" * 4096); os.close(w)`,
		"Unix sockets": `for i in range(300):
    a, b = socket.socketpair(); fill(a.fileno()); kept += a, b`,
		"Unix sockets whose writers have closed": `for i in range(300):
    a, b = socket.socketpair(); fill(a.fileno()); a.close(); kept.append(b)`,
		"sockets on their way through a socket": `x, y = socket.socketpair()
for i in range(150):
    a, b = socket.socketpair(); fill(a.fileno()); fill(b.fileno()); socket.send_fds(x, [b"x"], [a.fileno(), b.fileno()])`,
		"TCP": `for i in range(300):
    a, b = pair(); fill(a.fileno()); fill(b.fileno()); kept += a, b`,
		"UDP": `for i in range(300):
    a = socket.socket(type=socket.SOCK_DGRAM); a.bind(("127.0.0.1", 0)); kept.append(a)
    for j in range(4): a.sendto(b"x" * 60000, a.getsockname())`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runPython(t, small, buffers+script+"\ntime.sleep(100)").killedFor(t, jail.KilledMemory)
		})
	}
}

func TestOrdinaryUseOfKernelMemoryIsNotOvercharged(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"idle sockets": `for i in range(150): kept += pair() + socket.socketpair()`,
		"a mapping that is made again and again": `libc.prctl(4, 0)
for i in range(50):
    with mmap.mmap(-1, 20 * M) as a: a[0] = 1; time.sleep(0.002)`,
		"a large mapping beside small ones, shared by children": `kept = [mmap.mmap(-1, size) for size in [20 * M] + [4096] * 20]
for i in range(20): kept[0].write(b"x" * M)
for i in range(3):
    if os.fork() == 0: kept[0].rfind(b"y", 0); time.sleep(0.3); os._exit(0)`,
		"a mapped file of /tmp": `f = open("f", "w+b"); f.truncate(28 * M); a = mmap.mmap(f.fileno(), 0)
for i in range(28): a.write(b"x" * M)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			policy, c := python(small, buffers+script+"\nprint(flush=True); time.sleep(100)")
			j := open(t, policy)
			ready(t, j, c)
			if peak := j.Usage().PeakBytes; peak > small.Limits.MemoryBytes || j.Outcome().Type != "" {
				t.Errorf("got %d bytes and %+v", peak, j.Outcome())
			}
		})
	}
}

func TestWaysRoundTheMeterAreRefused(t *testing.T) {
	t.Parallel()
	runPython(t, small, buffers+`import shutil
def fails(f):
    try: f()
    except OSError: return True
a, b = pair()
before = a.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF)
a.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 * M)
open("f", "w").write("text")
a.sendfile(open(shutil.copy("f", "g"), "rb"))
print(
    fails(lambda: mmap.mmap(-1, 49 * M)),
    fails(lambda: mmap.mmap(os.open("/dev/zero", os.O_RDWR), M)),
    fails(lambda: os.sendfile(a.fileno(), os.open("f", 0), 0, 1)),
    a.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF) == before,
    b.recv(9), open("/dev/zero", "rb").read(1))`).prints(t, `True True True True b'text' b'\x00'`)
}

func TestAnEmptyJailForgetsItsMappings(t *testing.T) {
	t.Parallel()
	policy, large := python(small, prelude+"mmap.mmap(-1, 30 * M); print('made')")
	j := open(t, policy)
	runIn(t, j, large).prints(t, "made")
	j.Usage()
	_, c := python(small, prelude+`m = mmap.mmap(-1, 4096); a = b"x" * (25 * M); print(flush=True); time.sleep(100)`)
	ready(t, j, c)
	if peak := j.Usage().PeakBytes; peak > small.Limits.MemoryBytes {
		t.Errorf("got %d bytes", peak)
	}
}
