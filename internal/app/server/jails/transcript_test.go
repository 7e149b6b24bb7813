package jails

import (
	"math/rand/v2"
	"testing"
)

func TestATranscriptGivesBackItsLatestOutputWithinItsBound(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		keep, longest := int64(100+r.IntN(400_000>>r.IntN(8))), 1<<r.IntN(11)
		var kept transcript
		var all []byte
		var streams []Stream
		for range 1500 {
			stream, data := []Stream{Stdout, Stderr}[r.IntN(2)], make([]byte, 1+r.IntN(1+r.IntN(longest)))
			for i := range data {
				data[i], streams = byte(r.Uint32()), append(streams, stream)
			}
			all = append(all, data...)
			fits, start := kept.weight(0)+int64(len(data))+spanBytes <= keep, kept.start
			kept.add(stream, data, keep)
			if int64(len(kept.data)+spanBytes*len(kept.spans)) > keep || fits && kept.start != start {
				t.Fatalf("seed %d: it keeps %d bytes in %d spans, and may keep %d", seed, len(kept.data), len(kept.spans), keep)
			}
		}
		for offset := r.Int64N(int64(len(all))); offset < int64(len(all)); {
			chunks, next := kept.page(offset)
			offset = max(offset, kept.start)
			if next-offset > maxPageBytes || len(chunks) > maxPageChunks {
				t.Fatalf("seed %d: a page has %d bytes in %d chunks", seed, next-offset, len(chunks))
			}
			for _, chunk := range chunks {
				for i, b := range chunk.Data {
					if chunk.Offset+int64(i) != offset || all[offset] != b || streams[offset] != chunk.Stream {
						t.Fatalf("seed %d: the byte at %d is wrong", seed, offset)
					}
					offset++
				}
			}
			if offset != next {
				t.Fatalf("seed %d: a page ends at %d, and says %d", seed, offset, next)
			}
		}
	}
}
