// Package metrics reports to Prometheus. No label holds a user, a channel or a
// context, so the number of series depends on the settings alone.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/platform/dropped"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/usage"
)

// Metrics is one instance's registry, and an engine.Observer.
type Metrics struct {
	registry   *prometheus.Registry
	queue      queue.Queue
	firstToken *prometheus.HistogramVec
	tokens     *prometheus.CounterVec
	cached     *prometheus.CounterVec
	estimated  *prometheus.CounterVec
	unpriced   *prometheus.CounterVec
	cost       *prometheus.CounterVec
	outcomes   *prometheus.CounterVec
	takeovers  *prometheus.CounterVec
	dropped    *prometheus.CounterVec
	calls      *prometheus.CounterVec
}

// New returns metrics that read q at each scrape, and report version as the build's.
func New(q queue.Queue, version string) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	with.NewGauge(prometheus.GaugeOpts{
		Name: "parley_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	return &Metrics{
		registry: registry,
		queue:    q,
		firstToken: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "parley_first_token_seconds", Help: "Time from a call to the model to its first text.",
			Buckets: []float64{0.1, 0.25, 0.5, 1, 2, 5, 10, 20, 30, 60, 120},
		}, []string{"model"}),
		tokens:    counter("parley_tokens_total", "Tokens sent to and received from models.", "model", "direction"),
		cached:    counter("parley_cached_tokens_total", "Input tokens that the provider read from its cache.", "model"),
		estimated: counter("parley_estimated_tokens_total", "Tokens for which the provider gave no count.", "model"),
		unpriced:  counter("parley_unpriced_tokens_total", "Tokens of models that have no price.", "model"),
		cost:      counter("parley_cost_total", "What the tokens cost, at the price of their time.", "model", "currency"),
		outcomes:  counter("parley_outcomes_total", "Chat messages dealt with, by how they ended.", "platform", "outcome"),
		dropped:   counter("parley_events_dropped_total", "Events from a platform that were not handled.", "platform", "reason"),
		calls:     counter("parley_tool_calls_total", "Calls of tools, by their set and how they ended.", "set", "ending"),
		takeovers: counter("parley_takeovers_total", "Turns begun again after a crash, a handover or a postponement.", "platform"),
	}
}

// startAtZero starts a platform's counters at zero. Prometheus sees no increase in a
// series that first appears at 1, so an alert would miss the first failure.
func (m *Metrics) startAtZero(platform string) {
	m.takeovers.WithLabelValues(platform)
	for _, reason := range dropped.Reasons() {
		m.dropped.WithLabelValues(platform, string(reason))
	}
	for _, name := range []string{
		outcome.Delivered, outcome.ModelError, outcome.OverBudget, outcome.GaveUp, outcome.Undeliverable, outcome.Unreadable, queue.OutcomeFull,
	} {
		m.outcomes.WithLabelValues(platform, name)
	}
}

// FirstToken times a model's first text.
func (m *Metrics) FirstToken(model string, after time.Duration) {
	m.firstToken.WithLabelValues(model).Observe(after.Seconds())
}

// Used counts one call. A model with no price gets no series of cost, since a zero would be a lie.
func (m *Metrics) Used(model string, used usage.Amount, currency usage.Currency) {
	m.tokens.WithLabelValues(model, "input").Add(float64(used.Input))
	m.tokens.WithLabelValues(model, "output").Add(float64(used.Output))
	m.cached.WithLabelValues(model).Add(float64(used.Cached))
	m.estimated.WithLabelValues(model).Add(float64(used.Estimated))
	m.unpriced.WithLabelValues(model).Add(float64(used.Unpriced()))
	if used.Priced > 0 {
		m.cost.WithLabelValues(model, currency.Code()).Add(float64(used.Cost) / float64(usage.Unit))
	}
}

// Outcome counts one message.
func (m *Metrics) Outcome(platform, outcome string) {
	m.outcomes.WithLabelValues(platform, outcome).Inc()
}

// Takeover counts a turn that was begun again.
func (m *Metrics) Takeover(platform string) { m.takeovers.WithLabelValues(platform).Inc() }

// Dropped counts an event that was not handled.
func (m *Metrics) Dropped(platform, reason string) { m.dropped.WithLabelValues(platform, reason).Inc() }

const statsTimeout = 2 * time.Second

// Lossy is the cause for a store that works but may lose its data. It still counts as connected.
const Lossy chat.Cause = "lossy"

// Handler serves the metrics. health is Bot.Health, whose first part is the store.
func (m *Metrics) Handler(health func(context.Context) []chat.Part) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		readings := prometheus.NewRegistry()
		m.readHealth(promauto.With(readings), health(r.Context()))
		m.readQueue(r.Context(), promauto.With(readings))
		promhttp.HandlerFor(prometheus.Gatherers{m.registry, readings}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
}

func (m *Metrics) readHealth(with promauto.Factory, parts []chat.Part) {
	connected := with.NewGaugeVec(prometheus.GaugeOpts{Name: "parley_connected", Help: "1 while the store or a platform works, else 0."}, []string{"to"})
	trouble := with.NewGaugeVec(prometheus.GaugeOpts{Name: "parley_trouble", Help: "1 for the cause while the store or a platform does not work, or the store may lose data."}, []string{"to", "cause"})
	for _, part := range parts {
		if part.Cause == Lossy {
			trouble.WithLabelValues(parts[0].Name, string(Lossy)).Set(1)
			continue
		}
		gauge := connected.WithLabelValues(part.Name) // which makes the series, at 0
		if part.Trouble == "" {
			gauge.Set(1)
		} else {
			trouble.WithLabelValues(part.Name, string(part.Cause)).Set(1)
		}
		if part.Platform != "" {
			m.startAtZero(part.Platform)
		}
	}
}

// readQueue leaves the gauges out while the store is down: a zero would be a lie.
func (m *Metrics) readQueue(ctx context.Context, with promauto.Factory) {
	ctx, cancel := context.WithTimeout(ctx, statsTimeout)
	defer cancel()
	stats, err := m.queue.Stats(ctx)
	if err != nil {
		return
	}
	gauge := func(name, help string, value float64) {
		with.NewGauge(prometheus.GaugeOpts{Name: name, Help: help}).Set(value)
	}
	gauge("parley_queue_messages", "Messages waiting or being answered, on all instances.", float64(stats.Entries))
	gauge("parley_queue_sessions", "Sessions that have such messages.", float64(stats.Sessions))
	gauge("parley_queue_oldest_seconds", "Age of the oldest such message.", stats.Oldest.Seconds())
}
