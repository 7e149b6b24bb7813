package live

import (
	"context"
	"encoding/json"
	"time"

	"github.com/cellblock-run/cellblock/internal/wire"
)

// A gauge carries the answers of a page that measures elements for its component.
type gauge struct {
	answers chan json.RawMessage
	// stalled says that the page's events have filled their queue, so that an answer would be stuck behind them.
	stalled chan struct{}
	// owed is set while a question is unanswered. The component's turn guards it.
	owed bool
}

func newGauge() *gauge {
	return &gauge{answers: make(chan json.RawMessage, 1), stalled: make(chan struct{})}
}

// answered drops an answer to no question, if there is one already.
func (g *gauge) answered(answer json.RawMessage) {
	select {
	case g.answers <- answer:
	default:
	}
}

// ready discards a late answer, and reports whether the page may be asked. One that has stopped answering is not waited for again.
func (g *gauge) ready() bool {
	select {
	case <-g.answers:
		g.owed = false
	default:
	}
	return !g.owed
}

// await gives nil if the answer does not come in time.
func (g *gauge) await(ctx context.Context, limit time.Duration) json.RawMessage {
	select {
	case answer := <-g.answers:
		return answer
	case <-g.stalled:
	case <-time.After(limit):
	case <-ctx.Done():
	}
	g.owed = true
	return nil
}

// measure shows the page the tree as it is in the middle of an entry, and gives its answer, or nil. It says how long it
// waited, which is outside the entry's budget, and in all at most as long again.
func (c *Component) measure(m wire.Measure) (json.RawMessage, time.Duration) {
	c.mu.Lock()
	u, delta, end := c.checker.Measure(m)
	message := c.record(u, delta)
	c.mu.Unlock()
	if end != nil {
		c.stop(&Stopped{*end})
	}
	if end != nil || c.show == nil {
		return nil, 0
	}
	g := c.options.display.gauge
	c.unsettled, message.Midway = true, true
	if c.overdue.spare <= 0 || !g.ready() || !c.overdue.Stop() {
		c.show(message)
		return nil, 0
	}
	asked := time.Now()
	message.Question = &m.Question
	c.show(message)
	answer := g.await(c.life, c.overdue.spare)
	waited := min(time.Since(asked), c.overdue.spare)
	c.overdue.spare -= waited
	c.overdue.resume(waited)
	return answer, waited
}
