package cli

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/shared/procfs"
	"github.com/cellblock-run/cellblock/jail"
)

// catchSignals takes the signals that are the program's. That costs a thread and a round trip
// for each, so it goes on while the jail is built; the function that it returns waits for it.
func catchSignals() func() <-chan os.Signal {
	caught, ready := make(chan os.Signal, 16), make(chan struct{})
	go func() {
		defer close(ready)
		for _, s := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGTSTP} {
			if !signal.Ignored(s) { // as under nohup
				signal.Notify(caught, s)
			}
		}
		// A reader that has gone is the program's to find, when its own pipe is closed.
		signal.Notify(make(chan os.Signal, 1), unix.SIGPIPE)
	}()
	return func() <-chan os.Signal { <-ready; return caught }
}

// forwardSignals does so until the program has ended and its output is delivered.
func forwardSignals(ctx context.Context, p *jail.Process, caught <-chan os.Signal) jail.Result {
	ended := make(chan jail.Result, 1)
	go func() {
		result, _ := p.Wait(context.WithoutCancel(ctx))
		ended <- result
	}()
	var impatient <-chan time.Time
	var last syscall.Signal
	for gone := false; ; {
		select {
		case result := <-ended:
			return result
		case s := <-caught:
			number, _ := s.(syscall.Signal)
			if forward(p, number) {
				last, impatient = number, time.Tick(time.Second)
			}
		case <-impatient:
			// Whoever asked for an end is not kept waiting by a reader that has stalled.
			if gone && stalled() {
				os.Exit(128 + int(last))
			}
			gone = p.Signal(0) != nil
		}
	}
}

// stalled reports whether a write to stdout or stderr would wait.
func stalled() bool {
	streams := []unix.PollFd{{Fd: 1, Events: unix.POLLOUT}, {Fd: 2, Events: unix.POLLOUT}}
	ready, err := unix.Poll(streams, 0)
	return err == nil && ready < len(streams)
}

// forward reports whether the signal asks the program to end.
func forward(p *jail.Process, s syscall.Signal) (ends bool) {
	switch s {
	case unix.SIGHUP, unix.SIGINT, unix.SIGQUIT:
		// A terminal sends these to a whole group, and a shell counts on that.
		if !signalGroup(p, s) {
			_ = p.Signal(s)
		}
		return true
	case unix.SIGTSTP:
		continued := make(chan os.Signal, 1)
		signal.Notify(continued, unix.SIGCONT)
		defer signal.Stop(continued)
		signalGroup(p, unix.SIGSTOP) // a group with no terminal is deaf to SIGTSTP
		if unix.Kill(os.Getpid(), unix.SIGSTOP) == nil {
			<-continued
		}
		signalGroup(p, unix.SIGCONT)
		return false
	default:
		_ = p.Signal(s)
		return s == unix.SIGTERM
	}
}

// signalGroup finds the program among the children of our one child, the jail's first process.
func signalGroup(p *jail.Process, s syscall.Signal) bool {
	for _, first := range children(os.Getpid()) {
		for _, pid := range children(first) {
			if status, _ := procfs.Of(pid).Status(); strings.HasSuffix(status.Field("NSpid"), "\t"+strconv.Itoa(p.Pid())) {
				return unix.Kill(-pid, s) == nil
			}
		}
	}
	return false
}

func children(parent int) (pids []int) {
	lists, _ := filepath.Glob(procfs.Of(parent).Path("task/*/children"))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			if pid, err := strconv.Atoi(field); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}
