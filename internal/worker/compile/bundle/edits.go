package bundle

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/evanw/esbuild/pkg/api"
)

// tunedDir holds the edits to the kit's packages, and the code that they call.
const tunedDir = "kit/src/tuned"

// An edit replaces text in the packages' files whose path starts with Files.
type edit struct {
	Files, From, To string
	// Pattern stands in place of From, and To may then name its groups.
	Pattern *regexp.Regexp

	read, made atomic.Bool
}

func (e *edit) apply(text string) string {
	if e.Pattern != nil {
		return e.Pattern.ReplaceAllString(text, e.To)
	}
	return strings.ReplaceAll(text, e.From, e.To)
}

func (e *edit) sought() string {
	if e.Pattern != nil {
		return e.Pattern.String()
	}
	return e.From
}

// editPackages fails the build if a bundled package no longer has the text of one of its edits.
func editPackages(dir string) (api.Plugin, error) {
	var edits []*edit
	data, err := os.ReadFile(filepath.Join(dir, tunedDir, "edits.json"))
	if err == nil {
		err = json.Unmarshal(data, &edits)
	}
	var prefixes []string
	for _, e := range edits {
		prefixes = append(prefixes, regexp.QuoteMeta(e.Files))
	}
	return api.Plugin{Name: "edits", Setup: func(build api.PluginBuild) {
		build.OnLoad(api.OnLoadOptions{Filter: "/node_modules/(" + strings.Join(prefixes, "|") + ")"}, func(file api.OnLoadArgs) (api.OnLoadResult, error) {
			data, err := os.ReadFile(file.Path)
			text := string(data)
			for _, e := range edits {
				if !strings.Contains(file.Path, "/node_modules/"+e.Files) {
					continue
				}
				e.read.Store(true)
				if edited := e.apply(text); edited != text {
					e.made.Store(true)
					text = edited
				}
			}
			return api.OnLoadResult{Contents: &text, Loader: api.LoaderDefault}, err
		})
		build.OnEnd(func(*api.BuildResult) (api.OnEndResult, error) {
			for _, e := range edits {
				if e.read.Load() && !e.made.Load() {
					return api.OnEndResult{}, fmt.Errorf("%s no longer has %q; update %s/edits.json", e.Files, e.sought(), tunedDir)
				}
			}
			return api.OnEndResult{}, nil
		})
	}}, err
}
