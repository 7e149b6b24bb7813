package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cellblock-run/cellblock"
	"github.com/cellblock-run/cellblock/smoke"
)

// addKitFlag returns what builds the kit, once the supervisor is open. Without the flag it takes the folder that is configured, if any.
func addKitFlag(cmd *cobra.Command) func(ctx context.Context, sup *cellblock.Supervisor, configured string) (*smoke.Kit, error) {
	dir := cmd.Flags().String("kit", "", "render with the libraries and components of the app in this `folder`")
	return func(ctx context.Context, sup *cellblock.Supervisor, configured string) (*smoke.Kit, error) {
		if !cmd.Flags().Changed("kit") {
			if *dir = configured; configured == "" {
				return nil, nil
			}
		}
		kit, err := smoke.BuildKit(ctx, sup, smoke.KitOptions{Dir: *dir})
		if err != nil {
			return nil, quotingCode(ctx, err)
		}
		if !kit.Cached {
			fmt.Fprintf(cmd.ErrOrStderr(), "cellblock: built a kit of %d modules from %s\n", len(kit.Modules), *dir)
			sayLeftOut(cmd.ErrOrStderr(), kit.Broken)
		}
		return kit, nil
	}
}
