package assets

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cellblock-run/cellblock/guest"
)

// build makes a set at dir. The caller holds the set's lock. After damage,
// the installed packages are suspect too.
func (c *Cache) build(ctx context.Context, set *Set, dir, core string, damaged bool) error {
	scratch := filepath.Join(c.dir, set.Name+".tmp")
	out := filepath.Join(scratch, "out")
	if err := errors.Join(os.RemoveAll(scratch), os.MkdirAll(out, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	var err error
	if shipped := c.shipped(set); shipped != "" {
		err = c.copyShipped(ctx, set, shipped, out)
	} else {
		err = c.withPackages(ctx, func() error {
			return c.bake(ctx, set, filepath.Join(scratch, "src"), cmp.Or(core, out), out, damaged)
		})
	}
	if err == nil {
		err = seal(out)
	}
	if err != nil {
		return err
	}
	// Running workers keep the old files mapped, so those are moved, not overwritten.
	if err := os.Rename(dir, filepath.Join(scratch, "old")); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.Rename(out, dir)
}

func (c *Cache) bake(ctx context.Context, set *Set, src, core, out string, reinstall bool) error {
	if err := os.CopyFS(src, guest.Files()); err != nil {
		return err
	}
	reused := false
	for _, folder := range set.packages {
		installed, fresh, err := c.install(ctx, folder, reinstall)
		if err != nil {
			return err
		}
		reused = reused || !fresh
		if err := os.Symlink(installed, filepath.Join(src, folder, "node_modules")); err != nil {
			return err
		}
	}
	c.say("building the %s images", set.Name)
	err := c.runWorker(ctx, "bake", set.Name, src, core, out)
	if err != nil && reused && ctx.Err() == nil && !outOfRoom(err) {
		// Packages from an earlier set-up may be what is damaged.
		if errors.Join(os.RemoveAll(src), os.RemoveAll(out), os.Mkdir(out, 0o700)) == nil {
			return c.bake(ctx, set, src, core, out, true)
		}
	}
	return err
}

func (c *Cache) runWorker(ctx context.Context, step string, args ...string) error {
	cmd := exec.CommandContext(ctx, c.worker, append([]string{step, c.version}, args...)...)
	cmd.Env = []string{}
	return run(cmd)
}

// run leaves no process behind, and puts the end of the output in its error.
func run(cmd *exec.Cmd) error {
	// Pdeathsig fires when the starting thread ends, so the thread is kept.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	cmd.WaitDelay = time.Second
	output, err := cmd.CombinedOutput()
	if err != nil {
		tail := bytes.TrimSpace(output[max(0, len(output)-4000):])
		return fmt.Errorf("%s %s: %w\n%s", filepath.Base(cmd.Path), cmd.Args[1], err, tail)
	}
	return nil
}

// outOfRoom goes by the text, since the error may be npm's or the worker's.
func outOfRoom(err error) bool {
	return slices.ContainsFunc([]syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}, func(errno syscall.Errno) bool {
		return strings.Contains(err.Error(), errno.Error())
	})
}
