package ipc

import (
	"net/rpc"

	"github.com/hashicorp/go-plugin"
)

const (
	pluginName = "cellworker"
	methodName = "Plugin.Exchange"
)

// workerPlugin is the one plugin that a worker serves.
type workerPlugin struct{ link *Link }

func (p workerPlugin) Server(*plugin.MuxBroker) (any, error) { return &service{p.link}, nil }

func (workerPlugin) Client(_ *plugin.MuxBroker, c *rpc.Client) (any, error) { return c, nil }

type service struct{ link *Link }

// Exchange hands a request to whoever calls Receive, and returns their Reply.
func (s *service) Exchange(request []byte, answer *[]byte) error {
	if err := s.link.arrive(request); err != nil {
		return err
	}
	*answer = <-s.link.answers
	return nil
}
