package engine

import (
	"encoding/binary"
	"os"
	"sync/atomic"
	"unsafe"
)

// WarmLike pays now for what used has paid for already: the page faults and the
// native stack of its first work. used is from the same image. No byte of
// either changes, so a warmed instance runs and replays as any other does. It
// reads /proc, and does less where it can't.
func (i *Instance) WarmLike(used *Instance) {
	for depth := range used.levels {
		i.level(depth)
	}
	i.growStack()

	pagemap, err := os.Open("/proc/self/pagemap")
	if err != nil {
		return
	}
	defer pagemap.Close()
	const entryBytes, present, fromFile = 8, 1 << 63, 1 << 61
	page := os.Getpagesize()
	entries := make([]byte, int(min(i.memory.size, used.memory.size))/page*entryBytes)
	first := uintptr(unsafe.Pointer(&used.memory.reserved[0])) / uintptr(page)
	n, _ := pagemap.ReadAt(entries, int64(first)*entryBytes)
	for at := range n / entryBytes {
		word := (*uint32)(unsafe.Pointer(&i.memory.reserved[at*page]))
		switch binary.NativeEndian.Uint64(entries[at*entryBytes:]) & (present | fromFile) {
		case present:
			atomic.AddUint32(word, 0)
		case present | fromFile:
			atomic.LoadUint32(word)
		}
	}
}
