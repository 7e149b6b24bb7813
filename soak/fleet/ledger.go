package fleet

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"
)

// The ways to go wrong.
const (
	lostFrame   = "acknowledged frames lost or changed"
	doubled     = "effects that happened twice"
	wrongAnswer = "other wrong answers"
)

// ledger has all that was seen. It is also the site on which cells have their effects.
type ledger struct {
	mu      sync.Mutex
	counts  map[string]int
	wrongs  map[string]int
	effects map[string]int
	// takeOvers are in lease times, by fault.
	takeOvers map[string][]float64
}

func newLedger() *ledger {
	return &ledger{counts: map[string]int{}, wrongs: map[string]int{}, effects: map[string]int{}, takeOvers: map[string][]float64{}}
}

func (l *ledger) count(what string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.counts[what]++
}

func (l *ledger) wrong(kind, format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.wrongs[kind]++; l.wrongs[kind] <= 10 {
		fmt.Fprintf(os.Stderr, "%s: %s\n", kind, fmt.Sprintf(format, args...))
	}
}

// effect takes the name that a cell gave it, which is the same if the cell is run again.
func (l *ledger) effect(name string) {
	l.mu.Lock()
	l.effects[name]++
	l.counts["effects"]++
	times := l.effects[name]
	l.mu.Unlock()
	if times > 1 {
		l.wrong(doubled, "%s", name)
	}
}

func (l *ledger) happened(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.effects[name] > 0
}

func (l *ledger) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	l.effect(r.URL.Path[1:])
	time.Sleep(10 * time.Millisecond) // so that faults often find a call under way
}

func (l *ledger) tookOver(fault string, leases float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.takeOvers[fault] = append(l.takeOvers[fault], leases)
}

func (l *ledger) sumUp(report io.Writer, anySpeed bool) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	slow := false
	for _, fault := range slices.Sorted(maps.Keys(l.takeOvers)) {
		times := slices.Sorted(slices.Values(l.takeOvers[fault]))
		n := len(times)
		fmt.Fprintf(report, "  %6d take-overs after %s, in lease times: median %.2f, 99%% %.2f, most %.2f\n", n, fault, times[n/2], times[n*99/100], times[n-1])
		slow = slow || times[n-1] > 2
	}
	if slow && !anySpeed {
		err = errors.New("a take-over needed more than two lease times")
	}
	for _, kind := range []string{lostFrame, doubled, wrongAnswer} {
		if fmt.Fprintf(report, "  %6d %s\n", l.wrongs[kind], kind); l.wrongs[kind] > 0 {
			err = errors.Join(err, fmt.Errorf("%d %s", l.wrongs[kind], kind))
		}
	}
	return err
}
