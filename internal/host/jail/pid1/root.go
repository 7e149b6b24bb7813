package pid1

import (
	"errors"
	"syscall"
	"unsafe"
)

// begin lays the new root over the old. Paths still resolve in the old one, until confine.
func (j *jail) begin(m Message) *failure {
	if err := j.closeInherited(); err != nil {
		return failed("close inherited descriptors", err)
	}
	syscall.Umask(0)
	if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""); err != nil {
		return failed("make mounts private", err)
	}
	if err := syscall.Sethostname([]byte(m.Texts[0])); err != nil {
		return failed("set the host name", err)
	}
	var err error
	if m.Nums[0] != 0 {
		if j.ruleset, err = result(syscall.Syscall(sysLandlockCreate, uintptr(unsafe.Pointer(&m.Nums[0])), 3*word, 0)); err != nil {
			return failed("create a Landlock ruleset", err)
		}
	}
	if j.root, err = newFileSystem("tmpfs", []string{"mode", "755"}, mountNoSuidDevExec); err != nil {
		return failed("make the root", err)
	}
	old, err := j.openat(atCWD, "/", oPath, 0, 0)
	if err == nil {
		defer syscall.Close(old)
		err = j.attach(j.root, old, m.Nums[3])
	}
	return failed("mount the root", err)
}

// closeInherited closes what the supervisor's own parent leaked. Whatever Go opened is close-on-exec.
func (j *jail) closeInherited() error {
	syscall.CloseOnExec(Socket)
	dir, err := j.openat(atCWD, "/proc/self/fd", syscall.O_DIRECTORY, 0, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(dir)
	return eachNumber(dir, func(fd int) {
		if flags, _ := result(syscall.RawSyscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_GETFD, 0)); fd > Socket && flags == 0 {
			syscall.Close(fd)
		}
	})
}

// parent opens the folder of path in the new root, and makes what is missing of it. It follows no link.
func (j *jail) parent(path string) (dir int, name string, err error) {
	dir, err = j.openat(j.root, ".", oPath, 0, 0)
	for path = path[1:]; err == nil; {
		var more bool
		if name, path, more = cut(path, '/'); !more {
			break
		}
		above := dir
		dir, err = j.ensure(above, name, syscall.S_IFDIR)
		syscall.Close(above)
	}
	return dir, name, err
}

// ensure opens a folder or file, which it makes if there is none.
func (j *jail) ensure(dir int, name string, kind uint32) (int, error) {
	fd, err := j.openat(dir, name, oPath, 0, resolveNoSymlinks)
	if !errors.Is(err, syscall.ENOENT) {
		return fd, err
	}
	if kind == syscall.S_IFDIR {
		err = syscall.Mkdirat(dir, name, 0o755)
	} else {
		err = syscall.Mknodat(dir, name, syscall.S_IFREG|0o444, 0)
	}
	if err != nil {
		return -1, err
	}
	return j.openat(dir, name, oPath, 0, resolveNoSymlinks)
}

func (j *jail) make(op Op, path, text string) error {
	dir, name, err := j.parent(path)
	if err != nil {
		return err
	}
	defer syscall.Close(dir)
	if op == Link {
		return check(syscall.Syscall(syscall.SYS_SYMLINKAT, uintptr(c(text)), uintptr(dir), uintptr(c(name))))
	}
	return j.write(dir, name, 0o444, text)
}

// write makes a new file with a mode, or with none writes to one that is there.
func (j *jail) write(dir int, name string, mode uint64, text string) error {
	flags := uint64(syscall.O_WRONLY)
	if mode != 0 {
		flags |= syscall.O_CREAT | syscall.O_EXCL
	}
	fd, err := j.openat(dir, name, flags, mode, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(fd)
	_, err = syscall.Write(fd, []byte(text))
	return err
}

func (j *jail) bind(m Message) error {
	if len(m.FDs) > 0 {
		return j.place(m.FDs[0], m.Texts[0], m.Nums[1])
	}
	return j.bindFrom(atCWD, m.Texts[1], m.Texts[0], m.Nums[0], m.Nums[1], m.Nums[2])
}

func (j *jail) bindFrom(dir int, source, path string, attributes, rights, resolve uint64) error {
	const clone = 1
	from, err := j.openat(dir, source, oPath, 0, resolve)
	if err != nil {
		return err
	}
	defer syscall.Close(from)
	tree, err := result(syscall.Syscall(sysOpenTree, uintptr(from), uintptr(c("")), clone|syscall.O_CLOEXEC|atEmptyPath|atRecursive))
	if err != nil {
		return err
	}
	defer syscall.Close(tree)
	if err := setAttributes(tree, atRecursive, attributes); err != nil {
		return err
	}
	return j.place(tree, path, rights)
}

func setAttributes(mount int, flags uintptr, attributes uint64) error {
	change := [4]uint64{attributes}
	return check(syscall.Syscall6(sysMountSetattr, uintptr(mount), uintptr(c("")), atEmptyPath|flags, uintptr(unsafe.Pointer(&change)), unsafe.Sizeof(change), 0))
}

func (j *jail) mount(m Message) error {
	mount, err := newFileSystem(m.Texts[1], m.Texts[2:], m.Nums[0])
	if err != nil {
		return err
	}
	defer syscall.Close(mount)
	return j.place(mount, m.Texts[0], m.Nums[1])
}

// mountScratch puts the whole file system at the second path, and then its two folders
// in place. That hides the whole, and spares the wait that an unmount costs.
func (j *jail) mountScratch(m Message) (err error) {
	if j.scratch, err = newFileSystem("tmpfs", m.Texts[2:], m.Nums[0]); err != nil {
		return err
	}
	if err := j.place(j.scratch, m.Texts[1], 0); err != nil {
		return err
	}
	for i, name := range []string{"tmp", "shm"} {
		if err := syscall.Mkdirat(j.scratch, name, syscall.S_ISVTX|0o777); err != nil {
			return err
		}
		if err := syscall.Fchownat(j.scratch, name, int(m.Nums[2]), int(m.Nums[3]), 0); err != nil {
			return err
		}
		if err := j.bindFrom(j.scratch, name, m.Texts[i], m.Nums[0], m.Nums[1], 0); err != nil {
			return err
		}
	}
	return nil
}

func newFileSystem(kind string, options []string, attributes uint64) (int, error) {
	const closeOnExec, setString, create = 1, 1, 6
	context, err := result(syscall.Syscall(sysFsopen, uintptr(c(kind)), closeOnExec, 0))
	if err != nil {
		return -1, err
	}
	defer syscall.Close(context)
	for ; len(options) > 0; options = options[2:] {
		if err := check(syscall.Syscall6(sysFsconfig, uintptr(context), setString, uintptr(c(options[0])), uintptr(c(options[1])), 0, 0)); err != nil {
			return -1, err
		}
	}
	if err := check(syscall.Syscall6(sysFsconfig, uintptr(context), create, 0, 0, 0, 0)); err != nil {
		return -1, err
	}
	return result(syscall.Syscall(sysFsmount, uintptr(context), closeOnExec, uintptr(attributes)))
}

// place attaches a mount at a path of the new root.
func (j *jail) place(mount int, path string, rights uint64) error {
	var stat syscall.Stat_t
	if err := syscall.Fstat(mount, &stat); err != nil {
		return err
	}
	dir, name, err := j.parent(path)
	if err != nil {
		return err
	}
	defer syscall.Close(dir)
	target, err := j.ensure(dir, name, stat.Mode&syscall.S_IFMT)
	if err != nil {
		return err
	}
	defer syscall.Close(target)
	return j.attach(mount, target, rights)
}

func (j *jail) attach(mount, target int, rights uint64) error {
	const bothEmptyPaths, pathBeneath = 0x4 | 0x40, 1
	err := check(syscall.Syscall6(sysMoveMount, uintptr(mount), uintptr(c("")), uintptr(target), uintptr(c("")), bothEmptyPaths, 0))
	if err != nil || rights == 0 {
		return err
	}
	rule := [2]uint64{rights, uint64(mount)}
	return check(syscall.Syscall6(sysLandlockAddRule, uintptr(j.ruleset), pathBeneath, uintptr(unsafe.Pointer(&rule)), 0, 0, 0))
}

// enter makes the new root the only one.
func (j *jail) enter() error {
	defer syscall.Close(j.root)
	if err := setAttributes(j.root, 0, mountReadOnly); err != nil {
		return err
	}
	if err := syscall.Fchdir(j.root); err != nil {
		return err
	}
	if err := syscall.PivotRoot(".", "."); err != nil {
		return err
	}
	if err := syscall.Unmount(".", syscall.MNT_DETACH); err != nil {
		return err
	}
	return syscall.Chdir("/")
}
