// Package live runs a live component. It is the Go half of guest/kit/src/live.
package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/shared/clip"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/channel"
	"github.com/cellblock-run/cellblock/internal/worker/compile/artifact"
	"github.com/cellblock-run/cellblock/internal/worker/compile/page"
	"github.com/cellblock-run/cellblock/ipc"
)

// Component is one mounted component.
type Component struct {
	inst    *engine.Instance
	channel *channel.Channel
	script  *artifact.Script
	mounted time.Time
	loops   loops
	// page runs the scripts of an HTML page. It is nil for a React component.
	page *page.Runner
	// end is set once the guest has said that the component failed.
	end *wire.Failure
}

// New serves a component from an instance of the kit's image.
func New(inst *engine.Instance, ch *channel.Channel) *Component {
	c := &Component{inst: inst, channel: ch}
	inst.Host = c.host
	return c
}

// Handle answers one entry.
func (c *Component) Handle(message ipc.Message) (ipc.Message, error) {
	var request wire.LiveEntry
	if err := json.Unmarshal(message.Body, &request); err != nil {
		return ipc.Message{}, err
	}
	if (message.Kind == wire.KindMount) != (c.script == nil) {
		return ipc.Message{}, fmt.Errorf("a %q request is out of turn", message.Kind)
	}
	update, err := c.enter(message.Kind, request, message.Blob)
	end := c.judge(err)
	if end == nil && len(update) > wire.MaxLiveMessage {
		end = &wire.Failure{Type: wire.FailSize}
	}
	if end != nil {
		end.Name, end.Message = clip.Text(end.Name, 200), clip.Text(end.Message, wire.MaxText)
		return wire.Message(wire.KindFailed, end, nil), nil
	}
	c.inst.Finish()
	return wire.Message(wire.KindUpdate, nil, []byte(update)), nil
}

// enter runs the guest until it has nothing left to do at once, and returns its update.
func (c *Component) enter(kind string, request wire.LiveEntry, blob []byte) (update string, err error) {
	deadline := time.Now().Add(request.Budget)
	if kind == wire.KindMount {
		c.channel.Compiling("")
		text, err := c.prepare(request.Name, string(blob))
		if c.channel.Running(""); err != nil {
			return "", err
		}
		c.inst.SetMemoryLimit(request.MemoryBytes)
		c.mounted = time.Now()
		screen, _ := json.Marshal(request.Screen) // it was JSON before
		origins, _ := json.Marshal(request.ImageOrigins)
		blob = fmt.Appendf(nil, `{"props":%s,"origin":%d,"seed":%d,"page":%s,"screen":%s,"imageOrigins":%s}`,
			request.Props, c.mounted.UnixMilli(), rand.Int32(), text, screen, origins)
	}
	c.channel.Begin(0, deadline)
	c.loops = loops{began: time.Now()}
	switch kind {
	case wire.KindMore:
		return c.inst.Call("liveMore")
	case wire.KindWake:
		blob = []byte("null")
	case wire.KindMount:
		if err := c.load(); err != nil {
			return "", err
		}
	}
	_, err = c.inst.Call("liveEnter", kind, json.RawMessage(blob))
	for ran := kind; ran != "" && err == nil && c.end == nil; {
		if err = c.runJobs(); err == nil {
			ran, err = c.inst.Call("liveStep")
		}
	}
	if err != nil || c.end != nil {
		return "", err
	}
	return c.inst.Call("liveFlush")
}

// runJobs reports an unhandled rejection as a browser does: the page goes on.
func (c *Component) runJobs() error {
	if c.page != nil {
		if err := c.page.RunQueued(c.inst); err != nil {
			return err
		}
	}
	if err := c.inst.RunJobs(); err != nil {
		return err
	}
	rejection, ok := errors.AsType[*engine.Exception](c.inst.TakeRejection())
	if !ok {
		return nil
	}
	_, err := c.inst.Call("liveRejected", rejection.Value)
	return err
}

// judge says why the component can't go on, or returns nil.
func (c *Component) judge(err error) *wire.Failure {
	if cut := c.channel.Cut(); cut != "" {
		return &wire.Failure{Type: wire.FailLimit, Cut: cut, Line: c.loops.running()}
	}
	if c.end != nil || err == nil {
		return c.end
	}
	if fault, ok := errors.AsType[*artifact.Error](err); ok {
		return &wire.Failure{Type: wire.FailCompile, Message: fault.Message, Line: fault.Line}
	}
	if refused, ok := errors.AsType[*page.Refusal](err); ok {
		return &wire.Failure{Type: wire.FailCompile, Message: refused.Message, Line: refused.Line}
	}
	if thrown, ok := errors.AsType[*engine.Exception](err); ok {
		return &wire.Failure{Type: wire.FailThrew, Name: thrown.Name, Message: thrown.Message, Line: c.line(thrown.Stack)}
	}
	return &wire.Failure{Type: wire.FailThrew, Message: err.Error()}
}

func (c *Component) host(op string, args []string) string {
	switch {
	case op == "now":
		return strconv.FormatFloat(time.Since(c.mounted).Seconds()*1000, 'f', 1, 64)
	case op == "offer" && len(args) == 1:
		return c.offer(args[0])
	case op == "measure" && len(args) == 1:
		return c.measure(args[0])
	case op == "loop" && len(args) == 1:
		c.loops.hear(args[0])
	case op == "line" && len(args) == 1:
		return strconv.Itoa(c.line(args[0]))
	case op == "fail" && len(args) == 3 && c.end == nil:
		line, _ := strconv.Atoi(args[2]) // 0 is no line
		c.end = &wire.Failure{Type: wire.FailThrew, Name: args[0], Message: args[1], Line: line}
	}
	return ""
}
