package ipc

import (
	"errors"
	"os"
	"testing"

	"github.com/hashicorp/yamux"
	"golang.org/x/sys/unix"
)

// A suspended peer reads nothing. Its session must outlast yamux's keepalive.
func TestPingsAreAnsweredWithoutThePeer(t *testing.T) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	ours, peer := os.NewFile(uintptr(pair[0]), "channel"), pair[1]
	defer unix.Close(peer)
	session, err := yamux.Client(newWire(ours, newGuard(func(error) {})), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	defer ours.Close()

	// Half a frame is in, and must not be mixed up with a pong.
	if _, err := unix.Write(peer, []byte{0, typeWindow, 0}); err != nil {
		t.Fatal(err)
	}
	for range 100 {
		if _, err := session.Ping(); err != nil {
			t.Fatal(err)
		}
	}
	if n, err := unix.Read(peer, make([]byte, 1)); !errors.Is(err, unix.EAGAIN) {
		t.Errorf("the peer got %d bytes, %v; want nothing", n, err)
	}
}
