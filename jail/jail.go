// Package jail runs any program with the system's programs and libraries read-only, a
// private /tmp, the paths and hosts that its Policy grants, and nothing else.
//
//	result, err := jail.Run(ctx, jail.Policy{ReadWrite: []string{dir}},
//		jail.Command{Argv: []string{"python3", "main.py"}, Dir: dir, Stdout: os.Stdout})
//
// Run makes a jail for one program. Open makes one that lasts, for many.
//
// A jail is one wall, the kernel's: a bug in any system call that ordinary programs need
// can defeat it. The programs of one jail are not kept from each other. Memory and CPU
// are sampled. docs/jails.md has the details.
//
// A jail's first process is the importing program's own executable, which this
// package takes over before that program's code runs. No other binary is needed.
package jail

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/jail/egress"
	"github.com/cellblock-run/cellblock/internal/host/jail/meter"
	"github.com/cellblock-run/cellblock/internal/host/jail/pid1"
	"github.com/cellblock-run/cellblock/internal/host/jail/setup"
	"github.com/cellblock-run/cellblock/watchdog"
)

// The errors that this package's own wrap.
var (
	// ErrUnavailable: this host can't confine a program. The message gives the remedy.
	ErrUnavailable = setup.ErrUnavailable
	// ErrPolicy: a path, host or limit is wrong.
	ErrPolicy = setup.ErrPolicy
	// ErrCommand: a Command is malformed, or its directory can't be entered.
	ErrCommand = errors.New("bad command")
	// ErrNotFound and ErrNotExecutable are a shell's 127 and 126.
	ErrNotFound      = errors.New("program not found in the jail")
	ErrNotExecutable = errors.New("program can't be run")
	// ErrFull: the jail has as many processes as it may.
	ErrFull = errors.New("the jail has as many processes as it may")
	// ErrTooLarge and ErrNotRegular: a file was refused whole.
	ErrTooLarge   = errors.New("file is too large")
	ErrNotRegular = errors.New("not a regular file")
	// ErrClosed: the jail has ended. Jail.Outcome says why.
	ErrClosed = errors.New("the jail has ended")
)

// proxyPort is where a jail with allowed hosts finds its proxy.
const proxyPort = 3128

// Jail is a jail that lasts until Close, or until it passes a limit. Its methods are safe for concurrent use.
type Jail struct {
	built    *setup.Jail
	inForce  InForce
	proxy    *egress.Proxy // nil without allowed hosts
	proxyEnv []string
	meter    *meter.Meter
	began    time.Time
	output   atomic.Int64  // bytes that programs have written
	wake     chan struct{} // tells the watchdog that there is something to watch
	done     chan struct{}

	mu        sync.Mutex
	outcome   Outcome // the first cause of its end
	over      bool    // no answer will come
	lastID    uint64
	calls     map[uint64]chan pid1.Message
	processes map[uint64]*Process // those that run
	used      Usage               // by those that have ended; WallMs is set at the jail's end
}

// Run runs one program in a jail of its own. What the program leaves running is killed
// when it ends. If ctx ends first, the outcome is Killed. An error means that it never ran.
func Run(ctx context.Context, policy Policy, c Command) (Result, error) {
	if err := c.check(); err != nil {
		return Result{}, err
	}
	j, err := Open(ctx, policy)
	if err != nil {
		return Result{}, err
	}
	defer j.Close()
	p, err := j.Start(ctx, c)
	if outcome := j.Outcome(); errors.Is(err, ErrClosed) && outcome.Reason != KilledCrash {
		return Result{Outcome: outcome, Usage: j.Usage()}, nil
	} else if err != nil {
		return Result{}, err
	}
	select {
	case <-p.exited:
	case <-ctx.Done():
	}
	j.Close()
	// A writer may be slow for as long as it likes, unless the caller has given up.
	patient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, cancel) })()
	if _, err := p.Wait(patient); err != nil {
		p.abandon()
	}
	result, whole := p.result(), j.Usage()
	result.Usage.CPUMs, result.Usage.PeakBytes = max(result.Usage.CPUMs, whole.CPUMs), whole.PeakBytes
	return result, nil
}

// Open makes a jail, checks it from outside, and starts no program. The context bounds
// only that. The caller must call Close.
func Open(ctx context.Context, policy Policy) (*Jail, error) {
	limits, err := policy.Limits.resolve()
	if err != nil {
		return nil, err
	}
	rules, err := egress.Parse(policy.AllowHosts)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrPolicy, err)
	}
	plan := setup.Plan{ReadOnly: policy.ReadOnly, ReadWrite: policy.ReadWrite, Within: policy.Within, TmpBytes: limits.TmpBytes, Threads: int(limits.Procs)}
	if len(policy.AllowHosts) > 0 {
		plan.ProxyPort = proxyPort
	}
	built, err := setup.Start(ctx, plan)
	if err != nil {
		return nil, err
	}
	j := &Jail{
		built: built, began: time.Now(),
		wake: make(chan struct{}, 1), done: make(chan struct{}), calls: map[uint64]chan pid1.Message{}, processes: map[uint64]*Process{},
		inForce: InForce{
			ReadOnly: built.ReadOnly, ReadWrite: built.ReadWrite, AllowHosts: rules.Hosts(), Limits: limits, UID: built.UID, GID: built.GID,
			Layers: []string{"userns", "mountns", "pidns", "netns", "ipcns", "utsns", "cgroupns", "no_capabilities", "no_new_privs", "rlimits", "seccomp"},
		},
	}
	j.meter = meter.New(meter.Jail{
		Proc: built.Proc, Scratch: built.Scratch, Segments: built.Segments, Diag: built.Diag, Notices: built.Notices,
		Ceiling: limits.MemoryBytes, Sharing: j.sharing,
	})
	if built.Landlock > 0 {
		j.inForce.Layers = append(j.inForce.Layers, "landlock")
	}
	if built.Listener != nil {
		var listener net.Listener
		if listener, err = net.FileListener(built.Listener); err == nil {
			j.proxy, j.proxyEnv = egress.Serve(listener, rules), rules.Env("127.0.0.1:"+strconv.Itoa(proxyPort))
		}
	}
	go j.attend()
	if err != nil {
		j.Close()
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return j, nil
}

// attend is a jail's whole life: listen to init, reap it, and only then say that it is over.
func (j *Jail) attend() {
	ctx, stop := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { j.watch(ctx) })
	watching.Go(func() { j.meter.Listen(ctx) })
	for {
		m, err := j.built.Conn.Receive()
		if err != nil {
			break
		}
		j.dispatch(m)
	}
	j.end(killed(KilledCrash, "the jail's first process was ended from outside"))
	// The kernel lets a first process be reaped only once all the others are gone.
	j.built.Init.Reap()
	stop()
	watching.Wait()
	j.meter.Stop()
	if j.proxy != nil {
		j.proxy.Close()
	}
	j.built.CloseFiles()

	j.mu.Lock()
	j.over, j.used.WallMs = true, milliseconds(time.Since(j.began))
	outcome, running := j.outcome, j.processes
	for _, call := range j.calls {
		close(call)
	}
	j.calls, j.processes = nil, nil
	j.mu.Unlock()
	for _, p := range running {
		p.finish(outcome, Usage{})
	}
	close(j.done)
}

func (j *Jail) watch(ctx context.Context) {
	limits := j.inForce.Limits
	if limits.Time > 0 {
		lifetime := time.AfterFunc(limits.Time, func() { j.end(killed(KilledDeadline, "the jail reached its time limit of %v", limits.Time)) })
		defer lifetime.Stop()
	}
	switch v := watchdog.WatchTree(ctx, j.meter.Sample, watchdog.Totals{CPU: limits.CPU, ResidentBytes: limits.MemoryBytes}, j.wake); v.Cause {
	case watchdog.Resident:
		j.end(killed(KilledMemory, "the jail held %d bytes of memory, past its limit of %d", v.Got, v.Limit))
	case watchdog.BusyCPU:
		j.end(killed(KilledCPU, "the jail used %v of CPU, past its limit of %v", time.Duration(v.Got), limits.CPU))
	}
}

// sharing does not wait long for init, which a program may be starving. Without an answer, no memory is shared.
func (j *Jail) sharing(pairs []uint64) []uint64 {
	answers, err := j.ask(pid1.Message{Op: pid1.Compare, Nums: pairs}, nil)
	if err != nil {
		return nil
	}
	select {
	case answer := <-answers:
		return answer.Nums[min(1, len(answer.Nums)):]
	case <-time.After(50 * time.Millisecond):
		return nil
	}
}

// end kills everything. The first cause stands.
func (j *Jail) end(cause Outcome) {
	j.mu.Lock()
	first := j.outcome.Type == ""
	if first {
		j.outcome = cause
	}
	j.mu.Unlock()
	if first {
		// What dies with init is charged to nobody, so this is the last word on it.
		if cause.Reason != KilledMemory {
			j.meter.Sample()
		}
		j.built.Init.Kill()
		j.meter.Stop()
	}
}

func (j *Jail) dispatch(m pid1.Message) {
	j.mu.Lock()
	call, p := j.calls[m.ID], j.processes[m.ID]
	used := Usage{CPUMs: milliseconds(time.Duration(m.Num(1))), PeakBytes: int64(m.Num(2))}
	switch {
	case m.Op == pid1.Answer && call != nil:
		delete(j.calls, m.ID)
		call <- m
	case m.Op == pid1.Exited && p != nil:
		delete(j.processes, m.ID)
		j.used.CPUMs, j.used.PeakBytes = j.used.CPUMs+used.CPUMs, max(j.used.PeakBytes, used.PeakBytes)
		defer p.exit(m.Num(0), used)
	default:
		m.CloseFDs()
	}
	j.mu.Unlock()
}

// ask sends init a request, and returns where its answer will come. For a Start, p is the process to be.
func (j *Jail) ask(m pid1.Message, p *Process) (<-chan pid1.Message, error) {
	answer := make(chan pid1.Message, 1)
	j.mu.Lock()
	if j.outcome.Type != "" {
		j.mu.Unlock()
		return nil, ErrClosed
	}
	j.lastID++
	m.ID, j.calls[j.lastID] = j.lastID, answer
	if p != nil {
		p.id, j.processes[m.ID] = m.ID, p
	}
	j.mu.Unlock()
	err := j.built.Conn.Send(m)
	if err != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		delete(j.calls, m.ID)
		if j.outcome.Type != "" {
			err = ErrClosed
		}
	}
	return answer, err
}

// call is a request and its answer. If init refuses, the error is a syscall.Errno.
func (j *Jail) call(ctx context.Context, m pid1.Message, p *Process) (pid1.Message, error) {
	if err := ctx.Err(); err != nil {
		return pid1.Message{}, err
	}
	answer, err := j.ask(m, p)
	if err != nil {
		return pid1.Message{}, err
	}
	select {
	case m, ok := <-answer:
		if !ok {
			return m, ErrClosed
		}
		_, err := setup.Failure(m)
		return m, err
	case <-ctx.Done():
		go func() { (<-answer).CloseFDs() }()
		return pid1.Message{}, ctx.Err()
	}
}

// InForce returns the policy as it was checked.
func (j *Jail) InForce() InForce {
	f := j.inForce
	f.ReadOnly, f.ReadWrite = append([]string{}, f.ReadOnly...), append([]string{}, f.ReadWrite...)
	f.AllowHosts, f.Layers = append([]string{}, f.AllowHosts...), slices.Clone(f.Layers)
	return f
}

// Refused returns what the proxy has refused so far.
func (j *Jail) Refused() []Refusal {
	if j.proxy == nil {
		return nil
	}
	return j.proxy.Refused()
}

// Usage returns what the whole jail has used so far, or in all.
func (j *Jail) Usage() Usage {
	totals, _ := j.meter.Sample()
	peak := j.meter.Peak()
	j.mu.Lock()
	defer j.mu.Unlock()
	used := Usage{j.used.WallMs, max(j.used.CPUMs, milliseconds(totals.CPU)), max(j.used.PeakBytes, peak)}
	if !j.over {
		used.WallMs = milliseconds(time.Since(j.began))
	}
	return used
}

// Done is closed once the jail has ended, and none of its processes is left.
func (j *Jail) Done() <-chan struct{} { return j.done }

// Outcome says why the jail ended. It is the zero value until the jail begins to end.
func (j *Jail) Outcome() Outcome {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.outcome
}

// Close kills all that is in the jail, and waits for that. What its programs wrote is
// still delivered, as their Wait shows. It may be called again.
func (j *Jail) Close() {
	j.end(killed(KilledCancelled, "the jail was closed"))
	<-j.done
}
