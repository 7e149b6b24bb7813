package wire

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/cellblock-run/cellblock/cell"
)

// The messages of a live component. Each request is one entry into the guest, with
// a LiveEntry for its body and the blob named here. Its answer is update or failed.
// The guest's side is in guest/kit/src/live.
const (
	KindMount = "mount" // the source; only as the first request
	KindProps = "props" // a JSON object
	KindEvent = "event" // an event or a Batch of them, as in protocol.ts
	KindReply = "reply" // a LiveReply
	KindWake  = "wake"  // none: run the timers that are due
	KindMore  = "more"  // none: go on with an Update that had More set

	KindUpdate = "update" // an Update: all that the entry did
)

// Caps on a component's capabilities. The guest keeps to them, and the supervisor checks.
const (
	MaxLiveMessage = 1 << 20
	MaxLiveValue   = 64 << 10 // the props, or one emitted event
	MaxEmits       = 64       // in one entry
	TimerGap       = 4 * time.Millisecond
	MaxLogs        = 100
	MaxInFlight    = 4
	// MaxParts is how many messages one entry's emitted events and drawing can need, with the tree's.
	MaxParts = 12
	// MaxUnused is how many keys one update can hand back to the page.
	MaxUnused = 256
)

// LiveEntry is the body of every request.
type LiveEntry struct {
	// Budget lets the engine cut an entry short. The supervisor's deadline stands behind it.
	Budget time.Duration

	// These are set in a mount.
	Name        string          `json:",omitempty"`
	Props       json.RawMessage `json:",omitempty"`
	MemoryBytes int64           `json:",omitempty"`
	Screen      *Screen         `json:",omitempty"`
	// ImageOrigins tells the guest which images will fail. The supervisor keeps the list itself.
	ImageOrigins []string `json:",omitempty"`
}

// Screen is the size of a component's box in CSS pixels, and how many of the device's each is.
type Screen struct {
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Ratio  float64 `json:"ratio"`
	// Measures says that the page answers a Question.
	Measures bool `json:"measures"`
}

// Update is what an entry did.
type Update struct {
	Set   []Element `json:"set"`
	Focus int32     `json:"focus"`
	// Waiting is the number of the first of the page's events that the guest has yet to deal with, or 0.
	Waiting int64 `json:"waiting"`
	// Unused numbers the scrolling keys that the component had no use for.
	Unused []int64 `json:"unused"`
	// Watch, if not nil, replaces the list of elements whose size the component follows.
	Watch   *[]int32 `json:"watch"`
	Scrolls []Scroll `json:"scrolls"`
	// Claims, if not nil, replaces the last.
	Claims *Claims `json:"claims"`
	// Styles, if not nil, replaces the last.
	Styles *Styles `json:"styles"`
	// WakeMs is the wait for the first timer, if there is one.
	WakeMs *float64   `json:"wakeMs"`
	Calls  []LiveCall `json:"calls"`
	Emits  []Emit     `json:"emits"`
	Logs   []Log      `json:"logs"`
	// Draw is a piece of the entry's drawing, whose form is in package canvas.
	Draw string `json:"draw"`
	// Refused is what the guest itself turned down.
	Refused []string `json:"refused"`
	More    bool     `json:"more"`
}

// LiveCall is a fetch or a tool call.
type LiveCall struct {
	ID    int             `json:"id"`
	Flow  string          `json:"flow"`
	Input json.RawMessage `json:"input"`
}

// LiveReply settles a LiveCall.
type LiveReply struct {
	ID      int             `json:"id"`
	Value   json.RawMessage `json:"value,omitempty"`
	Failure *cell.Failure   `json:"failure,omitempty"`
}

// Emit is an event for the host.
type Emit struct {
	Name string          `json:"name"`
	Data json.RawMessage `json:"data"`
}

// Log is one console statement, or an error that nothing caught.
type Log struct {
	Level string `json:"level"`
	Text  string `json:"text"`
}

// Element is one element, whole but for its children's own content.
type Element struct {
	ID  int32  `json:"id"`
	Tag string `json:"tag"`
	// Attrs holds names and values in turn.
	Attrs []string `json:"attrs,omitempty"`
	Kids  []Kid    `json:"kids,omitempty"`
	// SVG is set by the supervisor. What a worker says here is ignored.
	SVG bool `json:"svg,omitempty"`
}

// Kid is an element's id, or else text. In JSON it is a number or a string.
type Kid struct {
	ID   int32
	Text string
}

// MarshalJSON writes the id or the text.
func (k Kid) MarshalJSON() ([]byte, error) {
	if k.ID != 0 {
		return strconv.AppendInt(nil, int64(k.ID), 10), nil
	}
	return json.Marshal(k.Text)
}

// UnmarshalJSON reads a string or a positive integer.
func (k *Kid) UnmarshalJSON(data []byte) error {
	*k = Kid{}
	if data[0] == '"' {
		return json.Unmarshal(data, &k.Text)
	}
	id, err := strconv.ParseInt(string(data), 10, 32)
	if err != nil || id <= 0 {
		return fmt.Errorf("a child is %.20q, want text or an id", data)
	}
	k.ID = int32(id)
	return nil
}
