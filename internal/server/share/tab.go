package share

import (
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/launch"
	"github.com/cellblock-run/cellblock/internal/procfs"
)

// Tab charges the workers of one run, one after another, to an account. It is a site.Patron.
type Tab struct {
	account *Account
	worker  *launch.Worker
	charged time.Duration // of this worker's CPU time
	lowered bool
}

// Tab opens a tab for one run.
func (a *Account) Tab() *Tab { return &Tab{account: a} }

// Work samples the run's worker until done is called.
func (t *Tab) Work() (done func()) {
	m := t.account.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	m.working[t] = struct{}{}
	t.rank(m.now())
	if !m.sampling {
		m.sampling = true
		time.AfterFunc(sampleInterval, m.sample)
	}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.working, t)
		t.settle(m.now())
	}
}

// Greedy reports whether the tenant should leave some waiting workers to the others.
func (t *Tab) Greedy() bool {
	m := t.account.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.now()
	return t.account.hogging(now) || t.account.startsMost(now)
}

// Adopt makes w the run's worker, and charges its start-up.
func (t *Tab) Adopt(w *launch.Worker) {
	m := t.account.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.now()
	t.settle(now)
	t.worker, t.charged, t.lowered = w, w.CPUTime(), false
	t.account.charge(now, t.charged)
	t.account.starts.add(now, 1)
	t.rank(now)
}

// PrivateBytes is the memory that the run's worker shares with no other.
func (t *Tab) PrivateBytes() int64 {
	m := t.account.meter
	m.mu.Lock()
	w := t.worker
	m.mu.Unlock()
	if w == nil || w.Death() != nil {
		return 0
	}
	status, _ := procfs.Of(w.Pid()).Status()
	return status.Number("RssAnon") + status.Number("VmSwap") + status.Number("VmPTE")
}

func (t *Tab) settle(now time.Time) {
	if t.worker == nil {
		return
	}
	used := t.worker.CPUTime() - t.charged
	t.charged += used
	t.account.charge(now, used)
	t.account.burn.add(now, used.Seconds())
}

func (t *Tab) rank(now time.Time) {
	if t.worker == nil || t.worker.Death() != nil {
		return
	}
	if lower := t.account.hogging(now) || t.account.wait(now) > 0; lower != t.lowered {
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
