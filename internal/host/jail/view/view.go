// Package view relates the host's paths to what a jail sees, for those who start a program in one.
package view

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/jail"
)

// Within reports whether a clean, absolute path is one of the folders or lies in one.
func Within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
	})
}

// Dir is where to start a program that would have run in the host's dir. That is the same
// place if it is granted or lies above a grant, so that relative paths keep their meaning, and else /tmp.
func Dir(j *jail.Jail, dir string) string {
	dir, err := Resolve(dir)
	policy := j.InForce()
	leads := func(grant string) bool { return Within(dir, grant) || Within(grant, dir) }
	if err == nil && slices.ContainsFunc(slices.Concat(policy.ReadOnly, policy.ReadWrite), leads) {
		return dir
	}
	return "/tmp"
}

// Resolve makes a host's path absolute, with no symbolic link in it.
func Resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Has reports whether the jail has something at an absolute path.
func Has(ctx context.Context, j *jail.Jail, path string) bool {
	_, _, err := j.ReadFile(ctx, path, 1)
	return !errors.Is(err, fs.ErrNotExist)
}

// Find returns the first path at which the jail has a bare name, by the PATH of env or else the default, or "".
func Find(ctx context.Context, j *jail.Jail, name string, env []string) string {
	search := jail.DefaultPath
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			search = value
		}
	}
	for _, dir := range filepath.SplitList(search) {
		if path := filepath.Join(dir, name); filepath.IsAbs(path) && Has(ctx, j, path) {
			return path
		}
	}
	return ""
}
