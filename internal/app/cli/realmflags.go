package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/config"
	"github.com/cellblock-run/cellblock/internal/shared/textfile"
	"github.com/cellblock-run/cellblock/internal/shared/value"
	"github.com/cellblock-run/cellblock/internal/wire"
	"github.com/spf13/pflag"
)

// realmFlags are the flags of every command that starts a run.
type realmFlags struct {
	profile  cell.Profile
	limits   cell.Limits
	chance   chanceFlags
	host     hostFlags
	input    string
	files    fileFlags
	packages string
	// flows and the config file's kit are set while open runs.
	flows *config.Flows
	kit   string
}

func (f *realmFlags) add(flags *pflag.FlagSet) {
	addProfileFlag(flags, &f.profile)
	addLimitFlags(flags, &f.limits, cell.DefaultLimits())
	f.chance.add(flags)
	f.host.add(flags)
	f.files.add(flags)
	addPackagesFlag(flags, &f.packages)
	flags.StringVar(&f.input, "input", "", "JSON `file` for ctx.input; - is stdin")
}

// addProfileFlag leaves profile empty until it is given, so that a config file's can stand.
func addProfileFlag(flags *pflag.FlagSet, profile *cell.Profile) {
	flags.Func("profile", "the cells' `language`: standard, for what a model writes, or minimal (the default)", func(text string) error {
		if *profile = cell.Profile(text); text == "" {
			return errors.New("want standard or minimal")
		}
		return profile.Validate()
	})
}

// open reads the files that the flags name, starts the flows' servers and opens
// the supervisor, all for as long as do runs.
func (f *realmFlags) open(ctx context.Context, a *app, do func(*cellblock.Supervisor, cellblock.RunOptions) error) (err error) {
	options := cellblock.RunOptions{Clock: f.chance.clock, Seed: f.chance.seed}
	if f.input != "" {
		if options.Input, err = a.readJSON(f.input); err != nil {
			return fmt.Errorf("--input: %w", err)
		}
	}
	cfg, flows, err := f.host.open(ctx)
	if err != nil {
		return err
	}
	defer flows.Close()
	f.flows, f.kit = flows, cfg.KitDir()
	options.Profile, options.Limits = cmp.Or(f.profile, cfg.Profile), f.limits.Or(cfg.Limits)
	if err := f.files.prepare(a, options.Profile, options.Limits); err != nil {
		return err
	}
	if imports := wire.FeaturesOf(options.Profile).Libraries; !imports && f.packages != "" {
		return errors.New("--packages needs a run with --profile standard")
	} else if imports {
		f.packages = cmp.Or(f.packages, cfg.PackagesDir())
	}
	options.Flows, options.Checkpoint, options.Secrets = flows.Catalog, flows.Checkpoint, flows.Secrets
	sup, err := a.open(ctx)
	if err != nil {
		return err
	}
	defer sup.Close()
	if options.Packages, err = a.buildPackages(ctx, sup, f.packages); err != nil {
		return err
	}
	return do(sup, options)
}

// start begins a run with its files. If they can't be read, it leaves no record.
func (f *realmFlags) start(ctx context.Context, sup *cellblock.Supervisor, options cellblock.RunOptions) (*cellblock.Run, error) {
	run, err := sup.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := f.files.given.give(run); err != nil {
		if run.Close(); options.ID != "" {
			_ = sup.Remove(ctx, options.ID) // the first error says more
		}
		return nil, err
	}
	return run, nil
}

// readJSON reads one value within the caps from a file, or for "-" from stdin.
func (a *app) readJSON(path string) ([]byte, error) {
	var text string
	var err error
	if path == "-" {
		text, err = textfile.ReadFrom(a.stdin, "stdin", cell.MaxValueBytes)
	} else {
		text, err = textfile.Read(path, cell.MaxValueBytes)
	}
	if err != nil {
		return nil, err
	}
	data := []byte(text)
	if err = value.Check(data); errors.As(err, new(*json.SyntaxError)) {
		return nil, fmt.Errorf("%s: %w", path, textfile.CheckJSON(text))
	} else if err != nil {
		return nil, fmt.Errorf("%s is %w", path, err)
	}
	return data, nil
}

// chanceFlags give back the two things that make runs differ.
type chanceFlags struct {
	clock func() time.Time
	seed  *uint64
}

func (f *chanceFlags) add(flags *pflag.FlagSet) {
	flags.Func("clock", "give the minimal profile a Date; --clock=TIME pins either profile's at that RFC 3339 `time`", func(text string) error {
		if text == "now" {
			f.clock = time.Now
			return nil
		}
		at, err := config.ParseClock(text)
		f.clock = func() time.Time { return at }
		return err
	})
	flags.Lookup("clock").NoOptDefVal = "now"
	flags.Func("seed", "make Math.random, and the standard profile's crypto, repeatable from this `number`", func(text string) error {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return errors.New("want a whole number, at least 0")
		}
		f.seed = &seed
		return nil
	})
}
