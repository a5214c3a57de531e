package discord

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/pause"
)

const takeTimeout = 2 * time.Second

// logins rations new gateway sessions. Discord allows so many in five seconds and
// so many in a day, over all instances, and resets the token of a bot that takes more.
type logins struct {
	adapter     *adapter
	coordinator platform.Coordinator

	mu   sync.Mutex
	next map[int]time.Time // by bucket
}

func (a *adapter) gatewayOffer(ctx context.Context) (discordgo.GatewayBotResponse, error) {
	return fetch[discordgo.GatewayBotResponse](ctx, a.rest, "/gateway/bot")
}

// await returns the gateway's address once the shard may log in. It asks Discord
// again after each wait, because others may have logged in meanwhile.
func (l *logins) await(ctx context.Context, s *shard) (string, error) {
	for {
		offer, err := l.adapter.gatewayOffer(ctx)
		if err != nil {
			return "", err
		}
		limit := offer.SessionStartLimit
		buckets := max(limit.MaxConcurrency, 1)
		var wait time.Duration
		if limit.Remaining < buckets { // every bucket may be about to use one
			wait = max(time.Duration(limit.ResetAfter)*time.Millisecond, l.adapter.timing.login)
			s.setProblem("the day's allowance of logins is used up until " + time.Now().Add(wait).UTC().Format("15:04 MST"))
			l.adapter.log.Error("Discord's daily allowance of logins is used up", "retry_in", wait.Round(time.Second))
		} else if wait = l.reserve(ctx, s.id%buckets); wait <= 0 {
			return offer.URL, nil
		}
		if !pause.For(ctx, wait) {
			return "", ctx.Err()
		}
	}
}

// reserve returns how long to wait, or 0 if this instance may log in now. While the store is
// down it paces this instance alone: at worst Discord refuses a login.
func (l *logins) reserve(ctx context.Context, bucket int) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if wait := time.Until(l.next[bucket]); wait > 0 {
		return wait
	}
	ctx, cancel := context.WithTimeout(ctx, takeTimeout)
	defer cancel()
	budget := platform.Budget{Pool: fmt.Sprint("identify/", bucket), Uses: 1, Window: l.adapter.timing.login}
	granted, wait, err := l.coordinator.Take(ctx, budget)
	if err != nil {
		l.adapter.log.Warn("cannot take turns with other instances at logging in to Discord", "error", err)
	} else if !granted {
		return max(wait, l.adapter.timing.firstRetry)
	}
	l.next[bucket] = time.Now().Add(l.adapter.timing.login)
	return 0
}
