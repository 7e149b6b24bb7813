package main

import (
	"net"
	"net/rpc"
	"os"
	"os/exec"
	"strings"

	"github.com/hashicorp/go-plugin"
	"golang.org/x/sys/unix"
)

// echoArg makes this program a bare go-plugin server: the floor under any exchange with a worker.
const echoArg = "serve-echo"

type echo struct{}

func (echo) Echo(in string, out *string) error { *out = in; return nil }

type echoPlugin struct{}

func (echoPlugin) Server(*plugin.MuxBroker) (any, error)                  { return echo{}, nil }
func (echoPlugin) Client(_ *plugin.MuxBroker, c *rpc.Client) (any, error) { return c, nil }

var echoPlugins = map[string]plugin.Plugin{"echo": echoPlugin{}}

func serveEcho() {
	conn, err := net.FileConn(os.Stdin)
	if err != nil {
		panic(err)
	}
	(&plugin.RPCServer{Plugins: echoPlugins, Stdout: strings.NewReader(""), Stderr: strings.NewReader("")}).ServeConn(conn)
}

// startEcho returns one round trip to another process.
func startEcho() (roundTrip func() error, stop func(), err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(fds[0]), "echo"), os.NewFile(uintptr(fds[1]), "echo")
	defer ours.Close()
	defer theirs.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, err
	}
	cmd := exec.Command("/proc/self/exe", echoArg)
	cmd.Stdin = theirs
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	stop = func() {
		conn.Close()
		_ = cmd.Wait()
	}
	client, err := plugin.NewRPCClient(conn, echoPlugins)
	var dispensed any
	if err == nil {
		dispensed, err = client.Dispense("echo")
	}
	if err != nil {
		stop()
		return nil, nil, err
	}
	return func() error { return dispensed.(*rpc.Client).Call("Plugin.Echo", "1", new(string)) }, stop, nil
}
