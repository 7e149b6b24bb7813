// Package postgres is the store's database for several hosts. A claim is a lease with an epoch, and
// each write is one statement that the lease fences. Nothing is kept in a session, so a pooler in
// transaction mode may stand in between. docs/postgres.md describes it.
package postgres

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Options are those of one host.
type Options struct {
	// Lease is how long a run stays with an owner that has gone silent. Default: 10 s.
	Lease time.Duration
	// Address is told to those who find a run busy.
	Address string
	// Timeout bounds the wait for a connection, and that for a small statement. Default: 5 s.
	Timeout time.Duration
}

// database is safe for concurrent use.
type database struct {
	Options
	// name has no password.
	name string
	pool *pgxpool.Pool
	// leasePool has one connection, so that no write holds up a renewal.
	leasePool *pgxpool.Pool
	migrated  atomic.Bool

	// life ends at Close.
	life     context.Context
	end      context.CancelFunc
	renewing sync.WaitGroup

	mu sync.Mutex
	// held are the leases to renew, and ended those that the database may not know to be over.
	held, ended map[*lease]bool
}

// Open does not connect. The first use does, and migrates the schema.
func Open(url string, o Options) (*store.Store, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	c := config.ConnConfig
	if c.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		c.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // which names no statement in the session
	}
	o.Lease, o.Timeout = cmp.Or(o.Lease, 10*time.Second), cmp.Or(o.Timeout, 5*time.Second)
	c.ConnectTimeout, config.PingTimeout = cmp.Or(c.ConnectTimeout, o.Timeout), o.Timeout/2
	c.RuntimeParams["application_name"] = cmp.Or(c.RuntimeParams["application_name"], "cellblock")
	d := &database{
		Options: o, name: fmt.Sprintf("PostgreSQL at %s/%s", net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port))), cmp.Or(c.Database, c.User)),
		held: map[*lease]bool{}, ended: map[*lease]bool{},
	}
	single := config.Copy()
	single.MaxConns, single.MinConns, single.MinIdleConns = 1, 0, 0
	if d.pool, err = pgxpool.NewWithConfig(context.Background(), config); err != nil {
		return nil, d.Fault(err)
	}
	if d.leasePool, err = pgxpool.NewWithConfig(context.Background(), single); err != nil {
		d.pool.Close()
		return nil, d.Fault(err)
	}
	d.life, d.end = context.WithCancel(context.Background())
	d.renewing.Go(d.keepLeases)
	return store.New(d), nil
}

// Close implements store.Database. A lease that is still held lapses.
func (d *database) Close() {
	d.end()
	d.renewing.Wait()
	closed := make(chan struct{})
	go func() {
		d.pool.Close()
		d.leasePool.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(time.Second): // pgx takes up to 15 s to give up on a server that is silent
	}
}
