// Package kit loads a user's app, or their packages, into an image. Files are linked one at a
// time, as the guest requires them: a bundler would need a file system, and one package that
// can't load would fail them all.
package kit

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/images"
	"github.com/cellblock-run/cellblock/internal/worker/link"
	"github.com/cellblock-run/cellblock/ipc"
)

// Build loads an app's modules into the built-in kit's image, in place of the kit's own.
func Build(request *images.Request) (ipc.Message, error) {
	inst, loader := request.Inst, app{link.ForBrowser(request.Channel)}
	plan, err := loader.Plan()
	if err != nil {
		return request.Failed("reading the app", err), nil
	}
	inst.Host = link.NewOwn(inst, loader.Linker, "<kit>/").Serve
	request.Begin()
	traits, _ := json.Marshal(loader.Traits()) // booleans always encode
	if _, err := inst.Call("kitBegin", json.RawMessage(traits)); err != nil {
		return request.Failed("reading the app", err), nil
	}
	for _, specifier := range plan {
		why, err := inst.Call("kitLoad", specifier)
		if err == nil && why != "" && slices.Contains(Required, specifier) {
			err = errors.New(why)
		}
		if err != nil {
			return request.Failed("loading "+specifier, err), nil
		}
		runJobs(inst)
	}
	var report wire.KitReport
	text, err := inst.Call("kitModules")
	if err == nil {
		err = json.Unmarshal([]byte(text), &report)
	}
	if err == nil {
		versions, _ := json.Marshal(loader.Versions(report.Modules)) // strings always encode
		_, err = inst.Call("kitInstall", json.RawMessage(versions))
	}
	if err != nil {
		return request.Failed("installing the modules", err), nil
	}
	return request.Send(report)
}

// runJobs goes on past those that throw: a package's background work is not its importer's fault.
func runJobs(inst *engine.Instance) {
	for thrown := true; thrown && inst.Cut() == engine.NotCut; {
		thrown = inst.RunJobs() != nil
	}
}
