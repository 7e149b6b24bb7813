package confine

import (
	"errors"
	"io"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/cellblock-run/cellblock/internal/wire/launch"
)

// AwaitIDs returns once the supervisor has written to the channel, or closed it. By then
// it has mapped the ids of a worker that will change user, which until then can neither
// do so nor read another user's files. No byte is read.
func AwaitIDs(plan wire.Plan) {
	if plan.User != 0 {
		awaitChannel()
	}
}

// AwaitArgs returns the command line of a worker that was started ahead of it.
func AwaitArgs() ([]string, error) { return launch.ReadArgs(bareChannel{}) }

func awaitChannel() {
	channel := []unix.PollFd{{Fd: wire.ChannelFD, Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(channel, -1); !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

// bareChannel reads the channel without an os.File, which would own the descriptor.
type bareChannel struct{}

func (bareChannel) Read(p []byte) (int, error) {
	awaitChannel()
	n, err := unix.Read(wire.ChannelFD, p)
	if n == 0 {
		err = io.EOF
	}
	return max(n, 0), err
}
