package jails

import (
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
	"github.com/cellblock-run/cellblock/jail"
)

const (
	// maxCommandBytes bounds a process's arguments and environment.
	maxCommandBytes = 1 << 20
	// processBytes is more than a process takes here, apart from its arguments and streams.
	processBytes = 2 << 10
)

// ProcessRequest asks for a program to be started.
type ProcessRequest struct {
	Argv      []string           `json:"argv"`
	Env       map[string]string  `json:"env"`
	Cwd       string             `json:"cwd"`
	TimeMs    float64            `json:"timeMs"`
	Stdin     tree.InlineContent `json:"stdin"`
	OpenStdin bool               `json:"openStdin"`
	KeepBytes int64              `json:"keepBytes"`
	Lossless  bool               `json:"lossless"`
}

// command checks the request, and gives all but the streams.
func (r ProcessRequest) command() (c jail.Command, err error) {
	c = jail.Command{Argv: r.Argv, Dir: r.Cwd, Time: time.Duration(math.Ceil(r.TimeMs * float64(time.Millisecond)))}
	for _, name := range slices.Sorted(maps.Keys(r.Env)) {
		if name == "" || strings.Contains(name, "=") {
			return c, invalid(`The name %.80q in "env" is empty, or has a "=".`, name)
		}
		c.Env = append(c.Env, name+"="+r.Env[name])
	}
	texts := slices.Concat(c.Argv, c.Env, []string{c.Dir})
	switch {
	case len(r.Argv) == 0 || r.Argv[0] == "":
		return c, invalid(`A process needs its "argv", such as ["ls", "-l"].`)
	case slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "\x00") }):
		return c, invalid(`"argv", "env" and "cwd" can't hold a NUL.`)
	case weigh(texts) > maxCommandBytes:
		return c, invalid(`"argv" and "env" may take %d bytes together. Send more as a file, or on stdin.`, maxCommandBytes)
	case r.TimeMs < 0 || r.TimeMs > 1<<40:
		return c, invalid(`"timeMs" must be from 0 to 2^40.`)
	case r.KeepBytes != 0 && (r.KeepBytes < minKeepBytes || r.KeepBytes > maxKeepBytes):
		return c, invalid(`"keepBytes" must be from %d to 2^40.`, minKeepBytes)
	}
	return c, nil
}

// weigh counts each text's header too.
func weigh(texts []string) (bytes int64) {
	for _, text := range texts {
		bytes += int64(len(text)) + 16
	}
	return bytes
}

// ProcessView is a process as it stands.
type ProcessView struct {
	ID          string    `json:"id"`
	Argv        []string  `json:"argv"`
	State       string    `json:"state"`
	Started     time.Time `json:"started"`
	StdinOpen   bool      `json:"stdinOpen"`
	OutputBytes int64     `json:"outputBytes"`
	// These are set once it has ended.
	Outcome *jail.Outcome  `json:"outcome,omitzero"`
	Usage   *jail.Usage    `json:"usage,omitzero"`
	Refused []jail.Refusal `json:"refused,omitempty"`
}

// Process is a program that was started in a jail, with its descendants.
type Process struct {
	jail    *Jail
	id      string
	argv    []string
	started time.Time
	inner   *jail.Process

	mu sync.Mutex
	// changed is signalled when any of the following has.
	changed sync.Cond
	result  *jail.Result
	output  transcript
	// keep bounds output. A lossless process waits rather than drop what comes after taken.
	keep, taken int64
	lossless    bool
	// input has yet to go into the pipe. It is the rest of inputBytes.
	input      []byte
	inputBytes int64
	stdinOpen  bool
	// held is its part of the jail's account, apart from its input.
	held int64
}

// await returns when ready holds, or the process or ctx has ended. The lock is held.
func (p *Process) await(ctx context.Context, ready func() bool) {
	defer context.AfterFunc(ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.changed.Broadcast()
	})()
	for !ready() && p.result == nil && ctx.Err() == nil {
		p.changed.Wait()
	}
}

// finish records the end, and keeps only the memory that the output needs.
func (p *Process) finish(result jail.Result) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.output.shrink()
	p.hold(processBytes + weigh(p.argv) + p.output.weight(0))
	p.result, p.stdinOpen = &result, false
	p.dropInput()
}

func (p *Process) hold(bytes int64) {
	p.jail.account.add(bytes - p.held)
	p.held = bytes
}

// View is the process as it stands.
func (p *Process) View() ProcessView {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.view()
}

func (p *Process) view() ProcessView {
	v := ProcessView{ID: p.id, Argv: p.argv, State: "running", Started: p.started.UTC(), StdinOpen: p.stdinOpen, OutputBytes: p.output.end()}
	if r := p.result; r != nil {
		v.State, v.Outcome, v.Usage, v.Refused = "ended", &r.Outcome, &r.Usage, r.Refused
	}
	return v
}

// Wait returns when the process or ctx has ended, and reports whether the process has.
func (p *Process) Wait(ctx context.Context) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.await(ctx, func() bool { return false })
	return p.result != nil
}

// Kill returns when its whole tree has ended.
func (p *Process) Kill() {
	p.inner.Kill()
	p.unblock()
	p.Wait(context.Background())
}

// Signal sends the named signal to the program alone, unless it has ended.
func (p *Process) Signal(ctx context.Context, key journal.Request, name string) (repeat bool, err error) {
	signal := unix.SignalNum("SIG" + strings.TrimPrefix(strings.ToUpper(name), "SIG"))
	if signal == 0 {
		return false, invalid(`%.40q is not a signal's name, such as "SIGTERM".`, name)
	}
	_, repeat, err = p.jail.acts.once(ctx, key, func() (string, error) {
		if err := p.inner.Signal(signal); !errors.Is(err, os.ErrProcessDone) {
			return "", err
		}
		return "", nil
	})
	return repeat, err
}
