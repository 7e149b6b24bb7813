package worker

import (
	"runtime"
	"runtime/metrics"
)

// garbageAllowance is how much Go may allocate between collections.
const garbageAllowance = 16 << 20

var (
	allocated     = []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	lastCollected uint64
)

// collect runs Go's collector if enough has been allocated. The collector is
// otherwise off: native guest code can't be preempted, so a collection that began
// during a long built-in would stop the heartbeat too. Call it wherever the
// guest is paused, on the goroutine that runs the guest.
func collect() {
	metrics.Read(allocated)
	if total := allocated[0].Value.Uint64(); total-lastCollected > garbageAllowance {
		lastCollected = total
		runtime.GC()
	}
}
