package server

import (
	"context"
	_ "embed" // for the OpenAPI document
	"net/http"
	"sync"
	"time"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/host/check/cells"
	"github.com/cellblock-run/cellblock/internal/host/jail"
	"github.com/cellblock-run/cellblock/internal/host/workers"
)

//go:embed openapi.json
var openAPI []byte

const (
	// healthAge is how long one check stands, so that strangers can't make us fork at will.
	healthAge  = 2 * time.Second
	healthTime = 30 * time.Second
)

// health starts a new worker to find out. Those in the pool say only how things were.
type health struct {
	workers *workers.Provider

	mu      sync.Mutex
	checked time.Time
	err     error
}

func (h *health) check() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.checked) > healthAge {
		ctx, cancel := context.WithTimeoutCause(context.Background(), healthTime, workers.ErrSandbox)
		defer cancel()
		// Load says nothing of the sandbox, so the last finding stands.
		if err := h.workers.Check(ctx, cells.Job); !jail.OutOfDescriptors(err) {
			h.err = err
		}
		h.checked = time.Now()
	}
	return h.err
}

func (s *Server) showHealth(x *exchange) error {
	if s.draining.Load() {
		return refusal.ErrDraining
	}
	err := s.health.check()
	if err == nil {
		x.reply(http.StatusOK, map[string]string{"status": "ok"})
	}
	return err
}

func (s *Server) showMetrics(x *exchange) error {
	s.metrics.Handler(x.tenant != nil && x.tenant.Terms().Operator).ServeHTTP(x, x.request)
	return nil
}

func (s *Server) showOpenAPI(x *exchange) error {
	x.Header().Set("Content-Type", "application/json")
	_, _ = x.Write(openAPI)
	return nil
}
