package wire

import "encoding/json"

// Setup is what surrounds a React artifact in a check. The kit reads it as it is.
type Setup struct {
	// Path is the artifact's, in the kit's folder, if it is one of the app's own files.
	Path    string            `json:"path,omitempty"`
	Wrapper *Wrapper          `json:"wrapper,omitempty"`
	Props   json.RawMessage   `json:"props,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	// Files says that the supervisor answers questions about the kit's folder.
	Files bool `json:"files,omitempty"`

	// Export is the one to render, of an earlier verdict's Components. Default: the first.
	Export string `json:"export,omitempty"`
	// Within and Doubt are an earlier verdict's.
	Within []string `json:"within,omitempty"`
	Doubt  *Doubt   `json:"doubt,omitempty"`
}

// Wrapper is a component to render around the artifact.
type Wrapper struct {
	Name string `json:"name"`
	// Path is from the kit's folder, and is set only with Files.
	Path   string `json:"path,omitempty"`
	Source string `json:"source,omitempty"`
}

// FollowUp is the part of a Verdict that asks for further checks, or answers one.
type FollowUp struct {
	// Components are those of a file that exports several and no main one.
	Components []string `json:"components,omitempty"`
	// Within are exports that may provide what this one lacks, outermost first.
	Within []string `json:"within,omitempty"`
	Doubt  *Doubt   `json:"doubt,omitempty"`
	// Needs answers a Doubt with the props whose absence caused the failure, if any did.
	Needs []string `json:"needs,omitempty"`
}

// Doubt is a failure that may come of props that were not given. A second check gives stand-ins for them.
type Doubt struct {
	Props []string `json:"props"`
	// Failure and Site tell the same failure, and the same line of code, when they come again.
	Failure string `json:"failure"`
	Site    string `json:"site"`
	// Likely says that the component is one that other code would give props to.
	Likely bool `json:"likely,omitempty"`
}

// MaxFollowUp caps each list of a FollowUp, and MaxExportName each name in one.
const (
	MaxFollowUp   = 100
	MaxExportName = 200
)
