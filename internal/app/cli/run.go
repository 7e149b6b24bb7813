package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/report"
	"github.com/cellblock-run/cellblock/internal/shared/value"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func newRunCommand(a *app) *cobra.Command {
	var cells cellFlags
	var realm realmFlags
	var metadata metadataFlag
	feed := feeder{framePrinter: framePrinter{app: a}}
	cmd := &cobra.Command{
		Use:   "run [FILE... | -e CODE... | -]",
		Short: "Run cells, in order, in one confined realm",
		Example: `  supervisor run --profile standard -e 'return 1 + 2'
  supervisor run --input orders.json --time 5s report.ts
  supervisor run --id orders --flow lookup=./lookup step1.js`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && len(cells.inline) == 0 {
				if isTerminal(a.stdin) || realm.input == "-" {
					return errors.New("there is nothing to run: give files, -e CODE, or - for stdin")
				}
				args = []string{"-"}
			}
			if cmd.Flags().Changed("id") && feed.id == "" {
				return errors.New("--id is empty; give the run a name")
			}
			if metadata != nil && feed.id == "" {
				return errors.New("--meta is stored with a durable run; give --id NAME too")
			}
			if realm.input == "-" && slices.Contains(args, "-") {
				return errors.New("stdin (-) can be a cell or the input, not both")
			}
			sources, err := cells.read(a, args, 0)
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			return realm.open(ctx, a, func(sup *cellblock.Supervisor, options cellblock.RunOptions) (err error) {
				options.OnPrint = feed.onPrint()
				if feed.id != "" {
					options.ID, options.Label, options.Metadata = feed.id, remember(realm), metadata
				}

				run, err := realm.start(ctx, sup, options)
				if errors.Is(err, cellblock.ErrRunExists) {
					return fmt.Errorf("%w; go on with 'supervisor resume %s', or delete it with 'supervisor runs rm %[2]s'", err, feed.id)
				} else if err != nil {
					return a.blameHost(err)
				}
				defer feed.close(run)
				feed.files = &realm.files
				return a.blameHost(feed.saveFiles(run, feed.cells(ctx, followingRun{run, realm.flows}, sources)))
			})
		},
	}
	cells.add(cmd.Flags())
	feed.add(cmd.Flags())
	realm.add(cmd.Flags())
	cmd.Flags().StringVar(&feed.id, "id", "", "make the run durable under this `name`, for 'supervisor resume'")
	metadata.add(cmd.Flags(), "store `KEY=VALUE` with the durable run")
	return cmd
}

// feeder gives a run its cells, and shows their frames.
type feeder struct {
	framePrinter
	files            *fileFlags
	keepGoing, stats bool
	id               string // of a durable run
	last             error  // the exit code of the last failure
}

func (f *feeder) add(flags *pflag.FlagSet) {
	flags.BoolVar(&f.json, "json", false, "write each frame as one line of JSON")
	flags.BoolVar(&f.keepGoing, "keep-going", false, "go on to the next cell after a failure")
	flags.BoolVar(&f.stats, "stats", false, "report each call, and the worker's CPU time and peak memory, on stderr")
}

// cells returns the exit code of the last failure. A parked run takes no more cells.
func (f *feeder) cells(ctx context.Context, run followingRun, cells []cell.Cell) error {
	for n, c := range cells {
		frame, err := run.Eval(ctx, c)
		if err != nil {
			return err
		}
		if more, err := f.report(ctx, c, frame, len(cells)-n-1); !more {
			return err
		}
	}
	return f.last
}

// report shows a frame, and says whether the cells that are left should run.
// If not, err is the command's.
func (f *feeder) report(ctx context.Context, c cell.Cell, frame cell.Frame, left int) (more bool, err error) {
	f.files.note(frame.Files)
	if err := f.show(c, frame); err != nil {
		return false, err
	}
	if f.stats && !f.json {
		for _, call := range frame.Trace {
			fmt.Fprintf(f.app.stderr, "call %d: %s: %s\n", call.Index, report.Line(call.Flow), describeTrace(call))
		}
	}
	o := frame.Outcome
	f.last = cmp.Or(exitFor(o), f.last)
	if o.Type == cell.Parked && left > 0 {
		fmt.Fprintf(f.app.stderr, "supervisor: the run is parked, so %d more of the cells did not run\n", left)
	}
	if o.Type == cell.Parked && f.id != "" && !f.json {
		next := "FILE (or -e CODE)"
		if o.Call != nil {
			next = "--approve (or --deny) --key " + o.Call.Key
		}
		fmt.Fprintf(f.app.stderr, "To go on: supervisor resume %s %s\n", f.id, next)
	}
	return o.Type != cell.Parked && ctx.Err() == nil && (f.keepGoing || !o.Failed()), f.last
}

// saveFiles comes after the last frame, however that ended. It returns the command's error.
func (f *feeder) saveFiles(run *cellblock.Run, ended error) error {
	if n := len(f.files.unsaved); n > 0 && f.files.out == "" && !f.json && f.id == "" {
		fmt.Fprintf(f.app.stderr, "supervisor: the run wrote files (%d), which only --out DIR would keep\n", n)
	}
	return cmp.Or(f.files.save(run), ended)
}

func (f *feeder) close(run *cellblock.Run) {
	run.Close()
	usage := run.Usage()
	f.app.logger.Info().Float64("cpuMs", usage.CPUMs).Int64("peakBytes", usage.PeakBytes).Msg("run ended")
	if f.stats {
		fmt.Fprintf(f.app.stderr, "worker: %.1f ms of CPU, %s resident at the peak\n", usage.CPUMs, value.Size(usage.PeakBytes))
	}
}
