package jails

import (
	"sync"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
)

var errKept = refusal.New(refusal.TooManyRuns, "This tenant's runs and jails hold too much of the service's memory (maxKeptBytes). Delete processes that have ended, or ask for a smaller keepBytes.")

// account is one jail's part of its tenant's Kept. Closing it gives all back, whatever is still under way.
type account struct {
	kept *tenant.Allowance

	mu     sync.Mutex
	held   int64
	closed bool
}

func (a *account) take(bytes int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.closed && bytes > 0 {
		if !a.kept.Take(bytes) {
			return errKept
		}
		a.held += bytes
	}
	return nil
}

// add is take for what is there already. A negative amount is given back.
func (a *account) add(bytes int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.closed {
		a.kept.Charge(bytes)
		a.held += bytes
	}
}

func (a *account) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.kept.Give(a.held)
	a.held, a.closed = 0, true
}
