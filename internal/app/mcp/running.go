package mcp

import (
	"context"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellblock-run/cellblock/cell"
)

// running is a frame under way. It outlives a tool call that ends in a question.
type running struct {
	cancel context.CancelFunc
	// asked is that question.
	asked *question

	done  chan struct{}
	frame cell.Frame
	err   error
}

// begin gives the frame the trace of the tool call, and the server's life.
func (s *session) begin(call, life context.Context, c cell.Cell) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(call))
	r, realm := &running{cancel: cancel, done: make(chan struct{})}, s.realm
	s.running = r
	go func() {
		defer close(r.done)
		defer context.AfterFunc(life, cancel)()
		r.frame, r.err = realm.Eval(ctx, c)
	}()
}

// stop kills the frame, if there is one that has not ended.
func (s *session) stop() {
	if r := s.running; r != nil {
		r.cancel()
		<-r.done
		s.running = nil
	}
}

// await returns once the frame has ended, or else with a question for the client.
func (s *session) await(ctx context.Context, request *mcp.CallToolRequest) *mcp.CallToolResult {
	for {
		select {
		case q := <-s.questions:
			if asking := q.put(ctx, request); asking != nil {
				s.running.asked = q
				return asking
			}
			continue
		case <-s.running.done:
		case <-ctx.Done():
		}
		s.stop()
		return nil
	}
}

const progressEvery = time.Second

// reportProgress keeps a client that asked for it from timing a long call out.
func reportProgress(ctx context.Context, request *mcp.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	ended, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for began := time.Now(); ; {
			select {
			case <-time.After(progressEvery):
			case <-ended:
				return
			}
			spent := time.Since(began).Truncate(time.Second)
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ // a client that has gone misses nothing
				ProgressToken: token, Progress: spent.Seconds(), Message: fmt.Sprint("Running for ", spent),
			})
		}
	}()
	return func() {
		close(ended)
		<-stopped
	}
}
