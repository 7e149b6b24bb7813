package ipc

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-plugin"
)

// Link is the worker's end. Receive, Reply and Ask are for one goroutine at a
// time; Note is for any, while a request is outstanding.
type Link struct {
	requests, answers chan []byte
	written           chan struct{}
	closed            chan struct{}
	closeOnce         sync.Once
	onEnd             func(error)

	outMu sync.Mutex
	out   answer // the answer that is being written

	mu      sync.Mutex // orders writes to the feed
	feed    *os.File
	notes   uint32
	busy    bool
	period  time.Duration
	beat    *time.Timer
	beating bool
}

// Serve answers the supervisor on channel, which must be non-blocking. It calls
// onEnd once: with ErrClosed when the supervisor has closed the channel, or with
// the error of a failed send. A worker exits there, even in mid-request. The
// files stay the caller's to close.
func Serve(channel, feed *os.File, onEnd func(error)) *Link {
	l := &Link{
		requests: make(chan []byte, 1), answers: make(chan []byte, 1),
		written: make(chan struct{}, 1), closed: make(chan struct{}),
		onEnd: onEnd, feed: feed,
	}
	server := &plugin.RPCServer{
		Plugins: map[string]plugin.Plugin{pluginName: workerPlugin{l}},
		Stdout:  strings.NewReader(""),
		Stderr:  strings.NewReader(""),
	}
	go server.ServeConn(newWire(channel, linkInspector{l}))
	return l
}

// Receive waits for the next request. Heartbeats run until its Reply.
func (l *Link) Receive() (Message, error) {
	select {
	case packed := <-l.requests:
		m, ms, err := unpack(packed)
		if err == nil {
			l.startBeats(time.Duration(ms) * time.Millisecond)
		}
		return m, err
	case <-l.closed:
		return Message{}, ErrClosed
	}
}

// Reply answers the outstanding request. When it returns the kernel holds the
// whole answer, so the worker may exit. If m is over a cap, nothing is sent and
// the request stays outstanding.
func (l *Link) Reply(m Message) error {
	l.mu.Lock()
	packed, err := pack(m, l.notes)
	if err == nil && !l.busy {
		err = errPhase
	}
	l.busy = l.busy && err != nil
	l.mu.Unlock()
	if err != nil {
		return fmt.Errorf("can't send %w", err)
	}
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
func (l *Link) Note(kind byte, data []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.busy {
		return fmt.Errorf("can't send %w", errNotePhase)
	}
	err := WriteNote(l.feed, kind, data)
	if err == nil {
		l.notes++
	} else if _, failed := errors.AsType[*os.PathError](err); failed {
		l.end(err)
	}
	return err
}

// startBeats leaves a running timer alone, so quick exchanges don't touch it.
func (l *Link) startBeats(period time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	running := l.beating && period == l.period
	l.busy, l.period = true, period
	if running || period == 0 {
		return
	}
	l.beating = true
	if l.beat == nil {
		l.beat = time.AfterFunc(period, l.sendBeat)
	} else {
		l.beat.Reset(period)
	}
}

// sendBeat lets the timer lapse between requests: an idle worker never wakes.
func (l *Link) sendBeat() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.beating = l.busy && l.period > 0; !l.beating {
		return
	}
	if _, err := l.feed.Write(make([]byte, lengthSize)); err != nil {
		l.end(err)
		return
	}
	l.beat.Reset(l.period)
}

func (l *Link) end(err error) {
	l.closeOnce.Do(func() {
		l.onEnd(err)
		close(l.closed)
	})
}

// linkInspector trusts the supervisor, and watches for each answer's last byte.
type linkInspector struct{ *Link }

func (linkInspector) admit(header) error            { return nil }
func (linkInspector) received(header, []byte) error { return nil }
func (l linkInspector) ended(err error)             { l.end(err) }

func (l linkInspector) send(_ header, data []byte, write func() error) {
	l.outMu.Lock()
	last := l.out.open && l.out.scan(data) == nil && !l.out.open
	l.outMu.Unlock()
	if err := write(); err != nil {
		l.end(err)
	} else if last {
		l.written <- struct{}{}
	}
}
