package wire

// A live component may stop in the middle of an entry to put something to its user.
const (
	KindOffer  = "offer"  // a question, whose body is an Offer
	KindAnswer = "answer" // the request that lets the entry go on, whose body is an Answer
)

// The kinds of Offer. The entry waits for the person's answer to the first three.
const (
	OfferAlert    = "alert"
	OfferConfirm  = "confirm"
	OfferPrompt   = "prompt"
	OfferCopy     = "copy"
	OfferDownload = "download"
	OfferLink     = "link"
)

// Caps on offers and scrolling. The guest keeps to them, and the supervisor checks.
const (
	MaxDialogText = 4 << 10
	MaxAnswer     = 64 << 10
	MaxCopy       = 256 << 10
	MaxDownload   = 2 << 20
	MaxLink       = 8 << 10
	// MaxOffers counts those of one entry that don't wait, and MaxScrolls its scrolls.
	MaxOffers  = 8
	MaxScrolls = 64
)

// Offer is something that happens only if the person says so.
type Offer struct {
	Kind string `json:"kind"`
	// Text is a dialog's message, the text to copy, a link's URL or a file's name.
	Text string `json:"text"`
	// Default is what a prompt's field starts with.
	Default string `json:"default,omitempty"`
	Data    []byte `json:"data,omitempty"`
}

// Waits reports whether the component needs an answer.
func (o Offer) Waits() bool {
	return o.Kind == OfferAlert || o.Kind == OfferConfirm || o.Kind == OfferPrompt
}

// Answer is what the person said to a dialog.
type Answer struct {
	OK   bool   `json:"ok"`
	Text string `json:"text"`
}

// Scroll moves one element's content, or with Block and Inline brings the element into view.
type Scroll struct {
	ID   int32    `json:"id"`
	Left *float64 `json:"left,omitempty"`
	Top  *float64 `json:"top,omitempty"`
	// By makes Left and Top relative.
	By     bool   `json:"by,omitempty"`
	Smooth bool   `json:"smooth,omitempty"`
	Block  string `json:"block,omitempty"`
	Inline string `json:"inline,omitempty"`
}

// Claims names, for each event whose default a page must prevent without waiting
// to ask, the element inside which the component handles it. Zero is none.
type Claims struct {
	ContextMenu int32 `json:"contextmenu"`
	Wheel       int32 `json:"wheel"`
	TouchMove   int32 `json:"touchmove"`
	// Press is no element: it numbers the last press that is to select no text.
	Press int64 `json:"press"`
}
