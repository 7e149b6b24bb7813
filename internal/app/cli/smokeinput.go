package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/shared/fence"
	"github.com/cellblock-run/cellblock/internal/shared/textfile"
	"github.com/cellblock-run/cellblock/smoke"
)

// findArtifacts puts each folder's artifacts, in name order, in the folder's place.
func findArtifacts(args []string) ([]string, error) {
	var paths []string
	for i, arg := range args {
		if arg == "-" {
			if slices.Contains(args[:i], "-") {
				return nil, errors.New("stdin (-) can be given only once")
			}
			paths = append(paths, arg)
			continue
		}
		info, err := os.Stat(arg)
		if err != nil {
			return nil, err
		}
		found := []string{arg}
		if info.IsDir() {
			if found, err = artifactsUnder(arg); err != nil {
				return nil, err
			}
		}
		paths = append(paths, found...)
	}
	return paths, nil
}

func artifactsUnder(dir string) (paths []string, err error) {
	// The separator makes the walk enter dir even if it is a link.
	root := dir + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch skipped := path != root && entry != nil && (entry.Name() == "node_modules" || entry.Name()[0] == '.'); {
		case err != nil:
			return err
		case skipped && entry.IsDir():
			return filepath.SkipDir
		case !skipped && !entry.IsDir() && isArtifact(path):
			paths = append(paths, path)
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s has no .tsx or .jsx file, and no Markdown reply that holds one", dir)
	}
	return paths, err
}

// isArtifact tells a folder's artifacts from its READMEs and helper scripts.
func isArtifact(path string) bool {
	// Reading a pipe would wait for ever. A broken link is reported when it is read.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return false
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".tsx", ".jsx":
		return true
	case ".md", ".markdown":
		if strings.HasPrefix(strings.ToLower(filepath.Base(path)), "readme.") {
			return false
		}
		text, err := textfile.Read(path, cell.MaxSourceBytes)
		return err != nil || slices.ContainsFunc(fence.Blocks(text), func(b fence.Block) bool {
			return b.Lang == "tsx" || b.Lang == "jsx" || strings.Contains(b.Code, "export default")
		})
	}
	return false
}

// readArtifact gives up when ctx ends, since stdin may never.
func (s *smokeCommand) readArtifact(ctx context.Context, path string) (smoke.Artifact, error) {
	artifact, done := smoke.Artifact{Name: path}, make(chan error, 1)
	go func() {
		var err error
		if path == "-" {
			artifact.Name = s.stdinName
			artifact.Source, err = textfile.ReadFrom(s.stdin, "stdin", cell.MaxSourceBytes)
		} else {
			artifact.Path = path
			artifact.Source, err = textfile.Read(path, cell.MaxSourceBytes)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return artifact, err
	case <-ctx.Done():
		return smoke.Artifact{}, context.Cause(ctx)
	}
}
