package reply

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform/pause"
)

// smallestPiece is where shrinking pieces for the platform stops.
const smallestPiece = 200

var (
	errLongLine = errors.New("too many posts are waiting for the platform's rate limit")
	// errPaced marks a refusal for rate whose pause the channel's line will keep.
	errPaced = errors.New("the channel is paced")
)

// putAndRecord is put for a message that may be new to the reply. With record, a newly
// learnt ID is checkpointed.
func (r *Reply) putAndRecord(ctx context.Context, i int, next content, record bool) error {
	r.addPiece(i)
	known := r.hasMessage(i)
	if err := r.put(ctx, i, next); err != nil || known || !record {
		return err
	}
	return r.checkpoint(ctx)
}

// addPiece makes room for message i, if it is new. The first message of a final text
// is posted with no checkpoint: the stored turn or result says that it may exist.
func (r *Reply) addPiece(i int) {
	if i < len(r.Posted.Pieces) {
		return
	}
	unsure := r.Posted.FromBackup || i == 0 && r.firstUnsure
	r.Posted.Pieces = append(r.Posted.Pieces, piece{Unsent: i > 0 || r.previewing && !unsure, unsure: unsure})
}

// put makes message i show next, trying once.
func (r *Reply) put(ctx context.Context, i int, next content) (err error) {
	if err := r.findPiece(ctx, i, next.text); err != nil {
		return err
	}
	p := &r.Posted.Pieces[i]
	post := r.postOf(i, next.text)
	var id string
	send := func(ctx context.Context) (err error) {
		id, err = r.sender.Adapter.SendRich(ctx, post, next.extras)
		return err
	}
	if p.ID == "" {
		err = r.create(ctx, p, send)
	} else {
		err = r.call(ctx, send)
	}
	switch {
	case err == nil:
		p.ID = id
		p.shown = next
	case errors.Is(err, adapters.ErrGone):
		*p = piece{Round: p.Round + 1, Unsent: true}
		return errors.Join(err, r.checkpoint(ctx))
	case errors.Is(err, adapters.ErrTooLong):
		return errors.Join(r.halvePieceLimit(next.text, err), r.checkpoint(ctx))
	case !IsRateLimited(err) && !p.Unsent: // the call may have taken effect
		p.shown = content{}
		p.unsure = true
	}
	return err
}

func (r *Reply) postOf(i int, text string) adapters.Post {
	var p piece
	if i < len(r.Posted.Pieces) {
		p = r.Posted.Pieces[i]
	}
	return adapters.Post{
		Place: r.Place, Text: text, Asked: r.asked(),
		ID: p.ID, Key: fmt.Sprintf("%s-%d-%d", r.Ref, i, p.Round), Repeat: p.ID == "" && p.unsure,
	}
}

// halvePieceLimit halves the size of pieces after the platform refused one.
func (r *Reply) halvePieceLimit(refused string, err error) error {
	size := utf8.RuneCountInString(refused)
	if r.Posted.Limit > 0 {
		size = min(size, r.Posted.Limit)
	}
	if size <= smallestPiece {
		return &adapters.RefusedError{Reason: "The platform refused the text."}
	}
	r.Posted.Limit = max(size/2, smallestPiece)
	return err
}

// pacedChannel names the line that the reply's new messages wait in.
func (r *Reply) pacedChannel() string { return r.sender.Adapter.PostPool(r.postOf(0, "")) }

// create posts a new message by send, when its ticket is called in a paced channel.
func (r *Reply) create(ctx context.Context, p *piece, send func(context.Context) error) error {
	ticket, err := r.waitInLine(ctx, p)
	defer r.sender.pacer.leave(ticket)
	if err != nil {
		return err
	}
	if err := r.recordBegun(ctx, p); err != nil {
		return err
	}
	err = r.call(ctx, send)
	if !IsRateLimited(err) {
		return err
	}
	r.sender.pacer.refused(r.pacedChannel(), ticket, pause.AskedBy(err))
	return errors.Join(fmt.Errorf("%w: %w", errPaced, err), r.recordUnsent(ctx, p))
}

// waitInLine returns at once unless the channel is paced. Even with an error, its
// ticket must be given to leave.
func (r *Reply) waitInLine(ctx context.Context, p *piece) (*ticket, error) {
	pacer, channel := &r.sender.pacer, r.pacedChannel()
	if r.previewing || !pacer.isPaced(channel) {
		return nil, nil
	}
	if err := r.recordUnsent(ctx, p); err != nil {
		return nil, err
	}
	// One person's posts wait in the queue, rather than take the workers that others need.
	if r.owner != nil && pacer.isCrowding(channel, r.asker.Author.ID, r.sender.CrowdedAt) {
		return nil, &PostponedError{Cause: errLongLine}
	}
	ticket := pacer.join(channel, r.asker.Author.ID)
	if ticket == nil {
		return nil, nil
	}
	select {
	case <-ticket.called:
		return ticket, nil
	case <-time.After(deliveryPatience):
		return ticket, &PostponedError{Cause: errLongLine}
	case <-ctx.Done():
		return ticket, context.Cause(ctx)
	}
}

// recordUnsent spares a successor the search for a message that is only waiting.
func (r *Reply) recordUnsent(ctx context.Context, p *piece) error {
	if p.Unsent || p.unsure {
		return nil
	}
	p.Unsent = true
	return r.checkpoint(ctx)
}

// recordBegun must succeed before a message is posted, so that a successor knows to
// look for it.
func (r *Reply) recordBegun(ctx context.Context, p *piece) error {
	if !p.Unsent {
		return nil
	}
	p.Unsent = false
	err := r.checkpoint(ctx)
	p.Unsent = err != nil
	return err
}
