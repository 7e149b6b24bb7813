package postgres

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/cellblock-run/cellblock/internal/host/run/store"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A statement may be sent again, so it must do nothing twice.
type statement func(context.Context, *pgx.Conn) error

// effort says how hard a statement is tried.
type effort struct {
	// patience is the time after which no attempt starts. There are two in any case: a connection may be stale.
	patience time.Duration
	// extra is what one attempt may take beyond Options.Timeout.
	extra time.Duration
	// unsure, if it is not nil, is set when an attempt may have committed without our hearing of it.
	unsure *bool
}

var (
	// brief is for one who can be told to come back later.
	brief = effort{patience: time.Second}
	// bulky is brief, for work that grows with the store.
	bulky = effort{patience: time.Second, extra: 25 * time.Second}
)

// patient is for a run under way, which should outlast a restart. bytes is how much may be sent or read.
func (d *database) patient(bytes int64) effort {
	return effort{patience: d.Lease, extra: time.Duration(bytes>>20) * time.Second}
}

// do runs a statement until the database has answered, or it is time to say that it is away.
func (d *database) do(ctx context.Context, e effort, run statement) error {
	began := time.Now()
	for n, pause := 1, 5*time.Millisecond; ; n, pause = n+1, min(2*pause, 200*time.Millisecond) {
		again, err := d.attempt(ctx, d.pool, e, run)
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case !again:
			return d.Fault(err)
		case n > 1 && time.Since(began) > e.patience || d.life.Err() != nil:
			return d.away(err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// attempt reports whether its error is one that may pass.
func (d *database) attempt(ctx context.Context, pool *pgxpool.Pool, e effort, run statement) (again bool, err error) {
	waiting, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	conn, err := pool.Acquire(waiting)
	if err != nil {
		return passing(err), err
	}
	defer conn.Release()
	if !d.migrated.Load() {
		e.extra = max(e.extra, bulky.extra)
	}
	running, cancel := context.WithTimeout(ctx, d.Timeout+e.extra)
	defer cancel()
	if err = d.migrate(running, conn.Conn()); err == nil {
		err = run(running, conn.Conn())
	}
	if err == nil {
		return false, nil
	}
	broken := conn.Conn().IsClosed()
	if broken && e.unsure != nil {
		*e.unsure = true
	}
	// The other connections are to the same server, which has gone or has become a standby.
	if broken && running.Err() == nil || code(err) == readOnly {
		pool.Reset()
	}
	return broken || passing(err), err
}

const (
	readOnly = "25006"
	diskFull = "53100"
)

func code(err error) string {
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		return cause.Code
	}
	return ""
}

func passing(err error) bool {
	if code := code(err); code != "" {
		// Connections, conflicts, and shutting down or starting; too many clients, and a lock's timeout.
		return strings.HasPrefix(code, "08") || strings.HasPrefix(code, "40") || strings.HasPrefix(code, "57") ||
			slices.Contains([]string{readOnly, "53300", "55P03"}, code)
	}
	// ErrStore is that of a store that is being copied.
	if errors.As(err, new(*tls.CertificateVerificationError)) || errors.Is(err, store.ErrStore) {
		return false
	}
	return errors.As(err, new(net.Error)) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, pgconn.ErrReadOnlyConnection) || errors.Is(err, pgconn.ErrStandbyConnection)
}

// oneLine stands in for an error of pgx's, which may hold the whole configuration.
func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }

func (d *database) away(cause error) error {
	return fmt.Errorf("%w: %w: %s (%s); what it had recorded is kept, so try again", store.ErrStore, store.ErrAway, d.name, oneLine(cause))
}

// Fault implements store.Database.
func (d *database) Fault(err error) error {
	if err == nil || errors.Is(err, store.ErrStore) || errors.Is(err, store.ErrExists) {
		return err
	}
	switch code(err) { // ours are raised in the schema
	case "CB001":
		return errFenced()
	case "CB002":
		return store.ErrQuota
	case "CB003":
		return store.ErrTooMany
	case "CB004":
		return store.ErrRepeat
	case "CB005":
		return store.ErrExists
	case "CB006":
		return store.ErrNotFound
	case diskFull:
		return fmt.Errorf("%w: the disk of %s is full (%s); what it had recorded is kept, so make room and resume", store.ErrStore, d.name, oneLine(err))
	}
	if errors.Is(err, pgx.ErrNoRows) {
		return store.ErrNotFound
	} else if errors.As(err, new(store.Damage)) {
		return fmt.Errorf("%w: %s is damaged (%w); restore it from a backup, or remove that run", store.ErrStore, d.name, err)
	}
	return fmt.Errorf("%w: %s: %s", store.ErrStore, d.name, oneLine(err))
}

func errFenced() error {
	return fmt.Errorf("%w: %w; resume it, unless another has", store.ErrStore, store.ErrFenced)
}

// named gives the errors that are about one run its id.
func named(id string, err error) error {
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrExists) {
		return store.Named(id, err)
	}
	return err
}
