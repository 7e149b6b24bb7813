package ipc

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// A record on the feed is a four-byte length and that many bytes. An empty one
// is a heartbeat. Any other is a note: its kind, then its data.
const (
	lengthSize = 4
	// minBeat is the shortest heartbeat period. A worker that beats twice as
	// fast over its life is flooding.
	minBeat    = 2 * time.Millisecond
	spareBeats = 64
)

var (
	errBeats     = errors.New("a flood of heartbeats")
	errNotePhase = errors.New("a note while no request was outstanding")
)

// feedReader is the supervisor's end of the feed.
type feedReader struct {
	onNote     func(kind byte, data []byte)
	records    atomic.Uint64
	delivering atomic.Bool

	mu        sync.Mutex // held while onNote runs
	changed   sync.Cond
	open      bool
	budget    int64
	spent     int64
	delivered uint32
	ended     bool
}

func newFeedReader(onNote func(byte, []byte)) *feedReader {
	f := &feedReader{onNote: onNote}
	f.changed.L = &f.mu
	return f
}

// allow admits notes with that many bytes of data; an empty one counts as 1.
func (f *feedReader) allow(budget int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.open, f.budget, f.spent = true, budget, 0
}

// settle waits for the worker's first count notes, and then admits no more. It
// reports whether they all came.
func (f *feedReader) settle(count uint32) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for int32(count-f.delivered) > 0 && !f.ended {
		f.changed.Wait()
	}
	f.open = false
	return int32(count-f.delivered) <= 0
}

// end wakes settle, and waits out a call of onNote. None follows it.
func (f *feedReader) end() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ended = true
	f.changed.Broadcast()
}

// read returns a fault, or ErrClosed. A record cut short by a death is dropped.
func (f *feedReader) read(feed io.Reader) error {
	in := bufio.NewReader(feed)
	began := time.Now()
	var beats int64
	var length [lengthSize]byte
	for {
		if _, err := io.ReadFull(in, length[:]); err != nil {
			return ErrClosed
		}
		f.records.Add(1)
		size := int64(binary.BigEndian.Uint32(length[:]))
		if size == 0 {
			if beats++; beats > spareBeats+int64(2*time.Since(began)/minBeat) {
				return errBeats
			}
			continue
		}
		if err := f.charge(size - 1); err != nil {
			return err
		}
		note := make([]byte, size)
		if _, err := io.ReadFull(in, note); err != nil {
			return ErrClosed
		}
		if err := f.deliver(note); err != nil {
			return err
		}
	}
}

func (f *feedReader) charge(size int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spent += max(size, 1)
	switch {
	case size > MaxNote:
		return tooLarge("a note", size, MaxNote)
	case !f.open:
		return errNotePhase
	case f.spent > f.budget:
		return fmt.Errorf("a flood of notes, over the cap of %d bytes", f.budget)
	}
	return nil
}

func (f *feedReader) deliver(note []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ended {
		return ErrClosed
	}
	if !f.open {
		return errNotePhase
	}
	f.delivering.Store(true)
	f.onNote(note[0], note[1:])
	f.delivering.Store(false)
	f.delivered++
	f.changed.Broadcast()
	return nil
}
