package live

import (
	"context"
	"sync"
	"time"

	"github.com/cellblock-run/cellblock/internal/shared/clip"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Offer is something that a component wants of its user. It is within its caps, and untrusted.
type Offer struct {
	// Kind is "alert", "confirm", "prompt", "copy", "download" or "link".
	Kind string `json:"kind"`
	// Text is a dialog's message, the text to copy, a download's checked file name or a link's URL.
	Text string `json:"text"`
	// Default is what a prompt's field starts with.
	Default string `json:"default,omitempty"`
	// Data is a download's content.
	Data []byte `json:"data,omitempty"`
}

// Answer is what confirm or prompt returns. Other offers ignore it.
type Answer struct {
	// OK is false for Cancel.
	OK bool `json:"ok"`
	// Text is a prompt's result. It is cut at 64 KiB.
	Text string `json:"text"`
}

// An entryTimer ends an entry that is past its budget. It stands still while a person or the page is asked.
type entryTimer struct {
	*time.Timer
	due time.Time
	// spare is how much longer the entry may wait for the page's measurements.
	spare time.Duration
}

// resume starts a timer that was stopped for so long.
func (t *entryTimer) resume(waited time.Duration) {
	t.due = t.due.Add(waited)
	t.Reset(time.Until(t.due))
}

// startEntry calls late when the budget is spent, unless the timer is stopped.
func (c *Component) startEntry(budget time.Duration, late func()) *time.Timer {
	c.overdue = entryTimer{time.AfterFunc(budget, late), time.Now().Add(budget), budget}
	return c.overdue.Timer
}

// offer puts a worker's offer to the host, in the middle of an entry, and says how long that took.
func (c *Component) offer(sent wire.Offer) (wire.Answer, time.Duration) {
	offer, ok := c.checker.Offer(sent)
	if !ok {
		return wire.Answer{}, 0
	}
	if c.options.OnOffer == nil {
		c.checker.Refuse(offer.Kind + ": there is no page, and no OnOffer, to put it to")
		return wire.Answer{OK: offer.Kind == wire.OfferConfirm}, 0
	}
	if !c.overdue.Stop() {
		return wire.Answer{}, 0
	}
	ctx, cancel := context.WithCancel(c.life)
	var watching sync.WaitGroup
	watching.Go(func() {
		select {
		case <-c.worker.Done():
			cancel()
		case <-ctx.Done():
		}
	})
	asked := time.Now()
	answer := c.options.OnOffer(ctx, Offer(offer))
	waited := time.Since(asked)
	cancel()
	watching.Wait()
	c.overdue.resume(waited)
	return wire.Answer{OK: answer.OK, Text: clip.Marked(answer.Text, wire.MaxAnswer, "")}, waited
}

// offer shows an offer in the page's bar. For a dialog it waits until the person has answered.
func (p *page) offer(ctx context.Context, offer Offer) Answer {
	select {
	case <-p.answers: // to no question
	default:
	}
	p.send(pageMessage{Offer: &offer})
	if !wire.Offer(offer).Waits() {
		return Answer{}
	}
	for told := false; ; told = true {
		select {
		case answer := <-p.answers:
			return answer
		case <-ctx.Done():
			return Answer{}
		case <-p.overflow:
		}
		if !told {
			p.send(pageMessage{Violations: []string{"input: events that pile up behind a dialog are dropped"}})
		}
	}
}

// queue waits for room for an event, unless a dialog is open: its answer comes behind the event.
func (p *page) queue(event pageEvent) {
	select {
	case p.events <- event:
		return
	default:
	}
	for {
		select {
		case p.display.gauge.stalled <- struct{}{}:
			continue
		case p.events <- event:
		case p.overflow <- struct{}{}:
		case <-p.ctx.Done():
		}
		return
	}
}

// answered takes an answer past the events, which wait for the entry that asked.
func (p *page) answered(answer Answer) {
	select {
	case p.answers <- answer:
	default:
	}
}
