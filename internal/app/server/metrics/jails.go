package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Jails is the series of /v1/jails.
type Jails struct {
	// Open and Running are the jails and the processes that have not ended.
	Open, Running prometheus.Gauge
	// Ended and ProcessesEnded have the labels type and reason.
	Ended, ProcessesEnded *prometheus.CounterVec
	Refusals              prometheus.Counter
}

// Jails registers them.
func (m *Metrics) Jails() *Jails {
	add, outcome := promauto.With(m.host), []string{"type", "reason"}
	return &Jails{
		Open:           add.NewGauge(prometheus.GaugeOpts{Name: "cellblock_jails", Help: "Jails that are open."}),
		Running:        add.NewGauge(prometheus.GaugeOpts{Name: "cellblock_jail_processes", Help: "Processes that were started in jails, and still run."}),
		Ended:          add.NewCounterVec(prometheus.CounterOpts{Name: "cellblock_jails_total", Help: "Jails that ended, by outcome type and reason."}, outcome),
		ProcessesEnded: add.NewCounterVec(prometheus.CounterOpts{Name: "cellblock_jail_processes_total", Help: "Their processes that ended, by outcome type and reason."}, outcome),
		Refusals:       add.NewCounter(prometheus.CounterOpts{Name: "cellblock_jail_refusals_total", Help: "Connections that jails' policies refused."}),
	}
}
