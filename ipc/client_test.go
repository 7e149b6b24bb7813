package ipc

import (
	"os"
	"testing"
	"time"
)

func TestEndOfChannelWaitsForAnAnsweredSend(t *testing.T) {
	feed, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer feed.Close()
	defer writer.Close()
	c := NewClient(nil, feed, func(byte, []byte) {})
	c.sending.Store(true)
	c.guard.expect(0, 100)
	if err := c.guard.received(frame(typeData, 0, pluginStream, nil), response(t, []byte("answer"))); err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(20*time.Millisecond, func() { c.sending.Store(false) })
	if c.guard.ended(ErrClosed); c.sending.Load() {
		t.Error("yamux would have seen the end while the request's write had yet to return")
	}
}
