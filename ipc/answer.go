package ipc

import "math"

const (
	// gobBytes is gob's encoding of the type id of []byte.
	gobBytes = 0x0a
	// Before the byte string come net/rpc's header and, once, its type.
	maxPreambles    = 2
	maxPreambleSize = 256
)

// answer follows gob's framing through one RPC response. Only a plain byte
// string may be large: gob would spend many times their size on other types.
// The zero answer accepts nothing.
type answer struct {
	open      bool
	started   bool
	most      int64 // the cap on the byte string
	preambles int
	head      []byte // a gob message's length and type, so far
	left      int64  // what remains of the present gob message
	last      bool   // the present gob message is the byte string
}

func (a *answer) expect(most int64) {
	*a = answer{open: true, most: most, head: a.head[:0]}
}

// scan takes the response's next bytes, and clears open at its end.
func (a *answer) scan(data []byte) error {
	for len(data) > 0 {
		if !a.open {
			return errPhase
		}
		a.started = true
		if a.left > 0 {
			n := min(a.left, int64(len(data)))
			a.left, data = a.left-n, data[n:]
		} else {
			a.head, data = append(a.head, data[0]), data[1:]
			if err := a.readHead(); err != nil {
				return err
			}
		}
		if a.last && a.left == 0 {
			a.open = false
		}
	}
	return nil
}

// readHead starts a gob message once its length and first byte are in.
func (a *answer) readHead() error {
	size, width := uint64(a.head[0]), 1
	if size > math.MaxInt8 {
		size, width = 0, 1+256-int(a.head[0])
	}
	if width > 9 {
		return errShape
	}
	if len(a.head) <= width {
		return nil
	}
	for _, b := range a.head[1:width] {
		size = size<<8 | uint64(b)
	}
	a.last = a.head[width] == gobBytes
	a.head = a.head[:0]
	switch {
	case size == 0 || size > math.MaxInt64:
		return errShape
	case a.last && int64(size) > a.most:
		return tooLarge("a message", int64(size), a.most)
	case !a.last:
		if a.preambles++; a.preambles > maxPreambles || size > maxPreambleSize {
			return errShape
		}
	}
	a.left = int64(size) - 1
	return nil
}
