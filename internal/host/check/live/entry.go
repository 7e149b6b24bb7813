// Package live checks what a live component's worker says that an entry did.
package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check"
	"github.com/cellblock-run/cellblock/internal/host/jail"
	"github.com/cellblock-run/cellblock/internal/shared/clip"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/ipc"
)

// Killed is the outcome of a component that the supervisor stops.
func Killed(reason cell.Reason, limit, format string, args ...any) *cell.Outcome {
	return &cell.Outcome{Type: cell.Killed, Reason: reason, Limit: limit, Message: fmt.Sprintf(format, args...)}
}

func (c *Checker) lied(how error) *cell.Outcome { return new(c.conn.Lied(how).Outcome()) }

// Ask makes one request. It gives an update for Apply, or why there will be no
// more, which is late if the entry's time ran out.
func (c *Checker) Ask(ctx context.Context, request ipc.Message, budget time.Duration, late *cell.Outcome) (update wire.Update, end *cell.Outcome) {
	answer, err := c.conn.Ask(ctx, request, jail.Budget{Compute: budget, MaxNotes: 64})
	switch death, died := errors.AsType[*jail.Death](err); {
	case errors.Is(err, check.ErrLate), died && death.Reason == cell.KilledDeadline:
		return update, late
	case died && c.conn.Uncompilable(death):
		return update, c.explain(wire.Failure{Type: wire.FailCompile, Message: "The source is too large or too deeply nested to compile."}, late)
	case died:
		return update, new(death.Outcome())
	case answer.Kind == wire.KindFailed:
		var failure wire.Failure
		if err = check.Decode(answer.Kind, answer.Body, &failure); err == nil {
			return update, c.explain(failure, late)
		}
	default:
		if err = check.Decode(answer.Kind, answer.Blob, &update); err == nil {
			return update, nil
		}
	}
	return update, c.lied(err)
}

// explain words a worker's account of why it can't go on.
func (c *Checker) explain(f wire.Failure, late *cell.Outcome) *cell.Outcome {
	own := &cell.Outcome{Message: clip.Text(f.Message, maxLine)}
	switch {
	case f.Type == wire.FailCompile:
		own.Type, own.Code = cell.Rejected, cell.CompileFailed
	case f.Type == wire.FailThrew:
		own.Type, own.Name = cell.Raised, clip.Text(f.Name, 100)
	case f.Type == wire.FailSize:
		return Killed(cell.KilledProtocol, "messageBytes", "The component tried to show too much at once: more than 1 MiB in one render. Show less at a time.")
	case f.Cut == wire.CutTime:
		own = new(*late)
	case f.Cut == wire.CutMemory:
		own = Killed(cell.KilledMemory, "memoryBytes", "The component ran out of memory: it may use %d MiB. "+
			"Look for a list or a text that keeps growing.", c.memoryBytes>>20)
	default:
		return c.lied(errors.New("it ended for no known cause"))
	}
	own.Line = max(f.Line, 0)
	return own
}
