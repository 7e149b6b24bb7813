package setup

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

// findBase gives the grant the innermost of bases that holds it, whose owner root's jail then acts
// as. It opens the grant again from there, since a mount skips the checks on the folders above it.
func (g *grant) findBase(bases []string, user int) error {
	base := ""
	for _, other := range bases {
		if within(g.path, other) && len(other) > len(base) {
			base = other
		}
	}
	if g.base, g.baseStat = g.path, g.stat; base == "" || base == g.path || user == 0 {
		return nil
	}
	how := &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	at, stat := unix.AT_FDCWD, unix.Stat_t{}
	for i, name := range append([]string{base}, strings.Split(strings.TrimPrefix(g.path[len(base):], "/"), "/")...) {
		if i > 0 && !g.maySearch(stat) {
			return fmt.Errorf("can't grant %s: %w", g.path, unix.EACCES)
		}
		next, err := unix.Openat2(at, name, how)
		if err == nil {
			defer unix.Close(next)
			err = unix.Fstat(next, &stat)
		}
		if at = next; err != nil {
			return fmt.Errorf("can't grant %s: %w", g.path, err)
		} else if i == 0 {
			g.base, g.baseStat = base, stat
		}
	}
	if stat.Dev != g.stat.Dev || stat.Ino != g.stat.Ino {
		return fmt.Errorf("can't grant %s: it was moved meanwhile", g.path)
	}
	return nil
}

// maySearch reports whether a jail that had all of the grant's base could enter a folder.
func (g *grant) maySearch(folder unix.Stat_t) bool {
	switch {
	case g.unowned():
	case folder.Uid == g.baseStat.Uid:
		return folder.Mode&unix.S_IXUSR != 0
	case folder.Gid == g.baseStat.Gid:
		return folder.Mode&unix.S_IXGRP != 0
	}
	return folder.Mode&unix.S_IXOTH != 0
}
