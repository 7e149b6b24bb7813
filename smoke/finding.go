package smoke

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/wire"
)

// FindingKind says what a [Finding] is about.
type FindingKind string

// The kinds of finding.
const (
	// UndefinedName: code that the check never reached uses a name that nothing defines.
	UndefinedName FindingKind = wire.UndefinedName
	// BlankPage: the page shows nothing, once mounted or after an interaction.
	BlankPage FindingKind = wire.BlankPage
	// JunkText: the page shows undefined, NaN, [object Object] or the like.
	JunkText FindingKind = wire.JunkText
)

// Validate refuses a name that is not a kind's.
func (k FindingKind) Validate() error {
	if kinds := wire.FindingKinds(); !slices.Contains(kinds, string(k)) {
		return fmt.Errorf("unknown kind of finding %.60q: want one of %s", k, strings.Join(kinds, ", "))
	}
	return nil
}

// Finding is a likely fault that throws nothing. It changes no status unless [Options.FailOn] names its kind.
type Finding struct {
	Kind    FindingKind `json:"kind"`
	Message string      `json:"message"`
	// Line is in the artifact's own file, from 1; 0 is unknown.
	Line int `json:"line,omitempty"`
}

// failOn fails a verdict for its first finding of one of the kinds. One that has failed keeps its own cause.
func (v *Verdict) failOn(kinds []FindingKind) {
	i := slices.IndexFunc(v.Findings, func(f Finding) bool { return slices.Contains(kinds, f.Kind) })
	if i < 0 || v.Status == Failed {
		return
	}
	if v.Status == Inconclusive {
		v.Warnings = append(v.Warnings, "The check was not complete: "+v.Message)
	}
	f := v.Findings[i]
	v.Status, v.Phase, v.Message, v.Line, v.ComponentStack = Failed, "", string(f.Kind)+": "+f.Message, f.Line, ""
}
