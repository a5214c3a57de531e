package discord

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/content"
	"github.com/parley/parley/internal/platform"
)

// addTitle gives the first message of a forum post or a thread its title, unless that is
// only the message's beginning or the bot chose it. A private thread has no such message,
// so its title comes with each question that mentions the bot.
func (r *messageReader) addTitle(ctx context.Context, body *content.Body, message *adapters.Message, posted wireMessage, self string) error {
	title, owner := posted.Thread.Name, posted.Thread.OwnerID
	opensForumPost := posted.ID == posted.ChannelID
	if opensForumPost || message.Place.Private && message.Addressed && posted.Content != "" {
		post, err := r.known.channelByID(ctx, posted.ChannelID)
		if isFinal(err) {
			body.Add(body.Unseen(adapters.UnseenTitle, ""))
			return nil
		} else if err != nil {
			return err
		}
		title, owner = post.Name, post.OwnerID
	}
	if owner != self && !strings.HasPrefix(posted.Content, title) {
		body.SetTitle(title)
	}
	return nil
}

// titleSuffix ends the ID of a title that stands in a listing as a message. Discord has no
// message of that ID, so it is never looked for.
const titleSuffix = "-title"

func isTitleID(id string) bool { return strings.HasSuffix(id, titleSuffix) }

// titleAlone returns the title of a thread that has no opening message, as the words of
// whoever opened it. It returns none if the bot chose the title.
func (h *historyReader) titleAlone(ctx context.Context, place adapters.Place) ([]platform.Said, error) {
	thread, err := h.known.channelByID(ctx, place.Thread)
	if isFinal(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	self, err := h.known.identity(ctx)
	if err != nil || thread.OwnerID == self.user {
		return nil, err
	}
	opened, err := discordgo.SnowflakeTimestamp(thread.ID)
	title := adapters.Message{ID: thread.ID + titleSuffix, Place: place, Author: adapters.Person{ID: thread.OwnerID}, Sent: opened}
	body := content.New("")
	body.SetTitle(thread.Name)
	body.Fill(&title)
	h.titles.Add(thread.ID, thread.Name)
	return []platform.Said{{Message: title, Undated: true}}, err
}

// workForThread returns nil for a change to a thread that cannot be a new title. Discord
// sends the same event when a thread is archived or woken.
func (in *intake) workForThread(data json.RawMessage) func(context.Context) error {
	var thread discordgo.Channel
	if json.Unmarshal(data, &thread) != nil || thread.ThreadMetadata != nil && thread.ThreadMetadata.Archived {
		return nil
	}
	if passed, _ := in.adapter.titles.Get(thread.ID); passed == thread.Name {
		return nil
	}
	changed := time.Now()
	return func(ctx context.Context) error {
		title, err := in.adapter.loneTitle(ctx, &thread)
		if err != nil || title == nil {
			return err
		}
		title.Edited = changed
		return in.inbox.Overheard(ctx, *title, true)
	}
}

// loneTitle is nil for a thread whose title does not stand as a message of its own.
func (h *historyReader) loneTitle(ctx context.Context, thread *discordgo.Channel) (*platform.Said, error) {
	self, err := h.known.identity(ctx)
	if err != nil || thread.OwnerID == self.user {
		return nil, err
	}
	place, err := h.known.placeOf(ctx, thread.GuildID, thread.ID)
	if err != nil || place.Private || place.Thread == "" {
		return nil, err
	}
	opener, err := h.opener(ctx, place, pages{})
	if err != nil || len(opener) == 0 || !isTitleID(opener[0].ID) {
		return nil, err
	}
	return &opener[0], nil
}
