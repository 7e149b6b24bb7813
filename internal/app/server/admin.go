package server

import (
	"cmp"

	"github.com/cellblock-run/cellblock/internal/app/server/runs"
)

// onAnyRun is onRun, but for an admin it finds the run among every tenant's. What only the run's own tenant may do stays with onRun.
func onAnyRun(action string, handle func(*exchange, *runs.Handle) error) func(*Server, *exchange) error {
	return func(s *Server, x *exchange) error {
		if !x.tenant.Terms().Admin {
			return onRun(handle)(s, x)
		}
		id := x.request.PathValue("id")
		owner, err := s.runs.TenantOf(x.context(), s.tenants.All(), id)
		if err != nil {
			return err
		}
		owner = cmp.Or(owner, x.tenant)
		h, err := s.runs.Find(x.context(), owner, id)
		if err != nil {
			return err
		}
		if x.run, x.owner = id, owner.Name; owner != x.tenant {
			x.logAdmin(action, owner.Name)
		}
		return handle(x, h)
	}
}

// logAdmin records a use of an admin's rights. It is a warning, so that a quiet log has it too.
func (x *exchange) logAdmin(action, owner string) {
	event := x.tenant.Log.Warn().Str("action", action).Str("owner", cmp.Or(owner, "*"))
	if x.run != "" {
		event = event.Str("run", x.run)
	}
	event.Msg("admin access")
}
