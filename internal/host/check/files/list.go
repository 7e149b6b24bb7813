package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/cellblock-run/cellblock/internal/wire"
)

// maxListed caps the names in one folder.
const maxListed = 10_000

// List gives the sorted names in a folder, dotfiles aside. They are good only if the entry is a Dir.
func (t *Tree) List(path string) (wire.Entry, []string) {
	entry := t.Look(path)
	if entry.Kind != wire.Dir {
		return entry, nil
	}
	g, rest := t.locate(t.HostPath(entry.Path))
	if g.memory != nil {
		return failure(errors.ErrUnsupported), nil
	}
	f, err := g.root.OpenFile(rest, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return failure(err), nil
	}
	defer f.Close()
	names, err := f.Readdirnames(maxListed + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return failure(err), nil
	}
	if len(names) > maxListed {
		return wire.Entry{Kind: wire.Capped, Why: fmt.Sprintf("holds more than %d names", maxListed)}, nil
	}
	t.looks += len(names)
	slices.Sort(names)
	return entry, slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") })
}
