package modules

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/check"
	"github.com/cellblock-run/cellblock/internal/host/jail"
	"github.com/cellblock-run/cellblock/internal/shared/prints"
	"github.com/cellblock-run/cellblock/internal/shared/value"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/ipc"
)

// busyNoteBytes allows for the notes that name each module as it is compiled and run.
const busyNoteBytes = 16 << 20

// step evaluates one file, or runs one check. It takes nothing from the worker on trust.
type step struct {
	*Session
	// file is the path that the caller gave, and path the tree's name for it.
	file, path string
	stream     *prints.Stream
	sheet      *prints.Sheet
}

// Outcome has a failure, or offenders, or else what its kind of step gives.
type Outcome struct {
	Failure   *wire.Failure
	Offenders []wire.Offender
	Value     json.RawMessage
	Checks    []wire.Check
}

// Size is how much of a worker's text the outcome holds.
func (o Outcome) Size() int {
	size := len(o.Value)
	if o.Failure != nil {
		size += len(o.Failure.Message)
	}
	for _, offender := range o.Offenders {
		size += len(offender.Path) + len(offender.Found)
	}
	for _, c := range o.Checks {
		size += len(c.ID) + len(c.Problem)
	}
	return size
}

// Do takes one step of a kind on file. index picks a check. Whatever the module
// does is in the outcome.
func (s *Session) Do(ctx context.Context, kind, file string, index int) (Outcome, error) {
	if most := s.options.MaxTime; most > 0 && s.spent >= most {
		message := fmt.Sprintf("it was not run, since those before it used up the time for all together (totalMs) of %v", most)
		return Outcome{Failure: &wire.Failure{Type: wire.FailLimit, Message: message, File: file}}, nil
	}
	began := time.Now()
	result, err := s.do(ctx, kind, file, index)
	s.spent, s.resultBytes = s.spent+time.Since(began), s.resultBytes+int64(result.Size())
	if err == nil && s.options.OnResults != nil {
		err = s.options.OnResults(s.resultBytes)
	}
	return result, err
}

func (s *Session) do(ctx context.Context, kind, file string, index int) (Outcome, error) {
	request, blob := wire.Step{Check: index}, []byte(nil)
	if s.worker == nil {
		if err := s.start(ctx); err != nil {
			return Outcome{}, err
		}
		request.Open, blob = &s.open, s.opening
	}
	var err error
	if request.Path, err = s.tree.Name(file); err != nil {
		return Outcome{}, err
	}
	st := &step{Session: s, file: file, path: request.Path, sheet: prints.New(s.limits.PrintBytes)}
	if onPrint := s.options.OnPrint; onPrint != nil {
		st.stream = prints.NewStream(func(path, text string) { onPrint(st.shown(path), text) })
	}
	s.worker.OnPrint, s.worker.OnSkipped = st.print, st.sheet.Skipped

	result, spoiled := st.run(ctx, wire.Message(kind, request, blob))
	st.stream.Write("", st.sheet.Tail())
	st.stream.Flush()
	if spoiled {
		s.Close()
	}
	return result, context.Cause(ctx)
}

// run also reports whether the worker can take no more steps.
func (s *step) run(ctx context.Context, request ipc.Message) (result Outcome, spoiled bool) {
	answer, err := s.worker.Ask(ctx, request, jail.Budget{
		Compute: s.limits.Time, MaxNotes: 2*wire.PrintIntake*s.limits.PrintBytes + busyNoteBytes,
	})
	if death, ok := errors.AsType[*jail.Death](err); ok {
		return s.killed(death), true
	} else if err != nil {
		return s.cut(wire.CutTime), true
	}
	if result, spoiled, err = s.finish(request.Kind, answer); err != nil {
		return s.killed(s.worker.Lied(err)), true
	}
	return result, spoiled
}

func (s *step) finish(kind string, answer ipc.Message) (result Outcome, spoiled bool, err error) {
	var done wire.Done
	if err := check.Decode(answer.Kind, answer.Body, &done); err != nil {
		return result, true, err
	}
	s.sheet.Skipped(done.Skipped)
	switch f := done.Failure; {
	case len(done.Checks) > wire.MaxChecks:
		return result, true, errors.New("it listed more checks than the cap")
	case done.Cut != "":
		return s.cut(done.Cut), true, nil
	case f != nil:
		if !slices.Contains([]string{wire.FailImport, wire.FailPermission, wire.FailStalled, wire.FailLimit}, f.Type) {
			return result, true, errors.New("it sent an error of no known type")
		}
		result.Failure = &wire.Failure{Type: f.Type, Message: f.Message, File: s.shown(f.File), Line: max(0, f.Line)}
	case kind == wire.KindChecks:
		result.Checks = done.Checks
	case len(done.Offenders) > 0:
		result.Offenders = done.Offenders
	default:
		if err := value.Check(answer.Blob); err != nil {
			return result, true, fmt.Errorf("it sent a value that is %w", err)
		}
		result.Value = answer.Blob
	}
	return result, false, nil
}

func (s *step) cut(cut wire.Cut) Outcome {
	return s.stopped(cmp.Or(map[string]string{
		"timeMs":      fmt.Sprintf("ran past the time limit (timeMs) of %v", s.limits.Time),
		"steps":       fmt.Sprintf("ran past the limit (steps) of %d steps", s.limits.Steps),
		"memoryBytes": "ran past the memory limit (memoryBytes) of " + value.Size(s.limits.MemoryBytes),
	}[cut.Limit()], "ran past a limit"))
}

func (s *step) killed(death *jail.Death) Outcome {
	if s.worker.Uncompilable(death) {
		return s.stopped("is too large, or nested too deeply, to compile: flatten it, or split it up")
	}
	return s.stopped(fmt.Sprintf("was killed (%s). %s", death.Reason, death.Message))
}

// stopped blames the module that the worker was in.
func (s *step) stopped(how string) Outcome {
	busy, _ := s.worker.Busy()
	file := s.shown(busy)
	return Outcome{Failure: &wire.Failure{Type: wire.FailLimit, Message: file + " " + how, File: file}}
}

func (s *step) print(path, text string, size int64) {
	s.stream.Write(path, s.sheet.Add(text, size))
}
