// Package metrics is the service's Prometheus series. Every label's values come
// from a fixed list or the config file, but for the names of flows, whose number is capped.
package metrics

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/cellblock-run/cellblock/cell"
	"github.com/cellblock-run/cellblock/internal/app/server/admit"
	"github.com/cellblock-run/cellblock/internal/app/server/budget"
	"github.com/cellblock-run/cellblock/internal/host/workers/pool"
)

// Metrics keeps the series that name tenants apart from the host's, which anyone may read.
type Metrics struct {
	host, tenants *prometheus.Registry

	frames, verdicts, requests, refusals, reloads *prometheus.CounterVec
	forwards                                      *prometheus.CounterVec
	requestTime                                   *prometheus.HistogramVec
	frameTime, queueTime                          prometheus.Histogram
	flows                                         *flows
}

// New registers the series that are counted. The Watch methods add those that are read.
func New() *Metrics {
	m := &Metrics{host: prometheus.NewRegistry(), tenants: prometheus.NewRegistry()}
	m.host.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(m.host)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	seconds := func(name, help string) prometheus.HistogramOpts {
		return prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.0005, 2, 18)}
	}
	m.frames = counter("cellblock_frames_total", "Frames, by outcome type and reason.", "type", "reason")
	m.verdicts = counter("cellblock_verdicts_total", "Smoke verdicts, by status.", "status")
	m.requests = counter("cellblock_requests_total", "HTTP requests, by route and status.", "route", "status")
	m.refusals = counter("cellblock_refusals_total", "Refused HTTP requests, by error code.", "code")
	m.reloads = counter("cellblock_reloads_total", "Readings at SIGHUP, by what was read and the result.", "what", "result")
	m.forwards = counter("cellblock_forwards_total", "Tries at passing a request to another host, by result.", "result")
	m.requestTime = add.NewHistogramVec(seconds("cellblock_request_seconds", "Time to answer a request."), []string{"route"})
	m.frameTime = add.NewHistogram(seconds("cellblock_frame_seconds", "A frame's wall time."))
	m.queueTime = add.NewHistogram(seconds("cellblock_queue_seconds", "Time spent waiting for admission."))
	m.flows = newFlows(promauto.With(m.tenants))
	return m
}

// Reason is an outcome's limit, code or reason, whichever is the most exact.
func Reason(o cell.Outcome) string { return cmp.Or(o.Limit, string(o.Code), string(o.Reason)) }

// Frame counts a frame.
func (m *Metrics) Frame(frame cell.Frame) {
	m.frames.WithLabelValues(string(frame.Outcome.Type), Reason(frame.Outcome)).Inc()
	m.frameTime.Observe(frame.Usage.WallMs / 1000)
}

// Verdict counts a smoke verdict.
func (m *Metrics) Verdict(status string) { m.verdicts.WithLabelValues(status).Inc() }

// Request counts an answer. code is its refusal's, if it is one.
func (m *Metrics) Request(route string, status int, code string, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.requestTime.WithLabelValues(route).Observe(took.Seconds())
	if code != "" {
		m.refusals.WithLabelValues(code).Inc()
	}
}

// Reload counts a reading of the config file or the TLS files.
func (m *Metrics) Reload(what, result string) { m.reloads.WithLabelValues(what, result).Inc() }

// Forward counts a try at passing a request to another host.
func (m *Metrics) Forward(result string) { m.forwards.WithLabelValues(result).Inc() }

// Queued counts a wait for admission.
func (m *Metrics) Queued(took time.Duration) { m.queueTime.Observe(took.Seconds()) }

// series adds figures that are read at each scrape.
type series struct {
	promauto.Factory
	labels prometheus.Labels
}

func (s series) gauge(name, help string, read func() int64) {
	s.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: s.labels}, func() float64 { return float64(read()) })
}

func (s series) counter(name, help string, read func() float64) {
	s.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: s.labels}, read)
}

// WatchHost adds the admission figures.
func (m *Metrics) WatchHost(gate *admit.Gate, capacity admit.Size, openRuns func() int64) {
	s := series{Factory: promauto.With(m.host)}
	s.gauge("cellblock_workers", "Workers that runs hold, at work or idle.", func() int64 { used, _ := gate.Load(); return used.Workers })
	s.gauge("cellblock_workers_max", "The most workers that runs may hold.", func() int64 { return capacity.Workers })
	s.gauge("cellblock_reserved_bytes", "Memory promised to those workers.", func() int64 { used, _ := gate.Load(); return used.Bytes })
	s.gauge("cellblock_reserved_bytes_max", "The most memory that may be promised.", func() int64 { return capacity.Bytes })
	s.gauge("cellblock_queue_length", "Requests waiting for admission.", func() int64 { _, queued := gate.Load(); return queued })
	s.gauge("cellblock_open_runs", "Long-lived runs that are open.", openRuns)
}

// WatchLog adds the count of the log's lost lines.
func (m *Metrics) WatchLog(dropped func() int64) {
	s := series{Factory: promauto.With(m.host)}
	s.counter("cellblock_log_lines_dropped_total", "Log lines lost because stderr was full or closed.", func() float64 { return float64(dropped()) })
}

// WatchPool adds one pool's figures.
func (m *Metrics) WatchPool(job string, stats func() pool.Stats) {
	s := series{promauto.With(m.host), prometheus.Labels{"pool": job}}
	s.gauge("cellblock_pool_size", "Workers that the pool tries to keep.", func() int64 { return int64(stats().Size) })
	s.gauge("cellblock_pool_waiting", "Workers that wait now.", func() int64 { return int64(stats().Waiting) })
	s.counter("cellblock_pool_hits_total", "Runs that found a worker waiting.", func() float64 { return float64(stats().Hits) })
	s.counter("cellblock_pool_misses_total", "Runs that found none.", func() float64 { return float64(stats().Misses) })
	s.counter("cellblock_pool_replaced_total", "Workers that died while waiting.", func() float64 { return float64(stats().Replaced) })
}

// WatchTenant adds one tenant's figures.
func (m *Metrics) WatchTenant(name string, queue *admit.Queue, unsent *budget.Budget, cpu func() time.Duration) {
	s := series{promauto.With(m.tenants), prometheus.Labels{"tenant": name}}
	s.gauge("cellblock_tenant_running", "The tenant's runs under way.", func() int64 { running, _ := queue.Load(); return running })
	s.gauge("cellblock_tenant_queued", "The tenant's requests waiting for admission.", func() int64 { _, queued := queue.Load(); return queued })
	s.gauge("cellblock_tenant_unsent_bytes", "The tenant's large answers in memory.", func() int64 { used, _ := unsent.Load(); return used })
	s.gauge("cellblock_tenant_unsent_waiting", "The tenant's large answers waiting for room.", func() int64 { _, waiting := unsent.Load(); return waiting })
	s.counter("cellblock_tenant_cpu_seconds_total", "CPU time of the tenant's workers and commands.", func() float64 { return cpu().Seconds() })
}

// Handler serves the host's series, and for an operator the tenants' too.
func (m *Metrics) Handler(operator bool) http.Handler {
	gatherers := prometheus.Gatherers{m.host}
	if operator {
		gatherers = append(gatherers, m.tenants)
	}
	return promhttp.HandlerFor(gatherers, promhttp.HandlerOpts{DisableCompression: true})
}
