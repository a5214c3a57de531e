package discord

import (
	"context"
	"encoding/json"
)

// isPartial reports an update that leaves out a part of its message. Taken as it is, it
// would pass for an edit that removed the text or the files.
func isPartial(update json.RawMessage) bool {
	var has struct{ Author, Content, Attachments, Timestamp json.RawMessage }
	err := json.Unmarshal(update, &has)
	return err != nil || has.Author == nil || has.Content == nil || has.Attachments == nil || has.Timestamp == nil
}

// workForPartial asks Discord for the whole message, and takes that as the update.
func (in *intake) workForPartial(partial wireMessage) func(context.Context) error {
	if numberOf(partial.ID) == 0 || numberOf(partial.ChannelID) == 0 {
		return nil
	}
	return func(ctx context.Context) error {
		whole, err := in.adapter.known.wholeMessage(ctx, partial)
		if isAbsent(err) {
			return nil // its deletion has an event of its own
		}
		if err != nil {
			return err
		}
		if work := in.workForMessage("MESSAGE_UPDATE", whole); work != nil {
			return work(ctx)
		}
		return nil
	}
}

func (l *lookups) wholeMessage(ctx context.Context, partial wireMessage) (wireMessage, error) {
	whole, err := fetch[wireMessage](ctx, l.rest, pathOfMessage(partial.ChannelID, partial.ID))
	if err != nil {
		return whole, err
	}
	// Only events name the server and the member.
	whole.GuildID = partial.GuildID
	whole.Member = partial.Member
	if whole.GuildID != "" {
		return whole, nil
	}
	channel, err := l.channelByID(ctx, partial.ChannelID)
	if err != nil {
		return whole, err
	}
	whole.GuildID = channel.GuildID
	return whole, nil
}
