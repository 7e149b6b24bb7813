package engine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// An image is linear memory followed by a trailer. The memory comes first so
// that it maps at any page size, and a truncated image has no trailer.
type trailer struct {
	Magic [8]byte
	Size  uint64
	Roots roots
}

var imageMagic = [8]byte{'c', 'e', 'l', 'l', 'i', 'm', 'g', '1'}

// cStackBytes is the C stack at the bottom of memory. It is empty between calls.
const cStackBytes = 1 << 20

// Save writes the instance as an image. The same start-up code gives the same bytes.
func (i *Instance) Save(w io.Writer) error {
	i.Finish()
	i.call("qjs_run_gc")
	t := trailer{Magic: imageMagic, Size: i.memory.size, Roots: i.at}
	t.Roots.HeapBase = int64(i.call32("qjs_get_allocated_size"))
	clear(i.view(0, cStackBytes))
	if _, err := w.Write(i.view(0, t.Size)); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, t)
}

// Open starts an instance from the image at path, which it maps copy-on-write.
// It keeps no descriptor, and runs none of the image's code.
func (e *Engine) Open(path string) (*Instance, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("open image: %w", err)
	}
	defer f.Close()
	t, err := readTrailer(f)
	if err != nil {
		return nil, fmt.Errorf("image %s: %w", path, err)
	}
	// Instantiation writes the data segments, so the image goes on afterwards.
	i, err := e.instantiate()
	if err != nil {
		return nil, err
	}
	i.at = t.Roots
	if err = i.growTo(t.Size); err == nil {
		err = i.memory.overlay(f, t.Size)
	}
	if err == nil {
		i.pristine, err = unix.Mmap(int(f.Fd()), 0, int(t.Size), unix.PROT_READ, unix.MAP_PRIVATE)
	}
	if err != nil {
		i.Close()
		return nil, fmt.Errorf("map image %s: %w", path, err)
	}
	return i, nil
}

func readTrailer(f *os.File) (trailer, error) {
	var t trailer
	size, err := f.Seek(-int64(binary.Size(t)), io.SeekEnd)
	if err == nil {
		err = binary.Read(f, binary.LittleEndian, &t)
	}
	if err != nil || t.Magic != imageMagic || t.Size != uint64(size) || t.Size%wasmPage != 0 {
		return t, errors.New("it is truncated, or is not an image")
	}
	return t, nil
}

func (i *Instance) growTo(size uint64) error {
	if size >= i.memory.size && size <= addressSpace {
		if _, ok := i.module.Memory().Grow(uint32((size - i.memory.size) / wasmPage)); ok {
			return nil
		}
	}
	return fmt.Errorf("linear memory can't go from %d to %d bytes", i.memory.size, size)
}

func (i *Instance) unmapPristine() {
	if i.pristine != nil {
		_ = unix.Munmap(i.pristine) // fails only for a range that isn't mapped
		i.pristine = nil
	}
}
