package discord

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/text"
)

// incoming makes a person's message ready for the inbox. A lookup that Discord
// refuses costs the message a detail; one that may yet succeed is an error.
func (a *adapter) incoming(ctx context.Context, posted wireMessage) (adapters.Message, error) {
	place, err := a.placeOf(ctx, posted.GuildID, posted.ChannelID)
	if err != nil {
		return adapters.Message{}, err
	}
	if posted.Type == discordgo.MessageTypeReply && posted.Referenced == nil && posted.Reference.MessageID != "" {
		referenced, err := fetch[json.RawMessage](ctx, a, pathOfMessage(posted.ChannelID, posted.Reference.MessageID))
		if err == nil {
			posted.Referenced = referenced
		} else if !isFinal(err) {
			return adapters.Message{}, err
		}
	}
	message, err := a.messageOf(ctx, place, posted)
	if err != nil {
		return message, err
	}
	message.InPlace, err = a.StaysInPlace(ctx, place)
	if isFinal(err) {
		return message, nil
	}
	return message, err
}

func (a *adapter) messageOf(ctx context.Context, place adapters.Place, posted wireMessage) (adapters.Message, error) {
	ours, err := a.ownIDs(ctx, place, posted)
	if err != nil {
		return adapters.Message{}, err
	}
	message := adapters.Message{ID: posted.ID, Place: place, Author: posted.author(), Sent: posted.Sent, Edited: posted.editedAt(), ToOthers: posted.MentionEveryone}
	posted.Content, message.Addressed = withoutMentions(posted.Content, ours)
	if err := a.fill(ctx, &message, posted); err != nil {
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
		if err := a.fill(ctx, message.Quoted, quoted); err != nil {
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
func (a *adapter) fill(ctx context.Context, message *adapters.Message, posted wireMessage) error {
	self, err := a.identity(ctx)
	if err != nil {
		return err
	}
	if posted.Author.ID == self.user { // an answer's buttons are no part of it
		posted.Components = nil
	}
	body := posted.body()
	if err := a.addTitle(ctx, body, message, posted, self.user); err != nil {
		return err
	}
	body.Fill(message)
	return nil
}

// saidOf is messageOf for a message that anyone may have written, a bot included.
func (a *adapter) saidOf(ctx context.Context, place adapters.Place, posted wireMessage) (platform.Said, error) {
	self, err := a.identity(ctx)
	if err != nil {
		return platform.Said{}, err
	}
	message, err := a.messageOf(ctx, place, posted)
	return platform.Said{Message: message, Bot: posted.byBot(), Own: posted.Author.ID == self.user}, err
}

// ownIDs returns what stands for the bot in a message: its user, and the role of
// the same name that Discord manages for it and offers beside it in the picker.
func (a *adapter) ownIDs(ctx context.Context, place adapters.Place, posted wireMessage) ([]string, error) {
	self, err := a.identity(ctx)
	ours := []string{self.user}
	if err != nil || place.Workspace == "" || !strings.Contains(posted.Content, "<@&") && len(posted.MentionRoles) == 0 {
		return ours, err
	}
	server, err := a.guildByID(ctx, place.Workspace)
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

// maxResolved is how many different mentions are looked up for one text.
const maxResolved = 50

// mentionOrCode matches code too, since a mention in it is only text.
var mentionOrCode = regexp.MustCompile("(?s)```.*?```|`[^`\n]+`|<(@[!&]?|#)([0-9]{1,20})>")

// withoutMentions takes out the mentions that only call one of ids, with the spacing
// that set them off, and reports whether any of ids was named.
func withoutMentions(source string, ids []string) (rest string, mentioned bool) {
	var kept []byte
	rest = source
	for _, at := range mentionOrCode.FindAllStringSubmatchIndex(source, -1) {
		if at[2] >= 0 && source[at[2]] == '@' && slices.Contains(ids, source[at[4]:at[5]]) {
			kept = append(kept, source[len(source)-len(rest):at[0]]...)
			rest = source[at[0]:]
			if after := source[at[1]:]; !text.IsOwnWord(kept, after, mentioned) {
				kept, rest = text.CloseGap(kept, after)
			}
			mentioned = true
		}
	}
	return string(kept) + rest, mentioned
}

func (a *adapter) Resolve(ctx context.Context, place adapters.Place, source string) string {
	names := map[string]string{}
	return mentionOrCode.ReplaceAllStringFunc(source, func(match string) string {
		if _, seen := names[match]; !seen && match[0] == '<' && len(names) < maxResolved {
			parts := mentionOrCode.FindStringSubmatch(match)
			names[match] = a.nameOf(ctx, place, parts[1], parts[2])
		}
		if names[match] == "" {
			return match
		}
		return match[1:2] + names[match]
	})
}

// nameOf is empty if the lookup fails, and for a channel or role of another server.
func (a *adapter) nameOf(ctx context.Context, place adapters.Place, kind, id string) string {
	switch {
	case kind == "@" || kind == "@!":
		name, _ := a.displayName(ctx, place.Workspace, id)
		return name
	case place.Workspace == "":
	case kind == "#":
		if channel, err := a.channelByID(ctx, id); err == nil && channel.GuildID == place.Workspace {
			return channel.Name
		}
	default:
		if server, err := a.guildByID(ctx, place.Workspace); err == nil {
			if i := slices.IndexFunc(server.Roles, func(r role) bool { return r.ID == id }); i >= 0 {
				return strings.TrimPrefix(server.Roles[i].Name, "@")
			}
		}
	}
	return ""
}
