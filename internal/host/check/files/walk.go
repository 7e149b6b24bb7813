package files

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/cellblock-run/cellblock/internal/wire"
)

const (
	maxPath     = 4096
	maxSymlinks = 40
)

// A place is where a walk ended.
type place struct {
	grant *grant
	rest  string
	info  fs.FileInfo
}

// walk follows symlinks itself, because os.Root would follow one to a dotfile,
// and would refuse one that leads to another granted folder.
func (t *Tree) walk(path string) (wire.Entry, place) {
	if t.looks++; t.looks/looksPerFile > t.opts.MaxFiles {
		return wire.Entry{Kind: wire.Capped, Why: fmt.Sprintf("is past the cap of %d look-ups", t.looks-1)}, place{}
	}
	if len(path) > maxPath || strings.ContainsRune(path, 0) {
		return wire.Entry{Kind: wire.Missing, Why: "is not a valid path"}, place{}
	}
	abs := t.HostPath(path)
	for hops := range maxSymlinks {
		g, rest := t.locate(abs)
		switch {
		case g == nil && hops == 0:
			return wire.Entry{Kind: wire.Outside, Why: "is outside the root and the folders allowed"}, place{}
		case g == nil:
			return wire.Entry{Kind: wire.Refused, Why: "is behind a symlink that leaves the root and the folders allowed"}, place{}
		case g.hides(rest) && hops == 0:
			return wire.Entry{Kind: wire.Refused, Why: "is a dotfile, or in a dot folder, and those are never served"}, place{}
		case g.hides(rest):
			return wire.Entry{Kind: wire.Refused, Why: "is behind a symlink to a dotfile, and those are never served"}, place{}
		case g.memory != nil:
			return g.memory.look(rest), place{grant: g, rest: rest}
		}
		info, next, err := g.descend(rest)
		switch {
		case err != nil:
			return failure(err), place{}
		case next != "":
			abs = next
			continue
		case info.IsDir():
			return wire.Entry{Kind: wire.Dir, Path: t.name(filepath.Join(g.real, rest))}, place{}
		case !info.Mode().IsRegular():
			return wire.Entry{Kind: wire.Refused, Why: "is a special file, and those are never served"}, place{}
		}
		return wire.Entry{Kind: wire.File, Path: t.name(filepath.Join(g.real, rest))}, place{g, rest, info}
	}
	return wire.Entry{Kind: wire.Unreadable, Why: "is behind a loop of symlinks"}, place{}
}

// locate finds the innermost grant that holds abs, and the path within it.
func (t *Tree) locate(abs string) (found *grant, rest string) {
	for i := range t.grants {
		g := &t.grants[i]
		for _, dir := range []string{g.real, g.given} {
			after, ok := strings.CutPrefix(abs+"/", strings.TrimSuffix(dir, "/")+"/")
			if ok && (found == nil || len(after) < len(rest)) {
				found, rest = g, after
			}
		}
	}
	return found, filepath.Clean(rest)
}

// descend goes down rest. At the first symlink it gives the absolute path to try next.
func (g *grant) descend(rest string) (info fs.FileInfo, next string, err error) {
	parts := strings.Split(rest, "/")
	for i := range parts {
		at := filepath.Join(parts[:i+1]...)
		if info, err = g.root.Lstat(at); err != nil {
			return nil, "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		target, err := g.root.Readlink(at)
		if err != nil {
			return nil, "", err
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(g.real, filepath.Dir(at), target)
		}
		return nil, filepath.Join(target, filepath.Join(parts[i+1:]...)), nil
	}
	return info, "", nil
}

// hides spares only the folders in which pnpm and Bun keep the packages themselves.
func (g *grant) hides(rest string) bool {
	parent := filepath.Base(g.real)
	for part := range strings.SplitSeq(rest, "/") {
		store := (part == ".pnpm" || part == ".bun") && parent == "node_modules"
		if part != "." && strings.HasPrefix(part, ".") && !store {
			return true
		}
		parent = part
	}
	return false
}
