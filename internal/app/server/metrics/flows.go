package metrics

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// The names that one tenant's flows may take up. Clients name flows as they like, and an MCP
// server may keep changing its tools. They are counted apart, so that neither crowds out the other.
const maxOwnFlows, maxClientFlows = 512, 64

// otherFlows stands for all that came after those.
const otherFlows = "(other)"

// flows is the series of calls.
type flows struct {
	calls   *prometheus.CounterVec
	seconds *prometheus.HistogramVec

	mu    sync.Mutex
	named map[flowGroup]map[string]bool
}

type flowGroup struct {
	tenant  string
	clients bool
}

func newFlows(add promauto.Factory) *flows {
	return &flows{
		calls: add.NewCounterVec(prometheus.CounterOpts{Name: "cellblock_flow_calls_total", Help: "Calls, by flow and status."}, []string{"tenant", "flow", "status"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "cellblock_flow_seconds", Help: "Time until a call had its result.", Buckets: prometheus.ExponentialBuckets(0.001, 3, 12),
		}, []string{"tenant", "flow"}),
		named: map[flowGroup]map[string]bool{},
	}
}

// Call counts a call. flow must be UTF-8, and clients says that a client named it.
func (m *Metrics) Call(tenant, flow string, clients bool, status string, took time.Duration) {
	flow = m.flows.label(flowGroup{tenant, clients}, flow)
	m.flows.calls.WithLabelValues(tenant, flow, status).Inc()
	m.flows.seconds.WithLabelValues(tenant, flow).Observe(took.Seconds())
}

func (f *flows) label(group flowGroup, flow string) string {
	most := maxOwnFlows
	if group.clients {
		most = maxClientFlows
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.named[group] == nil {
		f.named[group] = map[string]bool{}
	}
	if named := f.named[group]; len(named) < most {
		named[flow] = true
	} else if !named[flow] {
		return otherFlows
	}
	return flow
}
