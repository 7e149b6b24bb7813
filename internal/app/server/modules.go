package server

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/check/files"
	"github.com/cellblock-run/cellblock/internal/host/run/tree"
	"github.com/cellblock-run/cellblock/internal/shared/value"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/module"
)

// maxModulePrints bounds the prints of one request, whose every file and check may print.
const maxModulePrints = 1 << 20

// modulesRequest is the body of /v1/eval and /v1/policy.
type modulesRequest struct {
	Files   tree.Inline                `json:"files"`
	Entries []string                   `json:"entries"`
	Input   json.RawMessage            `json:"input"`
	Params  map[string]json.RawMessage `json:"params"`
	Limits  cell.Limits                `json:"limits"`
	Clock   bool                       `json:"clock"`
	Now     string                     `json:"now"`
	Seed    *uint64                    `json:"seed"`
}

type modulesAnswer struct {
	Results  []module.Result  `json:"results,omitzero"`
	Findings []module.Finding `json:"findings,omitzero"`
	Prints   []modulePrint    `json:"prints,omitzero"`
	// PrintsCut says that more was printed than Prints holds.
	PrintsCut bool `json:"printsCut,omitzero"`

	printBytes int64
}

type modulePrint struct {
	File string `json:"file"`
	Text string `json:"text"`
}

func (s *Server) evalOnce(x *exchange) error {
	var request modulesRequest
	if err := x.read(&request); err != nil {
		return err
	}
	if len(request.Input) > 0 {
		if request.Params["input"] != nil {
			return invalid(`"input" is the parameter of that name, which "params" has too. Give one of them.`)
		} else if request.Params == nil {
			request.Params = map[string]json.RawMessage{}
		}
		request.Params["input"] = request.Input
	}
	return s.runModules(x, request, func(ctx context.Context, sup *cellblock.Supervisor, options module.Options, answer *modulesAnswer) (err error) {
		answer.Results, err = module.Eval(ctx, sup, request.Entries, options)
		return err
	})
}

func (s *Server) policyOnce(x *exchange) error {
	var request modulesRequest
	if err := x.read(&request); err != nil {
		return err
	}
	if len(request.Input) == 0 {
		return invalid(`A policy needs the "input" that its checks are given.`)
	}
	return s.runModules(x, request, func(ctx context.Context, sup *cellblock.Supervisor, options module.Options, answer *modulesAnswer) error {
		checks, err := module.Policy(ctx, sup, request.Entries, request.Input, options)
		answer.Findings = []module.Finding{}
		for _, check := range checks {
			answer.Findings = append(answer.Findings, check.Findings...)
		}
		return err
	})
}

// runModules has job fill in the answer, on the tenant's behalf.
func (s *Server) runModules(x *exchange, request modulesRequest, job func(context.Context, *cellblock.Supervisor, module.Options, *modulesAnswer) error) error {
	options, err := request.options(x.tenant)
	if err != nil {
		return err
	}
	var answer modulesAnswer
	options.OnPrint, options.OnResults = answer.print, x.holdResults
	slot, err := x.tenant.Admit(x.context(), options.Limits.MemoryBytes)
	if err != nil {
		return err
	}
	defer slot.Release()
	x.run = runs.NewID()
	x.Header().Set("Cellblock-Run", x.run)
	tracker := x.tenant.CPU.Tracker()
	defer tracker.Work()()
	if err := job(x.context(), (*cellblock.Supervisor)(s.sup.For(tracker)), options, &answer); err != nil {
		return err
	}
	slot.Release() // a slow reader holds no worker
	x.tenant.Log.Info().Str("run", x.run).Int("entries", len(request.Entries)).Msg("modules")
	if err := x.holdResults(answer.bytes()); err != nil {
		return err
	}
	x.reply(http.StatusOK, answer)
	return nil
}

func (x *exchange) holdResults(bytes int64) error {
	if bytes > maxAnswerBytes {
		return refusal.New(refusal.TooLarge, "The results are over %d MiB together. Send fewer entries in one request.", maxAnswerBytes>>20)
	}
	return x.awaitRoom(bytes)
}

// options checks the request. Modules have the minimal profile's globals, and so its limits.
func (r modulesRequest) options(t *tenant.Tenant) (o module.Options, err error) {
	if n := len(r.Entries); n == 0 || n > maxCells {
		return o, invalid(`"entries" must list from 1 to %d files, and has %d.`, maxCells, n)
	} else if r.Limits.Calls != 0 || r.Limits.Call != 0 || r.Limits.FileBytes != 0 {
		return o, invalid("Modules make no calls and write no files, so they take none of the limits calls, callMs and fileBytes.")
	}
	realm, err := realmFields{Profile: cell.Minimal, Input: r.Input, Limits: r.Limits, Clock: r.Clock, Now: r.Now, Seed: r.Seed}.options(t)
	if err != nil {
		return o, err
	}
	o = module.Options{Files: map[string][]byte{}, Params: map[string]any{}, Limits: realm.Limits, MaxTime: realm.Limits.Total, Clock: realm.Clock, Seed: realm.Seed}
	for name, content := range r.Files.All {
		o.Files[modulePath(name)], _ = io.ReadAll(content) // it is in memory
	}
	if err := files.CheckMemory(o.Files); err != nil {
		return o, invalid("files: %v.", err)
	}
	for _, entry := range r.Entries {
		if _, ok := o.Files[modulePath(entry)]; !ok || strings.HasPrefix(entry, "/") || len(entry) > maxEntryBytes {
			return o, invalid(`The entry %.100q is not one of the "files".`, entry)
		}
	}
	for name, param := range r.Params {
		o.Params[name] = param
	}
	params, err := json.Marshal(o.Params)
	if err = cmp.Or(err, value.Check(params)); err != nil {
		return o, invalid("The params are %v.", err)
	}
	return o, nil
}

const maxEntryBytes = 4096

// modulePath is a name as "files" reads it, relative to the root. It is empty for a bad one.
func modulePath(name string) string {
	full, _ := tree.Resolve(name)
	return strings.TrimPrefix(full, wire.WorkDir+"/")
}

func (a *modulesAnswer) print(file, text string) {
	bytes := int64(len(`{"file":"","text":""},`)) + textBytes(file, text)
	if a.PrintsCut = a.PrintsCut || a.printBytes+bytes > maxModulePrints; !a.PrintsCut {
		a.Prints, a.printBytes = append(a.Prints, modulePrint{file, text}), a.printBytes+bytes
	}
}

// bytes is the most that it takes as JSON. Each finding repeats the names of its policy and its check.
func (a *modulesAnswer) bytes() int64 {
	const keyBytes = 80
	errorBytes := func(e *module.Error) int64 {
		if e == nil {
			return 0
		}
		return keyBytes + textBytes(e.Message, e.File)
	}
	bytes := fixedBytes + a.printBytes
	for _, result := range a.Results {
		bytes += keyBytes + textBytes(result.File) + int64(len(result.Value)) + errorBytes(result.Error)
		for _, offender := range result.Offenders {
			bytes += keyBytes + textBytes(offender.Path, offender.Found)
		}
	}
	for _, finding := range a.Findings {
		if bytes += keyBytes + textBytes(finding.CheckID, finding.Message, finding.Policy) + errorBytes(finding.Error); bytes > maxAnswerBytes {
			break
		}
	}
	return bytes
}
