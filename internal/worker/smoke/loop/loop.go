// Package loop turns the render kit's event loop. The kit's image is baked with it too.
package loop

import (
	"errors"

	"github.com/cellblock-run/cellblock/engine"
)

// Drive runs the kit's event loop until the work that was started is done.
func Drive(inst *engine.Instance) error {
	for {
		state, err := inst.Call("smokeStep")
		if err != nil || state != "" {
			return err
		}
		if err = inst.RunJobs(); err == nil {
			err = inst.TakeRejection()
		}
		if thrown, ok := errors.AsType[*engine.Exception](err); ok {
			_, err = inst.Call("smokeRejected", thrown.Value)
		}
		if err != nil {
			return err
		}
	}
}
