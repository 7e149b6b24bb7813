package ipc

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"time"
)

// The parts of yamux's framing that the wire and the guard read.
const (
	headerSize    = 12
	initialWindow = 256 << 10

	typeData   = 0
	typeWindow = 1
	typePing   = 2

	flagSYN = 1
	flagACK = 2
	flagFIN = 4
	flagRST = 8

	// go-plugin opens streams 1 (control), 3 and 5 (unused stdio), then ours.
	controlStream = 1
	pluginStream  = 7
)

type header []byte

func (h header) version() byte  { return h[0] }
func (h header) kind() byte     { return h[1] }
func (h header) flags() uint16  { return binary.BigEndian.Uint16(h[2:]) }
func (h header) stream() uint32 { return binary.BigEndian.Uint32(h[4:]) }
func (h header) length() int64  { return int64(binary.BigEndian.Uint32(h[8:])) }

// An inspector sees each frame that crosses a wire. An error ends the wire.
type inspector interface {
	// admit sees an incoming header, before any room is made for its data.
	admit(h header) error
	received(h header, data []byte) error
	// send calls write, which puts the frame on the socket.
	send(h header, data []byte, write func() error)
	// ended is told why reading stopped: a fault, or ErrClosed. The first counts.
	ended(err error)
}

// wire lies between yamux and the socket, and passes only whole frames.
//
// go-plugin gives no way to configure yamux, so the wire works around it. It
// reports no error but io.EOF, as yamux would log one and drop unread data. It
// answers yamux's keepalive pings itself, as their timeout would end a session
// whose other end is merely suspended.
type wire struct {
	file    *os.File
	in      *bufio.Reader
	inspect inspector

	frame []byte // the incoming frame so far
	ready []byte // checked, and not yet taken by yamux
	out   []byte // an outgoing header that waits for its data
	pong  atomic.Pointer[[]byte]
}

func newWire(file *os.File, inspect inspector) *wire {
	return &wire{file: file, in: bufio.NewReader(file), inspect: inspect}
}

func (w *wire) Read(p []byte) (int, error) {
	for len(w.ready) == 0 {
		if pong := w.pong.Swap(nil); pong != nil {
			w.ready = *pong
		} else if err := w.readFrame(); errors.Is(err, os.ErrDeadlineExceeded) {
			_ = w.file.SetReadDeadline(time.Time{})
		} else if err != nil {
			w.inspect.ended(err)
			return 0, io.EOF
		}
	}
	n := copy(p, w.ready)
	w.ready = w.ready[n:]
	return n, nil
}

// readFrame goes on where it left off if a pong interrupted it.
func (w *wire) readFrame() error {
	if len(w.frame) < headerSize {
		if err := w.fill(headerSize); err != nil {
			return err
		}
		if err := w.inspect.admit(w.frame); err != nil {
			return err
		}
	}
	if h := header(w.frame); h.kind() == typeData {
		if err := w.fill(headerSize + int(h.length())); err != nil {
			return err
		}
		if err := w.inspect.received(w.frame, w.frame[headerSize:]); err != nil {
			return err
		}
	}
	w.ready, w.frame = w.frame, w.frame[:0]
	return nil
}

func (w *wire) fill(size int) error {
	have := len(w.frame)
	w.frame = slices.Grow(w.frame, size-have)
	n, err := io.ReadFull(w.in, w.frame[have:size])
	w.frame = w.frame[:have+n]
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return ErrClosed
	}
	return err
}

// Write gets a header and its data in separate calls. Joining them saves a
// system call and a wake-up at the other end.
func (w *wire) Write(p []byte) (int, error) {
	w.out = append(w.out, p...)
	h := header(w.out)
	if h.kind() == typeData && int64(len(w.out)) < headerSize+h.length() {
		return len(p), nil
	}
	if h.kind() == typePing {
		pong := slices.Clone(w.out)
		binary.BigEndian.PutUint16(pong[2:], flagACK)
		w.pong.Store(&pong)
		_ = w.file.SetReadDeadline(time.Unix(1, 0))
	} else {
		w.inspect.send(h, w.out[headerSize:], w.flush)
	}
	w.out = w.out[:0]
	return len(p), nil
}

func (w *wire) flush() error {
	_, err := w.file.Write(w.out)
	return err
}

// Close leaves the socket to its owner. Closing it at a fault would let the
// worker exit by itself, in a race with its kill.
func (w *wire) Close() error {
	w.inspect.ended(ErrClosed)
	return nil
}
