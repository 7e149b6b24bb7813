package testpg

import (
	"os/exec"
	"runtime"
)

// StartHeld starts cmd on a thread that lasts as long as it does, since Pdeathsig comes when the
// parent's thread ends. The channel is closed once it has been reaped.
func StartHeld(cmd *exec.Cmd) (chan struct{}, error) {
	started, exited := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread()
		defer close(exited)
		started <- cmd.Start()
		_ = cmd.Wait()
	}()
	return exited, <-started
}
