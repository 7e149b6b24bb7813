package runs

import (
	"time"

	"github.com/cellblock-run/cellblock/cell"
)

// State says what a run needs next.
type State string

// The states.
const (
	// Idle: a cell.
	Idle State = "idle"
	// Running: nothing but time.
	Running State = "running"
	// Calling: results for its calls.
	Calling State = "calling"
	// Approval: a person's decision.
	Approval State = "approval"
	// Interrupted: a wait, which finishes the frame that a restart or a full store cut short.
	Interrupted State = "interrupted"
)

// Summary is a run as a list shows it.
type Summary struct {
	ID      string `json:"id"`
	Durable bool   `json:"durable"`
	State   State  `json:"state"`
	// Frames counts the cells that it was given.
	Frames   int       `json:"frames"`
	Resident bool      `json:"resident"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`

	Metadata cell.Metadata `json:"metadata,omitzero"`
	// Tenant is set in a page of runs, and for an admin.
	Tenant string `json:"tenant,omitempty"`
}

// View is a run as every other route shows it.
type View struct {
	Summary
	Profile cell.Profile `json:"profile"`
	// Frame is the latest cell's, once it has ended or parked.
	Frame *cell.Frame `json:"frame,omitempty"`
	Calls []cell.Call `json:"calls"`
}

// View returns the run as it stands.
func (h *Handle) View() View {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.view()
}

func (h *Handle) view() View {
	v := View{Profile: h.Profile(), Calls: []cell.Call{}, Frame: h.last, Summary: Summary{
		ID: h.id, Durable: h.durable(), State: h.state(), Frames: h.frames(), Resident: h.resident(),
		Created: h.created.UTC(), Updated: h.updated.UTC(), Metadata: h.metadata,
	}}
	for _, p := range h.calls {
		v.Calls = append(v.Calls, p.call)
	}
	return v
}

func (h *Handle) frames() int {
	if h.run == nil {
		return h.stored.Frames
	}
	return h.run.Status().Frames
}

func (h *Handle) resident() bool { return h.life.Err() == nil && h.run != nil && h.run.Resident() }

func (h *Handle) interrupted() bool {
	if h.run == nil {
		return h.stored.State == cell.RunUnfinished
	}
	open := h.run.Unfinished()
	return open != nil && open.Pending == nil
}

func (h *Handle) state() State {
	switch {
	case len(h.calls) > 0:
		return Calling
	case h.busy:
		return Running
	case h.interrupted():
		return Interrupted
	}
	return stateAfter(h.last)
}

func stateAfter(frame *cell.Frame) State {
	if frame != nil && frame.Outcome.Reason == cell.WaitingApproval {
		return Approval
	}
	return Idle
}

// announce wakes every Await. h.mu is held.
func (h *Handle) announce() {
	h.updated = time.Now()
	close(h.changed)
	h.changed = make(chan struct{})
}
