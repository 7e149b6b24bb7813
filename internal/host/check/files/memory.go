package files

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/wire"
)

// MemoryRoot stands for the folder of files that are in memory. Nothing is opened by this name.
const MemoryRoot = "/files"

// memory is files by their paths. Its folders are those that the paths imply.
type memory struct {
	content map[string][]byte
	paths   []string // sorted
}

// CheckMemory says why the files can't be Options.Memory, or returns nil.
func CheckMemory(content map[string][]byte) error {
	_, err := newMemory(content)
	return err
}

func newMemory(content map[string][]byte) (*memory, error) {
	m := &memory{content, slices.Sorted(maps.Keys(content))}
	for _, path := range m.paths {
		if !fs.ValidPath(path) || path == "." || len(path) > maxPath || strings.ContainsRune(path, 0) {
			return nil, fmt.Errorf("%.100q is not a path such as lib/a.ts", path)
		} else if m.isFolder(path) {
			return nil, fmt.Errorf("%.100q is both a file and a folder", path)
		}
	}
	return m, nil
}

func (m *memory) isFolder(path string) bool {
	next, _ := slices.BinarySearch(m.paths, path+"/")
	return path == "." || next < len(m.paths) && strings.HasPrefix(m.paths[next], path+"/")
}

func (m *memory) look(path string) wire.Entry {
	if _, ok := m.content[path]; ok {
		return wire.Entry{Kind: wire.File, Path: path}
	} else if m.isFolder(path) {
		return wire.Entry{Kind: wire.Dir, Path: path}
	}
	return failure(fs.ErrNotExist)
}
