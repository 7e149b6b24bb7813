package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// globs are the patterns of --include.
type globs []string

func parseGlobs(patterns []string) (list globs, err error) {
	for _, pattern := range patterns {
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("--include %q is not a pattern such as '*.html', '*.{svg,mmd}' or 'pages/**/*.html'", pattern)
		}
		list = append(list, strings.ToLower(strings.TrimPrefix(pattern, "./")))
	}
	return list, nil
}

// match tries a file's name, its path under dir and its whole path, in any case.
func (g globs) match(dir, path string) bool {
	under, _ := filepath.Rel(dir, path) // the walk of dir gave path
	return slices.ContainsFunc(g, func(pattern string) bool {
		return slices.ContainsFunc([]string{filepath.Base(path), under, path}, func(name string) bool {
			return doublestar.MatchUnvalidated(pattern, strings.ToLower(name))
		})
	})
}
