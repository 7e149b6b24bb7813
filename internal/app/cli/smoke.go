package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/report"
	"github.com/cellblock-run/cellblock/internal/shared/textfile"
	"github.com/cellblock-run/cellblock/smoke"
)

type smokeCommand struct {
	*app
	options                   smoke.Options
	setup                     setupFlags
	limits                    cell.Limits
	format                    report.Format
	fixtures, page, stdinName string
	include                   []string
	failOn                    []string
	json, strict, about       bool
}

func newSmokeCommand(a *app) *cobra.Command {
	s := &smokeCommand{app: a}
	cmd := &cobra.Command{
		Use:   "smoke [PATH... | -]",
		Short: "Render React, HTML, SVG and Mermaid artifacts, and give one verdict each",
		Long: `Check each artifact in a confined worker of its own. A folder stands for the .tsx
and .jsx files under it, the Markdown replies there that hold one, and what --include adds.

"failed" is a fault that a browser would show too, and exits 1. "inconclusive" names
something that the check lacks, and exits 0 unless --strict.`,
		Example: `  supervisor smoke dashboard.tsx
  supervisor smoke --interact --format github --report smoke.html artifacts/`,
	}
	flags := cmd.Flags()
	flags.Var(&s.format, "format", "how verdicts are written: text, json, junit or github")
	flags.BoolVar(&s.json, "json", false, "the same as --format json")
	flags.StringVar(&s.page, "report", "", "also write an HTML `file` with each verdict and a preview")
	flags.StringArrayVar(&s.include, "include", nil, "also check a folder's files that match this `glob`, such as '*.html'; may be repeated")
	flags.BoolVar(&s.options.Markup, "markup", false, "add the page's sanitised markup to each verdict")
	flags.BoolVar(&s.options.Interact, "interact", false, "then use the page: type, pick, click, hover and press keys")
	flags.StringSliceVar(&s.failOn, "fail-on", nil, "fail an artifact for these `kinds` of finding: undefined-name, blank-page, junk-text")
	flags.StringVar(&s.fixtures, "fixtures", "", "JSON `file` of answers for tools and fetch")
	flags.BoolVar(&s.strict, "strict", false, "exit 1 for an inconclusive verdict too")
	flags.IntVarP(&s.options.Jobs, "jobs", "j", 0, "how many artifacts to check at once (default: one for each CPU)")
	flags.StringVar(&s.stdinName, "name", "stdin", "the file `name` of an artifact on stdin")
	flags.BoolVar(&s.about, "versions", false, "list the kit's libraries with their versions, and check nothing")
	addLimitFlags(flags, &s.limits, cell.Limits{Time: 10 * time.Second, MemoryBytes: 256 << 20}, "time", "memory")
	s.setup.add(flags)
	chooseKit := addKitFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		paths, err := s.prepare(args)
		if err != nil {
			return err
		}
		sup, err := a.open(ctx)
		if err != nil {
			return err
		}
		defer sup.Close()
		if s.options.Kit, err = chooseKit(ctx, sup, ""); err != nil {
			return err
		}
		if s.about {
			return s.versions(ctx, sup)
		}
		if err := tryWrapper(ctx, sup, s.options); err != nil {
			return err
		}
		return s.run(ctx, sup, paths)
	}
	return cmd
}

// prepare checks the flags and finds the artifacts, before any worker starts.
func (s *smokeCommand) prepare(args []string) ([]string, error) {
	if s.json {
		if s.format != "" && s.format != report.JSON {
			return nil, fmt.Errorf("--json and --format %s can't both be given", s.format)
		}
		s.format = report.JSON
	}
	if s.options.Jobs < 0 {
		return nil, fmt.Errorf("--jobs %d: want at least 1", s.options.Jobs)
	}
	for _, name := range s.failOn {
		kind := smoke.FindingKind(strings.TrimSpace(name))
		if err := kind.Validate(); err != nil {
			return nil, fmt.Errorf("--fail-on: %w", err)
		}
		s.options.FailOn = append(s.options.FailOn, kind)
	}
	s.options.Time, s.options.MemoryBytes = s.limits.Time, s.limits.MemoryBytes
	s.options.Preview = s.page != ""
	if err := s.setup.read(&s.options); err != nil {
		return nil, err
	}
	if s.fixtures != "" {
		text, err := textfile.Read(s.fixtures, cell.MaxValueBytes)
		if err != nil {
			return nil, fmt.Errorf("--fixtures: %w", err)
		}
		if s.options.Fixtures, err = smoke.ParseFixtures([]byte(text)); err != nil {
			return nil, fmt.Errorf("--fixtures %s: %w", s.fixtures, err)
		}
	}
	if s.about {
		return nil, nil
	}
	if len(args) == 0 {
		if isTerminal(s.stdin) {
			return nil, errors.New("there is nothing to check: give files, folders, or - for stdin")
		}
		args = []string{"-"}
	}
	include, err := parseGlobs(s.include)
	if err != nil {
		return nil, err
	}
	paths, err := findArtifacts(args, include)
	if err != nil || s.page == "" {
		return paths, err
	}
	return withoutReport(paths, s.page)
}

func (s *smokeCommand) versions(ctx context.Context, sup *cellblock.Supervisor) error {
	versions, err := smoke.Versions(ctx, sup, s.options)
	if err != nil {
		return err
	}
	if s.format == report.JSON {
		return writeJSON(s.stdout, versions)
	}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		fmt.Fprintln(s.stdout, report.Line(name+" "+versions[name]))
	}
	return nil
}

func (s *smokeCommand) run(ctx context.Context, sup *cellblock.Supervisor, paths []string) error {
	out, err := s.openOutput(ctx, sup, paths)
	if err != nil {
		return err
	}
	// A file that can't be read doesn't cost the others their verdicts.
	var unreadable []error
	artifacts := func(yield func(smoke.Artifact) bool) {
		for _, path := range paths {
			artifact, err := s.readArtifact(ctx, path)
			if err != nil {
				unreadable = append(unreadable, err)
			} else if out.expect(artifact.Source); !yield(artifact) {
				return
			}
		}
	}
	var exit error
	for verdict, checkErr := range smoke.CheckAll(ctx, sup, artifacts, s.options) {
		if err = checkErr; err == nil {
			err = out.write(verdict)
		}
		if err != nil {
			break
		}
		if verdict.Status == smoke.Failed || s.strict && verdict.Status == smoke.Inconclusive {
			exit = exitFailed
		}
	}
	if err = errors.Join(err, out.close()); err != nil {
		return err
	}
	for _, err := range unreadable {
		fmt.Fprintln(s.stderr, "supervisor:", report.Line(err.Error()))
		exit = exitUsage
	}
	return exit
}
