package smoke

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/check"
	"github.com/cellblock-run/cellblock/internal/host/check/smoke"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// maxNesting is how many of a file's other exports are tried around one that lacks a provider.
const maxNesting = 3

// fileCheck is the renders of one file, each in a new worker. They share its time limit.
type fileCheck struct {
	*checker
	artifact Artifact
	deadline time.Time
}

// renderFile judges an artifact's main component or, if it has none, each one that it exports.
func (c *checker) renderFile(ctx context.Context, artifact Artifact) (wire.Verdict, smoke.Page, error) {
	setup, err := c.setupFor(artifact)
	if err != nil {
		return wire.Verdict{}, smoke.Page{}, err
	}
	f := fileCheck{c, artifact, time.Now().Add(c.Time)}
	first, page, err := f.component(ctx, setup, c.Time)
	if err != nil || len(first.Components) < 2 {
		return first, page, err
	}
	names, verdicts := first.Components, []wire.Verdict{first}
	for i, name := range names[1:] {
		limit := time.Until(f.deadline)
		if c.Interact { // which takes what time it is given
			limit = min(limit, 2*limit/time.Duration(len(names)-i-1))
		}
		setup.Export = name
		v, more, err := f.component(ctx, setup, limit)
		if err != nil {
			v = wire.Verdict{Status: string(Inconclusive), Message: "The check could not be made: " + err.Error()}
		}
		verdicts, page = append(verdicts, v), page.Join(more)
		if errors.Is(err, check.ErrLate) || ctx.Err() != nil {
			break
		}
	}
	return merge(names, verdicts), page, nil
}

// once makes one render with that setup.
func (f fileCheck) once(ctx context.Context, setup wire.Setup, limit time.Duration) (wire.Verdict, smoke.Page, error) {
	if limit <= 0 {
		return wire.Verdict{}, smoke.Page{}, check.ErrLate
	}
	c := *f.checker
	if c.setup = setup; limit < c.Time {
		c.Time = limit.Truncate(time.Millisecond) + time.Millisecond // a verdict may quote it
	}
	return c.render(ctx, f.artifact.Name, f.artifact.Source)
}

// component judges one export, and follows up a failure that the lack of a parent or of props may have caused.
func (f fileCheck) component(ctx context.Context, setup wire.Setup, limit time.Duration) (wire.Verdict, smoke.Page, error) {
	v, page, err := f.once(ctx, setup, limit)
	if err != nil {
		return v, page, err
	}
	// The nesting is our guess, so only a success counts.
	for nested := setup; len(v.Within) > len(nested.Within) && len(v.Within) <= maxNesting; {
		nested.Within = v.Within
		next, page, err := f.once(ctx, nested, min(limit, time.Until(f.deadline)))
		if err == nil && Status(next.Status) == OK {
			return next, page, nil
		}
		v.Within = next.Within
	}
	if v.Doubt == nil || Status(v.Status) != Failed {
		return v, page, nil
	}
	setup.Doubt = v.Doubt
	second, _, err := f.once(ctx, setup, time.Until(f.deadline))
	needs := second.Needs
	if unanswered := err != nil || second.Doubt == nil; unanswered && v.Doubt.Likely {
		needs = v.Doubt.Props
	}
	if len(needs) > 0 {
		what := map[bool]string{true: "props", false: "prop"}[len(needs) > 1]
		v.Status = string(Inconclusive)
		v.Message = wire.ClipText(fmt.Sprintf("The component needs the %s %s, which it was not given. Use --props, or a --wrapper that passes what JSON can't hold.\n%s",
			what, strings.Join(needs, ", "), v.Message))
	}
	return v, page, nil
}

// merge gives the worst of the components' verdicts, with the message of each that is as bad.
func merge(names []string, verdicts []wire.Verdict) wire.Verdict {
	rank := func(v wire.Verdict) int { return slices.Index([]Status{OK, Inconclusive, Failed}, Status(v.Status)) }
	worst := slices.MaxFunc(verdicts, func(a, b wire.Verdict) int { return rank(a) - rank(b) })
	var messages, warnings []string
	var findings []wire.Finding
	for i, v := range verdicts {
		switch {
		case Status(v.Status) == OK:
		case v.Status == worst.Status:
			messages = append(messages, fmt.Sprintf("<%s>: %s", names[i], v.Message))
		default:
			warnings = append(warnings, wire.ClipText(fmt.Sprintf("<%s> was not judged: %s", names[i], v.Message)))
		}
		for _, warning := range v.Warnings {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
		for _, finding := range v.Findings {
			if !slices.Contains(findings, finding) && len(findings) < wire.MaxFindings*len(wire.FindingKinds()) {
				findings = append(findings, finding)
			}
		}
	}
	if left := names[len(verdicts):]; len(left) > 0 {
		messages = append(messages, "There was no time for "+strings.Join(left, ", ")+".")
	}
	worst.Message = wire.ClipText(strings.Join(messages, "\n"))
	worst.Warnings, worst.Findings = warnings[:min(len(warnings), wire.MaxWarnings)], findings
	return worst
}
