// Package hugeheap has the next 2 MiB of Go's heap come as one huge page. A program
// imports it for that effect: its start fills about that much, and 512 page faults
// cost ten times what one huge page does. Without transparent huge pages it does nothing.
package hugeheap

import (
	"runtime"
	"runtime/debug"

	_ "github.com/cellblock-run/cellblock/internal/shared/hugeheap/advise" // does the rest, sooner than this package can
)

// The collector counts the blocks that package advise stepped over, so its first
// cycle is put off by as much.
func init() {
	if percent := debug.SetGCPercent(-1); percent >= 0 {
		debug.SetGCPercent(percent + percent/2)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, percent)
	}
}
