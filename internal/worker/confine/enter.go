// Package confine is the worker's side of its start: it gives up every right,
// and serves the channel.
package confine

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/ipc"
	"github.com/cellblock-run/cellblock/seccomp"
)

// Enter confines the process and returns once the next request will be a run's,
// which in a pool can take any time. Every file that the caller opened must be
// closed by now. The process exits if a required layer can't be set, when the
// channel closes, and when a send fails.
func Enter(boot wire.Boot, version string) (*ipc.Link, error) {
	// Loading the local zone, as any log line would, opens a file.
	time.Local = time.UTC
	// This also starts Go's poller, which the filter would not allow.
	channel, feed := os.NewFile(wire.ChannelFD, "channel"), os.NewFile(wire.FeedFD, "feed")
	hello := wire.Hello{Protocol: ipc.Version, Version: version}
	if err := restrict(boot.Plan, &hello); err != nil {
		Abort(wire.ExitUnconfined, err)
	}
	link := ipc.Serve(channel, feed, exit)
	err := greet(link, hello)
	// Compiled wasm can't be preempted, so the heartbeat needs a processor of its own.
	runtime.GOMAXPROCS(2)
	return link, err
}

func restrict(plan wire.Plan, hello *wire.Hello) error {
	if err := closeInherited(); err != nil {
		return err
	}
	AwaitIDs(plan)
	if err := dropPrivileges(plan.User); err != nil {
		return err
	}
	var err error
	if hello.LandlockABI, err = denyAll(); err != nil {
		hello.NoLandlock = err.Error()
	}
	if err := plan.Rlimits().Apply(); err != nil {
		return err
	}
	return seccomp.Install()
}

func greet(link *ipc.Link, hello wire.Hello) error {
	step := func(kind string, do func(request []byte) (answer []byte, err error)) error {
		request, err := link.Receive()
		if err != nil {
			return err
		}
		if request.Kind != kind {
			return fmt.Errorf("got a %q request, want %q", request.Kind, kind)
		}
		body, err := do(request.Body)
		if err != nil {
			return fmt.Errorf("%s: %w", kind, err)
		}
		return link.Reply(ipc.Message{Kind: kind, Body: body})
	}
	if err := step(wire.KindHello, func([]byte) ([]byte, error) { return json.Marshal(hello) }); err != nil {
		return err
	}
	var assigns bool
	err := step(wire.KindSeal, func(request []byte) ([]byte, error) {
		assigns = string(request) == wire.KindAssign
		return nil, os.NewSyscallError("prctl(PR_SET_DUMPABLE)", unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
	})
	if err != nil || !assigns {
		return err
	}
	return step(wire.KindAssign, func(request []byte) ([]byte, error) {
		var a wire.Assignment
		if err := json.Unmarshal(request, &a); err != nil {
			return nil, err
		}
		return nil, a.Rlimits().Apply()
	})
}

func exit(err error) {
	if errors.Is(err, ipc.ErrClosed) {
		os.Exit(0)
	}
	fmt.Fprintln(os.Stderr, "send failed:", err)
	os.Exit(wire.ExitSend)
}

// Abort tells the supervisor why the worker can't start, and exits with one of
// package wire's codes. It is for use before Enter.
func Abort(code int, err error) {
	text := []byte(err.Error())
	if ipc.WriteNote(os.NewFile(wire.FeedFD, "feed"), 0, text[:min(len(text), 4<<10)]) != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}
