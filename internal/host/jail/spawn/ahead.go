package spawn

import (
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/wire/launch"
)

// Ahead is a worker that is started before its arguments are known, so that its
// runtime gets ready while ours does. It does nothing else until it has them.
type Ahead struct {
	path    string
	started chan struct{}
	spawner *Spawner
	process atomic.Pointer[Process] // nil if it failed to start, or has been taken
}

// StartAhead does not wait. A failure is left for an ordinary start to meet and report.
func StartAhead(path string) *Ahead {
	a := &Ahead{path: path, started: make(chan struct{})}
	go func() {
		defer close(a.started)
		var err error
		if a.spawner, err = New(); err == nil {
			p, _ := a.spawner.Start(Command{Path: path, Env: launch.Environment(), Args: func(bool) []string { return []string{launch.Await} }})
			a.process.Store(p)
		}
	}()
	return a
}

func (a *Ahead) take() *Process {
	<-a.started
	return a.process.Swap(nil)
}

// Close ends the worker if nobody took it. Call it once, after all are reaped.
func (a *Ahead) Close() {
	if p := a.take(); p != nil {
		p.discard()
	}
	if a.spawner != nil {
		a.spawner.Close()
	}
}

// Adopt has the next Start use a's worker, if that is the program which it asks for.
func (s *Spawner) Adopt(a *Ahead) { s.ahead.Store(a) }

// resume gives the adopted worker c's arguments. It returns nil if there is none fit for that.
func (s *Spawner) resume(c Command) *Process {
	a := s.ahead.Swap(nil)
	if a == nil || a.path != c.Path {
		return nil
	}
	p := a.take()
	if p == nil {
		return nil
	}
	if launch.WriteArgs(p.Channel, c.Args(p.Refused[unix.CLONE_NEWUSER] == nil)) != nil {
		p.discard()
		return nil
	}
	s.prove(p.Refused)
	p.Adopted = true
	return p
}
