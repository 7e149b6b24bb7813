package runs

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/cellblock-run/cellblock/internal/app/server/tenant"
	"github.com/cellblock-run/cellblock/internal/host/run/store"
)

// maxAdoptPause bounds the time between this host's tries at a frame that can't go on.
const maxAdoptPause = 10 * time.Minute

// attempt is this host's last try at a run, which had that many entries.
type attempt struct {
	entries int64
	pause   time.Duration
	at      time.Time
}

// Adopt is Recover for a shared store. Until ctx ends, it goes on with the frames that any host has left unfinished.
func (tb *Table) Adopt(ctx context.Context, tenants func() []*tenant.Tenant, log zerolog.Logger) {
	ticker := time.NewTicker(tb.config.Lease / 4)
	defer ticker.Stop()
	tried, away, heard := map[string]attempt{}, false, time.Now()
	for !tb.leaving.Load() {
		asking, cancel := context.WithTimeout(ctx, max(tb.config.Lease, awayTime))
		rows, err := tb.sup.Runs().Abandoned(asking, "serve/")
		cancel()
		if err == nil {
			heard = time.Now()
		} else if ctx.Err() == nil && time.Since(heard) > tb.config.Lease {
			tb.doubt()
		}
		pause := ticker.C
		switch {
		case ctx.Err() != nil:
		case err != nil && !away:
			log.Error().Err(err).Msg("the run store can't be used, so durable work is refused")
		case err == nil && away:
			log.Info().Msg("the run store is back")
			pause = time.After(tb.config.Lease / 2) // for owners that are alive to renew their leases
		case err == nil:
			tb.adopt(ctx, tenants(), rows, tried)
		}
		away = err != nil
		select {
		case <-pause:
		case <-ctx.Done():
			return
		}
	}
}

func (tb *Table) adopt(ctx context.Context, tenants []*tenant.Tenant, rows []store.Row, tried map[string]attempt) {
	// A request may have taken a run only to look at it.
	for _, h := range tb.loaded(nil) {
		if h.untended() {
			_ = h.recover(ctx)
		}
	}
	for id, last := range tried {
		if time.Since(last.at) > 2*maxAdoptPause {
			delete(tried, id)
		}
	}
	byPrefix := map[string]*tenant.Tenant{}
	for _, t := range tenants {
		byPrefix[storePrefix(t)] = t
	}
	// So that hosts share a dead one's work.
	rand.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	for _, row := range rows {
		t, last := byPrefix[store.TenantOf(row.ID)], tried[row.ID]
		if last.entries != row.Entries {
			last = attempt{entries: row.Entries}
		}
		if t == nil || time.Since(last.at) < last.pause {
			continue
		}
		id := strings.TrimPrefix(row.ID, storePrefix(t))
		h, err := tb.own(ctx, t, id)
		if errors.As(err, new(*Elsewhere)) || errors.Is(err, store.ErrAway) || ctx.Err() != nil {
			continue
		} else if err == nil && h.untended() {
			err = h.recover(ctx)
		}
		tried[row.ID] = attempt{row.Entries, min(max(2*last.pause, tb.config.Lease), maxAdoptPause), time.Now()}
		t.Log.Info().Str("run", id).Bool("admitted", err == nil).Msg("run was interrupted")
	}
}

// doubt ends the waits for leased runs, which others may have by now. Their frames go on, in case nobody does.
func (tb *Table) doubt() {
	for _, h := range tb.loaded(nil) {
		h.mu.Lock()
		if h.leased() && h.busy {
			h.doubts++
			h.announce()
		}
		h.mu.Unlock()
	}
}

// untended reports whether the run came here with an unfinished frame, and nothing is set to go on with that.
func (h *Handle) untended() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.life.Err() == nil && h.run == nil && h.giveUp == nil && h.state() == Interrupted
}
