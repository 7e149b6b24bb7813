package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/value"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func init() { register(newRunCommand) }

func newRunCommand(a *app) *cobra.Command {
	var cells cellFlags
	var realm realmFlags
	feed := feeder{framePrinter: framePrinter{app: a}}
	cmd := &cobra.Command{
		Use:   "run [FILE... | -e CODE... | -]",
		Short: "Run cells, in order, in one confined realm",
		Example: `  supervisor run -e 'ctx.done(1 + 2)'
  supervisor run --input orders.json --time 5s report.ts`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && len(cells.inline) == 0 {
				if isTerminal(a.stdin) || realm.input == "-" {
					return errors.New("there is nothing to run: give files, -e CODE, or - for stdin")
				}
				args = []string{"-"}
			}
			if realm.input == "-" && slices.Contains(args, "-") {
				return errors.New("stdin (-) can be a cell or the input, not both")
			}
			sources, err := cells.read(a, args, 0)
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			options, release, err := realm.options(ctx, a)
			if err != nil {
				return err
			}
			defer release()
			options.OnPrint = feed.onPrint()

			sup, err := a.open(ctx)
			if err != nil {
				return err
			}
			defer sup.Close()
			run, err := sup.Start(ctx, options)
			if err != nil {
				return err
			}
			defer feed.close(run)
			return feed.cells(ctx, run, sources)
		},
	}
	cells.add(cmd.Flags())
	feed.add(cmd.Flags())
	realm.add(cmd.Flags())
	return cmd
}

// feeder gives a run its cells, and shows their frames.
type feeder struct {
	framePrinter
	keepGoing, stats bool
}

func (f *feeder) add(flags *pflag.FlagSet) {
	flags.BoolVar(&f.json, "json", false, "write each frame as one line of JSON")
	flags.BoolVar(&f.keepGoing, "keep-going", false, "go on to the next cell after a failure")
	flags.BoolVar(&f.stats, "stats", false, "report the worker's CPU time and peak memory on stderr")
}

// cells returns the exit code of the last failure. A parked run takes no more cells.
func (f *feeder) cells(ctx context.Context, run *cellblock.Run, cells []cell.Cell) error {
	var last error
	for n, c := range cells {
		frame, err := run.Eval(ctx, c)
		if err == nil {
			err = f.show(c, frame)
		}
		if err != nil {
			return err
		}
		last = cmp.Or(exitFor(frame.Outcome), last)
		parked := frame.Outcome.Type == cell.Parked
		if left := len(cells) - n - 1; parked && left > 0 {
			fmt.Fprintf(f.app.stderr, "supervisor: the run is parked, so %d more of the cells did not run\n", left)
		}
		if parked || ctx.Err() != nil || frame.Outcome.Failed() && !f.keepGoing {
			break
		}
	}
	return last
}

func (f *feeder) close(run *cellblock.Run) {
	run.Close()
	usage := run.Usage()
	f.app.logger.Info().Float64("cpuMs", usage.CPUMs).Int64("peakBytes", usage.PeakBytes).Msg("run ended")
	if f.stats {
		fmt.Fprintf(f.app.stderr, "worker: %.1f ms of CPU, %s resident at the peak\n", usage.CPUMs, value.Size(usage.PeakBytes))
	}
}
