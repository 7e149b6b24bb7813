// Package meter adds up the memory and CPU time of all that is in a jail, from the jail's own /proc.
package meter

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/shared/procfs"
	"github.com/cellblock-run/cellblock/watchdog"
)

// tick is the unit of times in /proc, on every architecture that we run on.
const tick = 10 * time.Millisecond

// Meter is safe for concurrent use. Its files must stay open until Stop.
type Meter struct {
	proc, scratch, segments *os.File
	ceiling                 int64

	mu      sync.Mutex
	stopped bool
	own     map[process]time.Duration // each live process's own CPU time
	gone    time.Duration             // the same, of those that have ended
	last    watchdog.Totals
	peak    int64
	buffer  []byte
}

type process struct{ pid, started string }

// New takes the files of a setup.Jail. Above ceiling, it takes pains to count a shared page once.
func New(proc, scratch, segments *os.File, ceiling int64) *Meter {
	return &Meter{proc: proc, scratch: scratch, segments: segments, ceiling: ceiling}
}

// Stop keeps the figures as they are.
func (m *Meter) Stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stopped = true
}

// Peak returns the most memory that a sample saw.
func (m *Meter) Peak() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.peak
}

// Sample returns the present totals, and whether init is alone.
func (m *Meter) Sample() (now watchdog.Totals, empty bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped {
		return m.last, true
	}
	pids := m.list(".")
	live, seen := map[process]time.Duration{}, time.Duration(0)
	var dirs []string
	for _, pid := range pids {
		data := m.read(pid + "/stat")
		fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
		if len(fields) < 20 {
			continue
		}
		own, children := ticks(fields[11])+ticks(fields[12]), ticks(fields[13])+ticks(fields[14])
		if now.CPU += children; pid == "1" {
			continue
		}
		now.CPU, seen, live[process{pid, fields[19]}] = now.CPU+own, seen+own, own
		dirs = append(dirs, m.withMemory(pid, fields[0]))
	}
	for p, cpu := range m.own {
		if _, ok := live[p]; !ok {
			m.gone += cpu
		}
	}
	// A parent that ignores its children's ends is not charged for them, so what we saw counts too.
	m.own, now.CPU = live, max(now.CPU, m.gone+seen)
	now.ResidentBytes = m.memory(dirs)
	m.last, m.peak = now, max(m.peak, now.ResidentBytes)
	return now, len(pids) == 1
}

// withMemory returns a folder that shows a process's memory. Its own does not once its first thread has ended.
func (m *Meter) withMemory(pid, state string) string {
	if state == "Z" {
		if threads := m.list(pid + "/task"); len(threads) > 1 {
			return pid + "/task/" + threads[1]
		}
	}
	return pid
}

// memory leaves out the pages of the host's files, which the kernel can drop.
func (m *Meter) memory(dirs []string) int64 {
	files := m.scratchBytes() + m.segmentBytes()
	total, statuses := files, make([]procfs.Status, len(dirs))
	size := func(s procfs.Status) int64 {
		return s.Number("RssAnon") + s.Number("RssShmem") + s.Number("VmSwap") + s.Number("VmPTE") + s.Number("HugetlbPages")
	}
	for i, dir := range dirs {
		statuses[i] = procfs.Status(m.read(dir + "/status"))
		total += size(statuses[i])
	}
	if total <= m.ceiling {
		return total
	}
	// Forked processes share most of their pages. To learn how many, the kernel must walk them all.
	total = files
	for i, dir := range dirs {
		if shares := procfs.Status(m.read(dir + "/smaps_rollup")); shares.Field("Pss_Anon") != "" {
			total += shares.Number("Pss_Anon") + shares.Number("Pss_Shmem") + shares.Number("SwapPss") +
				statuses[i].Number("VmPTE") + statuses[i].Number("HugetlbPages")
		} else {
			total += size(procfs.Status(m.read(dir + "/status")))
		}
	}
	return total
}

func (m *Meter) scratchBytes() int64 {
	const inodeBytes = 1 << 10
	var fs unix.Statfs_t
	_ = unix.Fstatfs(int(m.scratch.Fd()), &fs)
	return int64(fs.Blocks-fs.Bfree)*fs.Bsize + int64(fs.Files-fs.Ffree)*inodeBytes
}

func (m *Meter) segmentBytes() (total int64) {
	const residentColumn = 14 // and then swapped
	table, _ := io.ReadAll(io.NewSectionReader(m.segments, 0, 4<<20))
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) > residentColumn+1 {
			total += number(fields[residentColumn]) + number(fields[residentColumn+1])
		}
	}
	return total
}

// list returns the entries of a folder that are numbers.
func (m *Meter) list(dir string) (names []string) {
	fd, err := unix.Openat(int(m.proc.Fd()), dir, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	for {
		n, _ := unix.ReadDirent(fd, m.space())
		if n <= 0 {
			return slices.DeleteFunc(names, func(name string) bool { return name[0] < '0' || name[0] > '9' })
		}
		_, _, names = unix.ParseDirent(m.buffer[:n], -1, names)
	}
}

// read gives nothing for a process that has gone. The bytes last until the next read.
func (m *Meter) read(name string) []byte {
	fd, err := unix.Openat(int(m.proc.Fd()), name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	n, _ := unix.Read(fd, m.space())
	return m.buffer[:max(n, 0)]
}

func (m *Meter) space() []byte {
	if m.buffer == nil {
		m.buffer = make([]byte, 16<<10)
	}
	return m.buffer
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func ticks(text string) time.Duration { return time.Duration(number(text)) * tick }
