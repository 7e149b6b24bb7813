package modules

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/compile/lex"
	"github.com/cellblock-run/cellblock/internal/worker/link"
)

// load evaluates the file that the user named, and gives its namespace.
func (l *Loader) load(path string) (engine.Value, *wire.Failure) {
	name, failure := l.graph.Open(path)
	if failure != nil {
		return 0, failure
	}
	promise, err := l.inst.Import(name)
	if err != nil {
		return 0, l.explain(err)
	}
	stray := l.runJobs()
	namespace, settled, err := l.inst.Settled(promise)
	if err = cmp.Or(err, stray, l.unhandled()); err != nil {
		return 0, l.explain(err)
	}
	if !settled {
		return 0, l.stalled()
	}
	return namespace, nil
}

// runJobs runs every job, and gives the first error that one threw.
func (l *Loader) runJobs() (first error) {
	for {
		err := l.inst.RunJobs()
		if first = cmp.Or(first, err); err == nil || errors.Is(err, engine.ErrCut) {
			return first
		}
	}
}

// unhandled is a rejection that nothing handled. When a module throws, the engine
// also rejects a promise of its own, which even a caught import() leaves behind.
func (l *Loader) unhandled() error {
	err := l.inst.TakeRejection()
	if l.graph.Dynamic && len(l.begun) > 0 {
		return nil
	}
	return err
}

// stalled blames the innermost module that is still waiting.
func (l *Loader) stalled() *wire.Failure {
	waiting, among := l.graph.Entry, link.Reachable(l.graph.Entry)
	for _, m := range l.unfinished {
		if among[m] {
			waiting = m
		}
	}
	subject := waiting.Path
	if !l.entered[waiting] {
		subject = "A package that " + subject + " imports"
	}
	failure := &wire.Failure{Type: wire.FailStalled, File: waiting.Path, Message: subject +
		" awaits, at its top level, a promise that nothing can settle: there are no timers and no I/O"}
	if l.entered[waiting] && strings.Count(waiting.Source, "await") == 1 {
		failure.Line = waiting.LineAt(strings.Index(waiting.Source, "await"))
	}
	return failure
}

func (l *Loader) eval(path string) (wire.Done, []byte) {
	namespace, failure := l.load(path)
	if failure != nil {
		return wire.Done{Failure: failure}, nil
	}
	answer, err := l.inst.Call("exportedValue", namespace, l.graph.Entry.IsCommonJS())
	_ = l.runJobs() // those of a getter must not run in the next step
	return l.decode(answer, err)
}

// maxOffenderBytes keeps an answer within what a message's body may hold, even if every byte is escaped.
const maxOffenderBytes = 512 << 10

// decode reads what the guest's answer function gave.
func (l *Loader) decode(answer string, err error) (done wire.Done, value []byte) {
	switch {
	case err != nil:
		done.Failure = l.explain(err)
	case answer[0] == '=':
		value = []byte(answer[1:])
	case answer[0] == '^':
		done.Failure = &wire.Failure{Type: wire.FailLimit, Message: answer[1:], File: l.graph.Entry.Path}
	default:
		_ = json.Unmarshal([]byte(answer[1:]), &done.Offenders) // our guest code wrote it
		size := 0
		for i, offender := range done.Offenders {
			if size += len(offender.Path) + len(offender.Found) + 8; size > maxOffenderBytes {
				done.Offenders = done.Offenders[:i]
				break
			}
		}
	}
	return done, value
}

// check is one of a policy's. index is the guest's, and offset is where it is exported.
type check struct {
	Name, ID, Problem string
	index, offset     int
}

func (l *Loader) list(path string) wire.Done {
	l.policy, l.checks = nil, nil
	namespace, failure := l.load(path)
	if failure != nil {
		return wire.Done{Failure: failure}
	}
	l.policy = l.graph.Entry
	listed, err := l.inst.Call("listChecks", namespace, l.policy.IsCommonJS())
	if err = cmp.Or(err, l.runJobs()); err != nil {
		return wire.Done{Failure: l.explain(err)}
	}
	_ = json.Unmarshal([]byte(listed), &l.checks) // our guest code wrote it
	if len(l.checks) > wire.MaxChecks {
		message := fmt.Sprintf("it exports %d checks, over the cap of %d", len(l.checks), wire.MaxChecks)
		return wire.Done{Failure: &wire.Failure{Type: wire.FailLimit, Message: message, File: l.policy.Path}}
	}
	// A namespace lists its names alphabetically, and checks run as they are written.
	offsets := lex.ExportOffsets(l.policy.Source)
	for i := range l.checks {
		offset, written := offsets[l.checks[i].Name]
		if !written {
			offset = len(l.policy.Source)
		}
		l.checks[i].index, l.checks[i].offset = i, offset
	}
	slices.SortStableFunc(l.checks, func(a, b check) int { return a.offset - b.offset })
	var done wire.Done
	for _, c := range l.checks {
		done.Checks = append(done.Checks, wire.Check{ID: c.ID, Line: l.lineOf(c), Problem: fmt.Sprintf("%.300s", c.Problem)})
	}
	return done
}

// lineOf is where a check's id is written, or else where it is exported.
func (l *Loader) lineOf(c check) int {
	for _, mark := range []string{`"`, "'"} {
		if at := strings.Index(l.policy.Source, mark+c.ID+mark); at >= 0 {
			return l.policy.LineAt(at)
		}
	}
	if c.offset < len(l.policy.Source) {
		return l.policy.LineAt(c.offset)
	}
	return 0
}

func (l *Loader) check(c check) (wire.Done, []byte) {
	l.graph.Entry = l.policy
	_, err := l.inst.Call("startCheck", c.index)
	err = cmp.Or(err, l.runJobs())
	var answer string
	if err == nil {
		answer, err = l.inst.Call("checkResult")
	}
	if err = cmp.Or(err, l.runJobs(), l.unhandled()); err == nil && answer == "" {
		return wire.Done{Failure: &wire.Failure{
			Type: wire.FailStalled, Message: "it awaits a promise that nothing can settle: there are no timers and no I/O", File: l.policy.Path,
		}}, nil
	}
	return l.decode(answer, err)
}
