package server

import (
	"cmp"
	"time"

	"github.com/cellblock-run/cellblock/internal/app/config"
	"github.com/cellblock-run/cellblock/internal/app/server/admit"
	"github.com/cellblock-run/cellblock/internal/app/server/runs"
)

// settings is the config file's service section, with its defaults.
type settings struct {
	admission                    admit.Config
	runs                         runs.Config
	maxConnections, maxBodyBytes int64
	// client is the time to send a body, or to take one write of the answer.
	client, drain, cpuWindow time.Duration
	requireApprovalKey       bool
	allowedOrigins           []string
}

const (
	maxHeaderBytes = 16 << 10
	maxHeaderTime  = 5 * time.Second
	keepAliveTime  = 75 * time.Second
	// maxCells bounds one request's cells, and maxResults its results.
	maxCells, maxResults = 256, 256
)

// Lease is how long a run in a shared store stays with a host that has gone silent.
func Lease(s config.Service) time.Duration {
	return time.Duration(cmp.Or(s.LeaseMs, 10_000)) * time.Millisecond
}

func newSettings(s config.Service) settings {
	ms := func(n int64, fallback time.Duration) time.Duration {
		return cmp.Or(time.Duration(n)*time.Millisecond, fallback)
	}
	return settings{
		admission: admit.Config{
			Capacity: admit.Size{Workers: cmp.Or(s.MaxWorkers, 256), Bytes: cmp.Or(s.MemoryBytes, admit.HostBytes()/4*3)},
			MaxQueue: cmp.Or(s.MaxQueue, 1024), MaxWait: ms(s.QueueMs, 10*time.Second),
		},
		runs:           runs.Config{Idle: ms(s.IdleMs, time.Minute), Expire: ms(s.ExpireMs, time.Hour), Lease: Lease(s)},
		maxConnections: cmp.Or(s.MaxConnections, 4096),
		// Size for the largest value and a few of the largest sources.
		maxBodyBytes: cmp.Or(s.MaxBodyBytes, 32<<20),
		client:       ms(s.ClientMs, 30*time.Second), drain: ms(s.DrainMs, 30*time.Second), cpuWindow: ms(s.CPUWindowMs, time.Minute),
		requireApprovalKey: s.RequireApprovalKey, allowedOrigins: s.AllowedOrigins,
	}
}
