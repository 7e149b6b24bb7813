// Package module evaluates untrusted ES modules, such as configs and policies,
// in a confined worker, and gives back plain JSON.
//
//	results, err := module.Eval(ctx, sup, []string{"app.config.ts"}, module.Options{})
//
// Modules may be JavaScript or TypeScript, and may import JSON, CommonJS and the
// packages in node_modules. The worker has no files: it is served those under
// Options.Root and Options.AllowRead, and can read any of them that is not a
// dotfile. So grant no folder with secrets that a result must not hold.
//
// The files of one call share a realm, and one can change what the next sees.
// Give modules that must not affect each other calls of their own.
//
// Whatever a module does is reported in its result. An error is the caller's or
// the host's: an invalid option, a cancelled context, or cellblock.ErrSandbox.
package module

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/host"
	"github.com/cellblock-run/cellblock/internal/host/check/modules"
	"github.com/cellblock-run/cellblock/internal/wire"
)

// Options configures [Eval] and [Policy]. The zero value is ready to use.
type Options struct {
	// Root is the folder that modules may import from. Default: the working directory.
	Root string
	// AllowRead lists more such folders, such as a hoisted node_modules.
	AllowRead []string
	// Files, unless nil, are served in place of Root and AllowRead, by paths such as
	// "lib/a.ts". No file of the host's is then read, and all paths are relative to these.
	Files map[string][]byte
	// Params are the exports of "cellblock:params", deeply frozen. Each must encode as JSON.
	Params map[string]any
	// Limits: Time, Steps and PrintBytes apply to each file and to each check, and
	// MemoryBytes to all together. Time includes reading and compiling. Modules
	// make no calls, so Calls, Call and Total have no effect.
	Limits cell.Limits
	// MaxFiles and MaxBytes cap what one worker is served, package.json files
	// included. Defaults: 20,000 files and 128 MiB.
	MaxFiles int
	MaxBytes int64
	// MaxTime is for all the files and checks together. Once it is spent, those that
	// have yet to begin fail with a Limit. Default: no limit.
	MaxTime time.Duration
	// Clock gives modules a Date. It is read once, so all see the same time.
	// Default: no Date, so that the same files always give the same result.
	Clock func() time.Time
	// Seed gives modules a repeatable Math.random. Default: none.
	Seed *uint64
	// OnPrint gets each console statement, with its newline, and the file that
	// made it. Calls come one at a time, not all on the caller's goroutine.
	OnPrint func(file, text string)
	// OnResults is told, after each file and each check, how many bytes they have given
	// so far. Its error ends the call.
	OnResults func(bytes int64) error
}

// Result is what one file gave. If it is not OK, it has an Error or Offenders.
type Result struct {
	// File is the path as it was given.
	File string `json:"file"`
	OK   bool   `json:"ok"`
	// Value is the default export, else the export named config, else an object of the named exports.
	Value json.RawMessage `json:"value,omitempty"`
	Error *Error          `json:"error,omitempty"`
	// Offenders are the parts of the value that JSON would mangle.
	Offenders []Offender `json:"offenders,omitempty"`
}

// Offender is a part of a value that is not JSON.
type Offender struct {
	// Path is such as "stacks[0].created". For the value itself, it is the export's name.
	Path string `json:"path"`
	// Found is such as "Date", "function", "NaN" or "cycle".
	Found string `json:"found"`
}

// ErrorType says what kind of thing went wrong.
type ErrorType string

// The types of Error.
const (
	// Import: a module is missing, does not compile, or threw.
	Import ErrorType = wire.FailImport
	// Permission: a module wanted a file that is not served, or a Node built-in.
	Permission ErrorType = wire.FailPermission
	// Stalled: a module awaits what can never settle.
	Stalled ErrorType = wire.FailStalled
	// Limit: a limit or a cap was exceeded, or the worker was killed.
	Limit ErrorType = wire.FailLimit
)

// Phase says how far a policy had got when it failed.
type Phase string

// The phases.
const (
	// PhaseLoad: the policy, or a module that it imports, did not load.
	PhaseLoad Phase = "load"
	// PhaseCheck: the policy loaded, and one of its checks threw or is otherwise broken.
	PhaseCheck Phase = "check"
)

// Error is why a module gave no value.
type Error struct {
	Type    ErrorType `json:"type"`
	Message string    `json:"message"`
	// File is where the fault lies, which may be a file that was imported. It is
	// relative to the working directory, unless it is the path that was given.
	File string `json:"file,omitempty"`
	// Line counts from 1 in File's own source. It is 0 if not known.
	Line int `json:"line,omitempty"`
	// Phase is set by [Policy]. It tells a check that threw from a failed import, which have the same Type.
	Phase Phase `json:"phase,omitempty"`
}

func (e *Error) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
	}
	return e.File + ": " + e.Message
}

// Eval evaluates files, in order, and gives one result for each. Their paths are
// absolute or relative to the working directory.
//
// They share one module graph, so a shared import is evaluated once. One file's
// failure does not stop the others, but after a limit or a kill they get a new
// worker and a new graph. With an error, the results so far are returned too.
func Eval(ctx context.Context, sup *cellblock.Supervisor, files []string, options Options) ([]Result, error) {
	s, err := newSession(sup, nil, options)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	results := make([]Result, 0, len(files))
	for _, file := range files {
		outcome, err := s.Do(ctx, wire.KindImport, file, 0)
		if err != nil {
			return results, err
		}
		result := Result{File: file, OK: outcome.Value != nil, Value: outcome.Value, Error: errorOf(outcome.Failure)}
		for _, offender := range outcome.Offenders {
			result.Offenders = append(result.Offenders, Offender(offender))
		}
		results = append(results, result)
	}
	return results, nil
}

func newSession(sup *cellblock.Supervisor, input []byte, options Options) (*modules.Session, error) {
	if sup == nil {
		return nil, errors.New("there is no supervisor")
	}
	return modules.New((*host.Supervisor)(sup).Workers(), input, modules.Options(options))
}

func errorOf(f *wire.Failure) *Error {
	if f == nil {
		return nil
	}
	return &Error{Type: ErrorType(f.Type), Message: f.Message, File: f.File, Line: f.Line}
}
