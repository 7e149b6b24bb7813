package setup

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/jail/pid1"
	"github.com/cellblock-run/cellblock/internal/host/jail/spawn"
)

const maxGrants = 256

// unowned are the folders in which a read-only grant gives only what anybody may read.
// Otherwise a root supervisor's grant of /etc would be one of /etc/shadow.
var unowned = []string{"/etc", "/usr", "/var", "/var/lib", "/var/log", "/run", "/boot", "/home", "/sys"}

// grant is a host's path that the jail sees at the same place.
type grant struct {
	path     string
	writable bool
	fd       int // what path meant when it was opened
	stat     unix.Stat_t
	mapped   int // a mount of it on which the jail's user is its owner, or -1
	// base is the path whose owner that is: the grant's own, unless it was chosen from a wider one.
	base     string
	baseStat unix.Stat_t
}

func (g *grant) unowned() bool {
	return !g.writable && (slices.Contains(unowned, g.base) || within(g.base, "/sys"))
}

func (g *grant) access() access {
	switch {
	case !g.writable:
		return readOnly
	case g.stat.Mode&unix.S_IFMT == unix.S_IFDIR:
		return writableFolder
	}
	return writableFile
}

func closeGrants(grants []*grant) {
	for _, g := range grants {
		unix.Close(g.fd)
		if g.mapped >= 0 {
			unix.Close(g.mapped)
		}
	}
}

// absolute cleans paths, and takes relative ones from the real working directory.
func absolute(paths []string) ([]string, error) {
	var clean []string
	for _, name := range paths {
		if name == "" || strings.Contains(name, "\x00") {
			return nil, fmt.Errorf("%q is not a path", name)
		}
		if !path.IsAbs(name) {
			dir, err := unix.Getwd()
			if err != nil {
				return nil, fmt.Errorf("find %s: %w", name, err)
			}
			name = dir + "/" + name
		}
		if name = path.Clean(name); !slices.Contains(clean, name) {
			clean = append(clean, name)
		}
	}
	return clean, nil
}

// openGrants returns the grants with each folder before what is in it.
func openGrants(ro, rw []string) (grants []*grant, err error) {
	if len(ro)+len(rw) > maxGrants {
		return nil, fmt.Errorf("%d paths are granted; the most is %d", len(ro)+len(rw), maxGrants)
	}
	writable := map[string]bool{}
	for _, name := range rw {
		writable[name] = true
	}
	for _, name := range ro {
		if writable[name] {
			return nil, fmt.Errorf("%s is granted both read-only and writable: choose one", name)
		}
		writable[name] = false
	}
	// A mount point can't be renamed. So the folders between a writable grant and a read-only
	// one in it are mounted too, or a program could move that aside and write another.
	for _, name := range ro {
		var between []string
		for dir := path.Dir(name); dir != "/"; dir = path.Dir(dir) {
			if outer, granted := writable[dir]; granted {
				for i := 0; outer && i < len(between); i++ {
					writable[between[i]] = true
				}
				break
			}
			between = append(between, dir)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(writable)) {
		g := &grant{path: name, writable: writable[name], mapped: -1}
		if err := g.open(); err != nil {
			closeGrants(grants)
			return nil, fmt.Errorf("can't grant %s: %w", name, err)
		}
		grants = append(grants, g)
	}
	return grants, nil
}

func (g *grant) open() (err error) {
	switch {
	case g.path == "/":
		return errors.New("a jail has a root of its own; grant the folders in it that are needed")
	case within(g.path, "/proc"), within(g.path, "/dev") && !strings.HasPrefix(g.path, "/dev/shm/"):
		return errors.New("a jail has a /proc and a /dev of its own")
	case within(g.path, "/sys") && g.writable:
		return errors.New("/sys can only be read")
	}
	g.fd, err = unix.Openat2(unix.AT_FDCWD, g.path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if errors.Is(err, unix.ELOOP) {
		target, _ := filepath.EvalSymlinks(g.path)
		return fmt.Errorf("it is or passes through a symbolic link, and a grant follows none; if you mean %s, grant that", cmp.Or(target, "its target"))
	} else if err != nil {
		return err
	}
	if err = unix.Fstat(g.fd, &g.stat); err == nil && g.stat.Mode&unix.S_IFMT != unix.S_IFDIR && g.stat.Mode&unix.S_IFMT != unix.S_IFREG {
		err = errors.New("it is neither a folder nor a regular file")
	}
	if err != nil {
		unix.Close(g.fd)
	}
	return err
}

// mapOwner is for a root supervisor, whose jails run as another user. It makes a mount on
// which that user owns what the grant's owner does. Where the host can't, the user must
// have rights of its own.
func (g *grant) mapOwner(h *host) error {
	user := h.spawner.Host.User
	if user == 0 || int(g.baseStat.Uid) == user || g.unowned() {
		return nil
	}
	err := g.mountMapped(h)
	need := uint32(unix.S_IROTH)
	if g.writable {
		need |= unix.S_IWOTH
	}
	if int(g.stat.Gid) == user {
		need <<= 3
	}
	if err == nil || g.stat.Mode&need == need {
		return nil
	}
	return fmt.Errorf("can't grant %s: root's jails run as user %d, who may not use it, and it can't be mounted with its owner mapped (%w); "+
		"give it to that user with chown, or run the supervisor as its owner", g.path, user, err)
}

func (g *grant) mountMapped(h *host) error {
	tree, err := unix.OpenTree(g.fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil {
		return os.NewSyscallError("open_tree", err)
	}
	err = h.owners.with(h.spawner, int(g.baseStat.Uid), int(g.baseStat.Gid), func(namespace *os.File) error {
		return os.NewSyscallError("mount_setattr", unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{
			Attr_set: g.access().attributes | unix.MOUNT_ATTR_IDMAP, Propagation: unix.MS_PRIVATE, Userns_fd: uint64(namespace.Fd()),
		}))
	})
	if err != nil {
		unix.Close(tree)
		return err
	}
	g.mapped = tree
	return nil
}

// ownerMap keeps the last owner's namespace, which takes a process to make.
type ownerMap struct {
	mu        sync.Mutex
	uid, gid  int
	namespace *os.File
}

func (o *ownerMap) with(s *spawn.Spawner, uid, gid int, use func(*os.File) error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.namespace == nil || o.uid != uid || o.gid != gid {
		namespace, err := s.OwnerMap(pid1.Environment(), uid, gid)
		if err != nil {
			return err
		}
		o.namespace.Close()
		o.uid, o.gid, o.namespace = uid, gid, namespace
	}
	return use(o.namespace)
}
