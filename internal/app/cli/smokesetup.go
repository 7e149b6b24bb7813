package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/shared/textfile"
	"github.com/cellblock-run/cellblock/smoke"
)

// setupFlags say what surrounds each component.
type setupFlags struct {
	flags          *pflag.FlagSet
	wrapper, props string
	env            []string
}

func (f *setupFlags) add(flags *pflag.FlagSet) {
	f.flags = flags
	flags.StringVar(&f.wrapper, "wrapper", "", "render each component inside the one in this `file`, which takes children")
	flags.StringVar(&f.props, "props", "", "JSON `file` of props for each component")
	flags.StringArrayVar(&f.env, "env", nil, "set `NAME=VALUE` in import.meta.env and process.env; may be repeated")
}

// read puts the flags, and the files that they name, in options.
func (f *setupFlags) read(options *smoke.Options) error {
	if f.flags.Changed("wrapper") {
		source, err := textfile.Read(f.wrapper, cell.MaxSourceBytes)
		if err != nil {
			return fmt.Errorf("--wrapper: %w", err)
		}
		options.Wrapper = &smoke.Artifact{Name: f.wrapper, Path: f.wrapper, Source: source}
		if err := options.Validate(); err != nil {
			return fmt.Errorf("--wrapper %s: %w", f.wrapper, err)
		}
	}
	if f.flags.Changed("props") {
		if strings.HasPrefix(f.props, "{") {
			return fmt.Errorf("--props takes the name of a JSON file, not %.40s", f.props)
		}
		text, err := textfile.Read(f.props, cell.MaxValueBytes)
		if err != nil {
			return fmt.Errorf("--props: %w", err)
		}
		options.Props = append([]byte{}, text...)
		if err := options.Validate(); err != nil {
			return fmt.Errorf("--props %s: %w", f.props, err)
		}
	}
	options.Env = map[string]string{}
	for _, pair := range f.env {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("--env %.60q: want NAME=VALUE", pair)
		}
		options.Env[name] = value
	}
	if err := options.Validate(); err != nil {
		return fmt.Errorf("--env: %w", err)
	}
	return nil
}

// tryWrapper refuses a wrapper that fails around anything, so that no artifact is blamed for it.
func tryWrapper(ctx context.Context, sup *cellblock.Supervisor, options smoke.Options) error {
	if options.Wrapper == nil {
		return nil
	}
	options.Interact, options.Markup, options.FailOn = false, false, nil
	// No element suits every wrapper: a 3D scene takes no <p>.
	v, err := smoke.Check(ctx, sup, smoke.Artifact{Name: "empty.tsx", Source: "export default () => null"}, options)
	if err == nil && v.Status == smoke.Failed {
		err = quotingCode(ctx, fmt.Errorf("--wrapper %s: %s", options.Wrapper.Name, v.Message))
	}
	return err
}
