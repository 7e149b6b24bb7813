package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/jail/view"
	"github.com/cellblock-run/cellblock/jail"
)

// confine has the program run only in jails of that policy. It makes one now, so that a
// host or a policy that won't do is known before any call, and to learn what such a jail sees.
func (p *program) confine(ctx context.Context, policy jail.Policy) error {
	// A call has its own bounds, and a server lasts as long as it is wanted.
	limits := &policy.Limits
	limits.Time, limits.OutputBytes = cmp.Or(limits.Time, -1), cmp.Or(limits.OutputBytes, -1)
	trial := policy
	trial.Limits.Time = -1
	j, err := jail.Open(ctx, trial)
	if err != nil {
		return err
	}
	defer j.Close()
	inForce := j.InForce()
	policy.ReadOnly, policy.ReadWrite, policy.AllowHosts = inForce.ReadOnly, inForce.ReadWrite, inForce.AllowHosts
	p.jail, p.dir = &policy, view.Dir(j, p.dir)
	if view.Has(ctx, j, p.path) {
		return nil
	}
	if name := p.argv[0]; !strings.Contains(name, "/") {
		// The host's PATH often leads to a version manager's shim, which is no use alone.
		if own := view.Find(ctx, j, name, p.env); own != "" {
			p.path = own
			return nil
		}
	}
	if linksThrough(p.path, policy.ReadWrite) {
		return fmt.Errorf("can't run %q: a link that the jail may rewrite leads out of the jail; grant its target", p.argv[0])
	}
	if p.path, err = view.Resolve(p.path); err == nil && !view.Has(ctx, j, p.path) {
		policy.ReadOnly = append(policy.ReadOnly, p.path)
	}
	return err
}

// linksThrough reports whether resolving an absolute path reads a link in one of the folders.
func linksThrough(path string, folders []string) bool {
	const maxLinks = 40
	at, rest := "/", strings.Split(path, "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(at, rest[0])
		target, err := os.Readlink(next)
		if rest = rest[1:]; err != nil {
			at = next
			continue
		}
		if links++; links > maxLinks || view.Within(next, folders...) {
			return true
		}
		if rest = append(strings.Split(target, "/"), rest...); filepath.IsAbs(target) {
			at = "/"
		}
	}
	return false
}

func (p *program) jailed(more []string, stdin io.Reader, stdout, stderr io.Writer) jail.Command {
	return jail.Command{
		Argv: slices.Concat([]string{p.path}, p.argv[1:]), Env: slices.Concat(p.env, more), Dir: p.dir,
		Stdin: stdin, Stdout: stdout, Stderr: stderr,
	}
}

func (p *program) jailError(err error) error {
	if errors.Is(err, jail.ErrNotFound) || errors.Is(err, syscall.ENOEXEC) {
		return fmt.Errorf("%s could not start: it must be in its jail, and so must the interpreter on its #! line, which may have no BOM or CRLF", p.argv[0])
	}
	return fmt.Errorf("%s could not start: %w", p.argv[0], err)
}

// runJailed gives the program a new jail, so that no call finds what another left in /tmp.
func (p *program) runJailed(ctx context.Context, env []string, stdin io.Reader, stdout, stderr io.Writer) (ending, error) {
	result, err := jail.Run(ctx, *p.jail, p.jailed(env, stdin, stdout, stderr))
	if err != nil {
		return ending{}, p.jailError(err)
	}
	end := ending{cpu: time.Duration(result.Usage.CPUMs * float64(time.Millisecond))}
	if result.Outcome.ExitCode() != 0 {
		end.fault = describeOutcome(result.Outcome) + describeRefusals(result.Refused)
	}
	return end, nil
}

// serveJailed starts a server in a jail that ends with it; ctx bounds only the start.
func (m *mcpProcess) serveJailed(ctx context.Context, p *program) error {
	j, err := jail.Open(ctx, *p.jail)
	if err != nil {
		return p.jailError(err)
	}
	theirStdin, stdin := io.Pipe()
	stdout, theirStdout := io.Pipe()
	closeTheirs := func() { theirStdin.Close(); theirStdout.Close() }
	process, err := j.Start(ctx, p.jailed(nil, theirStdin, theirStdout, &m.stderr))
	if err != nil {
		j.Close()
		return p.jailError(err)
	}
	var result jail.Result
	m.stdin, m.stdout, m.refused = stdin, stdout, j.Refused
	m.terminate = func() { _ = process.Signal(syscall.SIGTERM) }
	m.kill = func() { j.Close(); closeTheirs() }
	m.status = func() string { return describeOutcome(result.Outcome) }
	go func() {
		defer close(m.exited)
		result, _ = process.Wait(context.WithoutCancel(ctx))
		m.kill()
	}()
	return nil
}

func describeOutcome(o jail.Outcome) string {
	switch o.Type {
	case jail.Exited:
		return fmt.Sprintf("ended with exit code %d", o.Code)
	case jail.Signalled:
		return "was killed by signal " + o.Signal
	case jail.Killed:
	}
	return fmt.Sprintf("was killed (%s: %s)", o.Reason, o.Message)
}

// describeRefusals is a parenthesis to go in a failure, or nothing.
func describeRefusals(refused []jail.Refusal) string {
	const shown = 4
	if len(refused) == 0 {
		return ""
	}
	var clauses []string
	for _, r := range refused[:min(len(refused), shown)] {
		clauses = append(clauses, r.String())
	}
	if len(refused) > shown {
		clauses = append(clauses, fmt.Sprintf("and %d more", len(refused)-shown))
	}
	return " (its jail refused: " + strings.Join(clauses, "; ") + ")"
}

// watchRefusals returns a function that describes what the server's jail has refused from now on.
func (m *mcpProcess) watchRefusals() func() string {
	if m == nil || m.refused == nil {
		return func() string { return "" }
	}
	before := m.refused()
	return func() string {
		now := m.refused()
		for i, earlier := range before { // the list only grows
			now[i].Count -= earlier.Count
		}
		return describeRefusals(slices.DeleteFunc(now, func(r jail.Refusal) bool { return r.Count == 0 }))
	}
}
