package meter

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"maps"
	"math"
	"math/bits"
	"os"
	"slices"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mappings charges for shared anonymous memory. Such an object keeps all its pages while any
// part is mapped, and /proc shows only that part. So its size is taken from the calls that make
// them. /proc does not say which call made which, so those that live are charged as the largest.
type mappings struct {
	mu    sync.Mutex
	asked map[int64]int64 // how many of each size, since the jail was last empty
	calls int64           // ever
}

// Listen hears of each shared anonymous mapping before it is made, until ctx ends.
// It refuses one that alone is past the ceiling.
func (m *Meter) Listen(ctx context.Context) {
	// Where the jail has no listener, the file is one that takes no deadline.
	raw, err := m.jail.Notices.SyscallConn()
	if err != nil || m.jail.Notices.SetDeadline(time.Time{}) != nil {
		return
	}
	defer context.AfterFunc(ctx, func() { _ = m.jail.Notices.SetDeadline(time.Now()) })()
	_ = raw.Read(func(fd uintptr) bool {
		for ctx.Err() == nil {
			waiting := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			if _, err := unix.Poll(waiting, 0); err == nil && waiting[0].Revents&unix.POLLIN == 0 {
				return false
			} else if err == nil {
				m.answer(fd)
			}
		}
		return true
	})
}

// answer reads one notice of seccomp_unotify(2). It judges by a register, which no other thread can change.
func (m *Meter) answer(fd uintptr) {
	var notice struct {
		id            uint64
		thread, flags uint32
		call          [2]uint64
		args          [6]uint64
	}
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&notice))); errno != 0 {
		return
	}
	reply := struct {
		id, value    uint64
		errno, flags int32
	}{id: notice.id, errno: -int32(unix.ENOMEM)}
	if size := notice.args[1]; m.jail.Ceiling <= 0 || size <= uint64(m.jail.Ceiling) {
		m.mappings.ask(int64(min(size, 1<<40)))
		reply.errno, reply.flags = 0, unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply)))
}

func (s *mappings) ask(size int64) {
	// Six leading bits keep the table small, at a cost of 3% at most.
	step := max(int64(os.Getpagesize()), 1<<bits.Len64(uint64(size))>>6)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.asked == nil {
		s.asked = map[int64]int64{}
	}
	s.asked[(size+step-1)/step*step]++
	s.calls++
}

func (s *mappings) state() (calls int64, inUse bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls, s.asked != nil
}

// forget is for a jail that was found empty, unless it has asked again since it had made so many calls.
func (s *mappings) forget(calls int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls == calls {
		s.asked = nil
	}
}

// largest adds up the largest sizes that were asked for.
func (s *mappings) largest(objects int64) (total int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, size := range slices.Backward(slices.Sorted(maps.Keys(s.asked))) {
		n := min(objects, s.asked[size])
		total, objects = total+n*size, objects-n
	}
	return total
}

func (m *Meter) mappingBytes() int64 {
	if _, inUse := m.mappings.state(); !inUse {
		return 0
	}
	inodes := map[int64]bool{}
	for _, p := range m.live {
		if err := m.findShared(p, inodes); errors.Is(err, os.ErrPermission) {
			return m.mappings.largest(math.MaxInt64)
		}
	}
	return m.mappings.largest(int64(len(inodes)))
}

// findShared adds the shared anonymous objects that a process maps.
func (m *Meter) findShared(p process, inodes map[int64]bool) error {
	fd, err := unix.Openat(int(m.jail.Proc.Fd()), p.dir+"/maps", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), "maps")
	defer file.Close()
	// A Scanner would stop at a long path, and miss all that follows it.
	for lines := bufio.NewReader(file); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return err
		}
		if bytes.HasSuffix(line, []byte(" /dev/zero (deleted)")) || bytes.Contains(line, []byte(" [anon_shmem:")) {
			if fields := bytes.Fields(line); len(fields) > 4 {
				inodes[number(string(fields[4]))] = true
			}
		}
	}
}
