package fleet

import (
	"io"
	"net"
	"sync"
)

// relay carries connections to one place, and can cut them.
type relay struct {
	net.Listener
	network, target string

	mu      sync.Mutex
	open    map[net.Conn]bool
	blocked bool
}

func newRelay(network, address, targetNetwork, target string) (*relay, error) {
	listener, err := net.Listen(network, address)
	if err != nil {
		return nil, err
	}
	r := &relay{Listener: listener, network: targetNetwork, target: target, open: map[net.Conn]bool{}}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go r.carry(conn)
		}
	}()
	return r, nil
}

func (r *relay) carry(from net.Conn) {
	defer from.Close()
	r.mu.Lock()
	blocked := r.blocked
	r.open[from] = true
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.open, from)
	}()
	if blocked {
		return
	}
	to, err := net.Dial(r.network, r.target)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(to, from)
		to.Close()
	}()
	_, _ = io.Copy(from, to)
}

// cut ends every connection, and says whether new ones are to be ended too.
func (r *relay) cut(block bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.blocked = block
	for conn := range r.open {
		conn.Close()
	}
}
