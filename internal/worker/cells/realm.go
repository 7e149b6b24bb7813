// Package cells evaluates cells in a worker. It is the Go half of guest/core/cell.
package cells

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/channel"
	"github.com/cellblock-run/cellblock/ipc"
)

// Realm is one run's JavaScript state, between and during frames.
type Realm struct {
	inst     *engine.Instance
	channel  *channel.Channel
	input    string
	catalog  catalog
	settings wire.Open
	// standard is an instance from Prepare, until the run opens.
	standard *engine.Instance
	state
}

// state is what a snapshot needs besides the heap.
type state struct {
	Scripts scripts
	Clock   clock
	// Input is the last that a cell brought, in place of the run's.
	Input string `json:",omitempty"`
	// Forks is that of the wire.Chance whose seed Math.random has.
	Forks int `json:",omitempty"`
}

// New serves cells from an instance of the cell image. standard is nil, or another
// that has been through [Prepare], and takes its place if a standard run opens.
func New(inst, standard *engine.Instance, ch *channel.Channel) *Realm {
	return &Realm{inst: inst, standard: standard, channel: ch, state: state{Scripts: scripts{}}}
}

// Handle answers a request that arrives between frames. An error means that the
// channel or the protocol is broken.
func (r *Realm) Handle(request ipc.Message) (ipc.Message, error) {
	switch request.Kind {
	case wire.KindEval:
		return r.runFrame(request)
	case wire.KindSave:
		return r.save(), nil
	case wire.KindLoad:
		return ipc.Message{Kind: wire.KindLoaded}, r.load(request)
	}
	return ipc.Message{}, fmt.Errorf("request %q came between frames", request.Kind)
}

func (r *Realm) runFrame(request ipc.Message) (ipc.Message, error) {
	var eval wire.Eval
	if err := json.Unmarshal(request.Body, &eval); err != nil {
		return ipc.Message{}, err
	}
	deadline := time.Now().Add(eval.Compute)
	input, source := string(request.Blob[:eval.InputSize]), request.Blob[eval.InputSize:]
	if eval.NewInput {
		r.Input = input
	} else if input != "" {
		r.input = input
	}
	if eval.Open != nil {
		if err := r.open(*eval.Open); err != nil {
			return ipc.Message{}, err
		}
	}
	if eval.Chance != nil {
		r.takeChance(*eval.Chance)
	}
	if eval.NewCatalog {
		r.catalog = catalog{}
	}
	if eval.NewInput {
		if _, err := r.inst.Call("forgetInput"); err != nil {
			return ipc.Message{}, err
		}
	}
	f := &frame{Realm: r, eval: eval}
	r.inst.Host, r.inst.HostBytes, r.inst.HostValue = f.host, f.hostBytes, f.hostValue
	r.inst.Now = func() time.Time { return time.UnixMilli(eval.NowMs) }
	if r.settings.Features.Time {
		r.Clock.set(eval.NowMs)
		r.inst.Now = r.Clock.read
	}
	return f.run(string(source), deadline)
}

// configure sets what neither an image nor a snapshot holds.
func (r *Realm) configure(open wire.Open) {
	r.settings = open
	r.inst.SetMemoryLimit(open.MemoryBytes)
	if open.Features.Libraries {
		r.serveImports()
	}
	if open.Edition > 1 {
		r.inst.SetBuiltins(wire.Builtins)
	}
}

func enable(inst *engine.Instance, features wire.Features) error {
	if features == (wire.Features{}) {
		return nil
	}
	text, _ := json.Marshal(features) // booleans always encode
	_, err := inst.Call("enable", json.RawMessage(text))
	return err
}

// Prepare takes a new instance through the first step of opening a standard run, ahead of time.
func Prepare(inst *engine.Instance) error { return enable(inst, wire.FeaturesOf(cell.Standard)) }

func (r *Realm) open(open wire.Open) error {
	if r.standard != nil && open.Features == wire.FeaturesOf(cell.Standard) {
		r.standard.Collect = r.inst.Collect
		r.inst = r.standard
		r.channel.Serve(r.inst)
	} else if err := enable(r.inst, open.Features); err != nil {
		return err
	}
	r.standard = nil
	r.configure(open)
	if open.Clock {
		if _, err := r.inst.Call("giveClock"); err != nil {
			return err
		}
	}
	if open.Seed != nil {
		if _, err := r.inst.Call("giveRandom", int(*open.Seed>>32), int(uint32(*open.Seed))); err != nil {
			return err
		}
	}
	return nil
}
