package discord

import (
	"context"
	"slices"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

// recallsPerSecond leaves most of Discord's global limit of 50 to answers.
const recallsPerSecond = 10

func (*adapter) RecallBudget(adapters.Place) platform.Budget {
	return platform.Budget{Pool: "recall", Uses: recallsPerSecond, Window: time.Second}
}

// Directs is empty, since Discord does not list a bot's direct conversations.
func (*adapter) Directs(context.Context, string) (places []adapters.Place, next string, err error) {
	return nil, "", nil
}

func (a *adapter) Recall(ctx context.Context, place adapters.Place, since time.Time) (found []platform.Recalled, err error) {
	self, err := a.known.identity(ctx)
	if err != nil {
		return nil, err
	}
	messages, err := a.messagesSince(ctx, channelOf(place), since)
	if err != nil {
		return nil, translate(err)
	}
	for _, posted := range slices.Backward(messages) {
		switch {
		case posted.Author.ID == self.user && posted.written():
			own := adapters.Message{ID: posted.ID, Place: place, Sent: posted.Sent}
			found = append(found, platform.Recalled{Message: own, Own: true, Answers: posted.Reference.MessageID})
		case posted.byPerson():
			posted.GuildID = place.Workspace // only events name it
			message, err := a.incoming(ctx, posted)
			if err != nil {
				return nil, translate(err)
			}
			found = append(found, platform.Recalled{Message: message, Replied: posted.Thread.OwnerID == self.user})
		}
	}
	return found, nil
}

// messagesSince returns the newest first.
func (a *adapter) messagesSince(ctx context.Context, channel string, since time.Time) (messages []wireMessage, err error) {
	before := ""
	for range maxHistoryPages {
		page, err := a.messagesBefore(ctx, channel, before)
		if err != nil {
			return nil, err
		}
		for _, posted := range page {
			if posted.Sent.Before(since) {
				return messages, nil
			}
			messages = append(messages, posted)
			before = posted.ID
		}
		if len(page) < messagesPerPage {
			return messages, nil
		}
	}
	a.log.Warn("catching up on only the latest messages of a conversation", "channel", channel, "read", len(messages))
	return messages, nil
}
