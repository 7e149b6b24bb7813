// Package share counts each tenant's CPU time, while its runs are still going,
// and keeps one tenant's load from slowing the others.
//
// There are two rules. A tenant that has used up its share of the rolling window
// starts nothing until some of that use has aged out. And a tenant that is over
// its share, or is overusing cores that another has lately wanted, has its workers moved to the
// kernel's idle class, where they run only when nothing else wants to.
package share

import (
	"math"
	"slices"
	"sync"
	"time"
)

const (
	sampleInterval = 25 * time.Millisecond
	// recentTime is the time constant of "right now".
	recentTime = 500 * time.Millisecond
	// neighbourTime is how long after its last run a tenant is still made way for.
	neighbourTime = 5 * time.Minute
	// longStretch is more CPU than a small cell needs, however long it has to wait for it.
	longStretch = 5 * time.Millisecond
)

// Meter is safe for concurrent use, and so are its quotas and their trackers.
type Meter struct {
	cores  float64
	window time.Duration

	mu       sync.Mutex
	quotas   []*Quota
	working  map[*Tracker]struct{}
	sampling bool
}

// New returns a meter for a host with that many cores.
func New(cores int, window time.Duration) *Meter {
	return &Meter{cores: float64(cores), window: window, working: map[*Tracker]struct{}{}}
}

// Quota is one tenant's CPU time: what it may use, and what it has.
type Quota struct {
	meter  *Meter
	limit  time.Duration // in one window; 0 is no limit
	window window
	total  time.Duration
	// demand is the cores that it asks for. It leaves out the workers' start-up, so that many small runs are no overuse.
	demand, starts fading
	worked         time.Time
}

// Quota adds a tenant that may use a fraction of all the cores. 0 and 1 are no limit.
func (m *Meter) Quota(fraction float64) *Quota {
	q := &Quota{meter: m, window: newWindow(time.Now(), m.window)}
	q.Configure(fraction)
	return q
}

// Configure changes the fraction, and undoes Retire. What was used still counts.
func (q *Quota) Configure(fraction float64) {
	m := q.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	if q.limit = 0; fraction > 0 && fraction < 1 {
		q.limit = max(1, time.Duration(fraction*m.cores*float64(m.window)))
	}
	if !slices.Contains(m.quotas, q) {
		m.quotas = append(m.quotas, q)
	}
}

// Retire says that the tenant is no longer anyone's neighbour.
func (q *Quota) Retire() {
	m := q.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	m.quotas = slices.DeleteFunc(m.quotas, func(other *Quota) bool { return other == q })
}

// Wait is how long until the tenant is within its share again, or 0 if it is now.
func (q *Quota) Wait() time.Duration {
	q.meter.mu.Lock()
	defer q.meter.mu.Unlock()
	return q.wait(time.Now())
}

func (q *Quota) wait(now time.Time) time.Duration {
	if q.limit == 0 {
		return 0
	}
	return q.window.untilBelow(now, q.limit)
}

// Total is all the CPU time that the tenant's workers and commands have used.
func (q *Quota) Total() time.Duration {
	q.meter.mu.Lock()
	defer q.meter.mu.Unlock()
	return q.total
}

// Charge counts CPU time that was used outside the tenant's workers.
func (q *Quota) Charge(cpu time.Duration) {
	q.meter.mu.Lock()
	defer q.meter.mu.Unlock()
	q.charge(time.Now(), cpu)
}

func (q *Quota) charge(now time.Time, cpu time.Duration) {
	q.total += cpu
	q.window.add(now, cpu)
}

// overusing reports a use of more than half of an equal part of the cores. Half,
// because tenants that all want everything each get just their equal part.
func (q *Quota) overusing(now time.Time) bool {
	m := q.meter
	if len(m.quotas) == 1 {
		return false
	}
	const noticeable = 0.05 // cores
	busy := 0.0
	for _, other := range m.quotas {
		if other.demand.rate(now) > noticeable {
			busy++
		}
	}
	return q.demand.rate(now) > m.cores/max(2, busy)/2
}

// runsLast reports whether the tenant's workers should run last. The idle class
// also yields to the host's other programs, so an overuser with no neighbour is spared it.
func (q *Quota) runsLast(now time.Time) bool {
	neighbour := func(other *Quota) bool { return other != q && now.Sub(other.worked) < neighbourTime }
	return q.wait(now) > 0 || q.overusing(now) && slices.ContainsFunc(q.meter.quotas, neighbour)
}

// Overran counts a frame that ran into a limit as having wanted a core throughout,
// however little of one it got.
func (q *Quota) Overran(compute time.Duration) {
	q.meter.mu.Lock()
	defer q.meter.mu.Unlock()
	q.demand.add(time.Now(), min(compute, recentTime).Seconds())
}

// startsMost reports whether the tenant is the one that is emptying the pool.
func (q *Quota) startsMost(now time.Time) bool {
	own := q.starts.rate(now)
	startsMore := func(other *Quota) bool { return other.starts.rate(now) > own }
	return len(q.meter.quotas) > 1 && own > 1 && !slices.ContainsFunc(q.meter.quotas, startsMore)
}

// sample runs at intervals for as long as any tracker is at work.
func (m *Meter) sample() {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	for tracker := range m.working {
		tracker.settle(now)
	}
	for tracker := range m.working {
		tracker.rank(now)
	}
	if m.sampling = len(m.working) > 0; m.sampling {
		time.AfterFunc(sampleInterval, m.sample)
	}
}

// fading is a sum whose parts lose their weight exponentially.
type fading struct {
	sum float64
	at  time.Time
}

func (f *fading) add(now time.Time, amount float64) {
	f.sum, f.at = f.rate(now)*recentTime.Seconds()+amount, now
}

// rate is the recent amount a second.
func (f *fading) rate(now time.Time) float64 {
	return f.sum * math.Exp(-now.Sub(f.at).Seconds()/recentTime.Seconds()) / recentTime.Seconds()
}
