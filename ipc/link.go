package ipc

import (
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-plugin"
)

// A request names its heartbeat period, but a large one needs beats before that
// can be read.
const (
	bulkBytes = 64 << 10
	bulkBeat  = 10 * time.Millisecond
)

// Link is the worker's end. Receive, Reply and Ask are for one goroutine at a
// time; Note is for any, while a request is outstanding.
type Link struct {
	requests  chan Message
	answers   chan []byte
	written   chan struct{}
	closed    chan struct{}
	closeOnce sync.Once
	onEnd     func(error)

	outMu sync.Mutex
	out   answer // the answer that is being written

	feed feedWriter
}

// Serve answers the supervisor on channel, which must be non-blocking. It calls
// onEnd once: with ErrClosed when the supervisor has closed the channel, or with
// the error of a failed send. A worker exits there, even in mid-request. The
// files stay the caller's to close.
func Serve(channel, feed *os.File, onEnd func(error)) *Link {
	l := &Link{
		requests: make(chan Message, 1), answers: make(chan []byte, 1),
		written: make(chan struct{}, 1), closed: make(chan struct{}),
		onEnd: onEnd,
	}
	l.feed.file, l.feed.failed = feed, l.end
	server := &plugin.RPCServer{
		Plugins: map[string]plugin.Plugin{pluginName: workerPlugin{l}},
		Stdout:  strings.NewReader(""),
		Stderr:  strings.NewReader(""),
	}
	go server.ServeConn(newWire(channel, linkInspector{l}))
	return l
}

// arrive takes a request from go-plugin. Heartbeats start here, not in Receive,
// so that they cover whatever the worker is still busy with.
func (l *Link) arrive(packed []byte) error {
	m, ms, err := unpack(packed)
	if err != nil {
		return err
	}
	l.feed.begin(time.Duration(ms) * time.Millisecond)
	l.requests <- m
	return nil
}

// Receive waits for the next request.
func (l *Link) Receive() (Message, error) {
	select {
	case m := <-l.requests:
		return m, nil
	case <-l.closed:
		return Message{}, ErrClosed
	}
}

// Reply answers the outstanding request. When it returns the kernel holds the
// whole answer, so the worker may exit. If m is over a cap, nothing is sent and
// the request stays outstanding.
func (l *Link) Reply(m Message) error {
	if err := m.fits(MaxBlob); err != nil {
		return fmt.Errorf("can't send %w", err)
	}
	notes, outstanding := l.feed.closeNotes()
	if !outstanding {
		return fmt.Errorf("can't send %w", errPhase)
	}
	packed := pack(m, notes)
	l.outMu.Lock()
	l.out.expect(math.MaxInt64)
	l.outMu.Unlock()
	l.answers <- packed
	select {
	case <-l.written:
		return nil
	case <-l.closed:
		return ErrClosed
	}
}

// Ask is Reply, then Receive. A worker calls its supervisor this way: the
// result is the next request.
func (l *Link) Ask(m Message) (Message, error) {
	if err := l.Reply(m); err != nil {
		return Message{}, err
	}
	return l.Receive()
}

// Note sends data that reaches the supervisor before the next answer does, and
// even if the worker is killed.
func (l *Link) Note(kind byte, data []byte) error { return l.feed.note(kind, data) }

func (l *Link) end(err error) {
	l.closeOnce.Do(func() {
		l.onEnd(err)
		close(l.closed)
	})
}

// linkInspector trusts the supervisor. It keeps the heart beating from a large
// request's first bytes to each answer's last: decoding and encoding take time.
type linkInspector struct{ *Link }

func (linkInspector) admit(header) error { return nil }
func (l linkInspector) ended(err error)  { l.end(err) }

func (l linkInspector) received(_ header, data []byte) error {
	if len(data) >= bulkBytes {
		l.feed.beatEvery(bulkBeat)
	}
	return nil
}

func (l linkInspector) send(_ header, data []byte, write func() error) {
	l.outMu.Lock()
	last := l.out.open && l.out.scan(data) == nil && !l.out.open
	l.outMu.Unlock()
	if last {
		l.feed.rest()
	}
	if err := write(); err != nil {
		l.end(err)
	} else if last {
		l.written <- struct{}{}
	}
}
