package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/internal/testing/planted"
	"github.com/cellblock-run/cellblock/smoke"
)

func TestMutantsDifferAndRepeat(t *testing.T) {
	sound, _, err := planted.Read("../../" + planted.Dir)
	if err != nil {
		t.Fatal(err)
	}
	all := mutants(sound, 3, 1)
	if len(all) != 3*len(sound) || !slices.Equal(all, mutants(sound, 3, 1)) || slices.Equal(all, mutants(sound, 3, 2)) {
		t.Fatalf("got %d mutants of %d artifacts, which must depend on the seed alone", len(all), len(sound))
	}
	for i, mutant := range all {
		if was := sound[i/3].Source; mutant.Source == was || strings.Count(mutant.Source, "\n") != strings.Count(was, "\n") {
			t.Errorf("%s, %s: not an edit within one line", mutant.Name, mutant.Fault)
		}
	}
}

func TestOnlyEqualVerdictsAgree(t *testing.T) {
	for ours, want := range map[smoke.Status][3]string{
		smoke.OK:           {agree, missed, missed},
		smoke.Failed:       {falseFailed, agree, falseFailed},
		smoke.Inconclusive: {undecided, undecided, undecided},
	} {
		for i, theirs := range []smoke.Status{smoke.OK, smoke.Failed, smoke.Inconclusive} {
			if got := compare(ours, theirs); got != want[i] {
				t.Errorf("%s beside %s: got %s, want %s", ours, theirs, got, want[i])
			}
		}
	}
}
