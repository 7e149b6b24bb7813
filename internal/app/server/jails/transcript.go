package jails

import (
	"bytes"
	"slices"
	"sort"
)

// Stream is stdout or stderr.
type Stream string

// The streams.
const (
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

// Chunk is output of one stream. Offsets count the bytes of both.
type Chunk struct {
	Stream Stream `json:"stream"`
	Offset int64  `json:"offset"`
	Data   []byte `json:"data"`
}

const (
	// spanBytes is what each change of stream costs, so that a program that alternates can't hold more than it was given.
	spanBytes = 24
	// These bound one answer.
	maxPageBytes, maxPageChunks = 256 << 10, 1024
)

// transcript is the latest output of both streams, in the order in which it was read.
type transcript struct {
	start int64 // the offset of data[0]
	data  []byte
	spans []span
}

// span is a stretch of one stream, from the end of the one before.
type span struct {
	stream Stream
	end    int64
}

func (t *transcript) end() int64 { return t.start + int64(len(t.data)) }

// after gives the spans that have bytes from offset on.
func (t *transcript) after(offset int64) []span {
	return t.spans[sort.Search(len(t.spans), func(i int) bool { return t.spans[i].end > offset }):]
}

// weight is the memory that the output from offset on takes.
func (t *transcript) weight(offset int64) int64 {
	return t.end() - max(offset, t.start) + spanBytes*int64(len(t.after(offset)))
}

// add appends data, and drops the oldest output until the weight is at most keep.
func (t *transcript) add(stream Stream, data []byte, keep int64) {
	t.data = append(t.data, data...)
	if last := len(t.spans) - 1; last >= 0 && t.spans[last].stream == stream {
		t.spans[last].end = t.end()
	} else {
		t.spans = append(t.spans, span{stream, t.end()})
	}
	for {
		over := t.weight(t.start) - keep
		if over <= 0 {
			return
		}
		cut := min(over, t.spans[0].end-t.start)
		if t.start, t.data = t.start+cut, t.data[cut:]; t.start == t.spans[0].end {
			t.spans = t.spans[1:]
		}
	}
}

// shrink lets go of spare capacity, once no more will be added.
func (t *transcript) shrink() { t.data, t.spans = bytes.Clone(t.data), slices.Clone(t.spans) }

// page copies the first output that is still kept from offset on.
func (t *transcript) page(offset int64) (chunks []Chunk, next int64) {
	chunks, next = []Chunk{}, max(offset, t.start)
	last := next + maxPageBytes
	for _, s := range t.after(next) {
		if next == last || len(chunks) == maxPageChunks {
			break
		}
		end := min(s.end, last)
		chunks, next = append(chunks, Chunk{s.stream, next, bytes.Clone(t.data[next-t.start : end-t.start])}), end
	}
	return chunks, next
}
