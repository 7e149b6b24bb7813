package watchdog

import (
	"context"
	"time"
)

// fillRate is how fast, in bytes a second, a tree is taken to be able to fill memory.
const fillRate = 4 << 30

// Totals are the figures of a whole tree of processes, or the ceilings on them.
// A ceiling that is not positive is none.
type Totals struct {
	CPU           time.Duration
	ResidentBytes int64
}

// WatchTree samples a tree until it passes a ceiling, or until ctx ends, which gives
// the zero Verdict. It looks more often as the tree nears its memory ceiling.
//
// While sample says that the tree is empty, it waits for wake, and costs nothing.
func WatchTree(ctx context.Context, sample func() (now Totals, empty bool), most Totals, wake <-chan struct{}) Verdict {
	timer := time.NewTimer(closePoll)
	defer timer.Stop()
	for last := (Totals{}); ; {
		select {
		case <-ctx.Done():
			return Verdict{}
		case <-timer.C:
		}
		began := time.Now()
		now, empty := sample()
		// A sample is not taken at one instant, so a process that ends or forks may count twice.
		if now.judge(most).Cause != 0 {
			now, empty = sample()
		}
		if verdict := now.judge(most); verdict.Cause != 0 {
			return verdict
		}
		wait := now.wait(last, most, time.Since(began))
		if last = now; empty {
			select {
			case <-ctx.Done():
			case <-wake:
			}
			wait = closePoll
		}
		timer.Reset(wait)
	}
}

func (t Totals) judge(most Totals) Verdict {
	switch {
	case most.ResidentBytes > 0 && t.ResidentBytes > most.ResidentBytes:
		return Verdict{Resident, t.ResidentBytes, most.ResidentBytes}
	case most.CPU > 0 && t.CPU > most.CPU:
		return timed(BusyCPU, t.CPU, most.CPU)
	}
	return Verdict{}
}

// wait is the time until the next sample, given what the last one cost.
func (t Totals) wait(last, most Totals, cost time.Duration) time.Duration {
	least, longest := closePoll, busyPoll
	if t == last {
		least, longest = busyPoll, idlePoll
	}
	toFill := longest
	if most.ResidentBytes > 0 {
		toFill = time.Duration(min(1, float64(most.ResidentBytes-t.ResidentBytes)/fillRate) * float64(time.Second))
	}
	return min(max(toFill, least, 10*cost), longest)
}
