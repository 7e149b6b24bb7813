// Package images is what the jobs share that make an image of a user's code.
package images

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/shared/clip"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/channel"
	"github.com/cellblock-run/cellblock/internal/worker/gc"
	"github.com/cellblock-run/cellblock/ipc"
)

// Request is one build, or one call of what was built.
type Request struct {
	wire.Build
	ipc.Message
	Inst    *engine.Instance
	Channel *channel.Channel
}

// Handler decodes each request for job. A call's body is the Limits of a Build.
func Handler(inst *engine.Instance, ch *channel.Channel, job func(*Request) (ipc.Message, error)) func(ipc.Message) (ipc.Message, error) {
	return func(m ipc.Message) (ipc.Message, error) {
		r := &Request{Message: m, Inst: inst, Channel: ch}
		if err := json.Unmarshal(m.Body, &r.Build); err != nil {
			return ipc.Message{}, err
		}
		return job(r)
	}
}

// Begin lets the guest run, within the limits.
func (r *Request) Begin() {
	r.Inst.SetMemoryLimit(r.MemoryBytes)
	r.Channel.Begin(0, time.Now().Add(r.Time))
}

// Send gives the instance to the supervisor, and returns the build's last answer.
func (r *Request) Send(report any) (ipc.Message, error) {
	return wire.Message(wire.KindBuilt, report, nil), r.Inst.Save(chunks{r.Channel})
}

type chunks struct{ *channel.Channel }

func (c chunks) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, wire.ChunkBytes) {
		if c.Ask(ipc.Message{Kind: wire.KindChunk, Blob: chunk}); c.Err() != nil {
			return 0, c.Err()
		}
		gc.Collect()
	}
	return len(p), nil
}

// Failed words err, or the limit behind it. doing is such as "loading a.js".
func (r *Request) Failed(doing string, err error) ipc.Message {
	f := wire.Failure{Type: wire.FailLimit, Cut: r.Channel.Cut()}
	switch f.Cut {
	case wire.CutTime:
		err = fmt.Errorf("the time limit of %v ran out", r.Time)
	case wire.CutMemory:
		err = fmt.Errorf("the memory limit of %d MiB ran out", r.MemoryBytes>>20)
	default:
		f.Type = wire.FailThrew
	}
	if thrown, ok := errors.AsType[*engine.Exception](err); ok {
		f.Stack = clip.Marked(thrown.Stack, wire.MaxText, "")
	}
	f.Message = clip.Marked(doing+": "+err.Error(), wire.MaxText, "")
	return wire.Message(wire.KindFailed, f, nil)
}
