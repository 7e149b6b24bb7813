// Package advise is the half of package hugeheap that must run before the initialisers
// that allocate. Go initialises packages in order of path, each once its imports are
// done, so this one may import no more than syscall does.
package advise

import (
	"syscall"
	"unsafe"
)

const (
	hugePage = 2 << 20
	// large is a size that Go takes from the heap's end, and not from a cache of pages.
	large = 128 << 10
	// pageCache is the size of that cache.
	pageCache = 512 << 10
	// populateWrite is MADV_POPULATE_WRITE.
	populateWrite = 23
)

// escaped keeps allocations off the stack.
var escaped []byte

func init() {
	// The heap starts anywhere, and only an untouched, aligned range gets a huge page.
	// So step into the next one, with blocks that are never touched and cost no memory.
	escaped = make([]byte, large)
	// Small objects first use up the cache, which lies just before. One call maps all its pages.
	advise(address(escaped)-pageCache, pageCache, populateWrite)
	gap := -(address(escaped) + large) % hugePage
	escaped = make([]byte, gap+large)
	start := (address(escaped) + gap) &^ (hugePage - 1)
	escaped = nil
	advise(start, hugePage, syscall.MADV_HUGEPAGE)
}

func advise(start, size, advice uintptr) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, size, advice) // only speed depends on it
}

func address(block []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(block))) }
