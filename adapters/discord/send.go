package discord

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/cache"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
)

const (
	pieceLimit = 2000
	// Discord allows about one edit a second in each channel or thread.
	editsPerWindow = 10
	editWindow     = 10 * time.Second
	maxRecent      = 4096
)

// poster sends, edits and deletes the bot's messages.
type poster struct {
	rest  *discordgo.Session
	known *lookups
	log   *slog.Logger

	// These only save calls: another instance can carry on a reply without them.
	threads *lru.Cache[string, threadState] // by the ID of the thread
	told    *lru.Cache[string, bool]        // by the ID of a question whose asker heard of a refusal
}

func newPoster(rest *discordgo.Session, known *lookups, log *slog.Logger) *poster {
	return &poster{rest: rest, known: known, log: log, threads: cache.NewLRU[threadState](maxRecent), told: cache.NewLRU[bool](maxRecent)}
}

func (*poster) Render(text string, limit int) []string {
	if limit <= 0 || limit > pieceLimit {
		limit = pieceLimit
	}
	return markdown.Discord(text, limit)
}

func (*poster) EditBudget(place adapters.Place) platform.Budget {
	return platform.Budget{Pool: "discord:" + channelOf(place), Uses: editsPerWindow, Window: editWindow}
}

// PostPool is the thread, unless the post must first open it or goes to the channel
// in its place: those count against the channel.
func (p *poster) PostPool(post adapters.Post) string {
	state, _ := p.threads.Peek(post.Place.Thread)
	if state == threadForbidden || state == threadUnknown && post.Asked != nil && post.Asked.Place.Thread == "" {
		return post.Place.Channel
	}
	return channelOf(post.Place)
}

// channelOf is the ID by which Discord knows a place: a thread is a channel too.
func channelOf(place adapters.Place) string { return cmp.Or(place.Thread, place.Channel) }

func (p *poster) Send(ctx context.Context, post adapters.Post) (string, error) {
	return p.SendRich(ctx, post, platform.Extras{})
}

func (p *poster) SendRich(ctx context.Context, post adapters.Post, extras platform.Extras) (id string, err error) {
	body := messageBody{Content: post.Text, Flags: discordgo.MessageFlagsSuppressEmbeds}
	var buttons []component
	for _, button := range extras.Buttons() {
		press := customID(actionPress, button.Path, button.Turn)
		buttons = append(buttons, newButton(button.Label, markThread(press, post.Place.Thread)))
	}
	if len(buttons) > 0 {
		body.Components = []component{{Type: discordgo.ActionsRowComponent, Components: buttons}}
	}
	id = post.ID
	if id != "" {
		err = p.changeMessage(ctx, post.Place, http.MethodPatch, id, body)
	} else {
		err = p.atPlace(ctx, post.Place, post.Asked, func(channel string) (err error) {
			id, err = p.postMessage(ctx, channel, post, body)
			return err
		})
	}
	if err = translate(err); err == nil {
		return id, nil
	}
	if refused, ok := errors.AsType[*adapters.RefusedError](err); ok && !extras.Partial && post.Asked != nil {
		p.tellRefusal(ctx, *post.Asked, refused.Reason)
	}
	return "", err
}

// postMessage makes the message with post's key read body, whether or not it exists.
func (p *poster) postMessage(ctx context.Context, channel string, post adapters.Post, body messageBody) (string, error) {
	if post.Repeat {
		if earlier, err := p.findEarlier(ctx, channel, post); err != nil {
			return "", err
		} else if len(earlier) > 0 {
			return earlier[0].ID, p.changeIn(ctx, channel, http.MethodPatch, earlier[0].ID, body)
		}
	}
	fresh := body
	fresh.Nonce = post.Key
	fresh.EnforceNonce = post.Key != ""
	if target := replyTarget(channel, post); target != "" {
		fresh.Reference = &discordgo.MessageReference{MessageID: target, FailIfNotExists: new(false)}
	}
	posted, err := call[wireMessage](ctx, p.rest, http.MethodPost, pathOfMessages(channel), fresh)
	if fresh.Reference != nil && cannotReply(err) {
		fresh.Reference = nil
		posted, err = call[wireMessage](ctx, p.rest, http.MethodPost, pathOfMessages(channel), fresh)
	}
	switch {
	case err != nil:
		return "", err
	case posted.ID == "":
		return "", errors.New("discord: the answer to a post names no message")
	case strings.TrimSpace(posted.Content) != strings.TrimSpace(body.Content), len(posted.Components) != len(body.Components),
		post.Repeat && len(body.Components) > 0:
		// The nonce may have brought back an earlier try, as it stood.
		return posted.ID, p.changeIn(ctx, channel, http.MethodPatch, posted.ID, body)
	}
	return posted.ID, nil
}

// replyTarget is the message that a post in channel is a reply to, if any. Only a
// reply's first piece has one, and it cannot be in another channel.
func replyTarget(channel string, post adapters.Post) string {
	displaced := channel != channelOf(post.Place)
	if piece, _ := pieceOf(post.Key); piece > 0 {
		return ""
	}
	switch {
	case post.Asked != nil && (displaced || channelOf(post.Asked.Place) == channel):
		return post.Asked.ID
	case displaced:
		return post.Place.Thread
	}
	return ""
}

func (p *poster) Delete(ctx context.Context, place adapters.Place, id string) error {
	err := p.changeMessage(ctx, place, http.MethodDelete, id, nil)
	if code := errorCode(err); code == discordgo.ErrCodeUnknownMessage || code == discordgo.ErrCodeUnknownChannel {
		return nil
	}
	return translate(err)
}

// changeMessage edits or deletes a message. One meant for a thread that could not
// be opened is in the channel.
func (p *poster) changeMessage(ctx context.Context, place adapters.Place, method, id string, body any) error {
	err := p.changeIn(ctx, channelOf(place), method, id, body)
	state, _ := p.threads.Get(place.Thread)
	if !lacksThread(place, err) || state == threadOpen {
		return err
	}
	displaced := p.changeIn(ctx, place.Channel, method, id, body)
	if errorCode(displaced) == discordgo.ErrCodeUnknownMessage && state != threadForbidden {
		return err // it went with its thread
	}
	return displaced
}

// changeIn wakes an archived thread if need be, which only a new post does by itself.
func (p *poster) changeIn(ctx context.Context, channel, method, id string, body any) error {
	_, err := call[none](ctx, p.rest, method, pathOfMessage(channel, id), body)
	if errorCode(err) != discordgo.ErrCodePerformedOperationOnArchivedThread {
		return err
	}
	_, err = call[none](ctx, p.rest, http.MethodPatch, pathOfChannel(channel), discordgo.ChannelEdit{Archived: new(false)})
	if statusOf(err) == http.StatusForbidden {
		return &adapters.RefusedError{Reason: reasonLocked}
	} else if err == nil {
		_, err = call[none](ctx, p.rest, method, pathOfMessage(channel, id), body)
	}
	return err
}

const takenReaction = "👀"

// Acknowledge leaves its reaction in place: taking it off would cost another
// rate-limited call for every answer. Where it cannot react, it types.
func (p *poster) Acknowledge(ctx context.Context, message adapters.Message) error {
	channel := channelOf(message.Place)
	path := pathOfMessage(channel, message.ID) + "/reactions/" + url.PathEscape(takenReaction) + "/@me"
	if _, err := call[none](ctx, p.rest, http.MethodPut, path, nil); err == nil {
		return nil
	}
	return translate(p.typeIn(ctx, channel))
}

// Typing opens the answer's thread if need be, so the asker sees where it will come.
func (p *poster) Typing(ctx context.Context, place adapters.Place, asked adapters.Message) error {
	return translate(p.atPlace(ctx, place, &asked, func(channel string) error { return p.typeIn(ctx, channel) }))
}

func (p *poster) typeIn(ctx context.Context, channel string) error {
	_, err := call[none](ctx, p.rest, http.MethodPost, pathOfChannel(channel)+"/typing", nil)
	return err
}
