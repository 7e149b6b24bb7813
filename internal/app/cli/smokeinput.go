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
	"github.com/cellblock-run/cellblock/internal/app/report/htmlreport"
	"github.com/cellblock-run/cellblock/internal/shared/fence"
	"github.com/cellblock-run/cellblock/internal/shared/textfile"
	"github.com/cellblock-run/cellblock/smoke"
)

// findArtifacts puts each folder's artifacts, in name order, in the folder's place.
func findArtifacts(args []string, include globs) ([]string, error) {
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
			if found, err = artifactsUnder(arg, include); err != nil {
				return nil, err
			}
		}
		paths = append(paths, found...)
	}
	return paths, nil
}

func artifactsUnder(dir string, include globs) (paths []string, err error) {
	// The separator makes the walk enter dir even if it is a link.
	root := dir + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch skipped := path != root && entry != nil && (entry.Name() == "node_modules" || entry.Name()[0] == '.'); {
		case err != nil:
			return err
		case skipped && entry.IsDir():
			return filepath.SkipDir
		case !skipped && !entry.IsDir() && isArtifact(path, include.match(dir, path)):
			paths = append(paths, path)
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		hint := "; --include '*.html' adds other kinds"
		if len(include) > 0 {
			hint = ", and nothing that --include matches"
		}
		err = fmt.Errorf("%s has no .tsx or .jsx file, and no Markdown reply that holds one%s", dir, hint)
	}
	return paths, err
}

// isArtifact tells a folder's artifacts from its READMEs and helper scripts.
func isArtifact(path string, included bool) bool {
	// Reading a pipe would wait for ever. A broken link is reported when it is read.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return false
	}
	if included {
		return !htmlreport.IsReport(path)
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

// withoutReport sees that --report overwrites no artifact, and that an earlier report is not taken for one.
func withoutReport(paths []string, page string) ([]string, error) {
	target, _ := os.Stat(page) // nil is the same as no file
	others := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(info, target)
	})
	if htmlreport.IsReport(page) && len(others) > 0 {
		return others, nil
	}
	hasExtension := func(path string, extensions ...string) bool {
		return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
	}
	// With its own value forgotten, --report takes the first artifact for it.
	if hasExtension(page, ".tsx", ".jsx", ".ts", ".js", ".md", ".markdown", ".json", ".svg", ".mmd", ".mermaid") {
		return nil, fmt.Errorf("--report %s looks like an input, which it would overwrite: name an .html file", page)
	}
	amongPages := slices.ContainsFunc(paths, func(path string) bool { return hasExtension(path, ".html", ".htm", ".svg", ".mmd", ".mermaid") })
	if len(others) < len(paths) || amongPages && target != nil && target.Size() > 0 {
		return nil, fmt.Errorf("--report %s looks like an input, which it would overwrite: name a new file or an earlier report", page)
	}
	return paths, nil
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
