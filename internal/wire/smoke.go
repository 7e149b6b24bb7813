package wire

import (
	"encoding/json"
	"time"
)

// The messages of a smoke check. A worker takes one request:
//
//	smoke    → verdict
//	versions → verdict, with only Libraries
const (
	KindSmoke    = "smoke"
	KindVersions = "versions"
	KindVerdict  = "verdict"
)

// DefaultArtifactName is what a verdict calls an artifact that came with no name.
const DefaultArtifactName = "artifact.tsx"

// Smoke asks for a check. Its blob is the source, a Setup and then the fixtures.
type Smoke struct {
	Name       string
	SourceSize int
	SetupSize  int  `json:",omitempty"`
	Interact   bool `json:",omitempty"`
	// MaxMarkup is the most markup to give. Zero gives none.
	MaxMarkup int `json:",omitempty"`
	// Draw asks for the canvases' commands beside the markup.
	Draw        bool `json:",omitempty"`
	Time        time.Duration
	MemoryBytes int64
	// PromptUntil is an earlier verdict's ThrottledAt: no timer is throttled before it.
	PromptUntil float64 `json:",omitempty"`
}

// Verdict answers a Smoke. Its blob is the markup, which is not yet sanitised.
type Verdict struct {
	Status         string
	Phase          string            `json:",omitempty"`
	Message        string            `json:",omitempty"`
	Line           int               `json:",omitempty"`
	ComponentStack string            `json:",omitempty"`
	Warnings       []string          `json:",omitempty"`
	Findings       []Finding         `json:",omitempty"`
	Libraries      map[string]string `json:",omitempty"`
	MarkupDropped  bool              `json:",omitempty"`
	// Drawing is what Smoke.Draw asked for, and Undrawn says what it lacks.
	Drawing string   `json:",omitempty"`
	Undrawn []string `json:",omitempty"`
	// CutShort says that the time ran out before the interaction had ended.
	CutShort bool `json:",omitempty"`
	// ThrottledAt is the virtual time of a failure that timers out of order may have caused.
	ThrottledAt float64 `json:",omitempty"`
	FollowUp
}

// Finding is a likely fault of an artifact's that throws nothing.
type Finding struct {
	Kind    string
	Message string
	Line    int `json:",omitempty"`
}

// The kinds of Finding.
const (
	UndefinedName = "undefined-name"
	BlankPage     = "blank-page"
	JunkText      = "junk-text"
)

// FindingKinds lists the kinds of Finding.
func FindingKinds() []string { return []string{UndefinedName, BlankPage, JunkText} }

// MaxFindings caps the findings of each kind in a Verdict, so that one kind can't crowd out another.
const MaxFindings = 10

// Fixtures are the answers to tools and to fetch, as the kit reads them.
type Fixtures struct {
	Tools map[string]json.RawMessage `json:"tools,omitempty"`
	Fetch map[string]FetchReply      `json:"fetch,omitempty"`
}

// FetchReply is one answer to fetch.
type FetchReply struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
}

// MaxMarkup caps the markup of a Verdict.
const MaxMarkup = 128 << 10

// MaxPreviewDrawing caps the Drawing of a Verdict.
const MaxPreviewDrawing = 256 << 10
