package jail

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/cell"
)

// OutcomeType says how a program or a jail ended.
type OutcomeType string

// The types. A jail's own is always Killed.
const (
	// Exited: the program returned Code.
	Exited OutcomeType = "exited"
	// Signalled: Signal ended it, and the supervisor was not the cause.
	Signalled OutcomeType = "signalled"
	// Killed: the supervisor ended it, for Reason.
	Killed OutcomeType = "killed"
)

// Reason says why the supervisor killed.
type Reason = cell.Reason

// The reasons. All but the last two are limits.
const (
	KilledDeadline        = cell.KilledDeadline
	KilledCPU             = cell.KilledCPU
	KilledMemory          = cell.KilledMemory
	KilledOutput   Reason = "output"
	// KilledCancelled: by Kill, by Close, or by the end of Run's context.
	KilledCancelled = cell.KilledCancelled
	// KilledCrash: the jail's first process was ended from outside, or did not carry out a kill.
	KilledCrash = cell.KilledCrash
)

// Outcome is an ending. Type says which other fields are set.
type Outcome struct {
	Type OutcomeType `json:"type"`
	Code int         `json:"code"`
	// Signal is a name such as "SIGTERM", or a number if it has none.
	Signal  string `json:"signal,omitempty"`
	Reason  Reason `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// MarshalJSON writes code only for Exited.
func (o Outcome) MarshalJSON() ([]byte, error) {
	type fields Outcome
	if o.Type == Exited {
		return json.Marshal(fields(o))
	}
	return json.Marshal(struct {
		fields
		Code int `json:"code,omitempty"`
	}{fields: fields(o)})
}

// ExitCode is what a shell would report: the code, or 128 plus the signal. A
// limit is 124, a crash 125, and a cancelled program counts as ended by SIGKILL.
func (o Outcome) ExitCode() int {
	switch {
	case o.Type == Exited:
		return o.Code
	case o.Type == Signalled:
		number, _ := strconv.Atoi(o.Signal)
		return 128 + cmp.Or(int(unix.SignalNum(o.Signal)), number)
	case o.Reason == KilledCancelled:
		return 128 + int(unix.SIGKILL)
	case o.Reason == KilledCrash:
		return 125
	}
	return 124
}

func killed(reason Reason, format string, args ...any) Outcome {
	return Outcome{Type: Killed, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func ended(status unix.WaitStatus) Outcome {
	if !status.Signaled() {
		return Outcome{Type: Exited, Code: status.ExitStatus()}
	}
	return Outcome{Type: Signalled, Signal: cmp.Or(unix.SignalName(status.Signal()), strconv.Itoa(int(status.Signal())))}
}

// Usage is what a program or a jail has used.
type Usage struct {
	WallMs float64 `json:"wallMs"`
	CPUMs  float64 `json:"cpuMs"`
	// PeakBytes is the largest resident size of one process or, for a whole jail, the
	// largest sample of its memory if that is more.
	PeakBytes int64 `json:"peakBytes"`
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Result is a program's end.
type Result struct {
	Outcome Outcome `json:"outcome"`
	Usage   Usage   `json:"usage"`
	// Refused is what the jail's proxy had refused by then, to any of its programs.
	Refused []Refusal `json:"refused,omitempty"`
}
