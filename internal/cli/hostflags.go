package cli

import (
	"context"

	"github.com/cellblock-run/cellblock"
	"github.com/spf13/pflag"
)

// hostFlags are the flags that give a run its flows.
type hostFlags struct{}

func (f *hostFlags) add(*pflag.FlagSet) {}

// apply adds the flows to options, and the config's limits under those already set.
func (f *hostFlags) apply(context.Context, *app, *cellblock.RunOptions) (release func(), err error) {
	return func() {}, nil
}
