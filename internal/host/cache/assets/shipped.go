package assets

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/cellblock-run/cellblock/internal/wire"
)

// shipped finds a set that a release archive or make install left near the worker, or a package in CELLBLOCK_ASSETS.
func (c *Cache) shipped(set *Set) string {
	worker, err := filepath.EvalSymlinks(c.worker)
	if err != nil {
		return ""
	}
	program, err := os.Stat(worker)
	if err != nil {
		return ""
	}
	near := filepath.Dir(worker)
	for _, folder := range append(filepath.SplitList(os.Getenv("CELLBLOCK_ASSETS")), near+"/assets", near+"/../share/cellblock") {
		dir := filepath.Join(folder, c.Key(set))
		info, err := os.Stat(dir)
		if err != nil || folder == "" {
			continue
		}
		// Anyone can make /tmp/share, beside a worker in /tmp/bin.
		if id := owner(info); id == 0 || id == os.Geteuid() || id == owner(program) {
			return dir
		}
		c.say("ignoring %s: it belongs to user %d, who does not own the worker", dir, owner(info))
	}
	return ""
}

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

func (c *Cache) copyShipped(ctx context.Context, set *Set, shipped, out string) error {
	c.say("copying the %s assets from %s", set.Name, shipped)
	if err := os.CopyFS(out, os.DirFS(shipped)); err != nil {
		return err
	}
	m, err := readManifest(out)
	for name, want := range m {
		// Native code suits one processor, so it is never shipped.
		if strings.HasPrefix(name, wire.NativeDir+"/") {
			continue
		}
		if got, _ := recordFile(filepath.Join(out, name)); got != want {
			err = fmt.Errorf("%s fails its checksum", name)
		}
	}
	if err != nil {
		return fmt.Errorf("the assets in %s are damaged (%w); unpack the release again", shipped, err)
	}
	if set != Core {
		return nil
	}
	if err := os.RemoveAll(filepath.Join(out, wire.NativeDir)); err != nil {
		return err
	}
	return c.runWorker(ctx, "compile", out)
}
