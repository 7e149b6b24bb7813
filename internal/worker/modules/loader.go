// Package modules evaluates a graph of modules in a worker. It is the Go half
// of guest/core/module.
package modules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/channel"
	"github.com/cellblock-run/cellblock/internal/worker/link"
	"github.com/cellblock-run/cellblock/ipc"
)

// Loader evaluates one worker's modules.
type Loader struct {
	inst    *engine.Instance
	channel *channel.Channel
	opened  wire.OpenModules
	graph   *link.Graph

	// entered holds the user's modules that have begun to run.
	entered map[*link.Module]bool
	// unfinished are the user's modules that began to run and have not reached their end.
	unfinished []*link.Module
	// policy is the file last listed, and checks its checks in the order to run them.
	policy *link.Module
	checks []check

	// begun are the user's modules that this step began, and has not finished.
	begun []*link.Module
}

// New serves modules from an instance of the module image.
func New(inst *engine.Instance, ch *channel.Channel) *Loader {
	return &Loader{inst: inst, channel: ch, entered: map[*link.Module]bool{}}
}

// Handle answers a step. An error means that the channel or the protocol is broken.
func (l *Loader) Handle(request ipc.Message) (ipc.Message, error) {
	var asked wire.Step
	if err := json.Unmarshal(request.Body, &asked); err != nil {
		return ipc.Message{}, err
	}
	if asked.Open != nil {
		l.opened = *asked.Open
		l.inst.SetMemoryLimit(l.opened.MemoryBytes)
	}
	l.channel.Begin(l.opened.Steps, time.Now().Add(l.opened.Compute))

	var done wire.Done
	var value []byte
	var err error
	if asked.Open != nil {
		err = l.open(request.Blob[:l.opened.ParamsSize], request.Blob[l.opened.ParamsSize:])
	}
	l.begun, l.graph.Entry, l.graph.Dynamic = nil, nil, false
	switch {
	case err != nil:
		done.Failure = l.explain(err)
	case request.Kind == wire.KindImport:
		done, value = l.eval(asked.Path)
	case request.Kind == wire.KindChecks:
		done = l.list(asked.Path)
	case request.Kind == wire.KindCheck && asked.Check < len(l.checks):
		done, value = l.check(l.checks[asked.Check])
	default:
		return ipc.Message{}, fmt.Errorf("request %q is out of place", request.Kind)
	}
	if cut := l.channel.Cut(); cut != "" {
		done, value = wire.Done{Cut: cut}, nil
	} else {
		l.inst.Finish()
	}
	done.Skipped = l.channel.Skipped()
	return wire.Message(wire.KindDone, done, value), nil
}

func (l *Loader) open(params, input json.RawMessage) error {
	l.inst.Host = l.host
	l.graph = link.NewGraph(l.inst, l.channel, l.opened.Up, string(params), func(path string) (done func()) {
		l.channel.Compiling(path)
		return l.noteRunning
	})
	var first error
	call := func(entry string, args ...any) {
		_, err := l.inst.Call(entry, args...)
		first = cmp.Or(first, err)
	}
	call("begin", int(l.opened.PrintBytes))
	call("defineFrozen", link.ParamsPath, params)
	if len(input) > 0 {
		call("setInput", input)
	}
	if now := l.opened.NowMs; now != nil {
		l.inst.Now = func() time.Time { return time.UnixMilli(*now) }
		call("giveClock")
	}
	if seed := l.opened.Seed; seed != nil {
		call("giveRandom", int(*seed>>32), int(uint32(*seed)))
	}
	return first
}
