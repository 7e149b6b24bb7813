// Package ipc is the channel between a supervisor and one worker.
//
// The supervisor asks through a [Client] and the worker answers through a
// [Link], one request at a time, over go-plugin's net/rpc on a socketpair.
// Beside it runs the feed, a pipe that carries heartbeats and notes. The feed is
// read to end of file, so a note survives its writer's death.
//
// The Client takes the worker to be hostile. It checks every frame before yamux
// and gob see it: each message has a size cap and a phase in which it is
// allowed. It sets no deadlines: its owner kills a worker that takes too long.
package ipc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Version names the protocol. Both ends must have the same one.
const Version = 1

// Caps on what one message or note holds, in bytes.
const (
	MaxBody = 4 << 20
	MaxBlob = 33 << 20
	MaxNote = 5 << 20
)

// ErrClosed means that the other end is gone.
var ErrClosed = errors.New("the channel is closed")

// Message is a request or an answer.
type Message struct {
	// Kind says what Body and Blob mean. It holds at most 255 bytes.
	Kind string
	// Body is small JSON.
	Body []byte
	// Blob is bulk that neither end need escape or scan.
	Blob []byte
}

// A message crosses as one byte string, which gob can't be made to inflate: a
// tag, the lengths of Kind and Body, then the three parts. A request's tag is
// the heartbeat period in milliseconds. An answer's counts the notes so far.
const packedHeader = 4 + 1 + 4

// pack takes a message that fits.
func pack(m Message, tag uint32) []byte {
	b := make([]byte, 0, packedHeader+len(m.Kind)+len(m.Body)+len(m.Blob))
	b = binary.BigEndian.AppendUint32(b, tag)
	b = append(b, byte(len(m.Kind)))
	b = binary.BigEndian.AppendUint32(b, uint32(len(m.Body)))
	return append(append(append(b, m.Kind...), m.Body...), m.Blob...)
}

func unpack(b []byte) (m Message, tag uint32, err error) {
	if len(b) < packedHeader {
		return m, 0, errShape
	}
	kindEnd := packedHeader + int(b[4])
	bodyEnd := kindEnd + int(binary.BigEndian.Uint32(b[5:]))
	if bodyEnd > len(b) {
		return m, 0, errShape
	}
	m.Kind = string(b[packedHeader:kindEnd])
	if bodyEnd > kindEnd {
		m.Body = b[kindEnd:bodyEnd:bodyEnd]
	}
	if len(b) > bodyEnd {
		m.Blob = b[bodyEnd:]
	}
	return m, binary.BigEndian.Uint32(b), nil
}

func (m Message) fits(maxBlob int64) error {
	switch {
	case len(m.Kind) > math.MaxUint8:
		return tooLarge("a message kind", int64(len(m.Kind)), math.MaxUint8)
	case len(m.Body) > MaxBody:
		return tooLarge("a message body", int64(len(m.Body)), MaxBody)
	case int64(len(m.Blob)) > maxBlob:
		return tooLarge("a message blob", int64(len(m.Blob)), maxBlob)
	}
	return nil
}

// A fault's text is a noun phrase: it says what the worker sent.
var (
	errShape = errors.New("a message of an unknown shape")
	errPhase = errors.New("a message while no request was outstanding")
)

func tooLarge(what string, got, most int64) error {
	return fmt.Errorf("%s of %d bytes, over the cap of %d", what, got, most)
}
