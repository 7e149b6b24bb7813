package rlimit

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Limits can't be raised again, so they are applied in a child.
func TestApplyAndCheck(t *testing.T) {
	if os.Getenv("RLIMIT_CHILD") == "" {
		child := exec.Command(os.Args[0], "-test.run=^TestApplyAndCheck$")
		child.Env = append(os.Environ(), "RLIMIT_CHILD=1")
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	tight, loose := Set{CPU(40*time.Second + 1)}, Set{CPU(time.Hour)}
	if tight.Check(os.Getpid()) == nil {
		t.Error("a limit that was never set passed the check")
	}
	for _, set := range []Set{tight, loose} {
		if err := set.Apply(); err != nil {
			t.Fatal(err)
		}
		if err := tight.Check(os.Getpid()); err != nil {
			t.Errorf("the lower limit did not stand: %v", err)
		}
	}
	const want = "RLIMIT_CPU is 41, want at most 40"
	if err := (Set{CPU(40 * time.Second)}).Check(os.Getpid()); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
