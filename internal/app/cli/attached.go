package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/cellblock-run/cellblock/internal/app/config"
	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
)

// attach gives a context that ends with stdin, which the kernel closes however the program at
// its other end dies. So it is for detach to clear away the socket's folder.
func attach(ctx context.Context, a *app, address string) (_ context.Context, detach func(), err error) {
	socket, ok := strings.CutPrefix(address, "unix:")
	if !ok {
		return nil, nil, errors.New("--attached needs --listen unix:PATH")
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, a.stdin) // a failure to read is an end too
		cancel()
	}()
	return ctx, func() {
		cancel()
		_ = os.Remove(filepath.Dir(socket)) // it stays if it holds anything else
	}, nil
}

// ownerOf makes this user the only tenant. Quotas that share a host out, and the expiry of
// runs whose client may have gone, are lifted.
func ownerOf(file *config.Config) (config.Service, config.Tenants, error) {
	if len(file.Tenants) > 0 {
		return config.Service{}, nil, errors.New(`with --attached the config file can't have "tenants": only this user is served`)
	}
	const tenYearsMs, unbounded = 10 * 365 * 24 * 3600 * 1000, 1 << 50
	file.Service.ExpireMs = cmp.Or(file.Service.ExpireMs, tenYearsMs)
	tenants, err := tenant.Configured(file, "")
	if err == nil {
		owner := tenants[tenant.Default]
		owner.Owner, owner.MaxOpenRuns, owner.MaxStoredBytes, owner.MaxKeptBytes = true, unbounded, unbounded, unbounded
		tenants[tenant.Default] = owner
	}
	return file.Service, tenants, err
}
