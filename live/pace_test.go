package live

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestPacingKeepsEveryWindowInsideTheShare(t *testing.T) {
	const longest = 400 * time.Millisecond
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		b := Budgets{CPUShare: 0.05 + 0.9*random.Float64(), Window: 20 * time.Second}
		var p pacer
		var cpu, most time.Duration
		now, m := time.Now(), meter{window: b.Window}
		p.start(b, now, cpu)
		for range 2000 {
			timer := random.IntN(2) == 0
			wait, forTimers := p.charge(now, cpu, false)
			if timer {
				wait = max(wait, forTimers)
			}
			now = now.Add(wait)
			p.charge(now, cpu, false)
			m.used(now, cpu)
			cost := time.Duration(random.Int64N(int64(longest)))
			now, cpu = now.Add(cost), cpu+cost
			p.charge(now, cpu, timer)
			most = max(most, m.used(now, cpu))
		}
		if share := time.Duration(b.CPUShare * float64(b.Window)); most > share+longest || most < share/2 {
			t.Errorf("seed %d: the busiest window used %v of %v", seed, most, share)
		}
	}
}

func TestBusyTimersAndInputAreSlowedAndLive(t *testing.T) {
	// The test goes on until the component has used three windows' worth.
	b := Budgets{Boot: roomy.Boot, Entry: roomy.Entry, CPUShare: 0.3, Window: time.Second}
	c := mounted(t, Options{Budgets: b, Source: onClick(`
		const work = () => { for (const end = performance.now() + 10; performance.now() < end; ); };
		work();
		window.ticking ??= setInterval(work, 16);`)})
	began, before := time.Now(), c.worker.CPUTime()
	for c.worker.CPUTime()-before < 900*time.Millisecond {
		do(t, c, "button", click)
	}
	if took := time.Since(began); took < 2*time.Second {
		t.Errorf("900 ms of CPU were allowed in %v", took)
	}
}
