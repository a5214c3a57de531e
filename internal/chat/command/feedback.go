package command

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/feedback"
	"github.com/parley/parley/internal/session/locate"
)

// privacyTimeout leaves time to open a form, which Slack allows for 3 s after a press.
const privacyTimeout = 1500 * time.Millisecond

// feedbackCommands take votes on answers, and show them.
type feedbackCommands struct {
	votes  *feedback.Book
	logger *slog.Logger
}

// vote handles a typed vote, the press of a button, and the form that follows it.
func (h feedbackCommands) vote(ctx context.Context, c *call) (Result, error) {
	ballot := h.ballotOf(ctx, c)
	ballot.Up = c.spec.Path == "feedback up"
	ballot.Comment = c.resolveMentions(ctx, c.args["text"])
	ballot.Form = c.request.FormState != ""
	ballot.SendAlong = c.request.Args[platform.SendAlongField] == "yes"
	vote, err := h.votes.Cast(ctx, c.actor(), ballot)
	if refused, ok := refusal.From(err); ok && ballot.Comment != "" && c.prefix != "!" {
		return Result{Text: markdown.Escape(refused.Message) + "\n\nYour text:\n\n" + markdown.Fence(ballot.Comment), Failed: true}, nil
	}
	if err != nil {
		return Result{}, err
	}
	told := thanksFor(vote) + " " + readersOf(vote)
	result := Result{Text: markdown.Escape(told)}
	switch {
	case ballot.Form:
	case ballot.Comment == "" && c.request.FormLimit > 0:
		result.Comment = &platform.CommentForm{
			Path: c.spec.Path, State: vote.Answer.Turn, Intro: told, Text: vote.Comment, Private: vote.Private && vote.OwnQuestion, SendAlong: vote.SentAlong,
		}
	case vote.IsWithheld() && vote.OwnQuestion:
		result.Text += " To do that, type " + c.typed("feedback share") + "."
	}
	return result, nil
}

func (h feedbackCommands) share(ctx context.Context, c *call) (Result, error) {
	vote, err := h.votes.SendAlong(ctx, c.actor(), h.ballotOf(ctx, c))
	return Result{Text: markdown.Escape(readersOf(vote))}, err
}

// ballotOf says which answer a call is about, and how it came.
func (h feedbackCommands) ballotOf(ctx context.Context, c *call) feedback.Ballot {
	ballot := feedback.Ballot{
		At: c.at, Turn: cmp.Or(c.request.Turn, c.request.FormState), Private: h.isPrivate(ctx, c), Message: c.request.Message, Sent: c.request.Sent,
	}
	if browser := c.request.Adapter.Browser; browser != nil {
		ballot.LinkTo = func(id string) string { return browser.Permalink(ctx, c.at.Place, id) }
	}
	return ballot
}

// isPrivate is true of any place in chat that is not known to be open to the whole workspace.
func (h feedbackCommands) isPrivate(ctx context.Context, c *call) bool {
	if c.at.Extent == locate.Named {
		return false
	}
	browser := c.request.Adapter.Browser
	if c.at.Place.Direct || c.at.Place.Private || browser == nil {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, privacyTimeout)
	defer cancel()
	readers, err := browser.Readership(ctx, c.at.Place, c.caller.ID)
	if err != nil {
		h.logger.Warn("could not tell whether a channel is private, so a vote there counts as private", "channel", c.at.Channel, "error", err)
	}
	return err != nil || !readers.Everyone
}

func thanksFor(vote feedback.Vote) string {
	thanks := "Thank you. You have marked that answer as not helpful"
	if vote.Up {
		thanks = "Thank you. You have marked that answer as helpful"
	}
	if vote.Comment != "" {
		return thanks + ", with a comment."
	}
	return thanks + "."
}

// readersOf tells a voter who will see what. It names no context, as others may read the reply.
func readersOf(vote feedback.Vote) string {
	const readers = "Your team's admins, the editors of the context that answered, and whoever runs Parley can see your name, your vote and any comment"
	if vote.IsWithheld() && !vote.OwnQuestion {
		return readers + ". This conversation counts as private and someone else asked, so your feedback shows neither the question nor the answer."
	}
	if vote.IsWithheld() {
		return readers + ". This conversation counts as private, so your feedback shows the question and the answer only if you send them along." + noteOnCopyAsCheck(vote, " If you do, those people")
	}
	return readers + ", with the question and the answer." + noteOnCopyAsCheck(vote, " They")
}

// noteOnCopyAsCheck is said before a private question is sent along, since nothing takes a check's copy back.
func noteOnCopyAsCheck(vote feedback.Vote, subject string) string {
	if vote.Up {
		return ""
	}
	return subject + " may keep a copy as a test, without your name, which stays even if you delete your data."
}

// FeedbackIn returns what an edited message says as a feedback command, if it is one.
func FeedbackIn(message string) (typed feedback.Typed) {
	line, isCommand := Line(message)
	spec, args, err := syntax.parse(Request{Line: line})
	verb, isFeedback := strings.CutPrefix(spec.Path, "feedback ")
	switch {
	case !isCommand || err != nil || !isFeedback:
	case verb == "share":
		typed.SendsAlong = true
	default:
		typed.Mark = verb
		typed.Comment = args["text"]
	}
	return typed
}
