package discord

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/bwmarrin/discordgo"
	"github.com/rivo/uniseg"

	"github.com/parley/parley/adapters"
)

// threadState is what this instance has learnt of a thread.
type threadState int

const (
	threadUnknown threadState = iota
	// threadOpen is one that was seen to exist, so its absence means deletion.
	threadOpen
	// threadForbidden is one that Discord would not let the bot open.
	threadForbidden
)

const (
	maxTitleBytes = 96 // with the ellipsis, under 100 however Discord counts
	untitled      = "Conversation"
)

func lacksThread(place adapters.Place, err error) bool {
	return place.Thread != "" && errorCode(err) == discordgo.ErrCodeUnknownChannel
}

// atPlace calls act with the channel that stands for place. It opens the thread if
// there is none yet, and falls back to the parent channel if it may not.
func (p *poster) atPlace(ctx context.Context, place adapters.Place, asked *adapters.Message, act func(channel string) error) error {
	if place.Thread == "" {
		return act(place.Channel)
	}
	state, _ := p.threads.Get(place.Thread)
	if opening := state == threadUnknown && asked != nil && asked.Place.Thread == ""; !opening {
		err := act(place.Thread)
		if err == nil {
			p.threads.Add(place.Thread, threadOpen)
		}
		if !lacksThread(place, err) || state == threadOpen || place.Private {
			return err
		}
	}
	if state == threadUnknown {
		var err error
		if state, err = p.openThread(ctx, place, asked); err != nil {
			return err
		}
		p.threads.Add(place.Thread, state)
	}
	if state == threadForbidden {
		return act(place.Channel)
	}
	return act(place.Thread)
}

type newThread struct {
	Name string `json:"name"`
}

// openThread opens the thread on the message that place.Thread names.
func (p *poster) openThread(ctx context.Context, place adapters.Place, asked *adapters.Message) (threadState, error) {
	subject, err := p.threadSubject(ctx, place, asked)
	if err == nil {
		_, err = call[none](ctx, p.rest, http.MethodPost, pathOfMessage(place.Channel, place.Thread)+"/threads", newThread{Name: threadTitle(subject)})
		switch status := statusOf(err); {
		case err == nil, errorCode(err) == discordgo.ErrCodeThreadAlreadyCreatedForThisMessage:
			return threadOpen, nil
		case status == http.StatusForbidden, status == http.StatusBadRequest:
			p.log.Info("replying in the channel, as Discord refused a thread", "channel", place.Channel, "error", err)
			return threadForbidden, nil
		}
	}
	if errorCode(err) == discordgo.ErrCodeUnknownMessage {
		err = &adapters.RefusedError{Reason: reasonDeleted}
	}
	return threadUnknown, err
}

// threadSubject is the text to title a new thread by. It fails unless that message is
// in the channel itself, so a deleted thread is neither revived nor answered in public.
func (p *poster) threadSubject(ctx context.Context, place adapters.Place, asked *adapters.Message) (string, error) {
	id := place.Thread
	if asked != nil {
		if asked.Place.Thread == "" {
			return asked.Text, nil
		}
		id = asked.ID
	}
	message, err := call[wireMessage](ctx, p.rest, http.MethodGet, pathOfMessage(place.Channel, id), nil)
	return message.text(), err
}

// titleNoise is what a title would show raw: mentions, custom emoji, and markup.
var titleNoise = regexp.MustCompile("^\\s*!(ask\\b)?|<(@[!&]?|#|a?:\\w+:)\\d+>|@(everyone|here)|[*`\\pC]+")

func threadTitle(subject string) string {
	words := strings.Join(strings.Fields(titleNoise.ReplaceAllStringFunc(subject, spaceUnlessJoiner)), " ")
	if len(words) <= maxTitleBytes {
		return cmp.Or(words, untitled)
	}
	end := 0
	for clusters := uniseg.NewGraphemes(words); clusters.Next() && end+len(clusters.Str()) <= maxTitleBytes; {
		end += len(clusters.Str())
	}
	return cmp.Or(strings.TrimSpace(words[:end]), untitled) + "…"
}

// spaceUnlessJoiner keeps the joiners that emoji and some scripts are spelt with.
func spaceUnlessJoiner(noise string) string {
	if noise == "\u200d" || noise == "\u200c" {
		return noise
	}
	return " "
}
