// Package planted reads the sound artifacts that need interaction, and plants faults in them.
package planted

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cellblock-run/cellblock/smoke"
)

// Dir is the corpus, from the project's folder.
const Dir = "integration/testdata/interactive"

// Case is an artifact, sound or with one edit.
type Case struct {
	smoke.Artifact
	// Fault says what the edit does.
	Fault string
	// Shows is the status or the kind of finding that it should lead to, if that is known.
	Shows string
}

// Read gives the sound artifacts of a folder, and each with the faults that its faults.json lists.
func Read(dir string) (sound, faulty []Case, err error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*")) // with no folder, the list of faults is missing
	sources := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, nil, err
		}
		name := filepath.Base(file)
		if sources[name] = string(text); name != "faults.json" {
			sound = append(sound, Case{Artifact: smoke.Artifact{Name: name, Source: string(text)}, Shows: string(smoke.OK)})
		}
	}
	var list struct {
		Faults []struct{ File, Fault, From, To, Shows string }
	}
	if err := json.Unmarshal([]byte(sources["faults.json"]), &list); err != nil {
		return nil, nil, fmt.Errorf("read faults.json in %s: %w", dir, err)
	}
	for _, f := range list.Faults {
		if n := strings.Count(sources[f.File], f.From); n != 1 {
			return nil, nil, fmt.Errorf("%s has %q %d times, and not once", f.File, f.From, n)
		}
		faulty = append(faulty, Case{smoke.Artifact{Name: f.File, Source: strings.Replace(sources[f.File], f.From, f.To, 1)}, f.Fault, f.Shows})
	}
	return sound, faulty, nil
}

// Shown sums a verdict up as a [Case.Shows] does: a status other than ok, or else the kind of its first finding.
func Shown(v smoke.Verdict) string {
	if v.Status == smoke.OK && len(v.Findings) > 0 {
		return string(v.Findings[0].Kind)
	}
	return string(v.Status)
}
