package metrics

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/parley/parley/internal/usage"
)

// WatchBudgets reports budgets at each scrape. read returns those that have been drawn on.
func (m *Metrics) WatchBudgets(read func(context.Context) ([]usage.Budget, error)) {
	labels := []string{"kind", "budget"}
	m.registry.MustRegister(budgetCollector{
		read:       read,
		fullest:    prometheus.NewDesc("parley_budget_fullest_ratio", "The used share of the fullest budget of a kind.", labels, nil),
		nearlyUsed: prometheus.NewDesc("parley_budgets_nearly_used", "Budgets of which 80% or more is used.", labels, nil),
	})
}

type budgetCollector struct {
	read                func(context.Context) ([]usage.Budget, error)
	fullest, nearlyUsed *prometheus.Desc
}

func (c budgetCollector) Describe(out chan<- *prometheus.Desc) {
	out <- c.fullest
	out <- c.nearlyUsed
}

// Collect leaves the gauges out while the store is down: a zero would be a lie.
func (c budgetCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), statsTimeout)
	defer cancel()
	budgets, err := c.read(ctx)
	if err != nil {
		return
	}
	type series struct{ kind, measure string }
	fullest, nearlyUsed := map[series]float64{}, map[series]float64{}
	for _, budget := range budgets {
		labels := series{string(budget.Holder.Kind), string(budget.Measure)}
		fullest[labels] = max(fullest[labels], budget.Share())
		if budget.IsNearlyUsed() {
			nearlyUsed[labels]++
		}
	}
	for labels, share := range fullest {
		out <- prometheus.MustNewConstMetric(c.fullest, prometheus.GaugeValue, share, labels.kind, labels.measure)
		out <- prometheus.MustNewConstMetric(c.nearlyUsed, prometheus.GaugeValue, nearlyUsed[labels], labels.kind, labels.measure)
	}
}
