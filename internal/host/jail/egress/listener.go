package egress

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const maxConnections = 256

// listener turns away connections past the limit at once, rather than leave them waiting.
type listener struct {
	net.Listener
	life    context.Context // its end closes every connection, even one that was hijacked
	refused *refusals
	open    atomic.Int32
	running *sync.WaitGroup // counts each open connection
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		c, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if l.open.Load() < maxConnections {
			l.open.Add(1)
			l.running.Add(1)
			stop := context.AfterFunc(l.life, func() { c.Close() })
			return &conn{Conn: c, release: sync.OnceFunc(func() { stop(); l.open.Add(-1); l.running.Done() })}, nil
		}
		_ = c.SetWriteDeadline(time.Now().Add(time.Second))
		fmt.Fprintf(c, "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\n%s\n", l.refused.add("", TooMany))
		c.Close()
	}
}

type conn struct {
	net.Conn
	release func()
}

func (c *conn) Close() error {
	defer c.release()
	return c.Conn.Close()
}

func (c *conn) CloseWrite() error { return closeWrite(c.Conn) }

func closeWrite(c net.Conn) error {
	if half, ok := c.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return c.Close()
}
