// Package wasmfile takes a WebAssembly binary apart just far enough to change
// its exports, function bodies and data, and puts it together again. It is for
// the pinned engine, never for a user's file; wazero validates the result.
package wasmfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

const header = "\x00asm\x01\x00\x00\x00"

// The sections that are looked into or dropped.
const (
	sectionExport    = 7
	sectionCode      = 10
	sectionData      = 11
	sectionDataCount = 12
)

// Module is a parsed binary.
type Module struct {
	Exports []Export
	// Bodies holds each function's locals and code.
	Bodies [][]byte

	sections []section
}

// Export is a name for a function, table, memory or global.
type Export struct {
	Name  string
	Kind  byte
	Index uint64
}

type section struct {
	id      byte
	content []byte
}

// reader gives zeros after its first failure.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) number() uint64 {
	n, width := binary.Uvarint(r.rest)
	r.failed = r.failed || width <= 0
	r.take(uint64(max(width, 0)))
	return n
}

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.failed, r.rest = true, nil
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

// Parse keeps references into wasm.
func Parse(wasm []byte) (*Module, error) {
	rest, ok := bytes.CutPrefix(wasm, []byte(header))
	m, file := &Module{}, reader{rest: rest, failed: !ok}
	for len(file.rest) > 0 && !file.failed {
		s := section{id: byte(file.number())}
		s.content = file.take(file.number())
		m.sections = append(m.sections, s)
		if s.id != sectionExport && s.id != sectionCode {
			continue
		}
		items := reader{rest: s.content}
		for n := items.number(); n > 0 && !items.failed; n-- {
			if item := items.take(items.number()); s.id == sectionCode {
				m.Bodies = append(m.Bodies, item)
			} else {
				m.Exports = append(m.Exports, Export{string(item), byte(items.number()), items.number()})
			}
		}
		file.failed = file.failed || items.failed
	}
	if file.failed {
		return nil, errors.New("the WebAssembly binary is truncated or malformed")
	}
	return m, nil
}

// InitialMemory is the first size bytes of memory after instantiation.
func (m *Module) InitialMemory(size uint64) []byte {
	memory := make([]byte, size)
	for _, s := range m.sections {
		if s.id != sectionData {
			continue
		}
		segments := reader{rest: s.content}
		for n := segments.number(); n > 0 && !segments.failed; n-- {
			segments.take(2) // active, at an i32.const
			address := segments.number()
			segments.take(1) // end
			copy(memory[min(address, size):], segments.take(segments.number()))
		}
	}
	return memory
}

// DropData removes the segments that instantiation would copy into memory.
func (m *Module) DropData() {
	m.sections = slices.DeleteFunc(m.sections, func(s section) bool { return s.id == sectionData || s.id == sectionDataCount })
}

// Bytes is the binary, with any changes.
func (m *Module) Bytes() []byte {
	sized := func(to, item []byte) []byte { return append(binary.AppendUvarint(to, uint64(len(item))), item...) }
	wasm := []byte(header)
	for _, s := range m.sections {
		content := s.content
		switch s.id {
		case sectionExport:
			content = binary.AppendUvarint(nil, uint64(len(m.Exports)))
			for _, e := range m.Exports {
				content = binary.AppendUvarint(append(sized(content, []byte(e.Name)), e.Kind), e.Index)
			}
		case sectionCode:
			content = binary.AppendUvarint(nil, uint64(len(m.Bodies)))
			for _, body := range m.Bodies {
				content = sized(content, body)
			}
		}
		wasm = sized(append(wasm, s.id), content)
	}
	return wasm
}
