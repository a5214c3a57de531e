package console

import (
	"strings"
	"time"

	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store/queue"
	"github.com/parley/parley/internal/usage"
)

const (
	recentFailures = 8
	recentEvents   = 8
)

type overviewPage struct {
	Steps    steps
	Parts    []chat.Part
	Models   []engine.ModelReport
	Queue    queue.Stats
	Usage    usageView
	Failures []usage.Failure
	// Stored has the failures' sessions that exist. A message can fail before its session does.
	Stored map[string]bool
	Events []event
	// Asked is a link to a message, and Why what became of that.
	Asked, Why string
}

// Oldest is how long the oldest message has waited.
func (p overviewPage) Oldest() time.Duration { return p.Queue.Oldest.Round(time.Second) }

// showOverview shows the connections even if the store fails, since that is when
// they matter.
func showOverview(v *visit) error {
	if !v.isOperator() {
		return showTeamOverview(v)
	}
	p := overviewPage{Steps: stepsDone(v), Parts: v.Health(v.ctx), Asked: strings.TrimSpace(v.field("why"))}
	if err := p.read(v); err != nil {
		v.report(err)
	}
	return render(v, "overview", "overview", "Overview", p)
}

func (p *overviewPage) read(v *visit) (err error) {
	if p.Queue, err = v.Operator.Engine.Queue.Stats(v.ctx); err != nil {
		return err
	}
	p.Models = v.Operator.Engine.ReportModels(v.ctx)
	if p.Usage, err = chartUsage(v); err != nil {
		return err
	}
	if p.Failures, err = v.Operator.Engine.Usage.Failures(v.ctx, recentFailures); err != nil {
		return err
	}
	p.Stored = map[string]bool{}
	for _, failure := range p.Failures {
		listing, err := v.Operator.Engine.Sessions.Look(v.ctx, failure.Session)
		p.Stored[failure.Session] = err == nil && listing.Version != 0 && listing.Unreadable == nil
	}
	if p.Events, err = latestEvents(v, "", recentEvents); err != nil || p.Asked == "" {
		return err
	}
	p.Why, _, err = outcome.Explain(v.ctx, v.Operator.Engine.Queue, v.Adapters, p.Asked)
	if refused, ok := refusal.From(err); ok {
		p.Why = refused.Message
		return nil
	}
	return err
}

// showHome shows the steps left until a platform is set up, and then the overview.
func showHome(v *visit) error {
	if len(v.Adapters) == 0 {
		return showSetup(v)
	}
	return showOverview(v)
}
