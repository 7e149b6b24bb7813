package pid1

import (
	"bytes"
	"testing"
)

// Whatever is taken for a message is sent again as the same bytes, even a byte at a time.
func FuzzReceive(f *testing.F) {
	send := func(m Message) (sent []byte) {
		_ = m.Send(func(data, _ []byte) (int, error) { sent = append(sent, data[0]); return 1, nil })
		return sent
	}
	f.Add(send(Message{Op: Start, ID: 7, Texts: []string{"/tmp", "", "sh"}, Nums: []uint64{1, 1 << 63}}))
	f.Add(appendWords(nil, 24, 1, 1, 1<<61))
	f.Add(appendWords(nil, 32, 1, 1, 0, 1<<64-1))
	f.Fuzz(func(t *testing.T, stream []byte) {
		from := bytes.NewReader(stream)
		m, err := Receive(func(data, _ []byte) (int, int, error) { n, _ := from.Read(data[:1]); return n, 0, nil })
		if taken := stream[:len(stream)-from.Len()]; err == nil && !bytes.Equal(send(m), taken) {
			t.Errorf("got %+v from %x", m, taken)
		}
	})
}
