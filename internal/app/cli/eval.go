package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/cellblock-run/cellblock/internal/app/report"
	"github.com/cellblock-run/cellblock/module"
	"github.com/spf13/cobra"
)

func newEvalCommand(a *app) *cobra.Command {
	var flags moduleFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "eval FILE...",
		Short: "Evaluate untrusted modules, and print what they export as JSON",
		Example: `  supervisor eval app.config.ts
  supervisor eval --json --param env=prod --root . stacks/*.ts`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("there is nothing to evaluate: give one or more files")
			}
			sup, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			defer sup.Close()
			results, stopped := module.Eval(cmd.Context(), sup, files, flags.options(a))
			var exit error
			for _, result := range results {
				switch {
				case asJSON:
					err = writeJSON(a.stdout, result)
				case result.OK:
					err = framePrinter{app: a}.line(indented(result.Value))
				default:
					fmt.Fprint(a.stderr, report.Plain(flags.describe(result)))
				}
				if err != nil {
					return err
				}
				if !result.OK {
					exit = moduleExit(result.File, result.Error)
				}
			}
			return cmp.Or(stopped, exit)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write each file's result as one line of JSON")
	flags.add(cmd.Flags())
	return cmd
}

// indented leaves a large value as it is: indenting a deep one multiplies its size.
func indented(value json.RawMessage) string {
	var out bytes.Buffer
	if len(value) > 1<<20 || json.Indent(&out, value, "", "  ") != nil {
		return string(value)
	}
	return out.String()
}

func (f *moduleFlags) describe(result module.Result) string {
	var text strings.Builder
	for _, offender := range result.Offenders {
		fmt.Fprintf(&text, "%s: %s is not JSON (found %s)\n", result.File, offender.Path, offender.Found)
	}
	if failure := result.Error; failure != nil {
		labelled := *failure
		labelled.Message = string(failure.Type) + ": " + strings.ReplaceAll(failure.Message, "\n", "\n    ")
		text.WriteString(labelled.Error() + "\n" + f.sourceLine(failure))
		if failure.File != result.File {
			fmt.Fprintf(&text, "    while evaluating %s\n", result.File)
		}
	}
	return text.String()
}
