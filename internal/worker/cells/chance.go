package cells

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"

	"github.com/cellblock-run/cellblock/internal/wire"
)

// maxRandomBytes is the most that getRandomValues gives at once.
const maxRandomBytes = 1 << 16

// random answers with bytes, in hex. Each frame has a stream of its own, so the cell
// after a killed one does not repeat its ids. Stored runs replay through this.
func (f *frame) random(count int) string {
	if f.chance == nil {
		f.chance = rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%x %d", f.settings.Entropy, f.eval.Frame)))
	}
	bytes := make([]byte, min(max(count, 0), maxRandomBytes))
	_, _ = f.chance.Read(bytes) // it never fails
	return hex.EncodeToString(bytes)
}

// takeChance gives the next frame the randomness of the run in which it began.
func (r *Realm) takeChance(chance wire.Chance) {
	if r.settings.Entropy = chance.Entropy; chance.Seed == nil || chance.Forks == r.Forks {
		return
	}
	entry := "seedRandom"
	if r.settings.Edition == 1 {
		entry = "giveRandom"
	}
	// A full heap fails this, and so does a frozen Math in edition 1. The cell may put that right.
	if _, err := r.inst.Call(entry, int(*chance.Seed>>32), int(uint32(*chance.Seed))); err == nil {
		r.Forks = chance.Forks
	}
}
