package spawn

import (
	"errors"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/shared/procfs"
	"github.com/cellblock-run/cellblock/rlimit"
)

// sendBuffer holds a whole yamux window, so a send never waits for the reader.
const sendBuffer = 512 << 10

// Process is a started worker. Its owner closes the files and calls Reap.
type Process struct {
	Pid int
	// Our ends of its socket, its feed, and its stdout and stderr.
	Channel, Feed, Output *os.File
	// Refused says, by clone flag, why it lacks a namespace.
	Refused map[uintptr]error
	// Adopted says that it was started ahead.
	Adopted bool

	mu     sync.Mutex // keeps Pid from being reused under a reader or a signal
	reaped bool
	status *procfs.File // open from its first use until Reap
	cpu    time.Duration
	peak   int64
}

// plumb returns the child's /dev/null, output, channel and feed, or on an error
// as many of them as it made.
func (p *Process) plumb() (theirs []int, err error) {
	null, err := unix.Open(os.DevNull, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: os.DevNull, Err: err}
	}
	theirs = append(theirs, null)
	pipe := func(ours **os.File, name string) error {
		var ends [2]int
		if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
			return os.NewSyscallError("pipe2", err)
		}
		err := unix.SetNonblock(ends[0], true)
		*ours, theirs = os.NewFile(uintptr(ends[0]), name), append(theirs, ends[1])
		return err
	}
	if err := pipe(&p.Output, "output"); err != nil {
		return theirs, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return theirs, os.NewSyscallError("socketpair", err)
	}
	for _, fd := range pair {
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_SNDBUF, sendBuffer)
	}
	p.Channel, theirs = os.NewFile(uintptr(pair[0]), "channel"), append(theirs, pair[1])
	err = pipe(&p.Feed, "feed")
	return theirs, err
}

func (p *Process) closeFiles() {
	p.Output.Close()
	p.Channel.Close()
	p.Feed.Close()
}

// discard ends a process that has no other owner.
func (p *Process) discard() {
	p.Kill()
	p.Reap()
	p.closeFiles()
}

// Kill sends SIGKILL, unless the process has been reaped.
func (p *Process) Kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.reaped {
		_ = unix.Kill(p.Pid, unix.SIGKILL)
	}
}

// Exiting reports whether the process has ended, or has begun to.
func (p *Process) Exiting() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reaped || procfs.Of(p.Pid).Exiting() {
		return true
	}
	var info unix.Siginfo
	err := unix.Waitid(unix.P_PID, p.Pid, &info, unix.WEXITED|unix.WNOWAIT|unix.WNOHANG, nil)
	return errors.Is(err, unix.ECHILD) || info.Signo != 0
}

// Limit lowers the process's rlimits from outside, which not every host allows.
func (p *Process) Limit(set rlimit.Set) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reaped {
		return os.ErrProcessDone
	}
	return set.ApplyTo(p.Pid)
}

// CPU returns the CPU time used so far, or in all.
func (p *Process) CPU() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.reaped {
		p.cpu = max(p.cpu, procfs.CPU(p.Pid))
	}
	return p.cpu
}

// Status is ReadStatus, with nothing in place of an error.
func (p *Process) Status() procfs.Status {
	status, _ := p.ReadStatus()
	return status
}

// ReadStatus reads the process's status, and takes note of its peak size. Once it
// has succeeded, it needs no further descriptor.
func (p *Process) ReadStatus() (procfs.Status, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reaped {
		return "", os.ErrProcessDone
	}
	if p.status == nil {
		var err error
		if p.status, err = procfs.Of(p.Pid).Open("status"); err != nil {
			return "", err
		}
	}
	text, err := p.status.Read()
	status := procfs.Status(text)
	p.peak = max(p.peak, status.Number("VmHWM"))
	return status, err
}

// PeakBytes returns the largest resident size that Status or Reap saw.
func (p *Process) PeakBytes() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.peak
}

// Exit is how a process ended.
type Exit struct {
	Status unix.WaitStatus
	// Charged is the CPU time that the kernel held against RLIMIT_CPU.
	Charged time.Duration
}

// Reap waits for the process to end. Call it once.
func (p *Process) Reap() Exit {
	var info unix.Siginfo
	for errors.Is(unix.Waitid(unix.P_PID, p.Pid, &info, unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
		continue
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	exit := Exit{Charged: procfs.TickedCPU(p.Pid)}
	var used, ours unix.Rusage
	if _, err := unix.Wait4(p.Pid, &exit.Status, unix.WNOHANG, &used); err != nil {
		// The host program ignores SIGCHLD, or reaped it for us.
		exit.Status = unix.WaitStatus(unix.SIGKILL)
	}
	p.reaped = true
	if p.status != nil {
		p.status.Close()
	}
	p.cpu = max(p.cpu, time.Duration(used.Utime.Nano()+used.Stime.Nano()))
	// A child's maxrss starts at its parent's size, so only a larger one is its own.
	if unix.Getrusage(unix.RUSAGE_SELF, &ours) == nil && used.Maxrss > ours.Maxrss {
		p.peak = max(p.peak, used.Maxrss<<10)
	}
	return exit
}
