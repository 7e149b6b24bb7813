package ipc

import (
	"errors"
	"sync"
)

const (
	// handshakeBytes is room for go-plugin's own replies.
	handshakeBytes = 512
	// An honest peer needs few frames: it fills the window, and reopens it by
	// halves. These allow many times as many.
	spareFrames   = 32
	bytesPerFrame = 8 << 10
)

var (
	errFrame  = errors.New("a malformed frame")
	errStream = errors.New("a frame on a stream that the supervisor did not open for it")
	errFlood  = errors.New("a flood of frames")
)

// guard is the supervisor's inspector. It admits only what an honest worker
// could send at that moment.
type guard struct {
	onEnd func(error)

	mu        sync.Mutex
	opened    uint32 // the highest stream that we opened
	acked     [pluginStream + 1]bool
	handshake int64 // what go-plugin may still send; 0 once connected
	window    int64 // what the worker may still send on the plugin stream
	frames    int64 // how many more frames it may send
	answer    answer
}

func newGuard(onEnd func(error)) *guard {
	return &guard{onEnd: onEnd, handshake: handshakeBytes, window: initialWindow, frames: spareFrames}
}

// expect ends the handshake, and admits one answer to a request of that size.
func (g *guard) expect(request, most int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.handshake = 0
	g.frames = spareFrames + (request+most)/bytesPerFrame
	g.answer.expect(most)
}

// answering reports whether any of the expected answer has come.
func (g *guard) answering() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.answer.started
}

// owed reports whether the handshake or the expected answer is incomplete.
func (g *guard) owed() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.handshake > 0 || g.answer.open
}

func (g *guard) admit(h header) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	id, flags := h.stream(), h.flags()
	switch {
	case h.version() != 0 || h.kind() > typeWindow || flags >= 2*flagRST:
		return errFrame
	case flags&flagSYN != 0 || id%2 == 0 || id > min(g.opened, pluginStream):
		return errStream
	case flags&(flagFIN|flagRST) != 0:
		return ErrClosed
	case flags&flagACK != 0 && g.acked[id]:
		return errFrame
	}
	g.acked[id] = g.acked[id] || flags&flagACK != 0
	if g.frames--; g.frames < 0 {
		return errFlood
	}
	if h.kind() == typeWindow {
		return nil
	}
	if id != pluginStream && (id != controlStream || g.handshake == 0) {
		return errStream
	}
	if g.handshake > 0 && h.length() >= g.handshake {
		return tooLarge("a handshake", h.length(), g.handshake-1)
	}
	if id == pluginStream {
		if h.length() > g.window {
			return tooLarge("a frame", h.length(), g.window)
		}
		g.window -= h.length()
	}
	return nil
}

func (g *guard) received(h header, data []byte) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.handshake > 0:
		g.handshake -= h.length()
		return nil
	case h.stream() != pluginStream:
		return errStream
	}
	return g.answer.scan(data)
}

func (g *guard) send(h header, _ []byte, write func() error) {
	g.mu.Lock()
	if h.flags()&flagSYN != 0 {
		g.opened = max(g.opened, h.stream())
	}
	if h.kind() == typeWindow && h.stream() == pluginStream {
		g.window += h.length()
	}
	g.mu.Unlock()
	// If the worker is gone, reading says so, after its last bytes.
	_ = write()
}

func (g *guard) ended(err error) { g.onEnd(err) }
