package discord

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/markdown"
)

// Discord's error codes that discordgo has no name for.
const (
	codeReplyNeedsHistory = 160002
	codeBlockedByAutoMod  = 200000
	codeBlockedLink       = 240000
)

const (
	reasonLocked    = "The thread is locked."
	reasonDeleted   = "The thread or channel was deleted, or the message that it starts from."
	reasonForbidden = "I lack a permission there. An admin can give me View Channel, Send Messages and Send Messages in Threads."
	reasonNoDMs     = "I cannot send you a direct message. Allow direct messages from this server's members, then try again."
	reasonBlocked   = "The server's or Discord's content filter blocked the text."
	reasonTooLarge  = "The file is larger than Discord takes."
)

// translate turns Discord's refusals into the errors of the adapter contract.
func translate(err error) error {
	failed, ok := errors.AsType[*apiError](err)
	if !ok || failed.status >= http.StatusInternalServerError || failed.status == http.StatusRequestTimeout {
		return err
	}
	reason := "Discord refused it."
	switch code := failed.Code; {
	case code == discordgo.ErrCodeUnknownMessage:
		return fmt.Errorf("%w: %w", adapters.ErrGone, err)
	case failed.faults("content") && bytes.Contains(failed.Fields, []byte("MAX_LENGTH")):
		return fmt.Errorf("%w: %w", adapters.ErrTooLong, err)
	case code == discordgo.ErrCodeUnknownChannel:
		reason = reasonDeleted
	case code == discordgo.ErrCodeThreadIsLocked, code == discordgo.ErrCodePerformedOperationOnArchivedThread:
		reason = reasonLocked
	case code == discordgo.ErrCodeCannotSendMessagesToThisUser:
		reason = reasonNoDMs
	case code == codeBlockedByAutoMod, code == codeBlockedLink:
		reason = reasonBlocked
	case failed.status == http.StatusRequestEntityTooLarge:
		reason = reasonTooLarge
	case failed.status == http.StatusUnauthorized && code != discordgo.ErrCodeInvalidWebhookTokenProvided:
		return err // the reply waits for an instance whose token is accepted
	case code == 0:
		return err // from something in between, such as a proxy
	case failed.status == http.StatusForbidden:
		reason = reasonForbidden
	}
	return fmt.Errorf("%w: %w", &adapters.RefusedError{Reason: reason}, err)
}

// faults reports whether Discord found fault with a field of the request.
func (e *apiError) faults(field string) bool {
	return bytes.Contains(e.Fields, []byte(`"`+field+`"`))
}

// cannotReply reports whether a post failed for being a reply.
func cannotReply(err error) bool {
	failed, ok := errors.AsType[*apiError](err)
	return ok && (failed.Code == codeReplyNeedsHistory || failed.faults("message_reference"))
}

// tellRefusal gives the asker the reason in a direct message, once: where a reply
// is refused, a notice about it would be too. The nonce spans instances.
func (p *poster) tellRefusal(ctx context.Context, asked adapters.Message, reason string) {
	if asked.Place.Direct || reason == reasonBlocked {
		return
	}
	if told, _ := p.told.ContainsOrAdd(asked.ID, true); told {
		return
	}
	text := "I could not post my reply to your message in <#" + asked.Place.Channel + ">. " + markdown.Escape(reason)
	if err := p.sendDirect(ctx, asked.Author, messageBody{Content: text, Nonce: "no-" + asked.ID, EnforceNonce: true}); err != nil {
		p.log.Warn("could not tell the asker why there is no reply", "channel", asked.Place.Channel, "error", err)
	}
}
