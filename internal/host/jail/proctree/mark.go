package proctree

import (
	"bytes"
	"os"
	"strconv"
	"syscall"

	"github.com/cellblock-run/cellblock/internal/shared/procfs"
)

// killMarked ends a tree whose reaper was itself killed: whatever inherited the mark,
// and its descendants. It stops every member before it kills any. A stopped process
// can't fork, and its children can't lose their parent before they are found.
func killMarked(mark []byte) {
	members := map[int]bool{}
	for range 32 {
		if !stopMore(members, mark) {
			break
		}
	}
	for pid := range members {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// stopMore stops and adds the members not yet known, and reports if it found any.
func stopMore(members map[int]bool, mark []byte) (found bool) {
	entries, _ := os.ReadDir("/proc")
	_, ownStart := stat(os.Getpid())
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || members[pid] || pid == os.Getpid() {
			continue
		}
		parent, start := stat(pid)
		if members[parent] || start >= ownStart && marked(pid, mark) {
			_ = syscall.Kill(pid, syscall.SIGSTOP)
			members[pid], found = true, true
		}
	}
	return found
}

// stat gives zeros for a process that has gone.
func stat(pid int) (parent, start int) {
	fields := procfs.Of(pid).Stat()
	if len(fields) < 20 {
		return 0, 0
	}
	parent, _ = strconv.Atoi(fields[1])
	start, _ = strconv.Atoi(fields[19])
	return parent, start
}

func marked(pid int, mark []byte) bool {
	environment, _ := os.ReadFile(procfs.Of(pid).Path("environ"))
	return bytes.Contains(environment, mark)
}
