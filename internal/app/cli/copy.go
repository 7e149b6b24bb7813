package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/cellblock-run/cellblock/internal/host/run/postgres"
	"github.com/cellblock-run/cellblock/internal/host/run/sqlite"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/spf13/cobra"
)

func (c *runsCommand) newCopyCommand() *cobra.Command {
	var to string
	cmd := &cobra.Command{
		Use: "copy [NAME...] --to URL", Short: "Copy runs from the SQLite store to PostgreSQL",
		Long: `Copy all runs, or those named, from the SQLite store in CELLBLOCK_STATE to PostgreSQL, and read
each one back. The originals stay. No run that is there is changed, so it is safe to repeat.`,
		Example: "  supervisor runs copy --to postgres://cellblock@db/cellblock",
		RunE: func(cmd *cobra.Command, names []string) error {
			to = cmp.Or(to, os.Getenv("CELLBLOCK_STORE"))
			if to == "" || c.app.store != "" || slices.ContainsFunc(names, postgres.IsURL) {
				return errors.New("give the database as --to postgres://...; the runs come from the SQLite store in CELLBLOCK_STATE")
			}
			return c.app.blameHost(c.copy(cmd.Context(), to, names))
		},
	}
	cmd.Flags().StringVar(&to, "to", "", "postgres:// `URL` of the database (default: CELLBLOCK_STORE)")
	return cmd
}

// copied is what became of one run.
type copied struct {
	ID string `json:"id"`
	// Result is "copied", "present" or "failed".
	Result string `json:"result"`
	Error  string `json:"error,omitempty"`
}

func (c *runsCommand) copy(ctx context.Context, url string, names []string) error {
	to, err := postgres.Open(url, postgres.Options{})
	if err != nil {
		return err
	}
	defer to.Close()
	from, err := sqlite.Open("", false)
	if errors.Is(err, store.ErrNotFound) {
		dir, _ := sqlite.Dir("")
		return fmt.Errorf("there is no SQLite store in %s; set CELLBLOCK_STATE to its directory", dir)
	} else if err != nil {
		return err
	}
	defer from.Close()
	copier, err := store.NewCopier(from, to)
	if err != nil {
		return err
	}
	if names, err = oldestFirst(ctx, from, names); err != nil {
		return err
	}
	// What is wrong with the database is said once, and not for each run.
	if _, err := to.Find(ctx, ""); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	failures, exit := 0, exitUsage
	for _, id := range names {
		fresh, err := copier.Copy(ctx, id)
		if errors.Is(err, store.ErrAway) || err != nil && ctx.Err() != nil {
			return err
		} else if errors.Is(err, store.ErrStore) {
			exit = exitSandbox
		}
		outcome := copied{ID: id, Result: "present"}
		if err != nil {
			outcome.Result, outcome.Error = "failed", err.Error()
			failures++
		} else if fresh {
			outcome.Result = "copied"
		}
		if err := c.reportCopy(outcome); err != nil {
			return err
		}
	}
	if failures > 0 {
		fmt.Fprintf(c.app.stderr, "supervisor: %d of %d runs were not copied\n", failures, len(names))
		return exit
	}
	return nil
}

// oldestFirst puts each parent before its forks. No names means all.
func oldestFirst(ctx context.Context, from *store.Store, names []string) (ids []string, err error) {
	runs, err := from.List(ctx, "")
	all := len(names) == 0
	for _, run := range runs {
		if all || slices.Contains(names, run.ID) {
			ids, names = append(ids, run.ID), slices.DeleteFunc(names, func(name string) bool { return name == run.ID })
		}
	}
	return append(ids, names...), err
}

func (c *runsCommand) reportCopy(outcome copied) (err error) {
	switch {
	case c.json:
		return writeJSON(c.app.stdout, outcome)
	case outcome.Error != "":
		fmt.Fprintln(c.app.stderr, "supervisor:", outcome.Error)
	default:
		_, err = fmt.Fprintln(c.app.stdout, strings.Replace(outcome.Result, "present", "already there:", 1), outcome.ID)
	}
	return err
}
