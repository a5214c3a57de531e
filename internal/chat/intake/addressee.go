package intake

import (
	"context"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/session/outcome"
)

// Following is whose messages are answered without a mention, in a thread where
// the bot has been asked something.
type Following string

// The ways to follow. The zero value is FollowAsker.
const (
	FollowAsker    Following = "asker"
	FollowEveryone Following = "everyone"
	FollowNobody   Following = "nobody"
)

// addressee is whom a message is for.
type addressee int

const (
	people addressee = iota
	thisBot
	maybeAnotherBot
	// whoeverSpoke is for the asker's message after someone else has joined in.
	whoeverSpoke
	// sibling is another of this deployment's apps, in a channel that both are in.
	sibling
)

// addresseeOf applies the rules of mentions and following. intent is nil unless the
// message is a "!" command.
func (in *Intake) addresseeOf(ctx context.Context, message adapters.Message, intent *command.Intent) (addressee, error) {
	switch {
	case message.Addressed:
		return thisBot, nil
	case entry.IsBlank(message):
		return people, nil
	case message.Place.Direct:
		return thisBot, nil
	case message.Place.Thread == "":
		return people, nil
	}
	at := in.locate(message.Place, message.InPlace)
	follow, err := in.Queue.FollowAt(ctx, at)
	if err != nil || follow == nil {
		return people, err
	}
	following := in.Following(message.Place.Channel)
	switch {
	case in.Queue.IsOthers(follow.Lane):
		return maybeAnotherBot, nil
	case intent != nil && intent.Known && !in.Queue.MentionsSibling(message):
		return thisBot, nil
	case following == FollowNobody:
		return people, nil
	case following != FollowEveryone && follow.Asker != message.Author.ID:
		return people, in.Queue.NoteOtherSpoke(ctx, at, *follow, message.Sent)
	case intent != nil, message.ToOthers:
		return people, nil
	}
	if muted, err := in.staysMuted(ctx, at); muted || err != nil {
		return people, err
	}
	if following != FollowEveryone {
		if interrupted, err := in.isInterrupted(ctx, at, *follow, message); interrupted || err != nil {
			return whoeverSpoke, err
		}
	}
	return thisBot, nil
}

// noteNotAddressed leaves a record for "why". Unless the message may be for another
// bot, that also keeps it out if it comes again after the thread is unmuted.
func (in *Intake) noteNotAddressed(ctx context.Context, message adapters.Message, to addressee) {
	id := in.idOf(message.Place, message.ID)
	if to == maybeAnotherBot || to == sibling || message.ToOthers {
		id = outcome.ForOthers(id)
	}
	why := outcome.NotAddressed
	if to == whoeverSpoke {
		why = outcome.OthersSpoke
	}
	if to == sibling {
		why = outcome.LeftToSibling
	}
	if err := in.Queue.Store.Note(ctx, id, why); err != nil {
		in.Log.Debug("could not note a message as not addressed", "error", err)
	}
}
