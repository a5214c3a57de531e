package app

import (
	"context"
	"errors"
	"net"
	"sync"
)

// Serve runs the bot and its listeners until ctx ends and the turns have drained.
func (a *App) Serve(ctx context.Context) error {
	b, err := a.newBot()
	if err != nil {
		return err
	}
	if err := a.refuseLossyStore(ctx); err != nil {
		return err
	}
	if err := a.checkDefaultContext(ctx); err != nil {
		return err
	}
	if err := a.CheckContextLimits(ctx); err != nil {
		return err
	}
	if a.Engine.Usage.HasBudgets() {
		a.metrics.WatchBudgets(a.Engine.AllBudgets)
	}
	a.servers.Start()
	var upkeep sync.WaitGroup
	defer upkeep.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	upkeep.Go(func() { a.removeExpired(ctx) })
	upkeep.Go(func() { a.indexFiles(ctx) })
	upkeep.Go(func() { a.refreshSessionList(ctx) })
	upkeep.Go(func() { a.nameEarlierSessions(ctx, b.Adapters) })
	upkeep.Go(func() { a.tidySignIns(ctx) })
	upkeep.Go(func() { a.watchDurability(ctx) })
	closePublic, err := a.listen(ctx, listener{flag: "--listen", address: a.Config.ListenAddress(), handler: b.Handler(), drain: shutdownGrace}, stop)
	if err != nil {
		return err
	}
	defer closePublic()
	closeOperator, err := a.listen(ctx, listener{
		flag: "--address", address: a.Config.Address, handler: a.operatorHandler(b), drain: a.Config.Turns.Drain, announce: a.announceConsole,
	}, stop)
	if err != nil {
		return err
	}
	// Turns from REST drain at the same time as the bot's.
	upkeep.Go(func() {
		<-ctx.Done()
		closeOperator()
	})

	if len(b.Adapters) == 0 {
		a.Logger.Warn("no chat platform is set up; the console shows the steps")
	}
	a.Logger.Info("started", "store", a.storeName())
	if err := b.Run(ctx); err != nil {
		return err
	}
	if failure, ok := errors.AsType[*net.OpError](context.Cause(ctx)); ok {
		return failure
	}
	return nil
}

func (a *App) storeName() string {
	if a.Config.Redis.URL != "" {
		return "redis"
	}
	path, _ := a.Config.DatabasePath() // it is open, so it has one
	return path
}
