// Package version names a build after its embedded sources: what a supervisor
// and its worker must agree on, and what its assets were made from.
package version

import (
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/cellblock-run/cellblock/guest"
	"github.com/cellblock-run/cellblock/internal"
	"github.com/cellblock-run/cellblock/ipc"
)

// Release is the version of both binaries.
const Release = "0.1.0"

// libraries are those that make assets. The supervisor links neither, and the
// worker can't embed go.mod, so a test holds these to it.
const libraries = "github.com/evanw/esbuild v0.28.2\ngithub.com/tetratelabs/wazero v1.12.0"

// makers are the worker's packages that make the built-in assets. A test holds them to bake's imports.
var makers = []string{"worker/bake", "worker/compile/bundle", "worker/smoke/loop"}

// Of names the build that has this engine: the release, the core key, and a sum of
// the protocol. go:embed reaches only downwards, so each side brings the engine's text.
func Of(engine fs.FS) string {
	return of(libraries, guest.Files(), engine, internal.Source, ipc.Source())
}

func of(libraries string, guest, engine, internal, ipc fs.FS) string {
	made := Digest(Digest(libraries, engine, "."), internal, makers...)
	core := Digest(made, guest, "package.json", "package-lock.json", "core", "edition1")
	return Release + "+core-" + core + "." + Digest(Digest("", internal, "wire"), ipc, ".")
}

// CoreKey names a build's core assets.
func CoreKey(build string) string {
	key, _, _ := strings.Cut(strings.TrimPrefix(build, Release+"+"), ".")
	return key
}

// KitKey names a build's render kit. It reads all of the kit's sources.
func KitKey(build string) string { return "kit-" + Digest(CoreKey(build), guest.Files(), "kit") }

// LibrariesKey names a build's libraries. It reads all of their sources.
func LibrariesKey(build string) string {
	return "libraries-" + Digest(CoreKey(build), guest.Files(), "libraries")
}

// WorkerKey sums up all of the worker's code, any of which may go into an image of a user's.
func WorkerKey() string { return Digest("", internal.Source, "worker") }

// Digest sums up embedded files and folders, without their tests. They are our own, so the
// sum need only tell builds apart, and every process pays for it as it starts.
func Digest(salt string, files fs.FS, roots ...string) string {
	hash := xxhash.New()
	fmt.Fprintln(hash, salt)
	buffer := make([]byte, 4<<10)
	for _, root := range roots {
		err := fs.WalkDir(files, root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && entry.Name() == "testdata" {
				return fs.SkipDir
			}
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
				return err
			}
			f, err := files.Open(path)
			if err != nil {
				return err
			}
			defer f.Close()
			size, err := io.CopyBuffer(hash, f, buffer)
			fmt.Fprintln(hash, path, size)
			return err
		})
		if err != nil {
			panic(err) // the files are embedded
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
