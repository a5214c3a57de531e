package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/locate"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
)

const (
	noticeGaveUp = "I tried several times and could not finish an answer. Please ask again."
	noticeTooOld = "This message waited too long to be answered. Please ask again if you still need to."
)

// turn answers the batch, or finishes delivering the answer that is stored.
func (j *job) turn(ctx context.Context) (map[string]string, error) {
	view, err := j.Engine.Read(ctx, j.at.Address)
	if err != nil {
		return nil, err
	}
	// Renewing after the read is half of the fence; see engine.Commit.
	if err := j.save(ctx); err != nil {
		return nil, err
	}
	turn, _, err := j.Engine.Sessions.Find(ctx, view, j.reply.ref)
	if err != nil {
		return nil, err
	}
	if turn == nil {
		draft, err := j.draft(ctx, view)
		if err != nil {
			return nil, err
		}
		committed, err := j.Engine.Commit(ctx, j.held, view, draft)
		if err != nil {
			return nil, err
		}
		turn = &committed
	}
	outcome, err := j.deliverTurn(ctx, *turn)
	if err != nil {
		return nil, err
	}
	// Messages that came after a stored turn stay for the next one.
	outcomes := map[string]string{j.anchor.id: outcome}
	for _, e := range j.held.Claimed.Entries {
		if turn.Holds(e.ID) {
			outcomes[e.ID] = outcome
		}
	}
	j.log.Debug("turn finished", "ref", turn.ID, "session", j.at.Session, "outcome", outcome)
	return outcomes, nil
}

func (j *job) draft(ctx context.Context, view session.View) (engine.Draft, error) {
	request := engine.Request{At: j.at, Turn: j.reply.ref}
	for _, e := range j.batch {
		request.Input = append(request.Input, j.said(ctx, e.Message.Place, e.Message))
	}
	if j.overdrawn() > 0 {
		return j.Engine.Fail(request, noticeGaveUp, errors.New("too many attempts")), nil
	}
	if !slices.ContainsFunc(j.batch, func(e entry) bool { return e.age < j.Limits.MaxAge }) {
		return j.Engine.Fail(request, noticeTooOld, errors.New("waited longer than queue.max_age")), nil
	}
	preview := j.reply.startPreview(ctx)
	defer preview.stop()
	request.OnText = preview.add
	draft, err := j.Engine.Answer(ctx, view, request)
	if refused, ok := refusal.From(err); ok {
		return j.Engine.Fail(request, refused.Message, errors.New("the request was refused")), nil
	}
	return draft, err
}

// said is a platform's message as a session keeps it.
func (j *job) said(ctx context.Context, place adapters.Place, message adapters.Message) session.Message {
	said := session.Message{
		Role: session.User, Text: message.Text,
		ID: locate.MessageID(j.name, place, message.ID), Author: j.named(ctx, place, message.Author),
	}
	if message.Quoted != nil {
		quoted := j.said(ctx, place, *message.Quoted)
		said.Quoted = &quoted
	}
	return said
}

func (j *job) deliverTurn(ctx context.Context, turn session.Turn) (outcome string, err error) {
	if turn.Outcome == session.Undelivered {
		return outcomeUndelivered, j.apologize(ctx, errors.New("an earlier attempt could not deliver it"))
	}
	switch delivery := j.reply.deliver(ctx, replyText(turn)); {
	case j.hopeless(delivery, time.Since(turn.At)):
		// The mark comes first, so that no successor posts the answer after the apology.
		if err := j.Engine.MarkUndelivered(ctx, j.at.Address, turn.ID); err != nil {
			return "", err
		}
		return outcomeUndelivered, j.apologize(ctx, delivery)
	case delivery != nil:
		return "", delivery
	case turn.Outcome == session.Failed:
		return outcomeFailed, nil
	default:
		return outcomeDelivered, nil
	}
}

// replyText is a turn as the asker sees it.
func replyText(turn session.Turn) string {
	answer, notice := turn.Answer(), markdown.Escape(turn.Notice)
	if answer == "" || notice == "" {
		return answer + notice
	}
	return markdown.Close(answer) + "\n\n_" + notice + "_"
}
