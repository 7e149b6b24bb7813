// Package watchdog decides when a process has had enough: too long on one
// request, too long without a heartbeat, too much CPU, memory or threads.
//
// It believes the kernel, not the process. It also asks the kernel before it
// takes quiet for silence, so a process that a loaded machine starves is spared.
// It samples, so a process can be over a ceiling for up to a quarter of a second.
package watchdog

import (
	"sync"
	"time"
)

// Grace is how long a request may run past its compute limit.
const Grace = 250 * time.Millisecond

// Cause says which rule a process broke.
type Cause int

// The causes.
const (
	// Deadline: a request ran Grace past its compute limit.
	Deadline Cause = iota + 1
	// Silent: no heartbeat came, or the process is stopped.
	Silent
	// BusyCPU: a request used more CPU than one thread could have in its time.
	BusyCPU
	// IdleCPU: the process burned CPU while no request was outstanding.
	IdleCPU
	// Resident: the resident size passed its ceiling, in bytes.
	Resident
	// Threads: the number of threads passed its ceiling.
	Threads
)

// Verdict is a broken rule. Got and Limit are nanoseconds, bytes or threads.
type Verdict struct {
	Cause      Cause
	Got, Limit int64
}

// Status is the kernel's view of a process.
type Status struct {
	ResidentBytes int64
	Threads       int64
	Stopped       bool
}

// Subject is how a Dog sees a process. Every field must be set.
type Subject struct {
	// CPU is the time used so far by all threads. It must be cheap.
	CPU func() time.Duration
	// Status is called only after CPU has changed.
	Status func() Status
	// Runnable reports whether any thread is running or waits for a CPU or disk.
	Runnable func() bool
	// Pulse changes with every heartbeat.
	Pulse func() uint64
	// InTransit reports whether bytes are on their way to or from the process.
	InTransit func() bool
	// HeldUp reports whether the watcher's own side is keeping it waiting.
	HeldUp func() bool
}

// Ceilings hold during requests and between them. A zero field sets none.
type Ceilings struct {
	ResidentBytes int64
	Threads       int64
	// Silence is how long the process may stay stopped between requests.
	Silence time.Duration
}

// Dog watches one process. Its methods are safe for concurrent use.
type Dog struct {
	bite func(Verdict)

	mu      sync.Mutex
	rules   rules
	timer   *time.Timer
	due     time.Time
	stopped bool
}

// Watch starts to watch an idle process. It calls bite at most once, on a
// goroutine of its own. The caller must call Stop.
func Watch(s Subject, c Ceilings, bite func(Verdict)) *Dog {
	now := time.Now()
	d := &Dog{bite: bite, rules: rules{subject: s, ceilings: c, looked: now}, due: now.Add(idlePoll)}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.timer = time.AfterFunc(idlePoll, d.look)
	return d
}

// SetCeilings replaces the ceilings.
func (d *Dog) SetCeilings(c Ceilings) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.rules.ceilings = c
}

// Begin starts a request's clocks. A zero silence asks for no heartbeats.
func (d *Dog) Begin(compute, silence time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := time.Now()
	// A timer that is due soon enough is left alone: resets cost wake-ups.
	if wait := d.rules.begin(now, compute, silence); !d.stopped && now.Add(wait).Before(d.due) {
		d.schedule(now, wait)
	}
}

// End says that the request was answered.
func (d *Dog) End() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.rules.end()
}

// Stop ends the watch. A bite that has begun may still be running.
func (d *Dog) Stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stopped = true
	d.timer.Stop()
}

func (d *Dog) schedule(now time.Time, wait time.Duration) {
	d.due = now.Add(wait)
	d.timer.Reset(wait)
}

func (d *Dog) look() {
	d.mu.Lock()
	var verdict Verdict
	if !d.stopped {
		now := time.Now()
		var wait time.Duration
		if verdict, wait = d.rules.judge(now); verdict.Cause == 0 {
			d.schedule(now, wait)
		} else {
			d.stopped = true
		}
	}
	d.mu.Unlock()
	if verdict.Cause != 0 {
		d.bite(verdict)
	}
}
