package ipc

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"log"
	"net/rpc"
	"slices"
	"testing"

	"github.com/hashicorp/yamux"
)

func frame(kind byte, flags uint16, stream uint32, data []byte) []byte {
	b := binary.BigEndian.AppendUint16([]byte{0, kind}, flags)
	return append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(b, stream), uint32(len(data))), data...)
}

// response is what net/rpc writes for a first answer.
func response(t testing.TB, body any) []byte {
	var b bytes.Buffer
	encoder := gob.NewEncoder(&b)
	if err := errors.Join(encoder.Encode(rpc.Response{ServiceMethod: methodName}), encoder.Encode(body)); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// guarded passes a worker's bytes through a guard that expects one answer.
func guarded(input []byte, most int64) (passed []byte, g *guard, end error) {
	g = newGuard(func(err error) { end = err })
	g.opened = pluginStream
	g.expect(0, most)
	passed, _ = io.ReadAll(&wire{in: bufio.NewReader(bytes.NewReader(input)), inspect: g})
	return passed, g, end
}

func TestGuardPassesAnAnswerHoweverItIsSplit(t *testing.T) {
	whole := response(t, bytes.Repeat([]byte{0xff}, 300))
	for cut := range whole {
		input := append(frame(typeData, 0, pluginStream, whole[:cut]), frame(typeData, 0, pluginStream, whole[cut:])...)
		if passed, g, end := guarded(input, 400); !bytes.Equal(passed, input) || g.answer.open || !errors.Is(end, ErrClosed) {
			t.Fatalf("cut at %d: passed %d of %d bytes, then %v", cut, len(passed), len(input), end)
		}
	}
}

func TestGuardKeepsOtherTypesFromGob(t *testing.T) {
	// Each empty string is one byte on the wire, and sixteen in memory.
	if passed, _, end := guarded(frame(typeData, 0, pluginStream, response(t, make([]string, 1000))), 1<<20); len(passed) > 0 || !errors.Is(end, errShape) {
		t.Errorf("passed %d bytes, then %v; want none, and %v", len(passed), end, errShape)
	}
}

// replay gives yamux recorded bytes once its streams are open.
type replay struct {
	io.Reader
	opened chan struct{}
}

func (r replay) Read(p []byte) (int, error) { <-r.opened; return r.Reader.Read(p) }
func (replay) Write(p []byte) (int, error)  { return len(p), nil }
func (replay) Close() error                 { return nil }

// Whatever the guard passes is bounded, and is nothing that yamux objects to.
func FuzzGuard(f *testing.F) {
	answer := frame(typeData, 0, pluginStream, response(f, []byte("answer")))
	ack := frame(typeWindow, flagACK, pluginStream, nil)
	for _, seed := range [][]byte{
		answer, slices.Concat(ack, answer, answer), slices.Concat(ack, ack), answer[:20],
		frame(typeWindow, flagSYN, 2, nil), frame(typeWindow, flagFIN, 1, nil), frame(typePing, flagSYN, 0, nil),
		frame(typeData, 0, pluginStream, []byte{0xf8, 255, 255, 255, 255, 255, 255, 255, 255, gobBytes}),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		const most = 100
		passed, _, end := guarded(input, most)
		if end == nil || !bytes.HasPrefix(input, passed) {
			t.Fatalf("passed %q, then %v", passed, end)
		}
		if bound := spareFrames*headerSize + maxPreambles*(maxPreambleSize+9) + most + 9; len(passed) > bound {
			t.Fatalf("passed %d bytes, want at most %d", len(passed), bound)
		}

		var logged bytes.Buffer
		config := yamux.DefaultConfig()
		config.LogOutput, config.Logger = nil, log.New(&logged, "", 0)
		conn := replay{bytes.NewReader(passed), make(chan struct{})}
		session, err := yamux.Client(conn, config)
		for i := 0; i < 4 && err == nil; i++ {
			_, err = session.Open()
		}
		if err != nil {
			t.Fatal(err)
		}
		close(conn.opened)
		_, err = session.Accept()
		if session.Close(); !errors.Is(err, io.EOF) || logged.Len() > 0 {
			t.Fatalf("yamux ended with %v, and logged %q", err, &logged)
		}
	})
}

// The notes delivered fit their budget, and are exactly the first ones written.
func FuzzFeed(f *testing.F) {
	var notes bytes.Buffer
	for _, data := range []string{"", "one", string(make([]byte, 61))} {
		_ = WriteNote(&notes, 'p', []byte(data))
		f.Add(slices.Concat(notes.Bytes(), make([]byte, lengthSize), notes.Bytes()))
	}
	f.Add([]byte{0xff, 0xff, 0xff, 0xff})
	f.Add(make([]byte, 4<<10))
	f.Fuzz(func(t *testing.T, input []byte) {
		const budget = 64
		spent, rest := 0, input
		reader := newFeedReader(func(kind byte, data []byte) {
			for bytes.HasPrefix(rest, make([]byte, lengthSize)) {
				rest = rest[lengthSize:]
			}
			var record bytes.Buffer
			_ = WriteNote(&record, kind, data)
			var found bool
			if rest, found = bytes.CutPrefix(rest, record.Bytes()); !found {
				t.Fatalf("delivered %q, which was not written next", data)
			}
			spent += max(len(data), 1)
		})
		reader.allow(budget)
		if err := reader.read(bytes.NewReader(input)); err == nil || spent > budget {
			t.Fatalf("delivered %d bytes, then %v", spent, err)
		}
	})
}

func FuzzUnpack(f *testing.F) {
	packed := pack(Message{"kind", []byte("{}"), []byte{0}}, 7)
	f.Add(packed)
	f.Add(packed[:packedHeader+1])
	f.Add(bytes.Repeat([]byte{0xff}, packedHeader))
	f.Fuzz(func(t *testing.T, input []byte) {
		if m, tag, err := unpack(input); err == nil {
			if again := pack(m, tag); !bytes.Equal(again, input) {
				t.Fatalf("%q came back as %q", input, again)
			}
		}
	})
}
