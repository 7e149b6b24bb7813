package live

import (
	"cmp"
	"fmt"
	"time"

	"github.com/cellblock-run/cellblock/cell"
)

// Budgets bounds a component. Past any but Call, its worker is killed. A zero field takes its default.
type Budgets struct {
	// Boot (bootMs) bounds compiling, loading and the first render. Default 20 s.
	Boot time.Duration
	// Entry (entryMs) bounds one event, timer, reply or change of props, with the
	// render and the promise jobs that it causes. Default 5 s. It is wall time,
	// so a short one can kill an honest chart on a busy machine.
	Entry time.Duration
	// CPUShare (cpuShare) is how much of one core the worker may use over any
	// Window after its boot. Default 0.5; above 0, and at most 1. Timers and input
	// are slowed to fit it. Only a worker that uses it all up without a break is killed.
	CPUShare float64
	// Window is the span over which CPUShare is taken. Default 20 s. A short one
	// allows a shorter burst of work at full speed.
	Window time.Duration
	// Call bounds one fetch or tool call, which then fails. Default 2 min.
	Call time.Duration
	// MemoryBytes (memoryBytes) bounds the heap, above the image's own. Default 128 MiB.
	MemoryBytes int64
}

func (b Budgets) settled() (Budgets, error) {
	limits := cell.Limits{Call: b.Call, MemoryBytes: b.MemoryBytes}.Or(cell.DefaultLimits())
	b = Budgets{
		Boot: cmp.Or(b.Boot, 20*time.Second), Entry: cmp.Or(b.Entry, 5*time.Second),
		CPUShare: cmp.Or(b.CPUShare, 0.5), Window: cmp.Or(b.Window, 20*time.Second),
		Call: limits.Call, MemoryBytes: limits.MemoryBytes,
	}
	within := func(name string, got, least time.Duration) error {
		if got < least || got > 24*time.Hour {
			return fmt.Errorf("invalid %s: got %v, want from %v to 24h", name, got, least)
		}
		return nil
	}
	if !(b.CPUShare > 0 && b.CPUShare <= 1) {
		return b, fmt.Errorf("invalid CPU share: got %v, want above 0 and at most 1", b.CPUShare)
	}
	return b, cmp.Or(
		within("boot budget", b.Boot, time.Millisecond),
		within("entry budget", b.Entry, time.Millisecond),
		within("CPU window", b.Window, 100*time.Millisecond),
		limits.Validate(),
	)
}

// samplesPerWindow is how finely the rolling window moves.
const samplesPerWindow = 20

// A meter takes readings of a worker's CPU clock and tells what it used in the last window.
type meter struct {
	window   time.Duration
	readings []reading
}

type reading struct {
	at  time.Time
	cpu time.Duration
}

// used never counts time from before the window, even if a reading came late.
func (m *meter) used(now time.Time, cpu time.Duration) time.Duration {
	m.readings = append(m.readings, reading{now, cpu})
	for now.Sub(m.readings[0].at) > m.window {
		m.readings = m.readings[1:]
	}
	return cpu - m.readings[0].cpu
}

// watch ends the component when its worker dies or uses a whole window's share at one go. It reads the
// kernel's clock, so it also sees a worker that is busy when nothing was asked of it.
func (c *Component) watch() {
	b := c.options.Budgets
	m := meter{window: b.Window}
	m.used(time.Now(), c.worker.CPUTime())
	tick := time.NewTicker(b.Window / samplesPerWindow)
	defer tick.Stop()
	for {
		select {
		case <-c.life.Done():
			return
		case <-c.worker.Done():
			// An entry under way knows better why it died.
			c.turn <- struct{}{}
			c.stop(&Stopped{c.worker.Death().Outcome()})
			<-c.turn
			return
		case <-tick.C:
			cpu := c.worker.CPUTime()
			if min(m.used(time.Now(), cpu), c.pace.unbroken(cpu)).Seconds() > b.CPUShare*b.Window.Seconds() {
				c.stop(killed(cell.KilledCPU, "cpuShare", "The component worked too long without a break to be slowed down: "+
					"it may use %.3g%% of a core over %v. Do the work in smaller pieces.", 100*b.CPUShare, b.Window))
			}
		}
	}
}
