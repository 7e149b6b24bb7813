package wire

// A live component has no layout of its own. It may stop in the middle of an entry to ask its page for one.
const (
	KindMeasure  = "measure"  // a question, whose blob is a Measure
	KindMeasured = "measured" // the request that lets the entry go on, whose blob is the page's answer, or null
)

// Caps on measuring. The guest keeps to them, and the supervisor checks.
const (
	MaxMeasures = 256 // questions in one entry
	MaxMeasured = 256 // elements in one question
	MaxCanvases = 1024
)

// Measure is a question, and what has changed since the last update or question.
type Measure struct {
	Set      []Element `json:"set"`
	Styles   *Styles   `json:"styles"`
	Question Question  `json:"question"`
}

// Question is Question in protocol.ts. It has no text, so there is nothing in it to clean.
type Question struct {
	IDs []int32 `json:"ids,omitempty"`
	// Point asks for the elements that are there.
	Point *[2]float64 `json:"point,omitempty"`
	// Style and Path ask for computed styles, and for points along a shape.
	Style bool `json:"style,omitempty"`
	Path  bool `json:"path,omitempty"`
	// Canvases holds each canvas's id, width and height, which reach the page itself only with the entry's drawing.
	Canvases [][3]int32 `json:"canvases,omitempty"`
}
