package jail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/jail/pid1"
)

// DefaultPath is where a program is looked for if its Env has no PATH.
const DefaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// home is the directory of a Command that names none, and of relative paths.
const home = "/tmp"

const killPatience = 10 * time.Second

// Command is a program to run. No shell reads any of it.
type Command struct {
	// Argv[0] is a path in the jail, or a name to look for in the PATH of Env.
	Argv []string
	// Env is the whole environment, as NAME=VALUE. Of two with one name, the last counts.
	// A jail with allowed hosts adds the proxy's variables, unless they are given.
	Env []string
	// Dir is a folder in the jail. It is taken from /tmp, which is also the default.
	Dir string
	// The program's streams are pipes, or /dev/null for nil. If Stdout and Stderr are one
	// writer they are one pipe. A Read of Stdin that blocks is left behind at the program's
	// end, and its data is dropped. If a Write fails, the program's pipe is closed.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Time, if it is positive, is how long the program may run before its tree is killed.
	Time time.Duration
}

func (c Command) check() error {
	if len(c.Argv) == 0 || c.Argv[0] == "" {
		return fmt.Errorf("%w: it names no program", ErrCommand)
	}
	for _, text := range slices.Concat(c.Argv, c.Env, []string{c.Dir}) {
		if strings.Contains(text, "\x00") {
			return fmt.Errorf("%w: an argument, variable or directory holds a zero byte", ErrCommand)
		}
	}
	for i, entry := range c.Env {
		if strings.Index(entry, "=") < 1 {
			return fmt.Errorf("%w: variable number %d is not NAME=VALUE", ErrCommand, i+1)
		}
	}
	return nil
}

// environment keeps the last of each name.
func environment(entries []string) (env []string, search string) {
	search = DefaultPath
	places := map[string]int{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		if name == "PATH" {
			search = value
		}
		if i, ok := places[name]; ok {
			env[i] = entry
		} else {
			places[name], env = len(env), append(env, entry)
		}
	}
	return env, search
}

func inJail(path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return home + "/" + path
}

// Process is a started program and its descendants. Its methods are safe for concurrent use.
type Process struct {
	jail  *Jail
	id    uint64
	pid   int
	began time.Time
	streams
	exited chan struct{}

	mu       sync.Mutex
	cause    Outcome // why we killed it
	outcome  Outcome
	used     Usage
	deadline *time.Timer
}

// Start returns once the program runs. The context bounds only that.
func (j *Jail) Start(ctx context.Context, c Command) (*Process, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	p := &Process{jail: j, began: time.Now(), exited: make(chan struct{})}
	env, search := environment(slices.Concat(j.proxyEnv, c.Env))
	request := pid1.Message{Op: pid1.Start, Texts: slices.Concat([]string{inJail(c.Dir), search}, c.Argv, env)}
	given, theirs, err := p.plumb(c)
	request.Nums, request.FDs = []uint64{uint64(len(c.Argv)), given}, theirs
	var answer pid1.Message
	if err == nil {
		answer, err = j.call(ctx, request, p)
	}
	for _, fd := range slices.Compact(theirs) {
		unix.Close(fd)
	}
	select {
	case j.wake <- struct{}{}:
	default:
	}
	if err != nil {
		p.abandon()
		j.mu.Lock()
		delete(j.processes, p.id)
		j.mu.Unlock()
		if p.id != 0 && ctx.Err() != nil { // it may yet start
			_, _ = j.ask(pid1.Message{Op: pid1.Kill, Nums: []uint64{p.id}}, nil)
		}
		return nil, startError(c, answer, err)
	}
	p.pid = int(answer.Num(1))
	p.copyStreams(c.Stdin)
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.Time > 0 && p.outcome.Type == "" {
		p.deadline = time.AfterFunc(c.Time, func() { p.kill(killed(KilledDeadline, "the program reached its time limit of %v", c.Time)) })
	}
	return p, nil
}

func startError(c Command, answer pid1.Message, err error) error {
	what := strings.Join(answer.Texts, " ")
	switch {
	case what == pid1.FailedDirectory:
		return fmt.Errorf("%w: can't enter %s in the jail: %w", ErrCommand, cmp.Or(c.Dir, home), err)
	case errors.Is(err, unix.E2BIG):
		return fmt.Errorf("%s: %w: %w", c.Argv[0], ErrNotExecutable, err)
	case what != pid1.FailedProgram:
		return fmt.Errorf("start %s: %w", c.Argv[0], err)
	case errors.Is(err, unix.EAGAIN):
		return fmt.Errorf("start %s: %w", c.Argv[0], ErrFull)
	case errors.Is(err, unix.ENOENT):
		return fmt.Errorf("%s: %w", c.Argv[0], ErrNotFound)
	}
	return fmt.Errorf("%s: %w: %w", c.Argv[0], ErrNotExecutable, err)
}

// exit takes init's word of the program's end.
func (p *Process) exit(status uint64, used Usage) {
	outcome := ended(unix.WaitStatus(status))
	if outcome.Signal == "SIGKILL" {
		p.mu.Lock()
		outcome = cmp.Or(p.cause, outcome)
		p.mu.Unlock()
	}
	p.finish(outcome, used)
}

func (p *Process) finish(outcome Outcome, used Usage) {
	p.mu.Lock()
	p.outcome, p.used = outcome, used
	p.used.WallMs = milliseconds(time.Since(p.began))
	if p.deadline != nil {
		p.deadline.Stop()
	}
	p.mu.Unlock()
	close(p.exited)
	p.interrupt()
}

// Pid is the program's number inside the jail.
func (p *Process) Pid() int { return p.pid }

// Wait returns once the program has ended, and what it wrote has been delivered. Its
// descendants may go on, and what they write from then on is dropped. The only error is
// the context's, which leaves the program running. It may be called again.
func (p *Process) Wait(ctx context.Context) (Result, error) {
	for _, event := range p.events() {
		select {
		case <-event:
			continue
		default:
		}
		select {
		case <-event:
		case <-ctx.Done():
			return Result{}, ctx.Err()
		}
	}
	return p.result(), nil
}

func (p *Process) result() Result {
	p.mu.Lock()
	defer p.mu.Unlock()
	result := Result{Outcome: p.outcome, Usage: p.used, Refused: p.jail.Refused()}
	if p.cut.Load() && p.outcome.Type != Killed {
		result.Outcome = p.jail.tooMuchOutput()
	}
	return result
}

// Signal signals the program alone. If that has ended, it returns os.ErrProcessDone.
func (p *Process) Signal(signal syscall.Signal) error {
	_, err := p.jail.call(context.Background(), pid1.Message{Op: pid1.Signal, Nums: []uint64{p.id, uint64(signal)}}, nil)
	if errors.Is(err, unix.ESRCH) || errors.Is(err, ErrClosed) {
		return os.ErrProcessDone
	}
	return err
}

// Kill ends the program and all its descendants, daemons included, even if the program
// itself has ended. It returns once they are gone. The jail's other programs go on,
// unless that takes 10 s: then the whole jail is ended.
func (p *Process) Kill() { p.kill(killed(KilledCancelled, "the program was killed")) }

func (p *Process) kill(cause Outcome) {
	p.mu.Lock()
	p.cause = cmp.Or(p.cause, cause)
	p.mu.Unlock()
	// A program can hold init up, as by stopping a child of its before that has run. It must still die.
	stuck := time.AfterFunc(killPatience, func() {
		p.jail.end(killed(KilledCrash, "the jail was ended, since one of its programs could not be killed in %v", killPatience))
	})
	defer stuck.Stop()
	if _, err := p.jail.call(context.Background(), pid1.Message{Op: pid1.Kill, Nums: []uint64{p.id}}, nil); err != nil {
		p.jail.Close() // it is ending already, or init can't be reached
	}
}
