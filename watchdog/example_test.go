package watchdog_test

import (
	"fmt"
	"time"

	"github.com/cellblock-run/cellblock/watchdog"
)

// The subject here sleeps through its request. A real one's figures come from /proc.
func Example() {
	no := func() bool { return false }
	subject := watchdog.Subject{
		CPU:      func() time.Duration { return time.Millisecond },
		Status:   func() watchdog.Status { return watchdog.Status{Threads: 1} },
		Pulse:    func() uint64 { return 0 },
		Runnable: no, InTransit: no, HeldUp: no,
	}
	verdicts := make(chan watchdog.Verdict)
	dog := watchdog.Watch(subject, watchdog.Ceilings{Threads: 64}, func(v watchdog.Verdict) { verdicts <- v })
	defer dog.Stop()

	dog.Begin(10*time.Millisecond, time.Minute)
	v := <-verdicts
	fmt.Println(v.Cause == watchdog.Deadline, time.Duration(v.Limit))
	// Output: true 10ms
}
