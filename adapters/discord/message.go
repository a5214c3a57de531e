package discord

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

// incoming makes a person's message ready for the inbox. A lookup that Discord
// refuses costs the message a detail; one that may yet succeed is an error.
func (a *adapter) incoming(ctx context.Context, posted wireMessage) (adapters.Message, error) {
	place, err := a.known.placeOf(ctx, posted.GuildID, posted.ChannelID)
	if err != nil {
		return adapters.Message{}, err
	}
	if posted.Type == discordgo.MessageTypeReply && posted.Referenced == nil && posted.Reference.MessageID != "" {
		referenced, err := fetch[json.RawMessage](ctx, a.rest, pathOfMessage(posted.ChannelID, posted.Reference.MessageID))
		if err == nil {
			posted.Referenced = referenced
		} else if !isFinal(err) {
			return adapters.Message{}, err
		}
	}
	message, err := a.messages.messageOf(ctx, place, posted)
	if err != nil {
		return message, err
	}
	message.InPlace, err = a.StaysInPlace(ctx, place)
	if isFinal(err) {
		return message, nil
	}
	return message, err
}

// messageReader turns Discord's messages into the bot's.
type messageReader struct{ known *lookups }

func (r *messageReader) messageOf(ctx context.Context, place adapters.Place, posted wireMessage) (adapters.Message, error) {
	ours, err := r.ownIDs(ctx, place, posted)
	if err != nil {
		return adapters.Message{}, err
	}
	message := adapters.Message{ID: posted.ID, Place: place, Author: posted.author(), Sent: posted.Sent, Edited: posted.editedAt(), ToOthers: posted.MentionEveryone}
	posted.Content, message.Addressed = withoutMentions(posted.Content, ours)
	if err := r.fill(ctx, &message, posted); err != nil {
		return adapters.Message{}, err
	}

	named := slices.Clone(posted.MentionRoles)
	for _, user := range posted.Mentions {
		named = append(named, user.ID)
	}
	var quoted wireMessage
	if posted.Type == discordgo.MessageTypeReply && json.Unmarshal(posted.Referenced, &quoted) == nil && quoted.ID != "" {
		named = append(named, quoted.Author.ID)
		quoted.Content, _ = withoutMentions(quoted.Content, ours)
		message.Quoted = &adapters.Message{ID: quoted.ID, Author: quoted.author(), Sent: quoted.Sent, Edited: quoted.editedAt()}
		if err := r.fill(ctx, message.Quoted, quoted); err != nil {
			return adapters.Message{}, err
		}
		message.QuotesBot = slices.Contains(ours, quoted.Author.ID)
		message.QuotesApp = quoted.byBot() && !message.QuotesBot
	}
	for _, id := range named {
		if slices.Contains(ours, id) {
			message.Addressed = true
		} else if id != posted.Author.ID {
			message.ToOthers = true
		}
	}
	return message, nil
}

// fill sets a message's text and files, and what it holds besides.
func (r *messageReader) fill(ctx context.Context, message *adapters.Message, posted wireMessage) error {
	self, err := r.known.identity(ctx)
	if err != nil {
		return err
	}
	if posted.Author.ID == self.user { // an answer's buttons are no part of it
		posted.Components = nil
	}
	body := posted.body()
	if err := r.addTitle(ctx, body, message, posted, self.user); err != nil {
		return err
	}
	body.Fill(message)
	return nil
}

// saidOf is messageOf for a message that anyone may have written, a bot included.
func (r *messageReader) saidOf(ctx context.Context, place adapters.Place, posted wireMessage) (platform.Said, error) {
	self, err := r.known.identity(ctx)
	if err != nil {
		return platform.Said{}, err
	}
	message, err := r.messageOf(ctx, place, posted)
	return platform.Said{Message: message, Bot: posted.byBot(), Own: posted.Author.ID == self.user}, err
}

// ownIDs returns what stands for the bot in a message: its user, and the role of
// the same name that Discord manages for it and offers beside it in the picker.
func (r *messageReader) ownIDs(ctx context.Context, place adapters.Place, posted wireMessage) ([]string, error) {
	self, err := r.known.identity(ctx)
	ours := []string{self.user}
	if err != nil || place.Workspace == "" || !strings.Contains(posted.Content, "<@&") && len(posted.MentionRoles) == 0 {
		return ours, err
	}
	server, err := r.known.guildByID(ctx, place.Workspace)
	if isFinal(err) {
		return ours, nil
	} else if err != nil {
		return nil, err
	}
	for _, role := range server.Roles {
		if role.Tags.BotID == self.user {
			ours = append(ours, role.ID)
		}
	}
	return ours, nil
}

func fileOf(attachment *discordgo.MessageAttachment) adapters.File {
	return adapters.File{
		ID: attachment.ID, Name: attachment.Filename, Type: attachment.ContentType,
		Size: attachment.Size, URL: attachment.URL,
	}
}
