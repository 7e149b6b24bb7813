package live

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check"
	"github.com/cellblock-run/cellblock/internal/host/check/markup"
	"github.com/cellblock-run/cellblock/internal/host/check/tree"
	"github.com/cellblock-run/cellblock/internal/shared/clip"
	"github.com/cellblock-run/cellblock/internal/wire"
)

const (
	maxLine = 4 << 10
	maxName = 256
)

// Checker holds one component to its caps. It is not safe for concurrent use.
type Checker struct {
	// Tree is what the browser may see.
	Tree *tree.Tree
	// Styles is how it may look.
	Styles Styles

	drawing     drawing
	conn        *check.Conn
	memoryBytes int64
	// parts, emits and measures count within an entry.
	parts, emits, measures, logs, inFlight int
	// offers counts within an entry too, and refused holds what was refused of them.
	offers  int
	refused []string
}

// New checks the component that conn serves, whose heap has that limit.
func New(conn *check.Conn, policy markup.Policy, memoryBytes int64) *Checker {
	policy.Live, policy.Canvas = true, true
	return &Checker{Tree: tree.New(policy), conn: conn, memoryBytes: memoryBytes}
}

// Begin starts an entry of that kind.
func (c *Checker) Begin(kind string) {
	c.offers, c.measures = 0, 0
	if c.parts, c.emits = 0, 0; kind == wire.KindReply {
		c.inFlight--
	}
}

// Apply changes the tree, and returns the change with what is allowed of the rest
// of u. Refused gains all that was dropped. Or else it says why the component must stop.
func (c *Checker) Apply(u wire.Update) (wire.Update, tree.Delta, *cell.Outcome) {
	c.parts++
	if c.inFlight += len(u.Calls); c.inFlight > wire.MaxInFlight {
		return u, tree.Delta{}, c.lied(errors.New("more than 4 calls in flight"))
	} else if u.More && c.parts == wire.MaxParts {
		return u, tree.Delta{}, c.lied(errors.New("an entry's answer has too many parts"))
	}
	kept, delta, end := c.change(u.Set, u.Styles)
	if end != nil {
		return u, delta, end
	}
	kept.Refused, kept.More = append(kept.Refused, u.Refused...), u.More
	if u.Watch != nil && len(*u.Watch) <= tree.MaxNodes {
		kept.Watch = u.Watch
	} else if u.Watch != nil {
		kept.Refused = append(kept.Refused, "ResizeObserver: more than 5,000 elements are not followed")
	}
	if _, shown := c.Tree.Shown(u.Focus); shown {
		kept.Focus = u.Focus
	} else if u.Focus != 0 {
		kept.Refused = append(kept.Refused, "focus: the element is not shown")
	}
	kept.Waiting, kept.Unused = max(u.Waiting, 0), u.Unused[:min(len(u.Unused), wire.MaxUnused)]
	if u.WakeMs != nil {
		// Waking early is harmless, and lets go of a component that has stopped.
		kept.WakeMs = new(min(max(*u.WakeMs, 0), 60_000))
	}
	for _, call := range u.Calls {
		kept.Calls = append(kept.Calls, wire.LiveCall{ID: call.ID, Flow: clip.Text(call.Flow, maxName), Input: orNull(call.Input)})
	}
	if err := c.drawing.keep(&kept, u); err != nil {
		return u, delta, c.lied(err)
	}
	c.keepLogs(&kept, u.Logs)
	c.keepEmits(&kept, u.Emits)
	c.keepScrolls(&kept, u.Scrolls)
	kept.Claims, kept.Refused, c.refused = u.Claims, append(kept.Refused, c.refused...), nil
	return clipped(kept), delta, nil
}

func clipped(kept wire.Update) wire.Update {
	for i, text := range kept.Refused {
		kept.Refused[i] = clip.Text(text, 300)
	}
	return kept
}

// change applies a change of the tree and its styles.
func (c *Checker) change(set []wire.Element, styles *wire.Styles) (kept wire.Update, _ tree.Delta, _ *cell.Outcome) {
	delta, refused, err := c.Tree.Apply(set)
	if past, ok := errors.AsType[*tree.CapError](err); ok {
		return kept, delta, Killed(cell.KilledProtocol, past.Cap, "The component is too large: %v. Show less at a time.", past)
	} else if err != nil {
		return kept, delta, c.lied(err)
	}
	kept.Styles, kept.Refused = c.Styles.Apply(styles)
	kept.Refused = append(refused, kept.Refused...)
	return kept, delta, nil
}

func (c *Checker) keepLogs(kept *wire.Update, logs []wire.Log) {
	for _, log := range logs {
		if c.logs++; c.logs > wire.MaxLogs {
			kept.Refused = append(kept.Refused, "log lines past the first 100 are dropped")
			return
		}
		if !slices.Contains([]string{"warn", "error", "uncaught"}, log.Level) {
			log.Level = "log"
		}
		kept.Logs = append(kept.Logs, wire.Log{Level: log.Level, Text: clip.Text(log.Text, maxLine)})
	}
}

func (c *Checker) keepEmits(kept *wire.Update, emits []wire.Emit) {
	for _, emit := range emits {
		switch c.emits++; {
		case c.emits > wire.MaxEmits:
			kept.Refused = append(kept.Refused, "emit: events past 64 in one entry are dropped")
			return
		case len(emit.Data) > wire.MaxLiveValue || len(emit.Name) > maxName:
			kept.Refused = append(kept.Refused, "emit: an event past 64 KiB, or with a name past 256 bytes, is dropped")
		default:
			kept.Emits = append(kept.Emits, wire.Emit{Name: emit.Name, Data: orNull(emit.Data)})
		}
	}
}

func orNull(data json.RawMessage) json.RawMessage {
	if len(data) == 0 {
		return json.RawMessage("null")
	}
	return data
}
