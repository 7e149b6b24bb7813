package live

import (
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/ipc"
)

// measure passes a wire.Measure to the supervisor, and gives the page's answer, both as JSON.
func (c *Component) measure(question string) string {
	if len(question) > wire.MaxLiveMessage && c.end == nil {
		c.end = &wire.Failure{Type: wire.FailSize}
	}
	if c.end != nil {
		return "null"
	}
	return string(c.ask(ipc.Message{Kind: wire.KindMeasure, Blob: []byte(question)}).Blob)
}
