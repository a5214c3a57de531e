package feedback

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
)

var (
	errNoAnswer  = refusal.New(refusal.NotFound, "There is no answer here to give feedback on.")
	errGone      = refusal.New(refusal.NotFound, "That answer was replaced or forgotten, so it takes no feedback.")
	errNoVote    = refusal.New(refusal.NotFound, "You have not marked the last answer here. Mark it up or down first.")
	errForgotten = refusal.New(refusal.Conflict, "You have asked to be forgotten since, so that feedback is not kept.")
	errNotAsker  = refusal.New(refusal.Forbidden, "Only whoever asked a question, and asked it alone, can send it along.")
	errElsewhere = refusal.New(refusal.Forbidden, "You can give feedback only where you are.")
)

// Ballot is a vote as a person gives it.
type Ballot struct {
	At locate.Location
	// Turn is the ID of the answer's turn. If it is empty, the thread's last answer is meant.
	Turn string
	Up   bool
	// Comment replaces any earlier one. If it is empty, an earlier one stays while the mark does.
	Comment string
	// Form is set if Comment and SendAlong come from a form, and so hold even if they are zero.
	Form      bool
	SendAlong bool
	// Private is as in Vote.
	Private bool
	// Message is the identity of the message that it was typed in, and Sent that one's time.
	Message string
	Sent    time.Time
	// LinkTo, if set, returns the link to one of the bot's messages there.
	LinkTo func(id string) string
}

// Cast records or changes the actor's vote on an answer. The caller has let the actor in
// at that place. A vote is not audited, since the audit log is never trimmed.
func (b *Book) Cast(ctx context.Context, actor library.Actor, ballot Ballot) (Vote, error) {
	comment, err := cleanComment(ballot.Comment)
	if err != nil {
		return Vote{}, err
	}
	return b.change(ctx, actor, ballot, func(vote *Vote, isNew bool) error {
		if !isNew && vote.Up != ballot.Up {
			vote.Comment = "" // it gave the reason for the other mark
		}
		if comment != vote.Comment && (comment != "" || ballot.Form) || vote.Comment == "" {
			vote.Comment = comment
			vote.TypedIn = ballot.Message
		}
		vote.Up = ballot.Up
		if ballot.Form {
			vote.SentAlong = ballot.SendAlong && vote.OwnQuestion
			vote.SentAlongIn = ""
		}
		return nil
	})
}

// SendAlong lets the readers of the actor's vote see its question and answer. It does not
// read the ballot's mark and comment.
func (b *Book) SendAlong(ctx context.Context, actor library.Actor, ballot Ballot) (Vote, error) {
	return b.change(ctx, actor, ballot, func(vote *Vote, isNew bool) error {
		if isNew {
			return errNoVote
		}
		if vote.Private && !vote.OwnQuestion {
			return errNotAsker
		}
		vote.SentAlong = vote.OwnQuestion
		vote.SentAlongIn = ballot.Message
		return nil
	})
}

func (b *Book) change(ctx context.Context, actor library.Actor, ballot Ballot, apply func(vote *Vote, isNew bool) error) (vote Vote, err error) {
	if actor.Keyless || actor.Role != library.Operator && (ballot.At.Extent == locate.Named || ballot.At.Platform != actor.Platform) {
		return vote, errElsewhere
	}
	blank, err := b.blankVote(ctx, actor, ballot)
	if err != nil {
		return vote, err
	}
	if err := b.markSession(ctx, blank.Answer); err != nil {
		return vote, err
	}
	err = store.Contend(ctx, func() error {
		old, err := b.follow(ctx, blank.answerRow())
		if err != nil {
			return err
		}
		vote = old.Vote
		if old.version == 0 && blank.RetriedAs != "" {
			return errGone // a vote from before the retry can still be changed
		}
		if old.version == 0 {
			vote = blank
			vote.ID = newID()
		}
		vote.At = blank.At
		vote.Private = vote.Private || blank.Private // the voter may have been told so
		if err := apply(&vote, old.version == 0); err != nil {
			return err
		}
		return b.write(ctx, old, &vote)
	})
	if err != nil {
		return vote, err
	}
	return vote, b.dropIfOvertaken(ctx, ballot.At, vote)
}

// markSession comes before a session's first vote, so that whatever removes an answer there looks for votes.
func (b *Book) markSession(ctx context.Context, answer Answer) error {
	return b.Sessions.Update(ctx, answer.address(), 0, func(edit *session.Edit) error {
		if edit.Head.Voted || edit.Length == 0 {
			return session.ErrUnchanged
		}
		edit.Head.Voted = true
		edit.Upkeep = true
		return nil
	})
}

// dropIfOvertaken removes a vote that was written too late for a deletion, or for its voter's wish to be forgotten.
func (b *Book) dropIfOvertaken(ctx context.Context, at locate.Location, vote Vote) error {
	turn, err := b.turnOrRemove(ctx, vote)
	if err != nil {
		return err
	}
	given := session.Message{Author: adapters.Person{ID: personOf(vote.Voter, at)}, Sent: vote.At}
	forgotten, err := b.Forgotten.Look(ctx, at, []session.Message{given})
	switch {
	case err != nil:
		return err
	case turn == nil:
		return errGone
	case forgotten.Covers(given):
		return cmp.Or(b.remove(ctx, vote.ID), errForgotten)
	}
	return nil
}

// cleanComment drops what could steer a terminal.
func cleanComment(comment string) (string, error) {
	comment = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, comment))
	if length := utf8.RuneCountInString(comment); length > platform.MaxComment {
		return comment, refusal.New(refusal.TooLarge, "Nothing was saved: a comment can have at most %d characters, and that one has %d.", platform.MaxComment, length)
	}
	return comment, nil
}
