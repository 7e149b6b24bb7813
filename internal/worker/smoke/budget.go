package smoke

import (
	"time"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/worker/smoke/loop"
)

// wrapUpSteps bounds each call that collects results once the artifact has had its time.
const wrapUpSteps = 2000

// budget shares a check's time among the stretches of its work. The first is the
// mount; each later one is a step of the interaction, or a timer that follows one.
type budget struct {
	limit    time.Duration
	deadline time.Time
	// longest is the longest stretch so far, and longestStep the longest but for the mount.
	longest, longestStep time.Duration
}

// allowsMore keeps a quarter of the time back, in which a step that never ends shows itself.
func (b *budget) allowsMore(left time.Duration) bool {
	return left > max(b.limit/4, b.longestStep*3/2)
}

// excuses reports whether a stretch that the deadline cut had too little time to be called endless.
func (b *budget) excuses(took time.Duration) bool { return took < 2*b.longest }

// drive runs the kit's event loop until the check is done, or the interaction has had its time.
func (b *budget) drive(inst *engine.Instance, afterTask ...func(*engine.Instance) error) error {
	for mounting := true; ; mounting = false {
		began := time.Now()
		err := loop.Drive(inst, afterTask...)
		took := time.Since(began)
		more := ""
		if err == nil {
			if b.longest = max(b.longest, took); !mounting {
				b.longestStep = max(b.longestStep, took)
			}
			more, err = inst.Call("smokeGoOn", b.allowsMore(time.Until(b.deadline)))
		}
		if err != nil && inst.Cut() == engine.CutTime && b.excuses(took) {
			return b.abandonStep(inst, err)
		}
		if err != nil || more == "" {
			return err
		}
	}
}

func (b *budget) abandonStep(inst *engine.Instance, cut error) error {
	inst.Finish()
	inst.Begin(wrapUpSteps)
	if abandoned, err := inst.Call("smokeAbandon"); err != nil || abandoned == "" {
		return timeUp{cut}
	}
	return nil
}

// timeUp is the error of work that the deadline cut, once the engine has forgotten that.
type timeUp struct{ error }
