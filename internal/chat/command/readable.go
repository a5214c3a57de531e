package command

import (
	"context"
	"log/slog"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/locate"
)

// readershipTimeout is how long a command waits to learn who reads a few channels.
const readershipTimeout = 5 * time.Second

// channelReader is the caller as one who is shown what belongs to a channel only if they can read it.
func (c *call) channelReader(ctx context.Context, logger *slog.Logger) library.Actor {
	actor := c.actor()
	if actor.Role == library.Operator {
		return actor
	}
	actor.Readable = func(channels ...string) map[string]bool {
		ctx, cancel := context.WithTimeout(ctx, readershipTimeout)
		defer cancel()
		readable := map[string]bool{}
		for _, channel := range channels {
			if _, asked := readable[channel]; asked {
				continue
			}
			reads, err := c.reads(ctx, channel)
			if err != nil {
				logger.Warn("could not tell whether a person can read a channel, so it is withheld", "channel", channel, "error", err)
			}
			readable[channel] = reads
		}
		return readable
	}
	return actor
}

// reads is false for a channel of another platform, where the caller is nobody.
func (c *call) reads(ctx context.Context, key string) (bool, error) {
	channel, ok := locate.ParseChannel(key)
	browser := c.request.Adapter.Browser
	if !ok || channel.Platform != c.at.Platform || browser == nil {
		return false, nil
	}
	readers, err := browser.Readership(ctx, adapters.Place{Workspace: channel.Workspace, Channel: channel.ID}, c.caller.ID)
	return err == nil && readers.Person, err
}
