package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/health"
	"github.com/parley/parley/internal/operator/metrics"
	"github.com/parley/parley/internal/platform/pause"
	"github.com/parley/parley/internal/store"
)

// durabilityInterval is a variable so that a test can shorten it.
var durabilityInterval = time.Minute

// CheckDurability judges whether the store may lose Parley's data. A risk stays Acceptable
// only if acceptLoss accepts it. The embedded store has no settings that could lose any,
// and gives no checks.
func CheckDurability(ctx context.Context, backend store.Backend, acceptLoss bool) ([]health.Finding, error) {
	server, ok := backend.(store.Server)
	if !ok {
		return nil, nil
	}
	checks, err := server.Durability(ctx)
	for i, check := range checks {
		if check.Problem != "" && check.Acceptable && !acceptLoss {
			checks[i].Problem += "; or, to run with that risk, set redis.accept_loss (PARLEY_REDIS_ACCEPT_LOSS=true)"
			checks[i].Acceptable = false
		}
	}
	return checks, err
}

// refuseLossyStore keeps the bot from accepting messages that the store may drop.
func (a *App) refuseLossyStore(ctx context.Context) error {
	checks, err := CheckDurability(ctx, a.Backend, a.Config.Redis.AcceptLoss)
	if err != nil {
		return err
	}
	a.noteDurability(checks)
	return unacceptedRisks(checks)
}

// watchDurability repeats the checks until ctx ends, since a server's settings can change
// and a failover brings another's. It only reports: a bot that stopped would lose more.
func (a *App) watchDurability(ctx context.Context) {
	for pause.For(ctx, durabilityInterval) {
		limited, cancel := context.WithTimeout(ctx, time.Minute)
		checks, err := CheckDurability(limited, a.Backend, a.Config.Redis.AcceptLoss)
		cancel()
		if err != nil {
			continue // the last result stands, and an outage has its own report
		}
		before, now := unacceptedRisks(a.durability()), unacceptedRisks(checks)
		a.noteDurability(checks)
		switch {
		case now != nil && (before == nil || before.Error() != now.Error()):
			a.Logger.Error("the store may lose data", "error", now)
		case now == nil && before != nil:
			a.Logger.Info("the store passes its durability checks again")
		}
	}
}

// noteDurability keeps the checks, and logs each accepted risk that is new.
func (a *App) noteDurability(checks []health.Finding) {
	for _, check := range checks {
		if check.Problem != "" && check.Acceptable && !slices.Contains(a.durability(), check) {
			a.Logger.Warn("running with a risk that redis.accept_loss accepts", "check", check.Check, "risk", check.Problem)
		}
	}
	a.latestDurability.Store(&checks)
}

func (a *App) durability() []health.Finding {
	if checks := a.latestDurability.Load(); checks != nil {
		return *checks
	}
	return nil
}

func unacceptedRisks(checks []health.Finding) (err error) {
	for _, check := range checks {
		if check.Problem != "" && !check.Acceptable {
			err = errors.Join(err, fmt.Errorf("%s: %s", check.Check, check.Problem))
		}
	}
	return err
}

// health is the bot's, and any risk to the store's data. The probes get only the bot's,
// so that the risk takes no instance out of service.
func (a *App) health(b *chat.Bot) func(context.Context) []chat.Part {
	return func(ctx context.Context) []chat.Part {
		parts := b.Health(ctx)
		if risks := unacceptedRisks(a.durability()); risks != nil {
			parts = append(parts, chat.Part{Name: "durability", Cause: metrics.Lossy, Trouble: risks.Error()})
		}
		return parts
	}
}
