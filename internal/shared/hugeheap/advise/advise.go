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
)

// escaped keeps allocations off the stack.
var escaped []byte

func init() {
	// The heap starts anywhere, and only an untouched, aligned range gets a huge page.
	// So step into the next one, with blocks that are never touched and cost no memory.
	escaped = make([]byte, large)
	gap := -(address(escaped) + large) % hugePage
	escaped = make([]byte, gap+large)
	start := (address(escaped) + gap) &^ (hugePage - 1)
	escaped = nil
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, hugePage, syscall.MADV_HUGEPAGE) // only advice
}

func address(block []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(block))) }
