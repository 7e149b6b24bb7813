package jails

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/cellblock-run/cellblock/internal/app/server/refusal"
	"github.com/cellblock-run/cellblock/internal/host/run/journal"
	"github.com/cellblock-run/cellblock/jail"
)

// maxEndedProcesses bounds those of a jail's that stay to be read.
const maxEndedProcesses = 256

// Start starts a program, unless the request is a repeat.
func (j *Jail) Start(ctx context.Context, key journal.Request, asked ProcessRequest) (p *Process, repeat bool, err error) {
	id, repeat, err := j.starts.once(ctx, key, func() (string, error) {
		// A start that was given up half way might run all the same, and again at the repeat.
		if p, err = j.start(context.WithoutCancel(ctx), asked); err != nil {
			return "", err
		}
		return p.id, nil
	})
	switch {
	case repeat:
		if p, err = j.Process(id); err != nil {
			err = refusal.New(refusal.Conflict, "This Idempotency-Key started the process %s, which is no longer kept.", id)
		}
	case err != nil && j.over():
		err = j.errEnded()
	}
	return p, repeat, err
}

func (j *Jail) start(ctx context.Context, asked ProcessRequest) (*Process, error) {
	command, err := asked.command()
	if err != nil {
		return nil, err
	}
	p := &Process{
		jail: j, id: newID(), argv: asked.Argv, started: time.Now(), keep: cmp.Or(asked.KeepBytes, defaultKeepBytes), lossless: asked.Lossless,
		input: asked.Stdin, inputBytes: int64(len(asked.Stdin)), stdinOpen: asked.OpenStdin,
	}
	p.changed.L, p.held = &p.mu, processBytes+weigh(p.argv)+p.keep
	if command.Stdout, command.Stderr = (writer{p, Stdout}), (writer{p, Stderr}); len(p.input) > 0 || p.stdinOpen {
		command.Stdin = reader{p}
	}
	if err := j.reserve(p.held + p.inputBytes); err != nil {
		return nil, err
	}
	before := j.inner.Refused()
	if p.inner, err = j.inner.Start(ctx, command); err != nil {
		p.finish(jail.Result{})
		j.mu.Lock()
		defer j.mu.Unlock()
		j.running--
		j.forget(p)
		j.waiting.Done()
		return nil, explainStart(err)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.processes[p.id] = p; j.ending {
		p.unblock()
	}
	j.metrics.Running.Inc()
	go j.await(p, before)
	return p, nil
}

// reserve makes room for a process, and has watch wait for it.
func (j *Jail) reserve(bytes int64) error {
	g, err := grantOf(j.tenant)
	if err = cmp.Or(err, j.tenant.WithinShare()); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ending {
		return errNoJail // Start words it, once the outcome is known
	} else if j.running >= g.maxProcesses {
		return refusal.New(refusal.TooManyRuns, "This jail has %d processes running already (maxProcesses).", j.running)
	} else if err := j.account.take(bytes); err != nil {
		return err
	}
	j.running++
	j.waiting.Add(1)
	return nil
}

func explainStart(err error) error {
	code := refusal.InvalidRequest
	switch {
	case errors.Is(err, jail.ErrFull):
		code = refusal.TooManyRuns
	case !errors.Is(err, jail.ErrCommand) && !errors.Is(err, jail.ErrNotFound) && !errors.Is(err, jail.ErrNotExecutable):
		// Its text has the program's name, which must stay out of the log.
		return cmp.Or(errors.Unwrap(err), err)
	}
	return refusal.New(code, "The program can't be started: %.500s.", err.Error())
}

func (j *Jail) await(p *Process, before []jail.Refusal) {
	defer j.waiting.Done()
	result, _ := p.inner.Wait(context.Background()) // its only error is the context's
	result.Outcome, result.Refused = j.explain(result.Outcome), since(before, result.Refused)
	j.count()
	j.metrics.Running.Dec()
	j.metrics.ProcessesEnded.WithLabelValues(string(result.Outcome.Type), string(result.Outcome.Reason)).Inc()
	report(j.log.Info().Str("process", p.id), result.Outcome, result.Usage).Msg("process ended")
	j.mu.Lock()
	defer j.mu.Unlock()
	j.running--
	p.finish(result)
	if j.ended = append(j.ended, p); len(j.ended) > maxEndedProcesses {
		j.forget(j.ended[0])
	}
}

// since gives the refusals that were added to before. The list only grows, and keeps its order.
func since(before, now []jail.Refusal) (added []jail.Refusal) {
	for i, r := range now {
		if i < len(before) {
			r.Count -= before[i].Count
		}
		if r.Count > 0 {
			added = append(added, r)
		}
	}
	return added
}

// Process finds one that runs, or is still kept.
func (j *Jail) Process(id string) (*Process, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.processes[id] == nil {
		return nil, refusal.New(refusal.NotFound, "The jail has no such process. It keeps the last %d that ended.", maxEndedProcesses)
	}
	return j.processes[id], nil
}

func (j *Jail) all() []*Process {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.SortedFunc(maps.Values(j.processes), func(a, b *Process) int { return a.started.Compare(b.started) })
}

// Processes lists them, oldest first.
func (j *Jail) Processes() []ProcessView {
	views := []ProcessView{}
	for _, p := range j.all() {
		views = append(views, p.View())
	}
	return views
}

// Delete kills the process, and forgets it and its output.
func (p *Process) Delete() {
	p.Kill()
	p.jail.mu.Lock()
	defer p.jail.mu.Unlock()
	p.jail.forget(p)
}

func (j *Jail) forget(p *Process) {
	delete(j.processes, p.id)
	j.ended = slices.DeleteFunc(j.ended, func(other *Process) bool { return other == p })
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hold(0)
}
