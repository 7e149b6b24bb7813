// Package cli is the supervisor command. Each command has a file.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/internal/host"
	"github.com/cellblock-run/cellblock/internal/host/jail/spawn"
	"github.com/cellblock-run/cellblock/internal/shared/version"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
)

// exitCode is an error for a command that has already said what went wrong.
type exitCode int

const (
	exitFailed  exitCode = 1 // the user's code failed
	exitUsage   exitCode = 2 // wrong usage, unreadable input or unwritable output
	exitLimit   exitCode = 3 // a limit or a kill
	exitParked  exitCode = 4
	exitSandbox exitCode = 5 // the sandbox could not be set up
)

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

// app is what every command shares.
type app struct {
	stdin          *os.File
	stdout, stderr io.Writer

	ahead    *spawn.Ahead
	worker   string
	store    string
	require  []string
	logLevel string
	logger   zerolog.Logger
	// atExit, if set, runs after the last word on stderr.
	atExit func()
}

// Main runs the command line and returns its exit code. A command's context
// ends at the first SIGINT, SIGTERM or SIGHUP, unless it is annotated ownSignals.
// ahead, unless it is nil, becomes the command's first worker.
func Main(args []string, ahead *spawn.Ahead) int {
	if ahead != nil {
		defer ahead.Close()
	}
	stdout := &output{file: os.Stdout}
	a := &app{stdin: os.Stdin, stdout: stdout, stderr: os.Stderr, ahead: ahead}
	root := &cobra.Command{
		Use:               "supervisor",
		Short:             "Run untrusted JavaScript in confined worker processes",
		Version:           version.Release,
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: a.prepare,
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.StringVar(&a.worker, "worker", "", "`path` of the cellworker (default: beside this program, then on PATH)")
	flags.StringSliceVar(&a.require, "require", nil, "optional `layers` that must be in place: landlock, userns, pidns, netns, ipcns, nonroot")
	flags.StringVar(&a.store, "store", "", "postgres:// `URL` of the database for durable runs (default: CELLBLOCK_STORE, or else SQLite)")
	flags.StringVar(&a.logLevel, "log-level", "warn", "least `level` logged to stderr: debug, info, warn, error, disabled")
	root.AddCommand(
		newDoctorCommand(a), newEvalCommand(a), newExecCommand(a), newFlowsCommand(a), newMCPCommand(a), newPolicyCommand(a),
		newPreviewCommand(a), newReplCommand(a), newResumeCommand(a), newRunCommand(a), newRunsCommand(a),
		newServeCommand(a), newSetupCommand(a), newSmokeCommand(a), newVersionCommand(a),
	)

	err := root.Execute()
	if a.atExit != nil {
		defer a.atExit()
	}
	if lost := stdout.failure(); lost != nil && !errors.Is(err, lost) {
		if _, said := errors.AsType[exitCode](err); said {
			err = nil
		}
		err = errors.Join(err, lost)
	}
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(a.stderr, "supervisor:", withoutURLs(err.Error(), args))
	switch {
	case errors.Is(err, context.Canceled):
		return int(exitLimit)
	case errors.Is(err, cellblock.ErrSandbox):
		return int(exitSandbox)
	}
	return int(exitUsage)
}

// ownSignals is the annotation of a command that handles signals itself.
const ownSignals = "ownSignals"

// ownHangUp is that of one that handles only SIGHUP itself.
const ownHangUp = "ownHangUp"

func (a *app) prepare(cmd *cobra.Command, _ []string) error {
	level, err := zerolog.ParseLevel(a.logLevel)
	if err != nil {
		return fmt.Errorf("--log-level %q: want debug, info, warn, error or disabled", a.logLevel)
	}
	a.logger = zerolog.New(a.stderr).Level(level).With().Timestamp().Logger()
	if _, own := cmd.Annotations[ownSignals]; !own {
		signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
		if _, own := cmd.Annotations[ownHangUp]; !own {
			signals = append(signals, syscall.SIGHUP)
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), signals...)
		context.AfterFunc(ctx, stop) // a second signal ends the process at once
		cmd.SetContext(ctx)
	}
	return nil
}

// options are the Supervisor's options, as far as the global flags set them.
func (a *app) options() cellblock.Options {
	return cellblock.Options{Worker: a.worker, Store: a.store, Require: a.require, Stderr: a.stderr, Logger: &a.logger}
}

func (a *app) open(ctx context.Context) (*cellblock.Supervisor, error) {
	sup, err := cellblock.Open(ctx, a.options())
	if err == nil {
		(*host.Supervisor)(sup).Workers().Launcher.Adopt(a.ahead)
	}
	return sup, err
}
