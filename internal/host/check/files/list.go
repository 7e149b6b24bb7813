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

// List is Look, and gives a Dir its sorted Names, dotfiles aside.
func (t *Tree) List(path string) wire.Entry {
	entry := t.Look(path)
	if entry.Kind != wire.Dir {
		return entry
	}
	g, rest := t.locate(t.HostPath(entry.Path))
	if g.memory != nil {
		return failure(errors.ErrUnsupported)
	}
	f, err := g.root.OpenFile(rest, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return failure(err)
	}
	defer f.Close()
	names, err := f.Readdirnames(maxListed + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return failure(err)
	}
	if len(names) > maxListed {
		return wire.Entry{Kind: wire.Capped, Why: fmt.Sprintf("holds more than %d names", maxListed)}
	}
	t.looks += len(names)
	slices.Sort(names)
	entry.Names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") })
	return entry
}
