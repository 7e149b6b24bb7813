package watchdog

import (
	"testing"
	"time"
)

func TestATreeIsSampledAsOftenAsItsRoomCallsFor(t *testing.T) {
	most := Totals{ResidentBytes: 4 << 30}
	near := Totals{CPU: 1, ResidentBytes: 4<<30 - 1}
	for _, c := range []struct {
		now, last  Totals
		cost, want time.Duration
	}{
		{Totals{CPU: 1}, Totals{}, 0, busyPoll},
		{near, Totals{}, 0, closePoll},
		{near, Totals{}, 2 * time.Millisecond, 20 * time.Millisecond},
		{near, Totals{}, time.Second, busyPoll},
		{near, near, 0, busyPoll},
		{Totals{}, Totals{}, 0, idlePoll},
	} {
		if got := c.now.wait(c.last, most, c.cost); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestOneHighSampleKillsNoTree(t *testing.T) {
	sizes, wake := []int64{11, 9, 0, 12, 13}, make(chan struct{}, 1)
	got := WatchTree(t.Context(), func() (Totals, bool) {
		size := sizes[0]
		if sizes = sizes[1:]; size == 0 {
			wake <- struct{}{}
		}
		return Totals{ResidentBytes: size}, size == 0
	}, Totals{ResidentBytes: 10}, wake)
	if got != (Verdict{Resident, 13, 10}) || len(wake) != 0 {
		t.Errorf("got %+v", got)
	}
}
