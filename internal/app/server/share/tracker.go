package share

import (
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/jail"
	"github.com/cellblock-run/cellblock/internal/host/workers"
	"github.com/cellblock-run/cellblock/internal/shared/procfs"
)

// Tracker charges the workers of one run, one after another, to a quota. It is a workers.Tenant.
type Tracker struct {
	quota   *Quota
	worker  *jail.Worker
	charged time.Duration // of this worker's CPU time
	lowered bool
	// stretch is the CPU time of the present piece of work, as of settled.
	stretch time.Duration
	settled time.Time
}

// Tracker returns a tracker for one run.
func (q *Quota) Tracker() *Tracker { return &Tracker{quota: q} }

// Work samples the run's worker until done is called.
func (t *Tracker) Work() (done func()) {
	m := t.quota.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	m.working[t] = struct{}{}
	t.stretch, t.settled, t.quota.worked = 0, time.Now(), time.Now()
	t.rank(time.Now())
	if !m.sampling {
		m.sampling = true
		time.AfterFunc(sampleInterval, m.sample)
	}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.working, t)
		t.settle(time.Now())
	}
}

// Priority says how far the tenant must give way in starting workers.
func (t *Tracker) Priority() workers.Priority {
	m := t.quota.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	switch now := time.Now(); {
	case t.quota.overusing(now):
		return workers.Lowest
	case t.quota.startsMost(now):
		return workers.Low
	}
	return workers.Normal
}

// Track makes w the run's worker, and charges its start-up.
func (t *Tracker) Track(w *jail.Worker) {
	m := t.quota.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	t.settle(now)
	t.worker, t.charged, t.lowered, t.settled = w, w.CPUTime(), false, now
	t.quota.charge(now, t.charged)
	t.quota.starts.add(now, 1)
	t.rank(now)
}

// PrivateBytes is the memory that the run's worker shares with no other.
func (t *Tracker) PrivateBytes() int64 {
	m := t.quota.meter
	m.mu.Lock()
	w := t.worker
	m.mu.Unlock()
	if w == nil || w.Death() != nil {
		return 0
	}
	status, _ := procfs.Of(w.Pid()).Status()
	return status.Number("RssAnon") + status.Number("VmSwap") + status.Number("VmPTE")
}

func (t *Tracker) settle(now time.Time) {
	if t.worker == nil {
		return
	}
	used := t.worker.CPUTime() - t.charged
	t.charged += used
	t.quota.charge(now, used)
	// On a crowded host a heavy user gets little CPU, so it is known by how long it asks for some.
	if t.stretch += used; t.stretch > longStretch && t.worker.Computing() {
		used = max(used, now.Sub(t.settled))
	}
	t.settled, t.quota.worked = now, now
	t.quota.demand.add(now, used.Seconds())
}

func (t *Tracker) rank(now time.Time) {
	if t.worker == nil || t.worker.Death() != nil {
		return
	}
	if lower := t.quota.runsLast(now); lower != t.lowered {
		t.lowered = lower
		schedule(t.worker.Pid(), lower)
	}
}

// schedule moves every thread to or from the idle class. The worker's filter keeps
// it from moving back by itself. So does the kernel keep us, without CAP_SYS_NICE
// or an RLIMIT_NICE of 20; that worker then stays low, and the run's next is not.
func schedule(pid int, idle bool) {
	threads, _ := procfs.Of(pid).List("task")
	for _, name := range threads {
		tid, _ := strconv.Atoi(name)
		attr, err := unix.SchedGetAttr(tid, 0)
		if err != nil {
			continue
		}
		if attr.Policy = unix.SCHED_NORMAL; idle {
			attr.Policy = unix.SCHED_IDLE
		}
		_ = unix.SchedSetAttr(tid, attr, 0)
	}
}
