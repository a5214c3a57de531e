package reply

import (
	"context"
	"errors"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/store"
)

// This file serves a reply whose question the bot has posted itself, and which can go in that post.

// ReserveRewrite reports whether a text fits in one message, and the budget has an edit for it.
// Such edits take at most half of the budget, so that people's answers keep their previews.
func (r *Reply) ReserveRewrite(ctx context.Context, text string) (bool, error) {
	if fits := len(r.render(text)) == 1; !fits || r.sender.Adapter.Pacer == nil {
		return fits, nil
	}
	edit := r.editSlot(r.asker.Place, r.Ref+"-rewrite")
	share := store.Slot{Pool: edit.Pool + "/rewrites", Holder: edit.Holder, Limit: edit.Limit / 2, TTL: edit.TTL}
	granted, _, err := r.sender.Meters.Reserve(ctx, share)
	if granted {
		granted, _, err = r.sender.Meters.Reserve(ctx, edit)
	}
	return granted, err
}

// RewriteQuestion makes the question's post show a text. It reports false if that post is gone,
// or will not take the text.
func (r *Reply) RewriteQuestion(ctx context.Context, text string) (shown bool, err error) {
	pieces := r.render(text)
	if len(pieces) > 1 {
		return false, nil
	}
	// An edit replaces the key, and this one is in no reply's series.
	post := adapters.Post{Place: r.asker.Place, ID: r.asker.ID, Text: pieces[0], Key: "q" + r.Ref}
	err = r.retry(ctx, func() error {
		err := r.call(ctx, func(ctx context.Context) error {
			_, err := r.sender.Adapter.SendRich(ctx, post, platform.Extras{})
			return err
		})
		shown = err == nil
		if errors.Is(err, adapters.ErrGone) || errors.Is(err, adapters.ErrTooLong) || IsRefused(err) {
			return nil
		}
		return err
	})
	return shown, err
}
