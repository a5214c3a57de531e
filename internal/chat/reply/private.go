package reply

import (
	"context"
	"errors"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
)

// DeliverPrivately shows text to the asker alone where the platform can, and else is Deliver.
func (r *Reply) DeliverPrivately(ctx context.Context, text string) error {
	if r.sender.Adapter.Whisperer == nil || r.Place.Direct {
		return r.Deliver(ctx, text)
	}
	return r.Whisper(ctx, text)
}

// Whisper shows text to the asker in a way that leaves no message behind, even in a direct
// conversation. The adapter must be a Whisperer.
func (r *Reply) Whisper(ctx context.Context, text string) error {
	return r.retry(ctx, func() error {
		pieces, err := r.layOutPrivately(ctx, text)
		if err != nil {
			return err
		}
		for r.Posted.Whispered < len(pieces) && (r.Posted.Whispered == 0 || !r.isStopped()) {
			err := r.whisper(ctx, r.Place, pieces[r.Posted.Whispered])
			if errors.Is(err, adapters.ErrTooLong) {
				err = r.halvePieceLimit(pieces[r.Posted.Whispered], err)
				r.Posted.Whispered = 0
			}
			if err != nil {
				return err
			}
			r.Posted.Whispered++
			if err := r.checkpoint(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *Reply) whisper(ctx context.Context, place adapters.Place, text string) error {
	return r.call(ctx, func(ctx context.Context) error {
		return r.sender.Adapter.Whisperer.Whisper(ctx, place, r.asker.Author, text)
	})
}

// layOutPrivately returns the private messages that stand for a text. It sends a text
// that is too long for them as a file.
func (r *Reply) layOutPrivately(ctx context.Context, text string) ([]string, error) {
	pieces := r.render(text)
	if len(pieces) <= platform.MaxMessages {
		return pieces, nil
	}
	if r.canSendFile() {
		if err := r.sendFile(ctx, text, r.asker.Author); err != nil || !r.Posted.NoFile {
			return r.render(platform.SentPrivatelyAsFile), err
		}
	}
	return r.cut(pieces, platform.MaxMessages-1, noticeCut), nil
}

// HandOut gives the asker a document privately. If it cannot, it returns why, in Markdown.
func (r *Reply) HandOut(ctx context.Context, document platform.Document) (problem string) {
	if r.sender.Adapter.FileSender == nil {
		return "I cannot send files here."
	}
	ctx, cancel := context.WithTimeout(ctx, deliveryPatience)
	defer cancel()
	err := r.retry(ctx, func() error {
		_, err := r.sender.Adapter.FileSender.SendFile(ctx, platform.FilePost{Document: document, Place: r.asker.Place, Only: r.asker.Author})
		return err
	})
	if err == nil {
		return ""
	}
	r.sender.Log.Warn("could not upload", "ref", r.Ref, "error", err)
	return markdown.Escape("I could not send you the file. " + Reason(err) + " (ref " + r.Ref + ")")
}
