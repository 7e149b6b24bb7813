package run

import (
	"context"

	"github.com/cellblock-run/cellblock/internal/host/flows/redact"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// Claim makes the caller a stored run's owner, without a worker. The caller closes the
// log, and may first give it to Resume as Options.Claimed.
func (rn *Runner) Claim(ctx context.Context, o Options) (*store.Log, error) {
	s, err := rn.openStore(o.ID, false)
	if err != nil {
		return nil, err
	}
	return s.Claim(ctx, o.ID, redact.New(o.Secrets...), o.Quota)
}

// Abandoned is [store.Store.Abandoned].
func (rn *Runner) Abandoned(ctx context.Context, prefix string) ([]store.Row, error) {
	return withStore(ctx, rn, prefix, (*store.Store).Abandoned)
}
