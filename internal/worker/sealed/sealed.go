// Package sealed loads a user's bundle into an image, and calls the bundle in one.
package sealed

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/images"
	"github.com/cellblock-run/cellblock/ipc"
)

// Handle answers a build or a call.
func Handle(request *images.Request) (ipc.Message, error) {
	request.Begin()
	if request.Kind == wire.KindCall {
		output, err := call(request.Inst, string(request.Blob))
		if err != nil {
			return request.Failed("calling the bundle", err), nil
		}
		return ipc.Message{Kind: wire.KindOutput, Blob: []byte(output)}, nil
	}
	if err := load(request.Inst, request.Build, string(request.Blob)); err != nil {
		return request.Failed("loading "+request.Name, err), nil
	}
	return request.Send(nil)
}

// allowImport lets the realm import one module, or with no name none.
func allowImport(inst *engine.Instance, name, source string) {
	inst.SetModules(func(_, specifier string) (string, error) {
		if name == "" || specifier != name {
			return "", fmt.Errorf("a sealed bundle can't import %q: bundle it in", specifier)
		}
		return name, nil
	}, func(string) (string, error) { return source, nil })
}

// load runs source as a script if it is one, and else as a module.
func load(inst *engine.Instance, build wire.Build, source string) error {
	allowImport(inst, build.Name, source)
	script, err := inst.Compile(build.Name, source, engine.Script)
	if err != nil {
		_, err = inst.Call("sealedImport", build.Name)
	} else if _, err = inst.Call("sealedScript"); err == nil {
		_, err = inst.Run(script)
	}
	if err == nil {
		err = inst.RunJobs()
	}
	if err == nil {
		_, err = inst.Call("sealedPick", build.Function)
	}
	return cmp.Or(err, inst.TakeRejection())
}

func call(inst *engine.Instance, input string) (string, error) {
	allowImport(inst, "", "")
	// A clock that stands still measures nothing about the host.
	now := time.Now()
	inst.Now = func() time.Time { return now }
	if _, err := inst.Call("sealedCall", input); err != nil {
		return "", err
	}
	if err := inst.RunJobs(); err != nil {
		return "", err
	}
	output, err := inst.Call("sealedOutput")
	if len(output) > cell.MaxValueBytes {
		return "", errors.New("its output is over the cap of 16 MiB")
	}
	return output, err
}
