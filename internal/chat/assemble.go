package chat

import (
	"cmp"

	"github.com/parley/parley/internal/chat/budgets"
	"github.com/parley/parley/internal/chat/catchup"
	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/chat/intake"
	"github.com/parley/parley/internal/chat/reading"
	"github.com/parley/parley/internal/chat/reply"
	"github.com/parley/parley/internal/chat/worker"
	"github.com/parley/parley/internal/platform"
)

// assemble builds the parts that serve one adapter.
func assemble(config Config, adapter *platform.Adapter, pool *worker.Pool) *connection {
	wake := pool.Wake
	limits, manners := config.Limits, config.Manners
	log := config.Logger.With("platform", adapter.Name())
	if label := adapter.Label(); label != adapter.Name() {
		log = log.With("app", label)
	}
	entries := &entry.Queue{
		Store: config.Backend.Queue(), Meters: config.Backend.Meters(), Adapter: adapter, Rules: config.Rules,
		SessionDepth: limits.SessionDepth, TotalDepth: limits.TotalDepth,
	}
	policy := config.Access
	policy.NoOutsideAdmins = adapter.HasSiblings()
	guard := &gate.Gate{
		Adapter: adapter, Policy: policy, Teams: config.Rules.Teams, Library: config.Engine.Library, Runner: config.Runner, Log: log,
		Names: config.Engine.Names,
	}
	reading.Serve(config.Engine.Sets(), reading.Platform{Gate: guard, Queue: entries, Engine: config.Engine})
	editor := &history.Editor{Queue: entries, Engine: config.Engine, Mutes: config.Runner.Mutes, Wake: wake}
	replies := &reply.Sender{
		Adapter: adapter, Meters: config.Backend.Meters(), OwnLane: entries.OwnLane, Log: log,
		NoButtons: manners.NoButtons, TurnTimeout: config.Engine.Timeout(), CrowdedAt: limits.Concurrency / 2,
	}
	records := config.Backend.Records()
	consents := entry.Consents{Requests: consent.Requests{Records: records}, Due: entry.Due{Queue: entries, Records: records}, Wake: wake}
	c := &connection{adapter: adapter, log: log}
	guard.IsStopped = func() bool { return !c.canDeliver() }
	c.intake = &intake.Intake{
		Queue: entries, Gate: guard, History: editor, Replies: replies, Engine: config.Engine, Mutes: config.Runner.Mutes, Wake: wake, Log: log,
		Consents: consents, Submit: pool.Submit,
		Following: func(channel string) intake.Following { return cmp.Or(manners.ChannelFollow[channel], manners.Follow) },
	}
	c.catchUp = &catchup.Watcher{Queue: entries, Inbox: c.intake, Records: records, Engine: config.Engine, Log: log}
	c.budgets = &budgets.Watcher{Due: consents.Due, Gate: guard, Engine: config.Engine, Wake: wake, Log: log}
	c.worker = &worker.Worker{
		Queue: entries, Gate: guard, History: editor, Replies: replies, Engine: config.Engine, Mutes: config.Runner.Mutes, Log: log,
		Attempts: limits.Attempts, MaxAge: limits.MaxAge, CanDeliver: c.canDeliver, Finished: c.intake.Finished, ReadFile: config.ReadFile,
		Consents: consents,
	}
	return c
}
