package tenant

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/cellblock-run/cellblock/internal/app/config"
	"github.com/cellblock-run/cellblock/smoke"
)

// buildKits gives each tenant's, as their folders now are. As with packages, the one
// of the file's top level serves every tenant that has none of its own.
func (d *Directory) buildKits(ctx context.Context, tenants config.Tenants) (map[string]*smoke.Kit, error) {
	kits, built := map[string]*smoke.Kit{}, map[smoke.KitOptions]*smoke.Kit{}
	for _, name := range slices.Sorted(maps.Keys(tenants)) {
		entry := tenants[name]
		options := smoke.KitOptions{Dir: entry.KitDir(), Tenant: name}
		if options.Dir == "" {
			options = smoke.KitOptions{Dir: entry.SharedKit()}
		}
		if options.Dir != "" && built[options] == nil {
			kit, err := d.shared.BuildKit(ctx, options)
			if err != nil {
				return nil, fmt.Errorf("tenant %q: %w", name, err)
			}
			for module, why := range kit.Broken {
				d.shared.Log.Warn().Str("kit", options.Dir).Str("module", module).Str("why", why).Msg("a module was left out")
			}
			built[options] = kit
		}
		kits[name] = built[options]
	}
	return kits, nil
}
