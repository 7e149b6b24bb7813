package setup

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/jail/pid1"
)

// Conn is our end of init's socket.
type Conn struct {
	raw     syscall.RawConn
	sending sync.Mutex
}

func newConn(socket *os.File) (*Conn, error) {
	raw, err := socket.SyscallConn()
	return &Conn{raw: raw}, err
}

// Send is safe for concurrent use.
func (c *Conn) Send(m pid1.Message) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	return m.Send(func(data, control []byte) (n int, err error) {
		waitErr := c.raw.Write(func(fd uintptr) bool {
			n, err = syscall.SendmsgN(int(fd), data, control, nil, unix.MSG_NOSIGNAL)
			return !errors.Is(err, unix.EAGAIN)
		})
		return n, cmp.Or(waitErr, err)
	})
}

// Receive is for one goroutine at a time.
func (c *Conn) Receive() (pid1.Message, error) {
	return pid1.Receive(func(data, control []byte) (n, controlBytes int, err error) {
		waitErr := c.raw.Read(func(fd uintptr) bool {
			n, controlBytes, _, _, err = syscall.Recvmsg(int(fd), data, control, unix.MSG_CMSG_CLOEXEC)
			return !errors.Is(err, unix.EAGAIN)
		})
		return n, controlBytes, cmp.Or(waitErr, err)
	})
}

// Failure returns what an answer says has failed, and why.
func Failure(answer pid1.Message) (what string, err error) {
	if answer.Num(0) == 0 {
		return "", nil
	}
	return strings.Join(answer.Texts, " "), unix.Errno(answer.Num(0))
}
