package ipc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

// WriteNote puts one note on a feed. It is for a worker that fails before it
// has a Link; after that, use [Link.Note].
func WriteNote(feed io.Writer, kind byte, data []byte) error {
	if len(data) > MaxNote {
		return tooLarge("a note", int64(len(data)), MaxNote)
	}
	record := make([]byte, 0, lengthSize+1+len(data))
	record = binary.BigEndian.AppendUint32(record, uint32(1+len(data)))
	_, err := feed.Write(append(append(record, kind), data...))
	return err
}

// feedWriter is the worker's end of the feed.
type feedWriter struct {
	file   *os.File
	failed func(error)

	mu      sync.Mutex // orders the writes
	open    bool       // notes are in phase
	notes   uint32
	working bool // heartbeats are due
	period  time.Duration
	timer   *time.Timer
	armed   bool
}

// begin is called when a request has arrived.
func (f *feedWriter) begin(period time.Duration) {
	f.beatEvery(period)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.open = true
}

func (f *feedWriter) note(kind byte, data []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.open {
		return fmt.Errorf("can't send %w", errNotePhase)
	}
	err := WriteNote(f.file, kind, data)
	if err == nil {
		f.notes++
	} else if _, broken := errors.AsType[*os.PathError](err); broken {
		f.failed(err)
	}
	return err
}

// closeNotes returns the count that an answer carries.
func (f *feedWriter) closeNotes() (notes uint32, wasOpen bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	wasOpen, f.open = f.open, false
	return f.notes, wasOpen
}

// beatEvery leaves a running timer alone, so quick exchanges don't touch it.
func (f *feedWriter) beatEvery(period time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	running := f.armed && period == f.period
	f.working, f.period = period > 0, period
	if running || period == 0 {
		return
	}
	f.armed = true
	if f.timer == nil {
		f.timer = time.AfterFunc(period, f.beat)
	} else {
		f.timer.Reset(period)
	}
}

// rest lets the timer lapse: an idle worker never wakes.
func (f *feedWriter) rest() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.working = false
}

func (f *feedWriter) beat() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.armed = f.working; !f.armed {
		return
	}
	if _, err := f.file.Write(make([]byte, lengthSize)); err != nil {
		f.failed(err)
		return
	}
	f.timer.Reset(f.period)
}
