package cell

import (
	"encoding/json"
	"time"
)

// RunState is where a durable run stands: one of the constants below, or else
// the OutcomeType of its last frame.
type RunState string

// The states that are no outcome.
const (
	// RunNew has had no cell.
	RunNew RunState = "new"
	// RunUnfinished has a frame with no outcome: it is under way if the run is
	// Busy, and otherwise its supervisor died.
	RunUnfinished RunState = "unfinished"
	// RunWaitingApproval has a frame with a call that awaits a decision.
	RunWaitingApproval RunState = "waiting-approval"
)

// RunInfo sums up a durable run.
type RunInfo struct {
	ID    string   `json:"id"`
	Label string   `json:"label,omitempty"`
	State RunState `json:"state"`
	// Busy says that a live process owns the run.
	Busy bool `json:"busy"`
	// Frames includes an unfinished one.
	Frames  int       `json:"frameCount"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`

	Metadata Metadata `json:"metadata,omitzero"`
}

// ForkPoint is where a run was forked from another.
type ForkPoint struct {
	// Run is the id that the parent had. It may have been deleted since.
	Run string `json:"run"`
	// Frames counts those that the fork has from it.
	Frames int `json:"frames"`
}

// Record is what the store holds of a run. Secrets in it read "[redacted]".
type Record struct {
	Run     RunInfo         `json:"run"`
	Profile Profile         `json:"profile"`
	Limits  Limits          `json:"limits"`
	Input   json.RawMessage `json:"input,omitempty"`
	Clock   bool            `json:"clock,omitempty"`
	Seed    *uint64         `json:"seed,omitempty"`
	Frames  []FrameRecord   `json:"frames"`
	// ForkOf is zero unless the run is a fork.
	ForkOf ForkPoint `json:"forkOf,omitzero"`
}

// FrameRecord is one cell of a Record, and what came of it.
type FrameRecord struct {
	Index    int    `json:"frame"`
	Name     string `json:"name,omitempty"`
	Source   string `json:"source"`
	Lang     Lang   `json:"lang,omitempty"`
	Markdown bool   `json:"markdown,omitempty"`
	Limits   Limits `json:"limits"`
	// Input is set if the cell brought a new one.
	Input json.RawMessage `json:"input,omitempty"`
	// Label is what the service keeps with a cell that brought its own flows.
	Label string `json:"-"`
	// Flows is the frame's ctx.flows.
	Flows json.RawMessage `json:"flows"`
	// Now is the frame's Date, if the run has a clock.
	Now   time.Time    `json:"now,omitzero"`
	Calls []CallRecord `json:"calls"`
	// Outcome is nil, and the fields after it are empty, while the frame is unfinished.
	Outcome  *Outcome    `json:"outcome,omitempty"`
	Prints   string      `json:"prints,omitempty"`
	Usage    Usage       `json:"usage,omitzero"`
	Warnings []string    `json:"warnings,omitempty"`
	Trace    []CallTrace `json:"trace,omitempty"`
	Files    []File      `json:"files,omitempty"`
	// Engine and Image are the SHA-256 hashes of the build that ended the frame.
	Engine string `json:"engine,omitempty"`
	Image  string `json:"image,omitempty"`
}

// CallRecord is one call of a FrameRecord.
type CallRecord struct {
	Call
	// Sent is false for a call that was refused, or that awaits approval.
	Sent bool `json:"sent"`
	// Result is what the call resolved to. If a sent call has none, its effect is unknown.
	Result json.RawMessage `json:"result,omitempty"`
	// Approval is the decision on a call that awaited one.
	Approval *Approval `json:"approval,omitempty"`
}

// Approval is a decision on a call that awaits approval.
type Approval struct {
	// Approve sends the call. Otherwise it fails with capability_refused.
	Approve bool `json:"approve"`
	// By says who decided, in up to 256 bytes, and Reason why, in up to 4,096. They
	// are recorded unverified, with secrets hidden, and the cell sees neither.
	By     string `json:"by,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Unfinished is a frame of a durable run that began and has not ended.
type Unfinished struct {
	Frame int
	// Cell has no Flows.
	Cell Cell
	// Pending is the call that awaits approval, or nil if the frame was interrupted.
	Pending *Call
}
