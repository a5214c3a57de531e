package worker

import (
	"cmp"
	"context"
	"errors"
	"time"
	_ "time/tzdata" // a small container has no zone files

	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/platform"
)

// addSetting tells the model where it is, and puts the time of each input in the asker's
// zone, in which it is then stored. The access check has just cached what it looks up.
func (b *requestBuilder) addSetting(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, gate.LookupTimeout)
	defer cancel()
	at := b.request.At
	bot, botErr := b.adapter.OwnName(ctx)
	asker, askerErr := b.adapter.Person(ctx, at.Place, b.request.Asker)
	var channel platform.Channel
	var channelErr error
	if !at.Place.Direct {
		channel, channelErr = b.adapter.Channel(ctx, at.Place)
	}
	zone, zoneErr := time.LoadLocation(asker.Zone)
	if zoneErr != nil {
		zone = time.UTC
	}
	if err := errors.Join(botErr, askerErr, channelErr, zoneErr); err != nil {
		b.log.Warn("could not look up a name or the asker's time zone", "error", err)
	}

	b.request.Setting = prompt.Setting{Platform: at.Platform, Bot: bot, Channel: channel.Name, Direct: at.Place.Direct}
	for i := range b.request.Input {
		message := &b.request.Input[i]
		if !message.Sent.IsZero() {
			message.Sent = message.Sent.In(cmp.Or(b.request.Zone, zone))
		}
		if message.Author.ID == b.request.Asker && message.Author.Name == "" {
			message.Author.Name = asker.Name
		}
	}
}
