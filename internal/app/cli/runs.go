package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/report"
	"github.com/cellblock-run/cellblock/internal/host/run"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/cellblock-run/cellblock/internal/shared/clip"
	"github.com/spf13/cobra"
)

// runsCommand reads the store directly, so that it works where no worker can start.
type runsCommand struct {
	app       *app
	json      bool
	olderThan *time.Duration
	metadata  metadataFlag
}

func newRunsCommand(a *app) *cobra.Command {
	c := &runsCommand{app: a}
	root := &cobra.Command{Use: "runs", Short: "List, show, fork and remove durable runs", Args: cobra.NoArgs, RunE: c.with(c.list)}
	root.PersistentFlags().BoolVar(&c.json, "json", false, "write one line of JSON for each run")
	rm := &cobra.Command{
		Use: "rm NAME... | --older-than AGE", Aliases: []string{"prune"}, Short: "Delete runs that no process has open",
		Example: "  supervisor runs rm orders\n  supervisor runs rm --older-than 30d", RunE: c.with(c.remove),
	}
	rm.Flags().Func("older-than", "delete every run that has not changed for this `age`, such as 12h or 30d", c.setAge)
	list := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the runs, oldest first", Args: cobra.NoArgs, RunE: c.with(c.list)}
	for _, cmd := range []*cobra.Command{root, list} {
		c.metadata.add(cmd.Flags(), "list only the runs that have `KEY=VALUE`")
	}
	root.AddCommand(list, c.newForkCommand(), c.newCopyCommand(), rm,
		&cobra.Command{Use: "show NAME", Short: "Show a run's cells, calls and outcomes", Args: cobra.ExactArgs(1), RunE: c.with(c.show)},
	)
	return root
}

func (c *runsCommand) setAge(text string) error {
	age, err := time.ParseDuration(text)
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, bad := strconv.ParseFloat(number, 64); bad == nil && days >= 0 && days <= 100_000 {
			age, err = time.Duration(days*float64(24*time.Hour)), nil
		}
	}
	if err != nil || age < 0 {
		return errors.New("want an age such as 90m, 12h or 30d")
	}
	c.olderThan = &age
	return nil
}

func (c *runsCommand) with(do func(context.Context, *run.Runner, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		where, err := run.StoreOptions{URL: c.app.store}.Complete()
		if err != nil {
			return err
		}
		runs := run.NewRunner(where)
		defer runs.Close()
		return c.app.blameHost(do(cmd.Context(), runs, args))
	}
}

// blameHost gives a failure of the store the exit code of a host that can't be set up.
func (a *app) blameHost(err error) error {
	if !errors.Is(err, store.ErrStore) {
		return err
	}
	fmt.Fprintln(a.stderr, "supervisor:", err)
	return exitSandbox
}

func (c *runsCommand) list(ctx context.Context, runs *run.Runner, _ []string) error {
	wanted, err := cell.NewMetadata(c.metadata)
	if err != nil {
		return err
	}
	all, err := runs.List(ctx, "")
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(run cell.RunInfo) bool { return !run.Metadata.Has(wanted) })
	if c.json {
		for _, run := range all {
			if err := writeJSON(c.app.stdout, run); err != nil {
				return err
			}
		}
		return nil
	}
	if len(all) == 0 && c.metadata != nil {
		fmt.Fprintln(c.app.stderr, "No durable run has that metadata.")
		return nil
	} else if len(all) == 0 {
		fmt.Fprintln(c.app.stderr, "There are no durable runs. Start one with: supervisor run --id NAME")
		return nil
	}
	table := tabwriter.NewWriter(c.app.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "NAME\tSTATE\tFRAMES\tUPDATED")
	if slices.ContainsFunc(all, func(run cell.RunInfo) bool { return run.Metadata != cell.Metadata{} }) {
		fmt.Fprint(table, "\tMETADATA")
	}
	fmt.Fprintln(table)
	for _, run := range all {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\n", run.ID, stateOf(run), run.Frames, strings.TrimSpace(run.Updated.Format(time.RFC3339)+"\t"+describeMetadata(run.Metadata)))
	}
	return table.Flush()
}

func stateOf(run cell.RunInfo) string {
	switch {
	case run.Busy && run.State == cell.RunUnfinished:
		return "running"
	case run.Busy:
		return string(run.State) + " (open)"
	}
	return string(run.State)
}

func (c *runsCommand) show(ctx context.Context, runs *run.Runner, args []string) error {
	record, err := runs.Record(ctx, args[0])
	if err != nil {
		return err
	}
	if c.json {
		return writeJSON(c.app.stdout, record)
	}
	var out strings.Builder
	run := record.Run
	fmt.Fprintf(&out, "%s: %s, started %s, updated %s, %s profile\n",
		run.ID, stateOf(run), run.Created.Format(time.RFC3339), run.Updated.Format(time.RFC3339), record.Profile)
	if of := record.ForkOf; of.Run != "" {
		fmt.Fprintf(&out, "forked from %s, before frame %d\n", of.Run, of.Frames)
	}
	if text := describeMetadata(run.Metadata); text != "" {
		fmt.Fprintln(&out, "metadata:", text)
	}
	for _, frame := range record.Frames {
		describeFrame(&out, frame, run.State == cell.RunWaitingApproval)
	}
	_, err = io.WriteString(c.app.stdout, report.Plain(out.String()))
	return err
}

func describeFrame(out io.Writer, frame cell.FrameRecord, waiting bool) {
	fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("\nframe %d %s", frame.Index, frame.Name), " "))
	quoteLines(out, "  | ", frame.Source)
	traces := map[int]cell.CallTrace{}
	for _, trace := range frame.Trace {
		traces[trace.Index] = trace
	}
	for n, call := range frame.Calls {
		input, result := brief(string(call.Input)), brief(string(call.Result))
		if waiting && frame.Outcome == nil && n == len(frame.Calls)-1 {
			input, result = string(call.Input), "awaits approval, with the key "+call.Key // whoever approves must see all of it
		}
		fmt.Fprintf(out, "  call %d: %s %s -> %s\n", call.Index, call.Flow, input, cmp.Or(result, "no result"))
		if call.Approval != nil {
			fmt.Fprintln(out, "    "+describeApproval(*call.Approval))
		}
		if trace, ok := traces[call.Index]; ok {
			fmt.Fprintln(out, "    "+describeTrace(trace))
		}
	}
	quoteLines(out, "  > ", frame.Prints)
	for _, file := range frame.Files {
		fmt.Fprintf(out, "  wrote: %s (%d bytes)\n", report.Line(file.Path), file.Bytes)
	}
	for _, warning := range frame.Warnings {
		fmt.Fprintln(out, "  warning: "+report.Line(warning))
	}
	o := frame.Outcome
	if o == nil {
		fmt.Fprintln(out, "  unfinished")
		return
	}
	words := []string{string(o.Type), cmp.Or(o.Name, string(o.Code), string(o.Reason)), brief(cmp.Or(string(o.Value), o.Last)), o.Message}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	fmt.Fprintf(out, "  %s\n%s", strings.Join(words, ": "), report.Thrown(*o, "    "))
}

func describeApproval(a cell.Approval) string {
	text := "denied"
	if a.Approve {
		text = "approved"
	}
	if a.By != "" {
		text += " by " + a.By
	}
	if a.Reason != "" {
		text += ": " + a.Reason
	}
	return report.Line(text)
}

func quoteLines(out io.Writer, margin, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(out, margin+strings.TrimRight(line, "\r\n"))
	}
}

// brief is one short line of text. --json has the whole.
func brief(text string) string {
	return report.Line(clip.Marked(text, 200, fmt.Sprintf("… (%d bytes)", len(text))))
}

func (c *runsCommand) remove(ctx context.Context, runs *run.Runner, names []string) error {
	if (len(names) == 0) == (c.olderThan == nil) {
		return errors.New("give either the names of runs, or --older-than AGE")
	}
	var removed []string
	var err error
	if c.olderThan != nil {
		removed, err = runs.Prune(ctx, "", time.Now().Add(-*c.olderThan))
	}
	for _, name := range names {
		failure := runs.Remove(ctx, name)
		if err = errors.Join(err, failure); failure == nil {
			removed = append(removed, name)
		}
	}
	for _, name := range removed {
		if c.json {
			err = errors.Join(err, writeJSON(c.app.stdout, map[string]any{"id": name, "removed": true}))
		} else {
			fmt.Fprintln(c.app.stdout, "removed", name)
		}
	}
	return err
}
