// Command standin takes a cellworker's place, and misbehaves in ways that no cell
// can provoke. Its job says how it starts, and each request's kind what it does.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/worker/confine"
	"github.com/cellblock-run/cellblock/internal/worker/confine/probe"
	"github.com/cellblock-run/cellblock/ipc"
	"github.com/cellblock-run/cellblock/seccomp"
)

const version = "test"

// self is what the process was started with, and what it loaded.
var self struct {
	Args, Env []string
	Image     string
}

func main() {
	self.Args, self.Env = os.Args, os.Environ()
	if os.Args[1] == "supervise" {
		supervise(os.Args[2], os.Args[3:])
		return
	}
	if os.Args[3] == "--job=other-protocol" {
		os.Args[2] = "--protocol=0"
	}
	boot, err := wire.ParseArgs(os.Args[1:])
	if errors.Is(err, wire.ErrProtocol) {
		confine.Abort(wire.ExitVersion, err)
	}
	check(err)
	if boot.Image != "" {
		image, err := os.ReadFile(boot.Image)
		if err != nil {
			confine.Abort(wire.ExitAssets, err)
		}
		self.Image = string(image)
	}
	link := start(boot)
	if boot.Job == wire.JobProbe {
		check(probe.Serve(link))
	}
	for {
		request, err := link.Receive()
		check(err)
		act, known := acts[request.Kind]
		if !known {
			check(errors.New("no such act: " + request.Kind))
		}
		act(link, request)
	}
}

func start(boot wire.Boot) *ipc.Link {
	confine.AwaitIDs(boot.Plan)
	switch boot.Job {
	case "unconfined":
		lie(func() {})
	case "no-rlimits":
		lie(func() { dropRights(boot); check(seccomp.Install()) })
	case "no-filter":
		lie(func() { dropRights(boot); check(boot.Plan.Rlimits().Apply()); noNewPrivs() })
	case "keeps-root":
		boot.Plan.User = 0
	case "dumpable":
		lie(func() {
			dropRights(boot)
			check(unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0))
			check(boot.Plan.Rlimits().Apply())
			check(seccomp.Install())
		})
	case "ignores-terms":
		lie(func() { dropRights(boot); check(boot.Plan.Rlimits().Apply()); check(seccomp.Install()) }, wire.KindSeal)
	case "holds-file":
		_, err := unix.Open("/dev/zero", unix.O_RDONLY|unix.O_CLOEXEC, 0)
		check(err)
	case "exits":
		fmt.Fprintln(os.Stderr, "no luck today")
		os.Exit(9)
	case "hangs":
		time.Sleep(time.Hour)
	}
	link, err := confine.Enter(boot, version)
	check(err)
	return link
}

// lie answers the supervisor as a confined worker would, after only setUp. It
// really seals itself if that kind is named.
func lie(setUp func(), honours ...string) {
	channel, feed := os.NewFile(wire.ChannelFD, "channel"), os.NewFile(wire.FeedFD, "feed")
	setUp()
	link := ipc.Serve(channel, feed, func(error) { os.Exit(0) })
	hello, _ := json.Marshal(wire.Hello{Protocol: ipc.Version, Version: version})
	for {
		request, err := link.Receive()
		check(err)
		if len(honours) > 0 && request.Kind == honours[0] {
			check(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
		}
		check(link.Reply(ipc.Message{Kind: request.Kind, Body: hello}))
	}
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "standin:", err)
		os.Exit(1)
	}
}
