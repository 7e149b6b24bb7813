package tenant

// Owner reports whether the service is this tenant's own, so that its jails may have whatever it asks.
func (t *Terms) Owner() bool { return t.owner }

// WithinShare refuses a tenant that has used up its cpuShare.
func (t *Tenant) WithinShare() error { return t.withinShare() }
