package spawn

import (
	"errors"
	"maps"

	"golang.org/x/sys/unix"
)

// Namespace is one kind that a worker gets if it can.
type Namespace struct {
	// Name is its entry in /proc/PID/ns.
	Name string
	Flag uintptr
}

// Namespaces lists them. Without privilege, the others need the first.
var Namespaces = [...]Namespace{
	{"user", unix.CLONE_NEWUSER},
	{"pid", unix.CLONE_NEWPID},
	{"net", unix.CLONE_NEWNET},
	{"ipc", unix.CLONE_NEWIPC},
}

// fork starts p in every namespace that the host has not refused. Only the first
// start may find that out: later, a failure is a passing shortage, and must not
// weaken every worker after it.
func (s *Spawner) fork(p *Process, c Command, files []uintptr) (err error) {
	s.mu.Lock()
	refused, proven := s.refused, s.proven
	s.mu.Unlock()
	p.Pid, err = s.forkWith(flagsWithout(refused), c, files)
	if !proven && mayBeRefusal(err) {
		if refused, err = s.findRefused(c, files); err == nil {
			p.Pid, err = s.forkWith(flagsWithout(refused), c, files)
		}
	}
	if err != nil {
		return err
	}
	p.Refused = maps.Clone(refused)
	s.prove(refused)
	return nil
}

// prove settles what the host refuses, once a process has started with all the rest.
func (s *Spawner) prove(refused map[uintptr]error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.proven {
		s.refused, s.proven = refused, true
	}
}

func flagsWithout(refused map[uintptr]error) (flags uintptr) {
	for _, ns := range Namespaces {
		if refused[ns.Flag] == nil {
			flags |= ns.Flag
		}
	}
	return flags
}

func mayBeRefusal(err error) bool {
	switch errno, _ := errors.AsType[unix.Errno](err); errno {
	case unix.EPERM, unix.EACCES, unix.EINVAL, unix.ENOSPC, unix.EUSERS, unix.ENOSYS, unix.EROFS:
		return true
	}
	return false
}

// findRefused adds one namespace at a time to a child whose exec must fail:
// ENOTDIR shows that it got that far.
func (s *Spawner) findRefused(c Command, files []uintptr) (map[uintptr]error, error) {
	c.Path = "/dev/null/probe"
	refused := map[uintptr]error{}
	var granted uintptr
	for _, ns := range Namespaces {
		switch _, err := s.forkWith(granted|ns.Flag, c, files); {
		case errors.Is(err, unix.ENOTDIR):
			granted |= ns.Flag
		case mayBeRefusal(err):
			refused[ns.Flag] = errors.Unwrap(err)
		default:
			return nil, err
		}
	}
	return refused, nil
}
