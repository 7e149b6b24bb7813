package watchdog

import "time"

const (
	idlePoll  = 250 * time.Millisecond
	busyPoll  = 50 * time.Millisecond
	closePoll = 10 * time.Millisecond // while a verdict is near

	// A starved process gets its Grace in CPU time, but waits no longer than
	// maxReprieve for it.
	graceCPU    = Grace * 4 / 5
	maxReprieve = 2 * time.Second

	// A quiet process is silent once it has slept through this many looks in a
	// row, or has had this much CPU, without a heartbeat.
	silentLooks = 10
	silentCPU   = 250 * time.Millisecond

	// Between requests a process may collect garbage. That runs up a debt, of
	// which each request, and a hundredth of the passing time, pay some off.
	maxIdleDebt   = time.Second
	requestCredit = 100 * time.Millisecond
	idleShare     = 100
)

// rules holds the judgement, apart from timers and locks.
type rules struct {
	subject  Subject
	ceilings Ceilings

	looked    time.Time
	status    Status
	statusCPU time.Duration // the CPU time when status was read
	stoppedAt time.Time

	idleDebt time.Duration
	idleMark time.Duration // the CPU time up to which idleDebt is reckoned

	busy    bool
	request request
}

// A mark is a moment by the wall's clock and by the process's.
type mark struct {
	at  time.Time
	cpu time.Duration
}

type request struct {
	compute, silence time.Duration
	began            mark
	overdue          mark // when it was first seen past its limit

	pulse   uint64
	heard   time.Time
	suspect mark // when it was first seen past its silence
	asleep  int
}

func (r *rules) begin(now time.Time, compute, silence time.Duration) (wait time.Duration) {
	cpu := r.subject.CPU()
	r.idleDebt = max(0, r.idleDebt+cpu-r.idleMark-requestCredit)
	r.busy = true
	r.request = request{compute: compute, silence: silence, began: mark{now, cpu}, pulse: r.subject.Pulse(), heard: now}
	return r.request.wait(now)
}

func (r *rules) end() {
	r.busy = false
	r.idleMark = r.subject.CPU()
}

// judge returns a verdict, or else how long to wait before the next look.
func (r *rules) judge(now time.Time) (Verdict, time.Duration) {
	present := mark{now, r.subject.CPU()}
	passed := now.Sub(r.looked)
	r.looked = now
	// A process that has not run has not changed; even stopping takes CPU.
	ran := present.cpu != r.statusCPU
	if ran {
		r.status, r.statusCPU = r.subject.Status(), present.cpu
	}
	if !r.status.Stopped {
		r.stoppedAt = time.Time{}
	} else if r.stoppedAt.IsZero() {
		r.stoppedAt = now
	}
	switch c, s := r.ceilings, r.status; {
	case c.ResidentBytes > 0 && s.ResidentBytes > c.ResidentBytes:
		return Verdict{Resident, s.ResidentBytes, c.ResidentBytes}, 0
	case c.Threads > 0 && s.Threads > c.Threads:
		return Verdict{Threads, s.Threads, c.Threads}, 0
	case r.busy:
		return r.judgeBusy(present), r.request.wait(now)
	case ran:
		return r.judgeIdle(present, passed), busyPoll
	}
	return r.judgeIdle(present, passed), idlePoll
}

func (r *rules) judgeIdle(now mark, passed time.Duration) Verdict {
	r.idleDebt = max(0, r.idleDebt+now.cpu-r.idleMark-passed/idleShare)
	r.idleMark = now.cpu
	if r.idleDebt > maxIdleDebt {
		return timed(IdleCPU, r.idleDebt, maxIdleDebt)
	}
	return r.judgeStop(now, r.ceilings.Silence)
}

func (r *rules) judgeStop(now mark, silence time.Duration) Verdict {
	if r.status.Stopped && silence > 0 && now.at.Sub(r.stoppedAt) >= silence {
		return timed(Silent, now.at.Sub(r.stoppedAt), silence)
	}
	return Verdict{}
}

func (r *rules) judgeBusy(now mark) Verdict {
	q := &r.request
	// The margin is for the collector's threads, and lets Deadline come first.
	if used, most := now.cpu-q.began.cpu, q.compute+q.compute/4+4*Grace; used > most {
		return timed(BusyCPU, used, most)
	}
	if r.subject.HeldUp() {
		q.heard, q.overdue = now.at, mark{}
	}
	switch {
	case r.pastDeadline(now):
		return timed(Deadline, now.at.Sub(q.began.at), q.compute)
	case q.silence == 0:
		return r.judgeStop(now, r.ceilings.Silence)
	case r.silent(now):
		return timed(Silent, now.at.Sub(q.heard), q.silence)
	}
	return Verdict{}
}

// pastDeadline counts Grace from when it saw the limit pass, so that a watcher
// that was itself suspended does not kill on waking.
func (r *rules) pastDeadline(now mark) bool {
	q := &r.request
	if now.at.Sub(q.began.at) < q.compute {
		return false
	}
	if q.overdue.at.IsZero() {
		q.overdue = now
	}
	switch late := now.at.Sub(q.overdue.at); {
	case late < Grace:
		return false
	case late >= Grace+maxReprieve:
		return true
	case r.subject.InTransit():
		return false
	}
	return now.cpu-q.overdue.cpu >= graceCPU || !r.subject.Runnable()
}

func (r *rules) silent(now mark) bool {
	q := &r.request
	if pulse := r.subject.Pulse(); pulse != q.pulse {
		q.pulse, q.heard = pulse, now.at
	}
	quiet := now.at.Sub(q.heard) >= q.silence
	if quiet && r.status.Stopped {
		return true
	}
	if !quiet || r.subject.InTransit() {
		q.suspect, q.asleep = mark{}, 0
		return false
	}
	if q.suspect.at.IsZero() {
		q.suspect = now
	}
	if q.asleep++; r.subject.Runnable() {
		q.asleep = 0
	}
	return q.asleep >= silentLooks || now.cpu-q.suspect.cpu >= silentCPU
}

func (q *request) wait(now time.Time) time.Duration {
	if !q.overdue.at.IsZero() || !q.suspect.at.IsZero() {
		return closePoll
	}
	wait := busyPoll
	if left := q.compute - now.Sub(q.began.at); left > 0 {
		wait = min(wait, left)
	}
	if q.silence > 0 {
		wait = min(wait, max(q.silence/2, closePoll))
	}
	return wait
}

func timed(c Cause, got, limit time.Duration) Verdict { return Verdict{c, int64(got), int64(limit)} }
