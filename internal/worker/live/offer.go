package live

import (
	"time"

	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/gc"
	"github.com/cellblock-run/cellblock/ipc"
)

// offer passes a wire.Offer to the supervisor, and gives its wire.Answer, both as JSON.
func (c *Component) offer(offer string) string {
	return string(c.ask(ipc.Message{Kind: wire.KindOffer, Body: []byte(offer)}).Body)
}

// ask waits for the supervisor in the middle of an entry.
func (c *Component) ask(question ipc.Message) ipc.Message {
	gc.Collect()
	asked := time.Now()
	answer := c.channel.Ask(question)
	// The supervisor's own deadline stands behind this one, and knows how much of the wait was a person's or the page's.
	c.channel.Extend(time.Since(asked))
	return answer
}
