// Package worker is the cellworker process. As "serve" it loads an image,
// confines itself and does one job for one run. As "bake" or "compile" it builds
// assets from our own sources, for set-up.
package worker

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/cellblock-run/cellblock/engine"
	"github.com/cellblock-run/cellblock/internal/shared/version"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/wire/launch"
	"github.com/cellblock-run/cellblock/internal/worker/bake"
	"github.com/cellblock-run/cellblock/internal/worker/cells"
	"github.com/cellblock-run/cellblock/internal/worker/channel"
	"github.com/cellblock-run/cellblock/internal/worker/confine"
	"github.com/cellblock-run/cellblock/internal/worker/confine/probe"
	"github.com/cellblock-run/cellblock/internal/worker/gc"
	"github.com/cellblock-run/cellblock/internal/worker/images"
	"github.com/cellblock-run/cellblock/internal/worker/kit"
	"github.com/cellblock-run/cellblock/internal/worker/live"
	"github.com/cellblock-run/cellblock/internal/worker/modules"
	"github.com/cellblock-run/cellblock/internal/worker/sealed"
	"github.com/cellblock-run/cellblock/internal/worker/smoke"
	"github.com/cellblock-run/cellblock/ipc"
)

// A handler answers one request. An error ends the worker.
type handler func(ipc.Message) (ipc.Message, error)

// handlerFor returns nil for an unknown job.
func handlerFor(job string, inst, standard *engine.Instance, ch *channel.Channel) handler {
	switch job {
	case wire.JobCell:
		return cells.New(inst, standard, ch).Handle
	case wire.JobModule:
		return modules.New(inst, ch).Handle
	case wire.JobLive:
		return live.New(inst, ch).Handle
	case wire.JobSmoke:
		return func(m ipc.Message) (ipc.Message, error) { return smoke.Handle(inst, ch, m) }
	case wire.JobKit:
		return images.Handler(inst, ch, kit.Build)
	case wire.JobPackages:
		return images.Handler(inst, ch, kit.BuildPackages)
	case wire.JobSealed:
		return images.Handler(inst, ch, sealed.Handle)
	}
	return nil
}

// build is what a supervisor must be too.
var build = version.Of(engine.Source())

// Main runs the worker and returns its exit code.
func Main(args []string) (code int) {
	defer func() {
		if cause := recover(); cause == engine.ErrStackOverflow { //nolint:errorlint // it is panicked bare
			code = wire.ExitStack
		} else if cause != nil {
			panic(cause)
		}
	}()
	var err error
	switch {
	case len(args) > 0 && args[0] == "serve":
		err = serve(args)
	case len(args) == 1 && args[0] == launch.Await:
		if args, err = confine.AwaitArgs(); err == nil {
			err = serve(args)
		}
	case len(args) == 6 && args[0] == "bake":
		if err = checkVersion(args[1]); err == nil {
			err = bake.Bake(args[2], args[3], args[4], args[5])
		}
	case len(args) == 3 && args[0] == "compile":
		if err = checkVersion(args[1]); err == nil {
			err = bake.Compile(args[2])
		}
	default:
		fmt.Fprintf(os.Stderr, "cellworker %s is started by supervisor, not by hand. Try: supervisor run -e 'ctx.done(1 + 2)'\n", build)
		return 2
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func checkVersion(supervisor string) error {
	if supervisor != build {
		return fmt.Errorf("this cellworker is version %s and its supervisor is %s; install both from one build", build, supervisor)
	}
	return nil
}

func serve(args []string) error {
	boot, err := wire.ParseArgs(args)
	if errors.Is(err, wire.ErrProtocol) {
		confine.Abort(wire.ExitVersion, err)
	} else if err != nil {
		return err
	}
	confine.AwaitIDs(boot.Plan)
	// A probe loads no engine, so the doctor works on a host where set-up fails.
	var inst, standard *engine.Instance
	if boot.Job != wire.JobProbe {
		if inst, standard, err = load(boot); err != nil {
			confine.Abort(wire.ExitAssets, err)
		}
	}
	link, err := confine.Enter(boot, build)
	if err != nil {
		return err
	} else if inst == nil {
		return probe.Serve(link)
	}
	if boot.UserImage {
		if err := inst.ReadImage(); err != nil {
			return err
		}
	}
	inst.Collect = gc.Collect
	ch := channel.New(inst, link)
	handle := handlerFor(boot.Job, inst, standard, ch)
	if handle == nil {
		return fmt.Errorf("this cellworker has no job %q; install it and its supervisor from one build", boot.Job)
	}
	for {
		request, err := link.Receive()
		if err == nil {
			var answer ipc.Message
			answer, err = handle(request)
			if err = cmp.Or(ch.Err(), err); err == nil {
				err = link.Reply(answer)
			}
		}
		if errors.Is(err, ipc.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		gc.Collect()
	}
}

// load gives a second instance only to a worker that will wait for cells in a pool.
func load(boot wire.Boot) (inst, standard *engine.Instance, err error) {
	e, err := bake.LoadEngine(boot.Assets)
	if err != nil {
		return nil, nil, err
	}
	if boot.UserImage {
		inst, err = e.Map(boot.Image)
		return inst, nil, err
	}
	if inst, err = e.Open(boot.Image); err == nil && boot.Warm != "" {
		standard, err = warm(e, boot, inst)
	}
	return inst, standard, err
}
