// Package metrics counts what one replica does, for Prometheus.
//
// No label comes from a request. Rule sets, rules and revisions are those in
// force, and their series end when they do.
package metrics

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/observe/alert"
	"github.com/moderatord/moderatord/internal/store"
)

var (
	stages   = [...]decision.Stage{decision.StageInput, decision.StageOutput, decision.StageToolCall, decision.StageToolResult}
	verdicts = [...]decision.Verdict{decision.VerdictAllow, decision.VerdictRewrite, decision.VerdictBlock}

	// latencyBuckets reach from a fast rule's microseconds to a slow judge.
	latencyBuckets = []float64{10e-6, 25e-6, 50e-6, 100e-6, 250e-6, 500e-6, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 15, 60}
)

// Metrics is safe for concurrent use.
type Metrics struct {
	registry      *prometheus.Registry
	ruleSets      ruleSets
	calls         *prometheus.CounterVec
	callDurations *prometheus.HistogramVec
	// fast and judged are by stage.
	fast, judged [len(stages)]prometheus.Observer

	models                  []string
	judgeCalls, judgeTokens *prometheus.CounterVec
	troubles, httpRequests  *prometheus.CounterVec
}

// New returns metrics that count trouble at once, since the catalog reports some while it starts.
// Call Watch before any Decision.
func New(version string, models []string) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histograms := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: latencyBuckets}, labels)
	}
	m := &Metrics{
		registry:      registry,
		models:        models,
		judgeCalls:    counters("moderatord_judge_calls_total", "Questions put to a judge.", "model", "cached"),
		judgeTokens:   counters("moderatord_judge_tokens_total", "Tokens that judges reported.", "model", "type"),
		troubles:      counters("moderatord_troubles_total", "Times that a kind of trouble began.", "kind"),
		httpRequests:  counters("moderatord_http_requests_total", "API requests on the HTTP port, by status.", "code"),
		calls:         counters("moderatord_rpcs_total", "Finished calls over gRPC and HTTP, by gRPC code.", "method", "code"),
		callDurations: histograms("moderatord_rpc_duration_seconds", "Time to answer a unary call, with the wait for its record.", "method"),
	}
	with.NewGauge(prometheus.GaugeOpts{
		Name: "moderatord_build_info", Help: "The binary's version.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	latency := histograms("moderatord_decision_duration_seconds", "Time to decide, before recording.", "stage", "judged")
	for i, stage := range stages {
		m.fast[i], m.judged[i] = latency.WithLabelValues(string(stage), "false"), latency.WithLabelValues(string(stage), "true")
	}

	// Counters start at 0, or Prometheus would miss their first increase.
	for _, kind := range []store.TroubleKind{
		store.TroubleOutage, store.TroubleRecovered, store.TroubleFull, store.TroubleSizeLimit, store.TroubleRecordsLost,
		store.TroubleOverflow, store.TroubleRuleSetLost, store.TroubleWillNotCompile,
	} {
		m.troubles.WithLabelValues(string(kind))
	}
	for _, model := range models {
		m.judgeCalls.WithLabelValues(model, "false")
		m.judgeCalls.WithLabelValues(model, "true")
		m.addTokens(decision.JudgeCall{Model: model})
	}
	return m
}

// Watch adds the parts whose state is read at each scrape. Call it once.
func (m *Metrics) Watch(rules *catalog.Catalog, records *audit.Log, alerts *alert.Notifier) {
	m.ruleSets.catalog = rules
	m.ruleSets.table.Store(&map[string]*revision{})
	m.registry.MustRegister(prometheus.CollectorFunc(func(to chan<- prometheus.Metric) {
		m.ruleSets.collect(to)
		collectState(to, rules.Ready() == nil, records.Status(), alerts.Counts())
	}))
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// CountHTTP counts next's answers, some of which never become a call.
func (m *Metrics) CountHTTP(next http.Handler) http.Handler {
	if m == nil {
		return next
	}
	return promhttp.InstrumentHandlerCounter(m.httpRequests, next)
}

// Trouble counts a fault in the service itself, once when it begins.
func (m *Metrics) Trouble(t store.Trouble) { m.troubles.WithLabelValues(string(t.Kind)).Inc() }

// Decision counts the record of a message, and then those of the tool calls
// inside it, which have no time of their own.
func (m *Metrics) Decision(records []*decision.Record) {
	latency := &m.fast
	for _, r := range records {
		m.ruleSets.count(r)
		for _, call := range r.JudgeCalls {
			// A rule may name a model that this replica lacks, and so never asked.
			if !slices.Contains(m.models, call.Model) {
				continue
			}
			latency = &m.judged
			m.judgeCalls.WithLabelValues(call.Model, strconv.FormatBool(call.Cached)).Inc()
			m.addTokens(call)
		}
	}
	latency[slices.Index(stages[:], records[0].Stage)].Observe(records[0].Latency.Seconds())
}

// addTokens ignores a negative count, on which a counter would panic.
func (m *Metrics) addTokens(call decision.JudgeCall) {
	m.judgeTokens.WithLabelValues(call.Model, "prompt").Add(float64(max(call.PromptTokens, 0)))
	m.judgeTokens.WithLabelValues(call.Model, "completion").Add(float64(max(call.CompletionTokens, 0)))
}
