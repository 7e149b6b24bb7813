package landlock

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/wire"
)

// The kernel refuses a right that it does not know, so it can say if we have left one out.
func TestLandlockRulesetHasEveryRightOfThisKernel(t *testing.T) {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || abi > wire.NewestLandlock {
		t.Skipf("this kernel's Landlock is missing, or newer than the table: ABI %d, %v", int(abi), errno)
	}
	takes := func(attr unix.LandlockRulesetAttr) bool {
		fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
		return errno == 0 && unix.Close(int(fd)) == nil
	}
	ours := Everything(int(abi))
	if abi == 6 || abi == 7 {
		ours.Scoped |= unix.LANDLOCK_SCOPE_SIGNAL // left out on purpose
	}
	for n := range 64 {
		bit := uint64(1) << n
		for kind, c := range map[string]struct {
			alone unix.LandlockRulesetAttr
			ours  uint64
		}{
			"file":    {unix.LandlockRulesetAttr{Handled_access_fs: bit}, ours.Handled_access_fs},
			"network": {unix.LandlockRulesetAttr{Handled_access_net: bit}, ours.Handled_access_net},
			"scope":   {unix.LandlockRulesetAttr{Scoped: bit}, ours.Scoped},
		} {
			if known, denied := takes(c.alone), c.ours&bit != 0; known != denied {
				t.Errorf("ABI %d, %s right %#x: the kernel knows it: %t; we deny it: %t", abi, kind, bit, known, denied)
			}
		}
	}
}
