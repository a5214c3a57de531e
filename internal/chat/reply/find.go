package reply

import (
	"context"
	"slices"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

// findPiece learns whether an earlier try posted message i, where the adapter can
// search apart from posting.
func (r *Reply) findPiece(ctx context.Context, i int, text string) error {
	p := &r.Posted.Pieces[i]
	if p.ID != "" || !p.unsure || r.sender.Adapter.Finder == nil {
		return nil
	}
	found, err := r.find(ctx, r.postOf(i, text))
	if err != nil {
		return err
	}
	p.unsure = false
	if len(found) > 0 {
		p.ID = found[0].ID
		p.Unsent = false
	} else {
		r.Posted.FromBackup = false // messages are posted in order, so no later one exists
	}
	return nil
}

// AdoptFromChat makes the messages that were posted for this reply after a backup its own,
// and reports whether they are a finished text. If so, it sets Covers. The adapter must have a Finder.
func (r *Reply) AdoptFromChat(ctx context.Context) (finished bool, err error) {
	var found []platform.Found
	err = r.retry(ctx, func() (err error) {
		found, err = r.find(ctx, r.postOf(0, ""))
		return err
	})
	if err != nil {
		return false, err
	}
	preview := slices.IndexFunc(found, func(message platform.Found) bool { return message.Preview })
	if preview >= 0 {
		found = found[:preview+1]
	}
	for i, message := range found {
		r.addPiece(i)
		r.Posted.Pieces[i] = piece{ID: message.ID, Round: r.Posted.Pieces[i].Round}
	}
	if len(found) > 0 && preview < 0 {
		r.Covers = strings.Fields(found[len(found)-1].Covers)
		return true, nil
	}
	// From here on, Posted lists all that is in chat.
	r.Posted.FromBackup = false
	r.Posted.Tracked = true
	r.firstUnsure = false
	return false, nil
}

func (r *Reply) find(ctx context.Context, post adapters.Post) (found []platform.Found, err error) {
	err = r.search(ctx, func(ctx context.Context) (err error) {
		found, err = r.sender.Adapter.Finder.FindReply(ctx, post)
		return err
	})
	return found, err
}

// search makes one call that looks for an earlier post.
func (r *Reply) search(ctx context.Context, look func(context.Context) error) error {
	err := r.call(ctx, look)
	if IsRateLimited(err) {
		r.Posted.SearchWaited = true
	}
	return err
}
