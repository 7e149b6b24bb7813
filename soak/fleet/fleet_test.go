package fleet

import (
	"strings"
	"testing"
	"time"

	"github.com/cellblock-run/cellblock/internal/testing/testrig"
)

// One deck has each kind of fault. How long a take-over needs is left to the soak.
func TestOneDeckOfFaults(t *testing.T) {
	var report strings.Builder
	err := Run(t.Context(), Settings{Faults: 20, Lease: 400 * time.Millisecond, AnySpeed: true, Seed: 1, Supervisor: testrig.Supervisor(t)}, &report)
	if err != nil || strings.Count(report.String(), "faults: ") != len(faults) {
		t.Errorf("%v\n%s", err, &report)
	}
}

func TestTheLedgerNotices(t *testing.T) {
	l := newLedger()
	l.effect("once")
	l.tookOver("a fault", 2)
	if err := l.sumUp(new(strings.Builder), false); err != nil {
		t.Error(err)
	}
	l.effect("once")
	l.tookOver("a fault", 2.1)
	if err := l.sumUp(new(strings.Builder), false); err == nil || !strings.Contains(err.Error(), "1 "+doubled) || !strings.Contains(err.Error(), "two lease times") {
		t.Error(err)
	}
}
