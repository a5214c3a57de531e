package discord

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

// The bot's keys end in the piece's number and the times that it was deleted.
var keyEnding = regexp.MustCompile(`-(\d+)-(\d+)$`)

// pieceOf reads a key. original is false if the piece was posted anew after a
// deletion, or the key has another form.
func pieceOf(key string) (piece int, original bool) {
	match := keyEnding.FindStringSubmatch(key)
	if match == nil {
		return 0, false
	}
	piece, _ = strconv.Atoi(match[1])
	return piece, match[2] == "0"
}

func (p *poster) FindReply(ctx context.Context, post adapters.Post) (found []platform.Found, err error) {
	err = p.atPlace(ctx, post.Place, post.Asked, func(channel string) (err error) {
		found, err = p.findEarlier(ctx, channel, post)
		return err
	})
	if isFinal(err) {
		return nil, nil // the post that follows meets the same refusal, and tells the asker
	}
	return found, translate(err)
}

// findEarlier looks for an earlier try at a post. Discord forgets a nonce after a
// few minutes and stores no key with a message, so after a longer outage a piece is
// known by its position: the first replies to the question or opens its thread, and
// the rest follow. In doubt it finds nothing, since a doubled piece beats a lost one.
func (p *poster) findEarlier(ctx context.Context, channel string, post adapters.Post) ([]platform.Found, error) {
	piece, original := pieceOf(post.Key)
	if !original || post.Asked == nil {
		return nil, nil
	}
	own, err := p.ownMessagesAfter(ctx, channel, post.Asked.ID)
	if statusOf(err) == http.StatusForbidden {
		return nil, nil // posting may still be allowed
	} else if err != nil {
		return nil, err
	}
	first := 0
	if channel != post.Asked.ID {
		first = slices.IndexFunc(own, func(message wireMessage) bool { return message.Reference.MessageID == post.Asked.ID })
	}
	if first < 0 || piece >= len(own)-first || !isTheSamePost(own[first+piece], post) {
		return nil, nil
	}
	var found []platform.Found
	for i, message := range own[first+piece:] {
		if i > 0 && (post.Text != "" || message.Reference.MessageID != "") {
			break
		}
		found = append(found, platform.Found{ID: message.ID, Preview: platform.IsPreview(message.Content)})
	}
	return found, nil
}

// isTheSamePost reports whether the message in a post's position is that post.
func isTheSamePost(message wireMessage, post adapters.Post) bool {
	if answers := message.Reference.MessageID; answers != "" {
		return answers == post.Asked.ID
	}
	return post.Text == "" || platform.IsPreview(message.Content) || message.Content == strings.TrimSpace(post.Text)
}

// ownMessagesAfter returns the bot's among the 100 messages after id, oldest first.
func (p *poster) ownMessagesAfter(ctx context.Context, channel, id string) ([]wireMessage, error) {
	self, err := p.known.identity(ctx)
	if err != nil {
		return nil, err
	}
	messages, err := call[[]wireMessage](ctx, p.rest, http.MethodGet, pathOfMessages(channel)+"?limit=100&after="+id, nil)
	messages = slices.DeleteFunc(messages, func(message wireMessage) bool {
		return message.Author.ID != self.user || message.Type != discordgo.MessageTypeDefault && message.Type != discordgo.MessageTypeReply
	})
	slices.SortFunc(messages, func(x, y wireMessage) int {
		return cmp.Compare(numberOf(x.ID), numberOf(y.ID))
	})
	return messages, err
}
