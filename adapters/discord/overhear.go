package discord

import "context"

// overhear passes on another bot's message or a notice of an unknown type, or its edit.
func (in *intake) overhear(ctx context.Context, posted wireMessage, edited bool) error {
	if edited && posted.editedAt().IsZero() {
		return in.passPreview(ctx, posted)
	}
	self, err := in.adapter.known.identity(ctx)
	if err != nil || posted.Author.ID == self.user {
		return err
	}
	place, err := in.adapter.known.placeOf(ctx, posted.GuildID, posted.ChannelID)
	if err != nil {
		return err
	}
	said, err := in.adapter.messages.saidOf(ctx, place, posted)
	if err != nil {
		return err
	}
	return in.inbox.Overheard(ctx, said, edited)
}

// passPreview passes on a change that is no edit, such as a link's preview.
func (in *intake) passPreview(ctx context.Context, posted wireMessage) error {
	place, err := in.adapter.known.placeOf(ctx, posted.GuildID, posted.ChannelID)
	if err != nil {
		return err
	}
	message, err := in.adapter.messages.messageOf(ctx, place, posted)
	if err != nil {
		return err
	}
	return in.inbox.Previewed(ctx, message)
}
