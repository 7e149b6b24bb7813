package server

import (
	"context"

	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
)

// reload takes the TLS files and the config file apart from each other, so that a
// mistake in one holds up neither a renewal nor a revocation. It returns the new tenants.
func (s *Server) reload(ctx context.Context, listener *Listener) []*tenant.Tenant {
	if listener.tls != nil {
		if err := listener.loadCertificate(); err != nil {
			s.metrics.Reload("tls", "failed")
			s.log.Error().Err(err).Msg("the TLS files were not reloaded; the old ones stay in use")
		} else {
			s.metrics.Reload("tls", "ok")
			s.log.Info().Msg("the TLS files were reloaded")
		}
	}
	added, err := s.reloadConfig(ctx, listener)
	if err != nil {
		s.metrics.Reload("config", "failed")
		s.log.Error().Err(err).Msg("the config was not reloaded; the old one stays in use")
	} else {
		s.metrics.Reload("config", "ok")
	}
	return added
}

func (s *Server) reloadConfig(ctx context.Context, listener *Listener) (added []*tenant.Tenant, err error) {
	service, tenants, err := s.options.Load()
	if err != nil {
		return nil, err
	}
	if err := listener.suits(tenants); err != nil {
		return nil, err
	}
	changes, err := s.tenants.Load(ctx, tenants)
	if err != nil {
		return nil, err
	}
	s.jails.Recheck()
	if err := listener.setTenants(tenants); err != nil {
		s.log.Error().Err(err).Msg("the socket's mode can't be changed")
	}
	for _, t := range changes.Removed {
		s.runs.Unload(t)
		s.unmount(t)
	}
	for _, t := range changes.Changed {
		s.redescribe(t)
	}
	if keys := service.Differences(s.options.Service); len(keys) > 0 {
		s.log.Warn().Strs("keys", keys).Msg("changes to the service section need a restart")
	}
	s.log.Info().Strs("added", names(changes.Added)).Strs("removed", names(changes.Removed)).Strs("changed", names(changes.Changed)).
		Strs("newFlows", names(changes.NewFlows)).Msg("the config was reloaded")
	return changes.Added, nil
}

func names(tenants []*tenant.Tenant) (names []string) {
	for _, t := range tenants {
		names = append(names, t.Name)
	}
	return names
}

// mountOf makes a tenant's MCP server when it is first wanted.
func (s *Server) mountOf(t *tenant.Tenant) *mount {
	s.mountsMu.Lock()
	defer s.mountsMu.Unlock()
	if s.mounts[t] == nil {
		s.mounts[t] = s.newMount(t)
	}
	return s.mounts[t]
}

// redescribe has the tenant's MCP tools tell of its new terms. Its sessions stay.
func (s *Server) redescribe(t *tenant.Tenant) {
	s.mountsMu.Lock()
	m := s.mounts[t]
	s.mountsMu.Unlock()
	if m == nil {
		return
	}
	m.describing.Lock()
	defer m.describing.Unlock()
	terms := t.Terms()
	m.server.Describe(terms.Profile, terms.Flows.Catalog, terms.Defaults(terms.Profile))
}

// unmount ends the tenant's MCP sessions.
func (s *Server) unmount(t *tenant.Tenant) {
	s.mountsMu.Lock()
	defer s.mountsMu.Unlock()
	if m := s.mounts[t]; m != nil {
		delete(s.mounts, t)
		s.background.Go(m.server.Close)
	}
}
