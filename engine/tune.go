package engine

import (
	"crypto/sha256"
	"fmt"
	"slices"

	w "github.com/cellblock-run/cellblock/internal/wasmfile"
	"github.com/cellblock-run/cellblock/internal/wasmtune"
)

// tune rewrites quickjs.wasm, which was built to be small, to be quick on wazero.
// What it does to memory stays the same to the byte, so images, snapshots and
// step counts are those of the original.
func tune(wasm []byte) (*w.Module, error) {
	if digest := fmt.Sprintf("%x", sha256.Sum256(wasm)); digest != pinnedDigest {
		return nil, fmt.Errorf("this is not the QuickJS build that the engine knows: its SHA-256 is %s, want %s", digest, pinnedDigest)
	}
	m, err := w.Parse(wasm)
	if err != nil {
		return nil, err
	}
	addGate(m)
	foldDispatch(m)
	for _, f := range m.Functions {
		zeroDumpFlags(f)
		wasmtune.Fold(f)
	}
	inlineNearInterpreter(m)
	wasmtune.Prune(m)
	return m, nil
}

// inlineNearInterpreter inlines only within two calls of the interpreter: every
// worker pays for the size of the native code as it starts.
func inlineNearInterpreter(m *w.Module) {
	const tiny, smallLeaf = 12, 100 // instructions
	small := map[int64]*w.Function{}
	for n, f := range m.Functions[m.Imported:] {
		if len(f.Code) <= tiny || len(f.Code) <= smallLeaf && len(f.Callees()) == 0 {
			small[int64(m.Imported+n)] = new(*f)
		}
	}
	frees := map[int64]*w.Function{freeValue: quickFree(m, freeValue), freeValueRT: quickFree(m, freeValueRT)}
	delete(small, freeValue)

	near := []int64{interpreter}
	for range 2 {
		for _, n := range near {
			near = append(near, m.Functions[n].Callees()...)
		}
		near = slices.Compact(slices.Sorted(slices.Values(near)))
	}
	for _, n := range near {
		// The second round is for what the tiny ones call.
		for _, callees := range []map[int64]*w.Function{small, small, frees} {
			wasmtune.Inline(m.Functions[n], callees)
		}
	}
}
