package reply

import (
	"context"
	"errors"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
)

const noticeBlank = "The answer has nothing in it that can be shown here."

// maxCovers keeps what a message carries under 1 KB, so that no platform refuses it for that.
const maxCovers = 50

// DeliverAnswer is Deliver for a turn's text, which gets a Retry button. takesVotes adds those
// for feedback, and is false where the text only says why there is no answer.
func (r *Reply) DeliverAnswer(ctx context.Context, text string, takesVotes bool) error {
	r.buttons = platform.Extras{Button: r.buttonFor("Retry", "retry")}
	if takesVotes {
		r.buttons.Up = r.buttonFor("Helpful", "feedback up")
		r.buttons.Down = r.buttonFor("Not helpful", "feedback down")
	}
	r.hint = hintExport
	return r.Deliver(ctx, text)
}

// Deliver makes the reply show text: it edits the messages that exist, posts the
// rest and removes any left over. It never waits for the edit budget.
func (r *Reply) Deliver(ctx context.Context, text string) error {
	err := r.retry(ctx, func() error { return r.show(ctx, text) })
	// Where the edits are still to be made, a successor needs the share of the edit budget that the preview reserved.
	if err == nil || IsRefused(err) {
		r.spendReservations(ctx)
	}
	return err
}

// show lays the text out anew after each call, since a stop or a refused file
// changes what is to be shown.
func (r *Reply) show(ctx context.Context, text string) error {
	pieces := r.render(text)
	for {
		messages, withFile := r.layOut(pieces)
		i, next := r.firstDifference(messages)
		var err error
		switch {
		case i < len(messages):
			// A lone post needs no checkpoint: whatever a successor shows goes under its key.
			err = r.putAndRecord(ctx, i, next, len(messages) > 1)
		case withFile && !r.hasFile():
			err = r.sendFile(ctx, text, adapters.Person{})
		case withFile:
			return r.removePast(ctx, len(messages))
		default:
			return errors.Join(r.removeFile(ctx), r.removePast(ctx, len(messages)))
		}
		if err != nil {
			return err
		}
	}
}

// firstDifference returns the first message that does not show what it should, and
// what that is. If there is none, i is len(messages).
func (r *Reply) firstDifference(messages []string) (i int, next content) {
	for i, text := range messages {
		next := content{text: text}
		if i == len(messages)-1 {
			next.extras = r.buttons
			next.extras.Covers = strings.Join(r.Covers[:min(len(r.Covers), maxCovers)], " ")
		}
		if !r.shows(i, next) {
			return i, next
		}
	}
	return len(messages), content{}
}

// removePast removes the messages past the first keep, as far as the platform allows.
func (r *Reply) removePast(ctx context.Context, keep int) error {
	for last := len(r.Posted.Pieces) - 1; last >= keep; last-- {
		if err := r.remove(ctx, last); IsRefused(err) {
			r.sender.Log.Warn("could not remove a surplus message", "ref", r.Ref, "error", err)
		} else if err != nil {
			return err
		}
		r.Posted.Pieces = r.Posted.Pieces[:last]
	}
	return nil
}

func (r *Reply) remove(ctx context.Context, i int) error {
	if !r.hasMessage(i) {
		if !r.Posted.Pieces[i].unsure {
			return nil
		}
		// Posting under the same key is the way to learn whether it exists.
		if err := r.put(ctx, i, content{text: r.render(platform.PreviewMark)[0]}); err != nil {
			return err
		}
	}
	return r.delete(ctx, r.Posted.Pieces[i].ID)
}

func (r *Reply) delete(ctx context.Context, id string) error {
	return r.call(ctx, func(ctx context.Context) error { return r.sender.Adapter.Delete(ctx, r.Place, id) })
}

// RemoveReplaced deletes the messages of an earlier answer, as far as the platform allows.
func (r *Reply) RemoveReplaced(ctx context.Context, ids []string) error {
	for _, id := range ids {
		err := r.retry(ctx, func() error { return r.delete(ctx, id) })
		if interrupted(ctx, err) {
			return err
		} else if err != nil {
			r.sender.Log.Warn("could not remove a replaced answer", "ref", r.Ref, "error", err)
		}
	}
	return nil
}

// Apologize tells the asker why a delivery failed: in the reply's place, so that no part
// of it stays up, or else privately. more is plain text to add. An error means that a successor should try.
func (r *Reply) Apologize(ctx context.Context, delivery error, more string) error {
	notice := markdown.Escape(strings.TrimSpace("I could not post my reply. "+Reason(delivery)+" "+more) + " (ref " + r.Ref + ")")
	r.buttons = platform.Extras{}
	r.Covers = nil
	err := r.Deliver(ctx, notice)
	if err != nil && !interrupted(ctx, err) && r.sender.Adapter.Whisperer != nil {
		err = r.retry(ctx, func() error { return r.whisper(ctx, r.asker.Place, r.render(notice)[0]) })
	}
	if err == nil || interrupted(ctx, err) {
		return err
	}
	r.sender.Log.Warn("could not tell the asker either", "ref", r.Ref, "error", err)
	return nil
}

// render never returns an empty list, so that every reply shows something.
func (r *Reply) render(text string) []string {
	if pieces := r.sender.Adapter.Render(text, r.Posted.Limit); len(pieces) > 0 {
		return pieces
	}
	return r.sender.Adapter.Render(noticeBlank, r.Posted.Limit)
}

// buttonFor returns a button that runs a command on this reply's turn.
func (r *Reply) buttonFor(label, path string) platform.Button {
	if r.sender.NoButtons {
		return platform.Button{}
	}
	return platform.Button{Label: label, Path: path, Turn: r.Turn}
}
