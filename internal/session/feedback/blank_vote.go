package feedback

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
)

// searchPage is how many turns are read at a time in the search for an answer.
const searchPage = 20

// blankVote finds a ballot's answer, and returns a vote on it with no ID and no mark.
func (b *Book) blankVote(ctx context.Context, actor library.Actor, ballot Ballot) (Vote, error) {
	at := ballot.At
	view, err := b.Sessions.Read(ctx, at.Address, searchPage)
	if err != nil {
		return Vote{}, err
	}
	turn, position, err := b.findAnswer(ctx, view, ballot.Turn)
	if err != nil {
		return Vote{}, err
	}
	vote := Vote{
		Voter: actor.Author, At: cmp.Or(ballot.Sent, time.Now()).UTC(), Private: ballot.Private || view.Head.Direct,
		Answer:    Answer{Session: at.Session, Thread: at.Thread, Turn: turn.ID, Position: position},
		RetriedAs: turn.RetriedAs.Turn, OwnQuestion: at.Extent == locate.Named || at.Place.Direct || isAskedBy(turn, personOf(actor.Author, at)),
	}
	if turn.Basis != nil {
		vote.Basis = *turn.Basis
	} else {
		vote.Team = cmp.Or(at.Team, view.Head.Team)
		vote.Unrecorded = true
	}
	if at.Extent == locate.Named && vote.Team != library.Global {
		vote.Private = true // the team's admins cannot read the operator's sessions
	}
	if message := cmp.Or(append(slices.Clip(turn.Replies), at.Place.Thread)...); message != "" && ballot.LinkTo != nil {
		vote.Link = ballot.LinkTo(message)
	}
	return vote, nil
}

// findAnswer returns the turn with an ID or, given none, that of the last question.
func (b *Book) findAnswer(ctx context.Context, view session.View, id string) (turn session.Turn, position int, err error) {
	if id == "" {
		last, position := view.LastAsked()
		if last == nil || !last.HasAnswer() {
			return turn, 0, errNoAnswer
		}
		return *last, position, nil
	}
	turns, first := view.Tail, view.Length-len(view.Tail)
	for {
		i := slices.IndexFunc(turns, func(turn session.Turn) bool { return turn.ID == id })
		if i >= 0 && (turns[i].HasAnswer() || turns[i].RetriedAs.Turn != "") {
			return turns[i], first + i, nil
		}
		if i >= 0 || first == 0 {
			return turn, 0, errGone
		}
		count := min(first, searchPage)
		first -= count
		if turns, err = b.Sessions.Range(ctx, view.Address, first, count); err != nil {
			return turn, 0, err
		}
	}
}
