// Package pid1 is the first process of a program's jail. It builds the root step by
// step as the supervisor says, gives up every right, and then starts programs and opens
// files on request. When it ends, the kernel kills all that is in the jail.
//
// Like a reaper, it is the host's own executable, taken over by this package's init
// before package os is ready. So it may import only what syscall does. It holds
// no policy: the tables are in packages setup and seccomp.
package pid1

import (
	"errors"
	"sync"
	"syscall"
)

const (
	// Socket is init's descriptor for messages.
	Socket = 3

	variable = "CELLBLOCK_JAIL_INIT"
)

// Environment makes our executable an init, if it is also the first of a pid namespace.
func Environment() []string {
	return []string{variable + "=1", "GOMAXPROCS=2", "GODEBUG=asyncpreemptoff=1,containermaxprocs=0,updatemaxprocs=0"}
}

func init() {
	if value, _ := syscall.Getenv(variable); value == "" || syscall.Getpid() != 1 {
		return
	}
	// Go keeps initialisers on the main thread. That one is under Landlock, and starts the programs.
	j := &jail{ruleset: -1, trees: trees{programs: map[int]*program{}, started: make(chan struct{}, 1)}}
	for {
		m, err := Receive(func(data, control []byte) (n, controlBytes int, err error) {
			n, controlBytes, _, _, err = syscall.Recvmsg(Socket, data, control, syscall.MSG_CMSG_CLOEXEC)
			return n, controlBytes, err
		})
		if err != nil {
			syscall.Exit(0)
		}
		if f := j.do(m); f != nil {
			j.send(Message{Op: Answer, ID: m.ID, Texts: []string{f.what}, Nums: []uint64{uint64(f.errno)}})
			if m.Op < Start {
				syscall.Exit(1)
			}
		}
		m.CloseFDs()
	}
}

type jail struct {
	root, ruleset, scratch int // while it is built
	proc, pids, null       int
	key                    uintptr
	sending                sync.Mutex
	trees
}

// failure is a step that the kernel refused.
type failure struct {
	what  string
	errno syscall.Errno
}

// failed returns nil if err is.
func failed(what string, err error) *failure {
	if err == nil {
		return nil
	}
	errno, _ := errors.AsType[syscall.Errno](err)
	return &failure{what, errno}
}

func (j *jail) do(m Message) *failure {
	switch m.Op {
	case Begin:
		return j.begin(m)
	case Link, Write:
		return failed("make "+m.Texts[0], j.make(m.Op, m.Texts[0], m.Texts[1]))
	case Bind:
		return failed("mount "+m.Texts[0], j.bind(m))
	case Mount:
		return failed("mount "+m.Texts[0], j.mount(m))
	case Scratch:
		return failed("mount "+m.Texts[0], j.mountScratch(m))
	case Confine:
		return j.confine(m)
	case Seal:
		return failed("become undumpable", prctl(syscall.PR_SET_DUMPABLE, 0))
	case Start:
		return j.start(m)
	case Signal:
		return j.done(m, j.signal(m.Nums[0], syscall.Signal(m.Nums[1])))
	case Kill:
		j.kill(m.ID, m.Nums[0])
		return nil
	case Open:
		return j.open(m)
	case Mkdir:
		return j.done(m, syscall.Mkdir(m.Texts[0], 0o755))
	case Rename:
		return j.done(m, syscall.Rename(m.Texts[0], m.Texts[1]))
	case Remove:
		return j.done(m, syscall.Unlink(m.Texts[0]))
	case Compare:
		j.send(Message{Op: Answer, ID: m.ID, Nums: append([]uint64{0}, j.sharing(m.Nums)...)})
		return nil
	}
	return &failure{"understand a request", syscall.EBADMSG}
}

// done answers m, unless err is left to do so.
func (j *jail) done(m Message, err error, fds ...int) *failure {
	if err == nil {
		j.send(Message{Op: Answer, ID: m.ID, FDs: fds})
	}
	return failed("", err)
}

func (j *jail) open(m Message) *failure {
	// Through a link of /proc, init could be made to open its own executable or descriptors.
	fd, err := j.openat(atCWD, m.Texts[0], m.Nums[0], m.Nums[1], resolveNoMagicLinks)
	if err == nil {
		defer syscall.Close(fd)
	}
	return j.done(m, err, fd)
}

func (j *jail) send(m Message) {
	j.sending.Lock()
	defer j.sending.Unlock()
	err := m.Send(func(data, control []byte) (int, error) {
		return syscall.SendmsgN(Socket, data, control, nil, syscall.MSG_NOSIGNAL)
	})
	if err != nil {
		syscall.Exit(1)
	}
}
