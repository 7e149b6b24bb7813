package watchdog

import (
	"testing"
	"time"
)

const ms = time.Millisecond

// scene is a process that behaves in one way throughout, on a clock of the test's.
type scene struct {
	compute, silence time.Duration // with no compute, it is idle
	cores            float64       // CPU time for each unit of wall time
	beats, runnable  bool
	inTransit        bool
	heldUp           bool
	status           Status
	suspended        time.Duration // how late the first look is
}

type stage struct {
	rules
	elapsed     time.Duration
	statusReads int
}

var epoch = time.Unix(1e9, 0)

func (s scene) stage() *stage {
	st := new(stage)
	st.rules = rules{looked: epoch, ceilings: Ceilings{ResidentBytes: 1000, Threads: 8, Silence: 2 * time.Second}, subject: Subject{
		CPU:    func() time.Duration { return 1 + time.Duration(s.cores*float64(st.elapsed)) },
		Status: func() Status { st.statusReads++; return s.status },
		Pulse: func() uint64 {
			if s.beats {
				return uint64(st.elapsed)
			}
			return 0
		},
		Runnable:  func() bool { return s.runnable },
		InTransit: func() bool { return s.inTransit },
		HeldUp:    func() bool { return s.heldUp },
	}}
	return st
}

// play runs the scene for a minute at most.
func (s scene) play() (Cause, *stage) {
	st, wait := s.stage(), idlePoll
	if s.compute > 0 {
		wait = st.begin(epoch, s.compute, s.silence)
	}
	for st.elapsed = s.suspended + wait; st.elapsed < time.Minute; st.elapsed += wait {
		var v Verdict
		if v, wait = st.judge(epoch.Add(st.elapsed)); v.Cause != 0 {
			return v.Cause, st
		}
	}
	return 0, st
}

func TestRules(t *testing.T) {
	const second, hour = time.Second, time.Hour
	stopped := Status{Stopped: true}
	for _, c := range []struct {
		name  string
		scene scene
		want  Cause
		at    time.Duration // no sooner, and at most 100 ms later
	}{
		{"healthy", scene{compute: hour, silence: 10 * ms, cores: 1, beats: true, runnable: true}, 0, 0},
		{"overrun", scene{compute: second, silence: 2 * second, cores: 1, beats: true, runnable: true}, Deadline, second + Grace},
		{"long overrun is not cpu", scene{compute: 30 * second, silence: second, cores: 1.05, beats: true, runnable: true}, Deadline, 30*second + Grace},
		{"asleep past its limit", scene{compute: second, silence: second, beats: true}, Deadline, second + Grace},
		{"starved gets its grace in CPU", scene{compute: second, silence: second, cores: 0.2, beats: true, runnable: true}, Deadline, 2 * second},
		{"but not for ever", scene{compute: second, silence: second, runnable: true}, Deadline, second + Grace + maxReprieve},
		{"half an answer", scene{compute: second, silence: 10 * ms, inTransit: true}, Deadline, second + Grace + maxReprieve},
		{"suspended watcher", scene{compute: second, silence: second, beats: true, suspended: 20 * second}, Deadline, 20*second + Grace},
		{"held up by its reader", scene{compute: second, silence: 10 * ms, heldUp: true}, 0, 0},
		{"spinning while held up", scene{compute: second, silence: second, cores: 1, heldUp: true}, BusyCPU, 2250 * ms},
		{"two cores", scene{compute: 4 * second, silence: second, cores: 2, beats: true, runnable: true}, BusyCPU, 3 * second},
		{"asleep without beats", scene{compute: hour, silence: second}, Silent, second},
		{"spinning without beats", scene{compute: hour, silence: second, cores: 1, runnable: true}, Silent, second + silentCPU},
		{"starved without beats", scene{compute: hour, silence: 10 * ms, cores: 0.001, runnable: true}, 0, 0},
		{"beats left unread", scene{compute: hour, silence: 10 * ms, inTransit: true}, 0, 0},
		{"stopped at work", scene{compute: hour, silence: second, status: stopped, inTransit: true}, Silent, second},
		{"stopped while starting", scene{compute: hour, status: stopped}, Silent, 2 * second},
		{"stopped while idle", scene{status: stopped}, Silent, 2*second + 200*ms},
		{"idle", scene{cores: 0.005}, 0, 0},
		{"spinning while idle", scene{cores: 1}, IdleCPU, second},
		{"too large while idle", scene{status: Status{ResidentBytes: 1001}}, Resident, idlePoll},
		{"too many threads", scene{compute: hour, status: Status{Threads: 9}}, Threads, busyPoll},
	} {
		got, st := c.scene.play()
		if got != c.want || got != 0 && (st.elapsed < c.at || st.elapsed > c.at+100*ms) {
			t.Errorf("%s: got cause %d after %v, want %d after %v", c.name, got, st.elapsed, c.want, c.at)
		}
	}
}

func TestIdleProcessIsReadOnce(t *testing.T) {
	if _, st := (scene{}).play(); st.statusReads != 1 {
		t.Errorf("read the status of a process that never ran %d times", st.statusReads)
	}
}

// Quick requests must not wipe out what a process burns between them.
func TestIdleDebtOutlastsRequests(t *testing.T) {
	for pause, want := range map[time.Duration]Cause{50 * ms: 0, 500 * ms: IdleCPU} {
		st := scene{cores: 1}.stage()
		var v Verdict
		for i := 0; i < 100 && v.Cause == 0; i++ {
			st.begin(epoch.Add(st.elapsed), time.Second, time.Second)
			st.end()
			st.elapsed += pause
			v, _ = st.judge(epoch.Add(st.elapsed))
		}
		if v.Cause != want {
			t.Errorf("burning %v after each request: got cause %d, want %d", pause, v.Cause, want)
		}
	}
}
