package rlimit

import (
	"time"

	"golang.org/x/sys/unix"
)

// Worker returns the limits that every worker has.
func Worker() Set {
	return Set{
		{unix.RLIMIT_CORE, 0},
		{unix.RLIMIT_FSIZE, 0},
		{unix.RLIMIT_MEMLOCK, 0},
		// Standard streams, channel, feed, and the two of Go's poller.
		{unix.RLIMIT_NOFILE, 8},
	}
}

// Data bounds private writable memory. RLIMIT_AS would not do: Go and the engine
// reserve gigabytes that they never touch.
func Data(bytes int64) Limit { return Limit{unix.RLIMIT_DATA, uint64(bytes)} }

// CPU bounds CPU time over the process's life, rounded up to whole seconds. The
// kernel ends it with SIGKILL.
func CPU(d time.Duration) Limit {
	return Limit{unix.RLIMIT_CPU, uint64((d + time.Second - 1) / time.Second)}
}

// Threads bounds the threads of the process's user. Use it only in a user
// namespace of the process's own, on Linux 5.14 or later: anywhere else it
// counts that user's other processes too.
func Threads(n int) Limit { return Limit{unix.RLIMIT_NPROC, uint64(n)} }

// Jail returns the limits of each process in a jail that may hold so many threads.
func Jail(threads int) Set {
	// This also bounds the descriptors on their way through sockets, which no sample sees.
	return Set{{unix.RLIMIT_CORE, 0}, {unix.RLIMIT_NOFILE, 4096}, Threads(threads)}
}
