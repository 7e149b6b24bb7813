package live

import (
	"context"
	"sync"
	"time"
)

// The share is spent in two parts, which together fill one window and no more.
const (
	steadyPart = 0.75
	burstPart  = 1 - steadyPart
	// Timers get a little less than the steady part, so that a game leaves the burst to input.
	timerPart      = 0.7
	timerBurstPart = burstPart / 4
)

// A debt is CPU time that was used and is not yet made up for by rest.
type debt struct {
	rate        float64
	burst, owed time.Duration
	at          time.Time
}

// add counts CPU time that was used since the last call.
func (d *debt) add(now time.Time, cpu time.Duration) {
	d.owed = max(0, d.owed+cpu-time.Duration(float64(now.Sub(d.at))*d.rate))
	d.at = now
}

// rest is how long it takes to come back within the burst. A longer one is taken an hour at a time.
func (d *debt) rest() time.Duration {
	return time.Duration(min(max(0, float64(d.owed-d.burst)/d.rate), float64(time.Hour)))
}

// A pacer says how long a worker must rest to stay inside its share. Its zero value never asks for a rest.
type pacer struct {
	mu          sync.Mutex
	on          bool
	all, timers debt
	// read is the worker's CPU clock at the last reading, and entered as the last entry began.
	read, entered time.Duration
}

// start begins the count, which leaves the boot out.
func (p *pacer) start(b Budgets, now time.Time, cpu time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	part := func(rate, burst float64) debt {
		return debt{rate: rate * b.CPUShare, burst: time.Duration(burst * b.CPUShare * float64(b.Window)), at: now}
	}
	p.on, p.read, p.entered = b.CPUShare < 1, cpu, cpu
	p.all, p.timers = part(steadyPart, burstPart), part(timerPart, timerBurstPart)
}

// charge takes a reading, and gives the rest that is due before any entry, and before a timer's.
func (p *pacer) charge(now time.Time, cpu time.Duration, toTimers bool) (all, timers time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.on {
		return 0, 0
	}
	used := max(0, cpu-p.read)
	p.read += used
	if p.all.add(now, used); !toTimers {
		used = 0
	}
	p.timers.add(now, used)
	return p.all.rest(), p.timers.rest()
}

func (p *pacer) enter(cpu time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.entered = cpu
}

// unbroken is the CPU time used since the last chance to make the worker rest.
func (p *pacer) unbroken(cpu time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return cpu - p.entered
}

func (c *Component) charge(toTimers bool) (all, timers time.Duration) {
	return c.pace.charge(time.Now(), c.worker.CPUTime(), toTimers)
}

// rest waits until the share has room for an entry, or the worker is gone. The caller holds the turn.
func (c *Component) rest(ctx context.Context) error {
	for {
		wait, _ := c.charge(false)
		if wait <= 0 {
			return nil
		}
		select {
		case <-time.After(wait):
		case <-c.worker.Done():
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// putOffTimers sets the wake again if timers have had their part. They wait without the turn, so input goes first.
func (c *Component) putOffTimers() bool {
	_, wait := c.charge(false)
	if wait > 0 {
		c.timer.Reset(wait)
	}
	return wait > 0
}
