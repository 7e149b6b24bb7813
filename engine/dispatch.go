package engine

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/cellblock-run/cellblock/internal/wasmfile"
)

// The C compiler turned the interpreter's computed goto into two lookups: each
// opcode indexes a table in memory, and the entry indexes a br_table. The first
// costs wazero a bounds check and a load on the hottest path that there is.
const (
	opcodeTable = 1090320
	firstLabel  = 2
	brTable     = 0x0e
)

var (
	// i32.load8_u; local.tee 12
	readOpcode = []byte{0x2d, 0, 0, 0x22, 12}
	// i32.const 2; i32.shl; i32.load offset=opcodeTable; i32.const firstLabel; i32.sub; br_table
	lookUp = slices.Concat([]byte{0x41, 2, 0x74, 0x28, 2}, binary.AppendUvarint(nil, opcodeTable), []byte{0x41, firstLabel, 0x6b, brTable})
)

// foldDispatch makes the opcode index the br_table directly. The table in memory
// is constant, so every opcode goes where it went before.
func foldDispatch(wasm []byte) ([]byte, error) {
	module, err := wasmfile.Parse(wasm)
	if err != nil {
		return nil, err
	}
	for n, body := range module.Bodies {
		before, rest, found := bytes.Cut(body, slices.Concat(readOpcode, lookUp))
		if !found {
			continue
		}
		next := func() uint64 {
			number, width := binary.Uvarint(rest)
			rest = rest[max(width, 0):]
			return number
		}
		labels := make([]uint64, next()+1) // the last is the default
		for i := range labels {
			labels[i] = next()
		}
		table := module.InitialMemory(opcodeTable + 4*256)[opcodeTable:]
		folded := binary.AppendUvarint([]byte{brTable}, 255) // opcode 255 takes the default
		for entry := range slices.Chunk(table, 4) {
			index := binary.LittleEndian.Uint32(entry) - firstLabel
			folded = binary.AppendUvarint(folded, labels[min(index, uint32(len(labels)-1))])
		}
		module.Bodies[n] = slices.Concat(before, readOpcode, folded, rest)
		return module.Bytes(), nil
	}
	return nil, errors.New("this is not the QuickJS build that the engine knows: its interpreter differs")
}
