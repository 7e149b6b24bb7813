package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cellblock-run/cellblock/internal/host/jail/view"
	"github.com/cellblock-run/cellblock/jail"
)

// The codes of exec's own, as env and timeout have them. Any lower one is the program's.
const (
	exitNoJail        exitCode = 125
	exitNotExecutable exitCode = 126
	exitNotFound      exitCode = 127
)

func newExecCommand(a *app) *cobra.Command {
	var f execFlags
	cmd := &cobra.Command{
		Use:   "exec [flags] -- PROGRAM [ARG...]",
		Short: "Run any program in a jail",
		Long: `Run a program that sees the system's programs and libraries read-only, a private
/tmp and the granted paths. It has no other file, no inherited variable, and no
network but the allowed hosts. No shell reads its arguments.

The exit code is the program's, or 128 plus a signal. It is 124 for a limit,
125 if the jail could not be made or a flag is wrong, 126 if the program can't
be run, and 127 if it is not in the jail.`,
		Example: `  supervisor exec --rw . --env PATH=/usr/bin:/bin -- make test
  supervisor exec --allow-host example.com --time 30s -- curl -s https://example.com/`,
		Annotations: map[string]string{ownSignals: ""},
		RunE: func(cmd *cobra.Command, argv []string) error {
			streams := newExecStreams(a, f.asJSON)
			result, err := a.execute(cmd.Context(), &f, argv, streams)
			if err != nil {
				return streams.fail(err)
			}
			return streams.finish(result)
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return newExecStreams(a, f.asJSON).fail(fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath()))
	})
	cmd.Flags().SetInterspersed(false) // what follows the program is its own
	f.add(cmd.Flags())
	return cmd
}

func (a *app) execute(ctx context.Context, f *execFlags, argv []string, streams *execStreams) (jail.Result, error) {
	if len(argv) == 0 {
		return jail.Result{}, errors.New("exec needs a program, as in: supervisor exec -- ls /")
	}
	env, err := f.environment()
	if err != nil {
		return jail.Result{}, err
	}
	signals := catchSignals()
	j, err := jail.Open(ctx, f.policy)
	if err != nil {
		return jail.Result{}, err
	}
	defer j.Close()
	if err := requireLayers(j.InForce(), a.require); err != nil {
		return jail.Result{}, err
	}
	c := jail.Command{Argv: argv, Env: env}
	if c.Dir, err = f.dir(j); err != nil {
		return jail.Result{}, err
	}
	streams.attach(&c)
	caught := signals()
	p, err := j.Start(ctx, c)
	if errors.Is(err, jail.ErrClosed) { // by a limit that left it no time
		return jail.Result{Outcome: j.Outcome(), Usage: j.Usage()}, nil
	} else if err != nil {
		return jail.Result{}, fmt.Errorf("%w%s", err, startAdvice(ctx, j, c, err))
	}
	result := forwardSignals(ctx, p, caught)
	j.Close()
	whole := j.Usage() // with what the program left running
	result.Usage.CPUMs, result.Usage.PeakBytes, result.Refused = max(result.Usage.CPUMs, whole.CPUMs), whole.PeakBytes, j.Refused()
	return result, nil
}

func requireLayers(inForce jail.InForce, required []string) error {
	have := inForce.Layers
	if inForce.UID != 0 {
		have = append(have, "nonroot")
	}
	for _, layer := range required {
		if !slices.Contains(have, layer) {
			return fmt.Errorf("%w: --require names %q, and a jail here has only %s", jail.ErrUnavailable, layer, strings.Join(have, ", "))
		}
	}
	return nil
}

// startAdvice says what to do about a program that did not start, if that can be told.
func startAdvice(ctx context.Context, j *jail.Jail, c jail.Command, err error) string {
	switch {
	case errors.Is(err, jail.ErrCommand) && errors.Is(err, syscall.ENOENT):
		return "; grant it with --ro or --rw"
	case errors.Is(err, syscall.ENOEXEC):
		return "; a script's first line must be #! and its interpreter, with no BOM"
	case !errors.Is(err, jail.ErrNotFound):
		return ""
	}
	name := c.Argv[0]
	bare, inJail := !strings.Contains(name, "/"), name
	if !filepath.IsAbs(name) {
		inJail = filepath.Join(c.Dir, name)
	}
	if bare && view.Find(ctx, j, name, c.Env) != "" || !bare && view.Has(ctx, j, inJail) {
		return "; the file is there, but not its interpreter: grant that with --ro, and see that the #! line has no CRLF"
	}
	onHost, err := findOnHost(name)
	switch {
	case err == nil && view.Has(ctx, j, onHost):
		return "; run it as " + onHost
	case err == nil:
		return fmt.Sprintf("; on the host it is %s: grant it with --ro %s, and run it by that path", onHost, filepath.Dir(onHost))
	case strings.Contains(name, " "):
		return "; no shell reads it, so each argument must stand apart"
	}
	if _, err := os.Stat(name); err == nil && bare {
		return "; write ./" + name
	}
	return ""
}

// findOnHost follows links, but keeps the name of one to a file beside it, by which such a program knows its job.
func findOnHost(name string) (string, error) {
	found, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	target, err := view.Resolve(found)
	if folder, _ := view.Resolve(filepath.Dir(found)); folder == filepath.Dir(target) {
		return filepath.Join(folder, filepath.Base(found)), err
	}
	return target, err
}
