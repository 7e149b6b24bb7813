// Package host is the supervisor's side of the wall. All of it is trusted, and
// none of it believes a worker: what one says is read only under host/check.
package host

import (
	"github.com/cellblock-run/cellblock/internal/host/run"
	"github.com/cellblock-run/cellblock/internal/host/workers"
)

// Supervisor is the underlying type of cellblock.Supervisor. Our own packages
// reach its parts by converting the pointer, which no other module can do.
type Supervisor struct {
	workers *workers.Provider
	runs    *run.Runner
}

// New touches nothing on disk.
func New(provider *workers.Provider, where run.StoreOptions) *Supervisor {
	return &Supervisor{workers: provider, runs: run.NewRunner(where)}
}

// For returns a view that starts every worker on a tenant's behalf. All else is shared, Close too.
func (s *Supervisor) For(tenant workers.Tenant) *Supervisor {
	return &Supervisor{workers: s.workers.For(tenant), runs: s.runs}
}

// Workers is where it gets confined workers.
func (s *Supervisor) Workers() *workers.Provider { return s.workers }

// Runs starts and resumes its runs, and reaches the stored ones.
func (s *Supervisor) Runs() *run.Runner { return s.runs }

// Close ends the runs, and then the workers that are left.
func (s *Supervisor) Close() {
	s.runs.Close()
	s.workers.Close()
}
