// Package setup makes a jail for ordinary programs: it holds the table of what the root
// shows, opens the grants, has package pid1 build it all, and checks the result from outside.
package setup

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/jail/pid1"
	"github.com/cellblock-run/cellblock/internal/host/jail/spawn"
	"github.com/cellblock-run/cellblock/internal/shared/landlock"
	"github.com/cellblock-run/cellblock/rlimit"
	"github.com/cellblock-run/cellblock/seccomp"
)

// Every error of Start but a context's wraps one of these.
var (
	ErrUnavailable = errors.New("can't make a jail on this host")
	ErrPolicy      = errors.New("bad jail policy")
)

const (
	// initThreads is the room that init has for threads of its own.
	initThreads = 16
	// patience bounds a start, which a dead network mount could hold up.
	patience = 30 * time.Second
)

// Plan is what to build.
type Plan struct {
	ReadOnly, ReadWrite []string
	Within              []string
	TmpBytes            int64
	Threads             int
	// ProxyPort, unless it is 0, gets a listener on the jail's loopback.
	ProxyPort int
}

// Jail is built and checked, and has run no program. Its owner kills and reaps
// Init, and closes the files.
type Jail struct {
	Init *spawn.Process
	Conn *Conn
	// Proc shows every process of the jail, Scratch is the file system of /tmp and
	// /dev/shm, and Segments lists its System V shared memory.
	Proc, Scratch, Segments *os.File
	// Diag lists its sockets, and Notices is its filter's listener. Either is /dev/null if the host has none to give.
	Diag, Notices *os.File
	Listener      *os.File

	// ReadOnly and ReadWrite are the granted paths, made absolute.
	ReadOnly, ReadWrite []string
	UID, GID            int
	// Landlock is the kernel's ABI, or 0.
	Landlock int
}

// Start builds a jail.
func Start(ctx context.Context, plan Plan) (*Jail, error) {
	j := &Jail{UID: os.Geteuid(), GID: os.Getegid()}
	var roErr, rwErr error
	j.ReadOnly, roErr = absolute(plan.ReadOnly)
	j.ReadWrite, rwErr = absolute(plan.ReadWrite)
	if err := errors.Join(roErr, rwErr); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrPolicy, err)
	}
	h, err := thisHost()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	grants, err := openGrants(j.ReadOnly, j.ReadWrite)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrPolicy, err)
	}
	defer closeGrants(grants)
	if user := h.spawner.Host.User; user != 0 {
		j.UID, j.GID = user, user
	}
	if j.Init, err = h.startInit(); err != nil {
		return nil, fmt.Errorf("%w: %w%s", ErrUnavailable, err, remedy("", err))
	}
	bounded, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("%w: it was not built in %v", ErrUnavailable, patience))
	defer cancel()
	stop := context.AfterFunc(bounded, func() { _ = j.Init.Channel.SetDeadline(time.Now()) })
	err = j.build(h, plan, grants)
	if !stop() {
		err = context.Cause(bounded)
	}
	if err != nil {
		j.Init.Kill()
		j.Init.Reap()
		j.CloseFiles()
		return nil, err
	}
	return j, nil
}

// CloseFiles may be called again.
func (j *Jail) CloseFiles() {
	for _, file := range []*os.File{j.Init.Channel, j.Proc, j.Scratch, j.Segments, j.Diag, j.Notices, j.Listener} {
		file.Close()
	}
}

// build does its own share of the work while init's runtime starts.
func (j *Jail) build(h *host, plan Plan, grants []*grant) (err error) {
	for _, g := range grants {
		if err = g.findBase(plan.Within, h.spawner.Host.User); err == nil {
			err = g.mapOwner(h)
		}
		if err != nil {
			return fmt.Errorf("%w: %w", ErrPolicy, err)
		}
	}
	var ruleset unix.LandlockRulesetAttr
	if j.Landlock = h.landlock; j.Landlock > 0 {
		ruleset = landlock.Everything(j.Landlock)
	}
	r := planRoot(ruleset.Handled_access_fs, j.UID, j.GID, plan.TmpBytes, grants)
	limits := rlimit.Jail(plan.Threads + initThreads)
	if err = j.instruct(h, plan, ruleset, r); err == nil {
		err = limits.ApplyTo(j.Init.Pid)
	}
	if err == nil {
		err = j.check(h.spawner.Host, limits, r.mounts, grants)
	}
	if err == nil {
		err = j.Conn.Send(pid1.Message{Op: pid1.Seal})
	}
	if err != nil && !errors.Is(err, ErrPolicy) {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

func (j *Jail) instruct(h *host, plan Plan, ruleset unix.LandlockRulesetAttr, r *root) (err error) {
	if j.Conn, err = newConn(j.Init.Channel); err != nil {
		return err
	}
	// The network namespace confines the network, so Landlock need not. A send fails
	// only if init has ended, and then its answer says why.
	_ = j.Conn.Send(pid1.Message{Op: pid1.Begin, Texts: []string{hostName}, Nums: []uint64{r.landlock, 0, ruleset.Scoped, readRights & r.landlock}})
	for _, step := range r.steps {
		_ = j.Conn.Send(step)
	}
	var random [8]byte
	rand.Read(random[:])
	key := binary.LittleEndian.Uint64(random[:])
	filter, err := seccomp.Jail(key)
	if err != nil {
		return err
	}
	_ = j.Conn.Send(pid1.Message{
		Op: pid1.Confine, Texts: append([]string{string(filter)}, sysctls...),
		Nums: []uint64{key, uint64(h.spawner.Host.User), uint64(plan.ProxyPort), uint64(plan.Threads)},
	})
	answer, err := j.Conn.Receive()
	if err != nil {
		return fmt.Errorf("its first process ended without a word: %w", err)
	}
	if step, err := Failure(answer); err != nil {
		if path := strings.TrimPrefix(step, "mount "); slices.Contains(j.ReadOnly, path) || slices.Contains(j.ReadWrite, path) {
			return fmt.Errorf("%w: can't grant %s: %w", ErrPolicy, path, err)
		}
		return fmt.Errorf("%s: %w%s", step, err, remedy(step, err))
	}
	files := []**os.File{&j.Proc, &j.Scratch, &j.Segments, &j.Diag, &j.Notices}
	if plan.ProxyPort != 0 {
		files = append(files, &j.Listener)
	}
	if len(answer.FDs) != len(files) {
		answer.CloseFDs()
		return fmt.Errorf("receive its descriptors: %w", unix.EMFILE)
	}
	for i, file := range files {
		if file == &j.Notices {
			_ = unix.SetNonblock(answer.FDs[i], true) // so that Go's poller takes it
		}
		*file = os.NewFile(uintptr(answer.FDs[i]), "jail")
	}
	return nil
}
