// Package fleet is the soak's leg for several hosts. Three daemons share a PostgreSQL behind a
// round-robin balancer, and clients go on with durable runs while one fault follows another.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cellblock-run/cellblock/internal/testing/balancer"
	"github.com/cellblock-run/cellblock/internal/testing/testpg"
)

const (
	token   = "the-token-of-the-soak-0123456789"
	clients = 6
)

// Settings are one soak's.
type Settings struct {
	Faults int
	Lease  time.Duration
	// AnySpeed lets a take-over need more than two lease times.
	AnySpeed bool
	Seed     uint64
	// Supervisor is the program's path, with its worker beside it.
	Supervisor string
}

type fleet struct {
	Settings
	*ledger
	dir      string
	database *testpg.Server
	// rows reads the database behind the hosts' backs.
	rows        *pgxpool.Pool
	hosts       []*host
	front, site string
	// progress lets the next fault come. A client takes from it when a frame is acknowledged.
	progress chan struct{}
	restarts int
}

// Run fails if an acknowledged frame was lost, an effect happened twice, or a take-over was slow.
func Run(ctx context.Context, s Settings, report io.Writer) (err error) {
	f := &fleet{Settings: s, ledger: newLedger(), progress: make(chan struct{})}
	if f.dir, err = os.MkdirTemp("", "cellblock-fleet-"); err != nil {
		return err
	}
	if f.database, err = testpg.New(); err != nil {
		return errors.Join(err, os.RemoveAll(f.dir))
	}
	defer f.database.Close()
	if err = f.run(ctx, report); err != nil {
		return fmt.Errorf("%w\nthe hosts' logs are in %s", err, f.dir)
	}
	return os.RemoveAll(f.dir)
}

func (f *fleet) run(ctx context.Context, report io.Writer) error {
	url, err := f.database.NewDatabase()
	if err != nil {
		return err
	}
	if f.rows, err = pgxpool.New(ctx, url); err != nil {
		return err
	}
	defer f.rows.Close()
	site := httptest.NewServer(f.ledger)
	defer site.Close()
	config := fmt.Appendf(nil, `{"profile":"standard","limits":{"timeMs":600000,"silenceMs":600000},"fetch":{"allow":["%s/"],"methods":["POST"]},"service":{"leaseMs":%d}}`,
		site.URL, f.Lease.Milliseconds())
	if err := os.WriteFile(filepath.Join(f.dir, "config.json"), config, 0o600); err != nil {
		return err
	}
	var addresses []string
	for n := range 3 {
		h, err := f.newHost(ctx, n, url)
		if err != nil {
			return err
		}
		defer h.close()
		f.hosts, addresses = append(f.hosts, h), append(addresses, h.api.Addr().String())
	}
	front := httptest.NewServer(balancer.RoundRobin(addresses...))
	defer front.Close()
	f.front, f.site = front.URL, site.URL

	began := time.Now()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var working sync.WaitGroup
	enough := make(chan struct{})
	for n := range clients {
		c := &client{fleet: f, name: fmt.Sprint("c", n), random: rand.New(rand.NewPCG(f.Seed, uint64(n)))}
		working.Go(func() { c.work(ctx, enough) })
	}
	if err = f.strike(ctx); err != nil {
		cancel()
	}
	close(enough)
	working.Wait()

	fmt.Fprintf(report, "three hosts, with a lease of %v: %v, seed %d\n", f.Lease, time.Since(began).Round(time.Second), f.Seed)
	for _, what := range slices.Sorted(maps.Keys(f.counts)) {
		fmt.Fprintf(report, "  %6d %s\n", f.counts[what], what)
	}
	return errors.Join(err, context.Cause(ctx), f.sumUp(report, f.AnySpeed))
}
