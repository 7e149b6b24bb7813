package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/cellblock-run/cellblock/internal/app/config"
	"github.com/cellblock-run/cellblock/internal/host/run"
	"github.com/spf13/cobra"
)

func (c *runsCommand) newForkCommand() *cobra.Command {
	var seed uint64
	var configPath string
	cmd := &cobra.Command{
		Use: "fork NAME NEW", Short: "Make a new run with the realm and files of another", Args: cobra.ExactArgs(2),
		Long: `Make the run NEW from NAME as it stands. No call is sent again. The fork has its own call keys
and fresh randomness, and outlives its parent. Go on with it by 'supervisor resume NEW'.`,
		Example: "  supervisor runs fork orders try-1 --meta plan=a\n  supervisor resume try-1 -e 'return rows.length'",
	}
	cmd.RunE = c.with(func(ctx context.Context, runs *run.Runner, args []string) (err error) {
		o := run.Options{ID: args[1], Metadata: c.metadata}
		if cmd.Flags().Changed("seed") {
			o.Seed = &seed
		}
		if c.metadata != nil {
			if o.Secrets, err = secretsOf(ctx, runs, args[0], configPath); err != nil {
				return err
			}
		}
		fork, err := runs.Fork(ctx, args[0], o)
		switch {
		case errors.Is(err, run.ErrUnfinished):
			return fmt.Errorf("%w; 'supervisor resume %s' finishes it", err, args[0])
		case err != nil:
			return err
		case c.json:
			return writeJSON(c.app.stdout, fork)
		}
		_, err = fmt.Fprintln(c.app.stdout, "forked", args[0], "as", fork.ID)
		return err
	})
	c.metadata.add(cmd.Flags(), "add `KEY=VALUE` to the metadata that the fork has from its parent")
	cmd.Flags().Uint64Var(&seed, "seed", 0, "the fork's seed `N`, if its parent has one (default: drawn at random)")
	cmd.Flags().StringVar(&configPath, "config", "", "the `file` whose secrets are kept out of --meta (default: the run's own)")
	return cmd
}

// secretsOf reads them from a config file, which by default is the one that the run began with.
func secretsOf(ctx context.Context, runs *run.Runner, id, path string) ([]string, error) {
	if path == "" {
		info, err := runs.Info(ctx, id)
		if path = recall(info.Label).Config; err != nil || path == "" {
			return nil, err
		}
	}
	file, err := config.Load(path)
	if err != nil {
		return nil, fmt.Errorf("the secrets to keep out of --meta can't be read: %w; give --config to use another file", err)
	}
	return file.Secrets(), nil
}
