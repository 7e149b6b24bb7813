package store

import (
	"strings"

	"github.com/cellblock-run/cellblock/internal/host/run/tree"
)

// Quota bounds the runs whose ids start with Prefix, together. Zero is no bound.
// Results and outcomes tell of what has happened, so they are recorded regardless.
type Quota struct {
	Prefix string
	Bytes  int64
	Runs   int
}

// TenantOf is the Prefix under which the service keeps a run with that id, or else empty.
func TenantOf(id string) string {
	if parts := strings.SplitN(id, "/", 3); len(parts) == 3 && parts[0] == "serve" {
		return "serve/" + parts[1] + "/"
	}
	return ""
}

// rowBytes is what an entry weighs besides its content.
const rowBytes = 64

func weigh(entries ...Entry) (bytes int64) {
	for _, e := range entries {
		bytes += int64(rowBytes + len(e.Head) + len(e.Data))
	}
	return bytes
}

// WeighChunk is what a chunk counts for.
func WeighChunk(chunk *tree.Chunk) int64 { return int64(rowBytes + len(chunk.Data)) }
