// Package loop turns the render kit's event loop. The kit's image is baked with it too.
package loop

import (
	"errors"

	"github.com/cellblock-run/cellblock/engine"
)

// Drive runs the kit's event loop until the work that was started is done.
// Each of afterTask runs between a task and its promise jobs.
func Drive(inst *engine.Instance, afterTask ...func(*engine.Instance) error) error {
	for {
		state, err := inst.Call("smokeStep")
		if err != nil || state != "" {
			return err
		}
		for _, work := range afterTask {
			if err := work(inst); err != nil {
				return err
			}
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
