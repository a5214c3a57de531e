package feedback

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/locate"
)

// turnOf returns the turn that a vote is on or, after retries, the one that has its question
// now. It returns nil if that turn has lost its answer.
func (b *Book) turnOf(ctx context.Context, vote Vote) (*session.Turn, error) {
	at := session.Mark{Turn: vote.Answer.Turn, Position: vote.Answer.Position}
	for {
		turns, err := b.Sessions.Range(ctx, vote.Answer.address(), at.Position, 1)
		if err != nil || len(turns) == 0 || turns[0].ID != at.Turn {
			return nil, err
		}
		turn := turns[0]
		switch {
		case turn.RetriedAs.Position > at.Position:
			at = turn.RetriedAs
		case turn.HasAnswer(), turn.ID != vote.Answer.Turn && isUnanswered(turn):
			return &turn, nil
		default:
			return nil, nil
		}
	}
}

// isUnanswered is true of a turn that has its question and no answer to lose, as while it waits for consent.
func isUnanswered(turn session.Turn) bool {
	return turn.Outcome != session.Answered && questionOf(turn) != ""
}

// turnOrRemove is turnOf, and removes a vote whose answer is gone. It lists any other under
// the turn of its retry, so that DropLost finds it there.
func (b *Book) turnOrRemove(ctx context.Context, vote Vote) (*session.Turn, error) {
	turn, err := b.turnOf(ctx, vote)
	if err != nil || turn != nil && turn.ID == cmp.Or(vote.RetriedAs, vote.Answer.Turn) {
		return turn, err
	}
	return turn, b.amend(ctx, vote.ID, func(now Vote) *Vote {
		switch {
		case now.Answer != vote.Answer: // its session was renamed meanwhile
		case turn == nil:
			return nil
		case now.RetriedAs == vote.RetriedAs:
			now.RetriedAs = turn.ID
		}
		return &now
	})
}

// DropLost implements session.Votes.
func (b *Book) DropLost(ctx context.Context, id string, turns ...string) error {
	check := func(voteID string) error {
		vote, err := b.read(ctx, voteID)
		if err == nil && vote.version != 0 {
			_, err = b.turnOrRemove(ctx, vote.Vote)
		}
		return err
	}
	if len(turns) == 0 {
		return b.each(ctx, name(answerRow, id), check)
	}
	for _, turn := range turns {
		if err := b.each(ctx, name(answerRow, id, turn), check); err != nil {
			return err
		}
	}
	return nil
}

// Move implements session.Votes.
func (b *Book) Move(ctx context.Context, from, to string) error {
	return b.each(ctx, name(answerRow, from), func(id string) error {
		return b.amend(ctx, id, func(vote Vote) *Vote {
			vote.Answer.Session = to
			return &vote
		})
	})
}

// Forget removes the votes that a person last changed before they gave an order.
func (b *Book) Forget(ctx context.Context, order forget.Order) error {
	return b.each(ctx, name(voterRow, order.Platform+":"+order.Person), func(id string) error {
		return b.amend(ctx, id, func(vote Vote) *Vote {
			_, saysWhere := locate.ParseChannel(vote.Answer.Session) // a renamed session does not
			isElsewhere := order.Workspace != "" && saysWhere && !strings.HasPrefix(vote.Answer.Session, order.Scope()+":")
			if isElsewhere || vote.At.After(order.Given) {
				return &vote
			}
			return nil
		})
	})
}

// Typed is what a message says as a command. The zero value is a message that is deleted,
// or that is no feedback.
type Typed struct {
	// Mark is "up" or "down" for a vote.
	Mark       string
	Comment    string
	SendsAlong bool
	// Edited is the platform's time of the edit.
	Edited time.Time
}

// Retype brings a vote in line with the message that it was typed in, after an edit or a deletion.
// Any other message changes nothing.
func (b *Book) Retype(ctx context.Context, message string, now Typed) error {
	found, err := b.follow(ctx, name(typedRow, message))
	if err != nil || found.version == 0 {
		return err
	}
	comment, tooLong := cleanComment(now.Comment)
	if tooLong != nil {
		comment = string([]rune(comment)[:platform.MaxComment-1]) + "…" // an edit cannot be refused
	}
	return b.amend(ctx, found.ID, func(vote Vote) *Vote {
		switch {
		case vote.SentAlongIn == message && !now.SendsAlong:
			vote.SentAlong = false
			vote.SentAlongIn = ""
		case vote.TypedIn != message, !now.Edited.IsZero() && now.Edited.Before(vote.Edited):
		case now.Mark == "":
			return nil
		default:
			vote.Up = now.Mark == "up"
			vote.Comment = comment
			vote.Edited = now.Edited.UTC()
		}
		return &vote
	})
}
