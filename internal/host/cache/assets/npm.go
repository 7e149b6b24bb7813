package assets

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"github.com/cellblock-run/cellblock/guest"
	"github.com/cellblock-run/cellblock/internal/shared/version"
	"golang.org/x/sys/unix"
)

const (
	npmLock      = "npm"
	npmPrefix    = "npm-"
	npmDownloads = "npm-downloads"
)

// withPackages lets bake install and read packages. They take several times the
// room of what is made from them, so they are then deleted. The exception is a
// cache with another build's sets: there, someone is changing the guest sources,
// and will soon bake again.
func (c *Cache) withPackages(ctx context.Context, bake func() error) error {
	unlock, err := c.lock(ctx, npmLock)
	if err != nil {
		return err
	}
	defer unlock()
	before := c.entries(isPackages)
	err = bake()
	if len(c.entries(c.isOtherBuild)) == 0 {
		for _, name := range c.entries(isPackages) {
			if !slices.Contains(before, name) {
				_ = c.discard(name) // Prune can try again
			}
		}
	}
	return err
}

// install returns the node_modules for the lockfile in one folder of guest/.
// It is keyed by the lockfile alone, so a change to our sources downloads nothing.
func (c *Cache) install(ctx context.Context, folder string, again bool) (modules string, fresh bool, err error) {
	files := []string{path.Join(folder, "package.json"), path.Join(folder, "package-lock.json")}
	dir := filepath.Join(c.dir, npmPrefix+version.Digest("", guest.Files(), files...))
	modules = filepath.Join(dir, "node_modules")
	if _, err := os.Stat(modules); err == nil && !again {
		return modules, false, nil
	}

	npm, err := exec.LookPath("npm")
	if err != nil {
		return "", false, errors.New("npm is not on PATH; install Node.js 20 or later, or use a release archive, which carries the assets")
	}
	scratch := filepath.Join(c.dir, "npm.tmp")
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return "", false, err
	}
	defer os.RemoveAll(scratch)
	for _, name := range files {
		data, err := fs.ReadFile(guest.Files(), name)
		if err == nil {
			err = os.WriteFile(filepath.Join(scratch, path.Base(name)), data, 0o600)
		}
		if err != nil {
			return "", false, err
		}
	}
	c.say("installing the packages of %s with npm ci", path.Join("guest", folder))
	// With workspaces on, npm would take a project around the cache for the one to install, and read its .npmrc.
	cmd := exec.CommandContext(ctx, npm, "ci", "--ignore-scripts", "--omit=dev", "--no-audit", "--no-fund",
		"--no-update-notifier", "--prefer-offline", "--workspaces=false")
	if unix.Access(os.Getenv("HOME"), unix.W_OK) != nil {
		cmd.Args = append(cmd.Args, "--cache", filepath.Join(c.dir, npmDownloads))
	}
	cmd.Dir = scratch
	cmd.Env = append(cmd.Environ(), "CELLBLOCK_STORE=") // it may hold a password
	if err := run(cmd); err != nil {
		return "", false, err
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", false, err
	}
	return modules, true, os.Rename(scratch, dir)
}
