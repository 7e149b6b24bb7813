package engine

import (
	"bytes"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// A snapshot is a magic and the size of memory, then each page that differs from
// the image as its number and its XOR with the image's, then endOfPages. Past the
// image's end, the image counts as zeros.
const (
	snapshotMagic = "cellsnp1"
	snapshotPage  = 4 << 10
	endOfPages    = 1<<32 - 1
)

var zeroPage [snapshotPage]byte

func basePage(image []byte, offset uint64) []byte {
	if offset < uint64(len(image)) {
		return image[offset : offset+snapshotPage]
	}
	return zeroPage[:]
}

// Snapshot writes how the instance differs from the image that it was opened
// from. Call it after [Instance.Finish]. It changes nothing, so work that follows
// goes as it would have. What it writes is mostly zeros, and compresses well.
func (i *Instance) Snapshot(w io.Writer) error {
	return writeSnapshot(w, i.view(0, i.memory.size), i.pristine)
}

// Restore gives a new instance of the same image the state in a snapshot. Set the
// memory limit first. It checks the snapshot's form, not its content, which can
// make the instance do anything. After an error the instance is unusable.
func (i *Instance) Restore(r io.Reader) error {
	err := readSnapshot(r, i.pristine, i.memory.size, func(size uint64) ([]byte, error) {
		if err := i.growTo(size); err != nil {
			return nil, err
		}
		return i.view(0, size), nil
	})
	if err != nil {
		return fmt.Errorf("restore snapshot: %w", err)
	}
	return nil
}

func writeSnapshot(w io.Writer, memory, image []byte) error {
	if _, err := w.Write(binary.LittleEndian.AppendUint64([]byte(snapshotMagic), uint64(len(memory)))); err != nil {
		return err
	}
	record := make([]byte, 4+snapshotPage)
	for offset := uint64(cStackBytes); offset < uint64(len(memory)); offset += snapshotPage {
		page, base := memory[offset:offset+snapshotPage], basePage(image, offset)
		if bytes.Equal(page, base) {
			continue
		}
		binary.LittleEndian.PutUint32(record, uint32(offset/snapshotPage))
		subtle.XORBytes(record[4:], page, base)
		if _, err := w.Write(record); err != nil {
			return err
		}
	}
	_, err := w.Write(binary.LittleEndian.AppendUint32(nil, endOfPages))
	return err
}

// readSnapshot fills the memory that grow returns, of which used bytes may
// already differ from the image.
func readSnapshot(r io.Reader, image []byte, used uint64, grow func(size uint64) ([]byte, error)) error {
	var header [len(snapshotMagic) + 8]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return err
	}
	size := binary.LittleEndian.Uint64(header[len(snapshotMagic):])
	if string(header[:len(snapshotMagic)]) != snapshotMagic || size%wasmPage != 0 || size < used {
		return errors.New("it is not a snapshot of this image")
	}
	memory, err := grow(size)
	if err != nil {
		return err
	}
	// Only pages that differ are written, so the rest stay shared with the image.
	for offset := uint64(cStackBytes); offset < used; offset += snapshotPage {
		if page, base := memory[offset:offset+snapshotPage], basePage(image, offset); !bytes.Equal(page, base) {
			copy(page, base)
		}
	}
	var number [4]byte
	for least := uint64(cStackBytes); ; {
		if _, err := io.ReadFull(r, number[:]); err != nil {
			return err
		}
		offset := uint64(binary.LittleEndian.Uint32(number[:])) * snapshotPage
		if offset == endOfPages*snapshotPage {
			return nil
		}
		if offset < least || offset >= size {
			return fmt.Errorf("its page at %d is out of place", offset)
		}
		page := memory[offset : offset+snapshotPage]
		if _, err := io.ReadFull(r, page); err != nil {
			return err
		}
		subtle.XORBytes(page, page, basePage(image, offset))
		least = offset + snapshotPage
	}
}
