// Package meter adds up the memory and CPU time of all that is in a jail, from the jail's own /proc.
package meter

import (
	"bytes"
	"cmp"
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

const (
	// tick is the unit of times in /proc, on every architecture that we run on.
	tick = 10 * time.Millisecond
	// descriptorBytes is what a pipe holds once its user has had the kernel's allowance of larger ones, with its records.
	descriptorBytes = 12 << 10
)

// Jail is what a Meter reads. The files are a setup.Jail's, and must stay open until Stop, and until Listen has returned.
type Jail struct {
	Proc, Scratch, Segments, Diag, Notices *os.File
	// Ceiling is the size above which it takes pains to count a shared page once.
	Ceiling int64
	// Sharing takes pairs of pids, and returns the first of each pair that has one memory.
	Sharing func(pairs []uint64) []uint64
}

// Meter is safe for concurrent use.
type Meter struct {
	jail     Jail
	mappings mappings

	mu      sync.Mutex
	stopped bool
	live    map[uint64]process
	gone    time.Duration // the own CPU time of those that have ended
	last    watchdog.Totals
	peak    int64
	buffer  []byte
}

type process struct {
	parent, started uint64
	own             time.Duration
	dir             string // shows its memory
}

// New reads nothing yet.
func New(jail Jail) *Meter { return &Meter{jail: jail} }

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
	calls, _ := m.mappings.state()
	pids := m.list(".")
	if len(pids) == 1 { // one list can miss a process that forks and ends as pids wrap round
		if pids = m.list("."); len(pids) == 1 {
			m.mappings.forget(calls)
		}
	}
	if len(pids) == 0 { // we are out of descriptors, or init has ended
		return m.last, false
	}
	live, seen := map[uint64]process{}, time.Duration(0)
	for _, name := range pids {
		pid := uint64(number(name))
		data := m.read(name + "/stat")
		fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
		if len(fields) < 20 {
			if p, ok := m.live[pid]; ok { // the next list will say if it has ended
				live[pid] = p
			}
			continue
		}
		own, children := ticks(fields[11])+ticks(fields[12]), ticks(fields[13])+ticks(fields[14])
		if now.CPU += children; pid != 1 {
			now.CPU, seen = now.CPU+own, seen+own
			live[pid] = process{uint64(number(fields[1])), uint64(number(fields[19])), own, m.withMemory(name, fields[0])}
		}
	}
	for pid, p := range m.live {
		if live[pid].started != p.started {
			m.gone += p.own
		}
	}
	// A parent that ignores its children's ends is not charged for them, so what we saw counts too.
	m.live, now.CPU = live, max(now.CPU, m.gone+seen)
	now.ResidentBytes = m.memory()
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
func (m *Meter) memory() int64 {
	common, own := m.scratchBytes()+m.segmentBytes()+m.mappingBytes(), int64(0)
	for _, p := range m.live {
		pages, rest := m.sizes(p)
		own += pages + rest
	}
	// To list sockets the kernel walks the whole host's, so that waits until they could matter.
	if sockets := m.socketCount(); sockets > 0 && common+own+sockets*socketBytes > m.jail.Ceiling {
		common += m.socketsHold(sockets)
	}
	if common+own > m.jail.Ceiling {
		own = m.ownOnce()
	}
	return common + own
}

// ownOnce adds up what the processes hold, with each page that they share counted once.
func (m *Meter) ownOnce() (total int64) {
	// Between vfork and exec, a child shows all its parent's memory as its own.
	var pairs []uint64
	for pid, p := range m.live {
		if parent, ok := m.live[p.parent]; ok && parent.started <= p.started {
			pairs = append(pairs, pid, p.parent)
		}
	}
	var borrowers []uint64
	if pairs != nil {
		borrowers = m.jail.Sharing(pairs)
	}
	// Forked processes share most of their pages. To learn how many, the kernel must walk them all.
	for pid, p := range m.live {
		pages, rest := m.sizes(p)
		if slices.Contains(borrowers, pid) {
			pages = 0
		} else if shares := procfs.Status(m.read(p.dir + "/smaps_rollup")); shares.Field("Pss_Anon") != "" {
			pages = shares.Number("Pss_Anon") + shares.Number("SwapPss")
		}
		total += pages + rest
	}
	return total
}

// sizes gives the pages that a process may share with others, and the rest of what it holds.
// Shared memory is counted where it lives, and not here.
func (m *Meter) sizes(p process) (pages, rest int64) {
	s := procfs.Status(m.read(p.dir + "/status"))
	// From Linux 6.2 on, this folder's size is its count. Before, the table's size must do.
	var folder unix.Stat_t
	_ = unix.Fstatat(int(m.jail.Proc.Fd()), p.dir+"/fd", &folder, 0)
	descriptors := cmp.Or(folder.Size, s.Number("FDSize"))
	return s.Number("RssAnon") + s.Number("VmSwap"), s.Number("VmPTE") + s.Number("HugetlbPages") + descriptors*descriptorBytes
}

func (m *Meter) scratchBytes() int64 {
	const inodeBytes = 1 << 10
	var fs unix.Statfs_t
	_ = unix.Fstatfs(int(m.jail.Scratch.Fd()), &fs)
	return int64(fs.Blocks-fs.Bfree)*fs.Bsize + int64(fs.Files-fs.Ffree)*inodeBytes
}

func (m *Meter) segmentBytes() (total int64) {
	const residentColumn = 14 // and then swapped
	table, _ := io.ReadAll(io.NewSectionReader(m.jail.Segments, 0, 4<<20))
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) > residentColumn+1 {
			total += number(fields[residentColumn]) + number(fields[residentColumn+1])
		}
	}
	return total
}

// list returns the entries of a folder that are numbers.
func (m *Meter) list(dir string) (names []string) {
	fd, err := unix.Openat(int(m.jail.Proc.Fd()), dir, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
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
	fd, err := unix.Openat(int(m.jail.Proc.Fd()), name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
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
