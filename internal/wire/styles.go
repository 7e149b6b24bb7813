package wire

// DefaultComponentName stands for a live component's source that was given no name.
const DefaultComponentName = "component.tsx"

// Caps on a live component's style sheets, its theme included. Sheets past them are dropped.
const (
	MaxSheets     = 256
	MaxSheetBytes = 256 << 10
)

// Styles is all that styles a live component from outside its tree. It is sent whole when any of it changes.
type Styles struct {
	// Sheets holds the text of each style element, in the document's order.
	Sheets []string `json:"sheets,omitempty"`
	// Root holds the attributes of <html>, names and values in turn.
	Root []string `json:"root,omitempty"`
	// Page is set for an HTML page, which has Tailwind only if it loads it.
	Page     bool `json:"page,omitempty"`
	Tailwind bool `json:"tailwind,omitempty"`
	// Theme holds Tailwind's variables for a page's tailwind.config, names and values in turn.
	Theme []string `json:"theme,omitempty"`
}
