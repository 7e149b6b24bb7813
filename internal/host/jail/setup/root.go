package setup

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cellblock-run/cellblock/internal/host/jail/pid1"
)

// system is what every jail sees of the host, read-only, if the host has it. A
// symbolic link is copied as a link. Nothing here may hold a secret.
var system = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store",

	"/etc/ld.so.cache", "/etc/ld-musl-*", // the loader
	"/etc/alternatives", // cc, awk, java
	// Certificates, but not the private keys beside them.
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates/extracted",
	"/etc/pki/tls/certs/ca-bundle.crt", "/etc/pki/tls/cert.pem", "/etc/pki/ca-trust", "/etc/crypto-policies",
	"/etc/localtime", "/etc/os-release", "/etc/protocols", "/etc/services", "/etc/mime.types", "/etc/fonts",
	"/etc/java", "/etc/java-*-openjdk", // a JVM does not start without its java.security
}

// devices are the host's that a jail gets. /dev/tty works only for a terminal made in the jail.
var devices = []string{"/dev/null", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}

var deviceLinks = [][2]string{
	{"/dev/fd", "/proc/self/fd"}, {"/dev/stdin", "/proc/self/fd/0"}, {"/dev/stdout", "/proc/self/fd/1"},
	{"/dev/stderr", "/proc/self/fd/2"}, {"/dev/ptmx", "pts/ptmx"},
}

// masked are the files of /proc that would tell of the host's secrets.
var masked = []string{"/proc/keys", "/proc/cmdline"}

const hostName = "jail"

// sysctls keep a TCP socket as small as the others, whose most the meter charges for one that it can't see into.
var sysctls = []string{"sys/net/ipv4/tcp_rmem", "4096 131072 131072", "sys/net/ipv4/tcp_wmem", "4096 131072 131072"}

// files stand in for the host's, which name its users and its network.
func files(uid, gid int) [][2]string {
	return [][2]string{
		{"/etc/passwd", fmt.Sprintf("jail:x:%d:%d::/tmp:/bin/sh\n", uid, gid)},
		{"/etc/group", fmt.Sprintf("jail:x:%d:\n", gid)},
		{"/etc/hosts", "127.0.0.1 localhost " + hostName + "\n::1 localhost\n"},
		{"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n"},
	}
}

// access is what a mount allows: its attributes, and what Landlock adds to reading.
type access struct{ attributes, rights uint64 }

const (
	noSuid, noDev, noExec, noWrite = unix.MOUNT_ATTR_NOSUID, unix.MOUNT_ATTR_NODEV, unix.MOUNT_ATTR_NOEXEC, unix.MOUNT_ATTR_RDONLY

	// No rule gives RESOLVE_UNIX, so a program reaches only the sockets that the jail made.
	readRights   = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR | unix.LANDLOCK_ACCESS_FS_EXECUTE
	fileRights   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	deviceRights = fileRights | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	folderRights = fileRights | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
)

var (
	readOnly       = access{noSuid | noDev | noWrite, 0}
	writableFile   = access{noSuid | noDev, fileRights}
	writableFolder = access{noSuid | noDev, folderRights}
	device         = access{noSuid | noExec | noWrite, deviceRights}
	terminals      = access{noSuid | noExec, deviceRights}
)

// root is the steps that build a jail's root, and the mounts that they should leave.
type root struct {
	landlock uint64 // the rights that this kernel knows
	steps    []pid1.Message
	mounts   map[string]access
}

func (r *root) mount(op pid1.Op, a access, texts ...string) *pid1.Message {
	r.mounts[texts[0]] = a
	r.steps = append(r.steps, pid1.Message{Op: op, Texts: texts, Nums: []uint64{a.attributes, a.rights & r.landlock, 0}})
	return &r.steps[len(r.steps)-1]
}

func (r *root) add(op pid1.Op, texts ...string) {
	r.steps = append(r.steps, pid1.Message{Op: op, Texts: texts})
}

func planRoot(landlock uint64, uid, gid int, tmpBytes int64, grants []*grant) *root {
	r := &root{landlock: landlock, mounts: map[string]access{"/": readOnly}}
	granted := func(name string) bool {
		return slices.ContainsFunc(grants, func(g *grant) bool { return within(name, g.path) })
	}
	for _, name := range expand(system) {
		switch target, err := os.Readlink(name); {
		case granted(name):
		case err == nil:
			r.add(pid1.Link, name, target)
		case exists(name):
			r.mount(pid1.Bind, readOnly, name, name)
		}
	}
	for _, file := range files(uid, gid) {
		if !granted(file[0]) {
			r.add(pid1.Write, file[:]...)
		}
	}
	for _, name := range devices {
		if exists(name) {
			r.mount(pid1.Bind, device, name, name)
		}
	}
	// Open for writing, /dev/zero maps shared memory of which the meter hears nothing. /dev/full reads the same.
	if landlock != 0 {
		r.mount(pid1.Bind, access{device.attributes, 0}, "/dev/zero", "/dev/zero")
	} else {
		r.mount(pid1.Bind, device, "/dev/zero", "/dev/full")
	}
	for _, link := range deviceLinks {
		r.add(pid1.Link, link[:]...)
	}
	r.mount(pid1.Mount, terminals, "/dev/pts", "devpts", "ptmxmode", "666", "mode", "600", "max", "32")
	r.mount(pid1.Mount, readOnly, "/proc", "proc", "hidepid", "ptraceable")
	for _, name := range masked {
		if exists(name) {
			r.mount(pid1.Bind, readOnly, name, os.DevNull)
		}
	}
	// An empty file takes kernel memory too.
	inodes := max(tmpBytes/2048, 1024)
	scratch := r.mount(pid1.Scratch, writableFolder, "/tmp", "/dev/shm", "size", strconv.FormatInt(tmpBytes, 10), "nr_inodes", strconv.FormatInt(inodes, 10))
	// It is the default directory, and git refuses to work in another user's.
	scratch.Nums = append(scratch.Nums[:2], uint64(uid), uint64(gid))
	r.mounts["/dev/shm"] = writableFolder
	for _, g := range grants {
		step := r.mount(pid1.Bind, g.access(), g.path, g.path)
		if step.Nums[2] = unix.RESOLVE_NO_SYMLINKS; g.mapped >= 0 {
			step.FDs = []int{g.mapped}
		}
	}
	return r
}

// expand matches patterns, which are all in /etc, with one reading of that folder.
func expand(patterns []string) (paths []string) {
	var etc []string
	if dir, err := os.Open("/etc"); err == nil {
		etc, _ = dir.Readdirnames(-1)
		dir.Close()
	}
	for _, pattern := range patterns {
		if !strings.Contains(pattern, "*") {
			paths = append(paths, pattern)
			continue
		}
		for _, name := range etc {
			if ok, _ := path.Match(path.Base(pattern), name); ok {
				paths = append(paths, "/etc/"+name)
			}
		}
	}
	return paths
}

func exists(name string) bool { return unix.Access(name, unix.F_OK) == nil }

// within reports whether name is dir, or lies under it.
func within(name, dir string) bool {
	return name == dir || dir == "/" || strings.HasPrefix(name, dir+"/")
}
