package smoke

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host/check/markup"
	"github.com/cellblock-run/cellblock/internal/host/check/smoke"
	"github.com/cellblock-run/cellblock/internal/host/jail"
	"github.com/cellblock-run/cellblock/internal/shared/textfile"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Status is the sum of a verdict.
type Status string

// The statuses.
const (
	// OK: the artifact mounted, and its effects and timers ran.
	OK Status = "ok"
	// Failed: the artifact has a fault that a browser would show too.
	Failed Status = "failed"
	// Inconclusive: the check lacked something, which the message names.
	Inconclusive Status = "inconclusive"
)

// Phase is how far a check had come.
type Phase string

// The phases, in order.
const (
	PhaseCompile Phase = "compile"
	// PhaseLoad is imports and the top level.
	PhaseLoad   Phase = "load"
	PhaseRender Phase = "render"
	// PhaseEffect is effects, timers and promises.
	PhaseEffect   Phase = "effect"
	PhaseInteract Phase = "interact"
)

// Verdict is what a check found.
type Verdict struct {
	File   string `json:"file"`
	Status Status `json:"status"`
	// Phase is empty if the status is OK, if a finding failed it, or if the worker could not say.
	Phase   Phase  `json:"phase,omitempty"`
	Message string `json:"message,omitempty"`
	// Line is in the artifact's own file, from 1; 0 is unknown.
	Line int `json:"line,omitempty"`
	// ComponentStack has a line for each component, innermost first.
	ComponentStack string `json:"componentStack,omitempty"`
	// Warnings is never nil.
	Warnings []string `json:"warnings"`
	// Findings are likely faults that throw nothing. It is never nil.
	Findings []Finding `json:"findings"`
	// Libraries has the versions of React and of the packages that were imported.
	Libraries map[string]string `json:"libraries,omitempty"`
	// Markup is the sanitised HTML of the page before any interaction, if
	// [Options.Markup] asked for it. Past 128 KiB it is dropped, with a warning.
	Markup string `json:"markup,omitempty"`
	// Preview is that page as a whole document, if [Options.Preview] asked for it: with its own
	// style sheets, and a label for each thing that was dropped. Show it only in a sandboxed frame.
	Preview string `json:"-"`
	// Ms is the whole check's wall time, the worker's start included.
	Ms int64 `json:"ms"`
}

func (c *checker) maxMarkup() int {
	if c.Markup || c.Preview {
		return markup.MaxBytes
	}
	return 0
}

func (c *checker) check(ctx context.Context, artifact Artifact) (Verdict, error) {
	start := time.Now()
	v := Verdict{File: cmp.Or(artifact.Name, wire.DefaultArtifactName), Status: Inconclusive, Warnings: []string{}, Findings: []Finding{}}
	if len(artifact.Source) > cell.MaxSourceBytes {
		v.Message = fmt.Sprintf("The source is %d bytes, and the cap is %d MiB.", len(artifact.Source), cell.MaxSourceBytes>>20)
		return v, nil
	}
	artifact.Source = textfile.Normalize(artifact.Source)
	answer, page, err := c.renderFile(ctx, artifact)
	if ctx.Err() != nil {
		return Verdict{}, context.Cause(ctx)
	}
	if err == nil {
		v.Status, v.Phase, v.Message, v.Line = Status(answer.Status), Phase(answer.Phase), answer.Message, answer.Line
		v.ComponentStack, v.Libraries, v.Warnings = answer.ComponentStack, answer.Libraries, append(v.Warnings, answer.Warnings...)
		for _, f := range answer.Findings {
			v.Findings = append(v.Findings, Finding{Kind: FindingKind(f.Kind), Message: f.Message, Line: f.Line})
		}
		v.failOn(c.FailOn)
		if v.Preview = page.Preview; c.Markup {
			v.Markup = page.Markup
		}
	}
	if death, ok := errors.AsType[*jail.Death](err); ok && death.Reason == cell.KilledDeadline {
		v.Message = fmt.Sprintf("The check reached its time limit of %v, and its worker was killed.", c.Time)
	} else if ok {
		v.Message = fmt.Sprintf("The worker died (%s): %s", death.Reason, death.Message)
	} else if err != nil {
		v.Message = "The check could not be made: " + err.Error()
	}
	v.Ms = time.Since(start).Milliseconds()
	return v, nil
}

// render asks a worker for its verdict. Throttling reorders timers, so a failure
// under it counts only if a second worker, whose timers run on time, fails too.
func (c *checker) render(ctx context.Context, name, source string) (wire.Verdict, smoke.Page, error) {
	request := wire.Smoke{
		Name: name, SourceSize: len(source),
		Interact: c.Interact, MaxMarkup: c.maxMarkup(), Draw: c.Preview, Time: c.Time, MemoryBytes: c.MemoryBytes,
	}
	setup := c.encodeSetup()
	request.SetupSize = len(setup)
	blob := slices.Concat([]byte(source), setup, c.fixtures)
	lines, deadline := strings.Count(source, "\n")+1, time.Now().Add(c.Time)
	doubtful := func(v wire.Verdict) bool { return Status(v.Status) == Failed && v.ThrottledAt > 0 }
	first, page, err := c.ask(ctx, wire.Message(wire.KindSmoke, request, blob), lines, c.Time)
	if err != nil || !doubtful(first) {
		return first, page, err
	}
	if request.PromptUntil, request.Time = first.ThrottledAt, time.Until(deadline); request.Time > 0 {
		second, page, err := c.ask(ctx, wire.Message(wire.KindSmoke, request, blob), lines, request.Time)
		if err == nil && Status(second.Status) != Inconclusive && !second.CutShort && !doubtful(second) {
			return second, page, nil
		}
	}
	first.Status = string(Inconclusive)
	first.Message += "\nThe check had slowed the artifact's timers, which may be the cause, and could not confirm this with them on time."
	return first, page, nil
}
