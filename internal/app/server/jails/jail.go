package jails

import (
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/metrics"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/jail"
)

// chargeInterval is how often a jail's CPU time is charged to its tenant.
const chargeInterval = 250 * time.Millisecond

// View is a jail as it stands.
type View struct {
	ID       string         `json:"id"`
	State    string         `json:"state"`
	Created  time.Time      `json:"created"`
	Expires  time.Time      `json:"expires,omitzero"`
	Metadata cell.Metadata  `json:"metadata"`
	Policy   jail.InForce   `json:"policy"`
	Usage    jail.Usage     `json:"usage"`
	Refused  []jail.Refusal `json:"refused"`
	Outcome  *jail.Outcome  `json:"outcome,omitzero"`
}

// Jail is one of a tenant's. It is safe for concurrent use.
type Jail struct {
	id, key  string
	tenant   *tenant.Tenant
	metadata cell.Metadata
	created  time.Time
	inner    *jail.Jail
	policy   jail.InForce
	log      zerolog.Logger
	metrics  *metrics.Jails
	account  account
	// Writes and signals have keys of their own, so that they push out no start's.
	starts, acts keys
	// stop asks watch to end the jail. gone is closed when its room has been given back.
	stop, gone chan struct{}
	waiting    sync.WaitGroup
	expiry     *time.Timer // the table's

	mu        sync.Mutex
	processes map[string]*Process
	running   int64 // with those that are being started
	ended     []*Process
	// ending refuses new processes, and why is the reason if the service gave it.
	ending  bool
	why     string
	outcome *jail.Outcome
	// charged and refusals are what has been counted so far.
	charged  time.Duration
	refusals int64
}

func newJail(t *tenant.Tenant, inner *jail.Jail, m *metrics.Jails) *Jail {
	j := &Jail{
		id: newID(), tenant: t, created: time.Now(), inner: inner, policy: inner.InForce(), metrics: m, account: account{kept: &t.Kept},
		stop: make(chan struct{}), gone: make(chan struct{}), processes: map[string]*Process{},
	}
	j.log, j.starts.charge, j.acts.charge = t.Log.With().Str("jail", j.id).Logger(), j.account.add, j.account.add
	return j
}

// granted reports whether the tenant's present grant covers what is in force.
func (j *Jail) granted() bool {
	f := j.policy
	g, err := grantOf(j.tenant)
	return err == nil && g.covers(jail.Policy{ReadOnly: f.ReadOnly, ReadWrite: f.ReadWrite, AllowHosts: f.AllowHosts, Limits: f.Limits}) == nil
}

// end does not wait.
func (j *Jail) end(why string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.ending {
		j.ending, j.why = true, why
		close(j.stop)
	}
}

// watch returns when the jail and its processes have ended.
func (j *Jail) watch() {
	j.metrics.Open.Inc()
	j.log.Info().Int("ro", len(j.policy.ReadOnly)).Int("rw", len(j.policy.ReadWrite)).Int("hosts", len(j.policy.AllowHosts)).Msg("jail opened")
	tick := time.NewTicker(chargeInterval)
	defer tick.Stop()
	for open := true; open; {
		select {
		case <-tick.C:
			j.count()
		case <-j.stop:
			open = false
		case <-j.inner.Done():
			j.end("")
		}
	}
	for _, p := range j.all() {
		p.unblock()
	}
	j.inner.Close()
	j.waiting.Wait()
	j.count()
	outcome, usage := j.explain(j.inner.Outcome()), j.inner.Usage()
	j.metrics.Open.Dec()
	j.metrics.Ended.WithLabelValues(string(outcome.Type), string(outcome.Reason)).Inc()
	report(j.log.Info(), outcome, usage).Msg("jail ended")
	j.mu.Lock()
	defer j.mu.Unlock()
	j.outcome = &outcome
}

// report logs only numbers, and fields with a fixed list of values.
func report(e *zerolog.Event, o jail.Outcome, u jail.Usage) *zerolog.Event {
	return e.Str("outcome", string(o.Type)).Str("reason", string(o.Reason)).Float64("wallMs", u.WallMs).Float64("cpuMs", u.CPUMs)
}

// explain says why the service closed the jail, where that is what ended something.
func (j *Jail) explain(o jail.Outcome) jail.Outcome {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.why != "" && o.Reason == jail.KilledCancelled {
		o.Message = j.why
	}
	return o
}

// count charges the CPU time, and counts the refusals, since it was last called.
func (j *Jail) count() {
	cpu, refusals := time.Duration(j.inner.Usage().CPUMs*float64(time.Millisecond)), int64(0)
	for _, r := range j.inner.Refused() {
		refusals += r.Count
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.tenant.CPU.Charge(max(0, cpu-j.charged))
	j.metrics.Refusals.Add(float64(max(0, refusals-j.refusals)))
	j.charged, j.refusals = max(j.charged, cpu), max(j.refusals, refusals)
}

// View is the jail as it stands.
func (j *Jail) View() View {
	v := View{
		ID: j.id, State: "open", Created: j.created.UTC(), Metadata: j.metadata, Policy: j.policy,
		Usage: j.inner.Usage(), Refused: append([]jail.Refusal{}, j.inner.Refused()...),
	}
	if lifetime := j.policy.Limits.Time; lifetime > 0 {
		v.Expires = v.Created.Add(lifetime)
	}
	// Whoever has seen a process die with its jail must not then find the jail open.
	if j.over() {
		<-j.gone
		v.State, v.Outcome = "ended", j.outcome
	}
	return v
}

// over reports whether the jail has ended, or is about to.
func (j *Jail) over() bool {
	select {
	case <-j.stop:
		return true
	default:
		return j.inner.Outcome().Type != ""
	}
}

// errEnded is for a jail that is over.
func (j *Jail) errEnded() error {
	<-j.gone
	return refusal.New(refusal.Conflict, "This jail has ended: %s.", j.outcome.Message)
}
