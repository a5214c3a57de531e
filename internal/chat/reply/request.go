package reply

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/platform"
)

const (
	// maxRequestMessages is the most messages that a request takes where it could be a file.
	maxRequestMessages = 6
	noticeRequestFile  = "The tool call is too long for chat, so all of it is in the attached file. Read that before you decide."
)

var errRequestTooLong = &adapters.RefusedError{Reason: "The tool call is too long to show whole here, so it cannot be approved."}

// DeliverRequest makes the reply show the answer so far, a call's arguments, and the buttons.
// Those come last, so nobody can approve what is not all there. The model's own text never
// shares a message with the call, where its markup could hide some of that.
func (r *Reply) DeliverRequest(ctx context.Context, soFar string, request consent.Request, arguments string) (shown consent.Shown, err error) {
	err = r.retry(ctx, func() (err error) {
		shown, err = r.showRequest(ctx, soFar, request, request.Details(arguments))
		return err
	})
	if err == nil || IsRefused(err) {
		r.spendReservations(ctx)
	}
	return shown, err
}

func (r *Reply) showRequest(ctx context.Context, soFar string, request consent.Request, details string) (consent.Shown, error) {
	var messages []string
	if strings.TrimSpace(soFar) != "" {
		messages = r.render(soFar)
	}
	call := r.render(details + "\n\n" + request.Question())
	whole := len(call) == 1
	if !whole {
		call = slices.Concat(r.render(details), r.render(request.Question()))
	}
	messages = append(messages, call...)
	if len(messages) > maxRequestMessages && r.canSendFile() {
		if err := r.sendFile(ctx, details+"\n\n"+soFar, adapters.Person{}); err != nil {
			return consent.Shown{}, err
		}
	}
	if r.hasFile() {
		messages = r.render(noticeRequestFile + "\n\n" + request.Question())
		whole = false
	}
	if len(messages) > platform.MaxMessages {
		return consent.Shown{}, errRequestTooLong
	}
	if err := r.removePast(ctx, len(messages)); err != nil {
		return consent.Shown{}, err
	}
	last := len(messages) - 1
	for i, text := range messages {
		next := content{text: text}
		if i == last {
			next.extras.Button = platform.Button{Label: "Approve", Path: "approve", Turn: request.ID}
			next.extras.Beside = platform.Button{Label: "Deny", Path: "deny", Turn: request.ID}
		}
		if r.shows(i, next) {
			continue
		}
		if err := r.putAndRecord(ctx, i, next, last > 0); err != nil {
			return consent.Shown{}, err
		}
	}
	return consent.Shown{ID: r.Posted.Pieces[last].ID, Key: r.postOf(last, "").Key, At: time.Now(), Whole: whole}, nil
}

// CloseRequest puts a verdict in the place of a request's question and buttons. The arguments
// stay if they are given and still fit. A message that is gone is not posted again.
func (r *Reply) CloseRequest(ctx context.Context, request consent.Request, arguments, verdict string) error {
	if request.Shown.ID == "" {
		return nil
	}
	post := adapters.Post{Place: request.Place, ID: request.Shown.ID, Key: request.Shown.Key, Text: r.render(verdict)[0]}
	short := post.Text
	if request.Shown.Whole && arguments != "" {
		if pieces := r.render(request.Details(arguments) + "\n\n" + verdict); len(pieces) == 1 {
			post.Text = pieces[0]
		}
	}
	return r.retry(ctx, func() error {
		err := r.call(ctx, func(ctx context.Context) error {
			_, err := r.sender.Adapter.SendRich(ctx, post, platform.Extras{})
			return err
		})
		switch tooLong := errors.Is(err, adapters.ErrTooLong); {
		case tooLong && post.Text != short:
			post.Text = short
		case tooLong, errors.Is(err, adapters.ErrGone):
			return nil
		}
		return err
	})
}
