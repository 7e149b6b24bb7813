// Package spawn starts, signals and reaps worker processes, in as many
// namespaces as the host allows. It knows nothing of what they say.
package spawn

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// timerSlack is how late, in nanoseconds, a worker's timers may be. In a busy process Go's monitor
// thread naps for 20 µs at a time, and with the usual slack of 50 µs its waking is a tenth of a start.
const timerSlack = 250_000

// Spawner starts processes that die with this one.
type Spawner struct {
	// Host is fixed once New returns.
	Host Host

	// The kernel sends Pdeathsig when the thread that forked ends, so forks run
	// on threads that are held until Close.
	forks   chan func()
	threads chan struct{}
	closed  chan struct{}

	ahead atomic.Pointer[Ahead]

	mu      sync.Mutex
	refused map[uintptr]error // namespaces that this host won't give, by flag
	proven  bool              // a process has started with all the others
}

// New looks at the host, and starts nothing.
func New() (*Spawner, error) {
	host, err := readHost()
	if err != nil {
		return nil, fmt.Errorf("workers are checked through /proc, which must be mounted: %w", err)
	}
	return &Spawner{
		Host: host, forks: make(chan func()), threads: make(chan struct{}, min(runtime.NumCPU(), 4)),
		closed: make(chan struct{}), refused: map[uintptr]error{},
	}, nil
}

// Close lets the forking threads go. Call it once, after all are reaped.
func (s *Spawner) Close() { close(s.closed) }

// Command is what to start.
type Command struct {
	Path string
	// Args gives the arguments after the program's name, which may depend on
	// whether the process gets a user namespace.
	Args func(userNamespace bool) []string
	Env  []string
}

// Start gives the process /dev/null as stdin, one pipe as stdout and stderr, a
// socket as descriptor 3 and another pipe as descriptor 4.
func (s *Spawner) Start(c Command) (*Process, error) {
	if p := s.resume(c); p != nil {
		return p, nil
	}
	p := new(Process)
	theirs, err := p.plumb()
	defer func() {
		for _, fd := range theirs {
			unix.Close(fd)
		}
	}()
	if err == nil {
		null, output, channel, feed := uintptr(theirs[0]), uintptr(theirs[1]), uintptr(theirs[2]), uintptr(theirs[3])
		files := []uintptr{null, output, output, channel, feed}
		err = s.onHeldThread(func() error { return s.fork(p, c, files) })
	}
	if err != nil {
		p.closeFiles()
		return nil, err
	}
	return p, nil
}

func (s *Spawner) onHeldThread(f func() error) error {
	result := make(chan error, 1)
	job := func() { result <- f() }
	select {
	case s.forks <- job:
		return <-result
	default:
	}
	select {
	case s.forks <- job:
	case s.threads <- struct{}{}:
		go s.holdThread(job)
	case <-s.closed:
		return errors.New("the supervisor is closed")
	}
	return <-result
}

func (s *Spawner) holdThread(job func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// A child inherits the slack of the thread that forks it. Zero gives this one its own back.
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, timerSlack, 0, 0, 0) // only speed depends on it
	defer func() { _ = unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) }()
	for {
		job()
		select {
		case job = <-s.forks:
		case <-s.closed:
			return
		}
	}
}
