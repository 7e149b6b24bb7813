package live

import (
	"context"
	"encoding/json"

	"github.com/cellblock-run/cellblock/internal/host/check/tree"
	"github.com/cellblock-run/cellblock/internal/shared/value"
	"github.com/cellblock-run/cellblock/internal/wire"
)

const (
	// maxWaiting bounds the events that the supervisor holds for a busy component, and again those that the guest holds.
	maxWaiting = 256

	// focusRefused is no event: by it the page says that it did not follow the component's move of the focus.
	focusRefused   = "focusrefused"
	focusForbidden = "focus: the component may not move the focus"
	focusElsewhere = "focus: the component may not take the focus before the person has given it"
)

// A feed gives a component its page's events. All that have waited go in one entry, where the guest merges what it can.
type feed struct {
	c *Component
	p *page
	// next did not fit in the last batch.
	next *pageEvent
	// taken is the last event that left the page's queue, and acked the last whose effects the page has.
	taken, acked int64
}

// batch is Batch in protocol.ts.
type batch struct {
	Events []json.RawMessage `json:"events"`
	Follow bool              `json:"follow"`
}

// play returns when the component has caught up with the page, or has stopped.
func (f *feed) play(ctx context.Context, first pageEvent) {
	for f.next = &first; f.next != nil || f.acked < f.taken; {
		if f.c.enterWith(ctx, wire.KindEvent, f.collect) != nil {
			return // the stop shows in Done
		}
		f.c.mu.Lock()
		waiting := f.c.waiting
		f.c.mu.Unlock()
		if waiting == 0 {
			f.acked = f.taken
		} else {
			f.acked = min(max(f.acked, waiting-1), f.taken)
		}
		f.p.send(pageMessage{Ack: f.acked})
	}
}

func (f *feed) collect() []byte {
	b := batch{Events: []json.RawMessage{}, Follow: f.c.options.AllowFocus}
	for room := wire.MaxLiveMessage; f.taken-f.acked < maxWaiting && len(b.Events) < maxWaiting && f.peek(); f.next = nil {
		data := f.encode(*f.next)
		if room -= len(data); room < 0 {
			break
		}
		if f.taken = f.next.Seq; data != nil {
			b.Events = append(b.Events, data)
		}
	}
	data, _ := value.Marshal(b) // its parts are JSON already
	return data
}

// peek fills next, if an event is waiting.
func (f *feed) peek() bool {
	if f.next == nil {
		select {
		case event := <-f.p.events:
			f.next = &event
		default:
		}
	}
	return f.next != nil
}

// encode gives nil for what the guest is not to have.
func (f *feed) encode(event pageEvent) []byte {
	switch {
	case event.Type == focusRefused:
		f.c.violate(focusElsewhere)
		return nil
	case f.c.shows(event.Target):
	case event.Type == "keydown" || event.Type == "keyup":
		// The element has gone, but the window's listeners still want the key.
		event.Target = tree.Root
	default:
		return nil
	}
	data, err := value.Marshal(event)
	if err != nil || len(data) > wire.MaxLiveMessage {
		f.c.violate("input: an event past 1 MiB is dropped")
		return nil
	}
	return data
}

// violate records a refusal that no update carries. The caller holds the turn.
func (c *Component) violate(what string) {
	c.mu.Lock()
	message := c.record(wire.Update{Refused: []string{what}}, tree.Delta{})
	c.mu.Unlock()
	if c.show != nil && !message.empty() {
		c.show(message)
	}
}
