package integration

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/internal/testing/planted"
	"github.com/cellblock-run/cellblock/internal/testing/testrig"
	"github.com/cellblock-run/cellblock/smoke"
)

func TestPlantedFaultsShow(t *testing.T) {
	sound, faulty, err := planted.Read(filepath.Join(testrig.Root(), planted.Dir))
	if err != nil {
		t.Fatal(err)
	}
	cases := slices.Concat(sound, faulty)
	if !testrig.Long() { // these take most of the time
		cases = slices.DeleteFunc(cases, func(c planted.Case) bool {
			return slices.Contains([]string{"team-settings.tsx", "unit-converter.tsx", "contact-book.tsx", "tag-notes.jsx"}, c.Name)
		})
	}
	var artifacts []smoke.Artifact
	for _, c := range cases {
		artifacts = append(artifacts, c.Artifact)
	}
	n := 0
	for v, err := range smoke.CheckAll(t.Context(), testrig.Open(t), slices.Values(artifacts), smoke.Options{Interact: true, Time: 5 * time.Minute}) {
		if err != nil {
			t.Fatal(err)
		}
		if c := cases[n]; planted.Shown(v) != c.Shows {
			t.Errorf("%s, where %s: want %s, got %+v", c.Name, c.Fault, c.Shows, v)
		}
		n++
	}
}
