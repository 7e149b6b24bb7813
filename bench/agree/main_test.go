package main

import (
	"testing"

	"github.com/cellblock-run/cellblock/smoke"
)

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
