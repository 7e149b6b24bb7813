package link

import (
	"slices"
	"testing"
)

func TestWordsMissNoName(t *testing.T) {
	got, _ := names(`f("skipped", a.member, ...Spread);` + "\n" + `s.replace(/"/g, Icon);`)
	for word, want := range map[string]bool{"f": true, "Spread": true, "Icon": true, "skipped": false, "member": false} {
		if slices.Contains(got, word) != want {
			t.Errorf("%s in %v: want %v", word, got, want)
		}
	}
}
