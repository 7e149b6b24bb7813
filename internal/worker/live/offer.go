package live

import (
	"time"

	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/gc"
	"github.com/cellblock-run/cellblock/ipc"
)

// offer passes a wire.Offer to the supervisor, and gives its wire.Answer, both as JSON.
func (c *Component) offer(offer string) string {
	gc.Collect()
	asked := time.Now()
	answer := c.channel.Ask(ipc.Message{Kind: wire.KindOffer, Body: []byte(offer)})
	// The supervisor's own deadline stands behind this one, and knows how much of the wait was a person's.
	c.channel.Extend(time.Since(asked))
	return string(answer.Body)
}
