package live

import "slices"

// gestureTypes are the events that only a page sends, with a gesture.
var gestureTypes = []string{
	"scroll", "wheel", "contextmenu", "touchstart", "touchmove", "touchend", "touchcancel",
	"dragstart", "dragover", "dragleave", "drop", "dragend", "toggle",
}

const maxTouches = 10

// gesture is Gesture in guest/kit/src/live/protocol.ts. It has no text: what is dragged stays in the worker.
type gesture struct {
	DeltaX    float64 `json:"deltaX"`
	DeltaY    float64 `json:"deltaY"`
	DeltaMode uint8   `json:"deltaMode"`
	Scrolled  *struct {
		Left   float64 `json:"left"`
		Top    float64 `json:"top"`
		Width  float64 `json:"width"`
		Height float64 `json:"height"`
	} `json:"scrolled,omitempty"`
	Touches []touch `json:"touches,omitempty"`
	Changed []touch `json:"changed,omitempty"`
	Outside bool    `json:"outside,omitempty"`
	Open    bool    `json:"open,omitempty"`
}

type touch struct {
	ID     int32   `json:"id"`
	Target int32   `json:"target"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
}

// fits reports whether g makes a sound event of that type.
func (g *gesture) fits(eventType string) bool {
	return g != nil && slices.Contains(gestureTypes, eventType) && len(g.Touches) <= maxTouches && len(g.Changed) <= maxTouches
}
