package discord

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/bwmarrin/discordgo"
	"golang.org/x/sync/errgroup"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
)

const longestRetry = 30 * time.Second

// gateway is one Run's connections.
type gateway struct {
	intake *intake
	shards []*shard
}

// denied is a failure that only a person can put right. The bot shows the reason on
// /readyz, and runs the adapter again later.
func denied(reason string) error { return fmt.Errorf("discord: %w", platform.DeniedError(reason)) }

var errBadToken = denied("the bot token was refused: " + tokenFix)

func (a *adapter) Run(ctx context.Context, inbox adapters.Inbox) error {
	if !a.running.CompareAndSwap(false, true) {
		return errors.New("discord: the adapter is already running")
	}
	defer a.running.Store(false)
	defer a.rest.Client.CloseIdleConnections()
	a.drops.CountIn(inbox)

	host := platform.InboxWithAbilities(inbox)
	stop := a.serveInteractions(ctx, host)
	defer stop()
	self, count, err := a.signIn(ctx)
	if err != nil || ctx.Err() != nil {
		return err
	}
	a.application.Store(&self.application)
	a.log.Info("signed in to Discord", "user", self.user, "shards", count)

	in := newIntake(ctx, a, host)
	defer in.close()
	logins := &logins{adapter: a, coordinator: host, next: map[int]time.Time{}}
	connections := &gateway{intake: in}
	group, ctx := errgroup.WithContext(ctx)
	for id := range count {
		s := &shard{adapter: a, id: id, count: count, logins: logins, intake: in}
		s.setProblem("connecting")
		connections.shards = append(connections.shards, s)
		group.Go(func() error { return s.supervise(ctx) })
	}
	a.gateway.Store(connections)
	defer a.gateway.Store(nil)
	return group.Wait()
}

func (a *adapter) Ready() error {
	connections := a.gateway.Load()
	switch {
	case !a.running.Load():
		return errors.New("not listening to Discord")
	case connections == nil:
		return errors.New("not signed in to Discord")
	}
	for _, s := range connections.shards {
		if problem := *s.problem.Load(); problem != "" {
			return fmt.Errorf("no connection to Discord's gateway (shard %d of %d): %s", s.id+1, s.count, problem)
		}
	}
	return nil
}

// signIn waits out an outage. It returns no error if ctx ends first.
func (a *adapter) signIn(ctx context.Context) (self identity, shards int, err error) {
	retry := a.newBackoff(longestRetry)
	for {
		var offer discordgo.GatewayBotResponse
		if self, err = a.known.identity(ctx); err == nil {
			offer, err = a.gatewayOffer(ctx)
		}
		switch {
		case err == nil:
			return self, cmp.Or(a.config.Shards, min(max(offer.Shards, 1), maxShards)), nil
		case statusOf(err) == http.StatusUnauthorized:
			return self, 0, errBadToken
		case !retry.After(ctx, "cannot sign in to Discord", err):
			return self, 0, nil
		}
	}
}

func (a *adapter) newBackoff(longest time.Duration) pause.Backoff {
	return pause.NewBackoff(a.log, a.timing.firstRetry, longest)
}
