package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/gorilla/websocket"
	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
)

// defaultRetryAfter is the pause when Slack limits a call without naming one.
const defaultRetryAfter = time.Second

var errIncompleteReply = errors.New("the reply is incomplete")

// callError is a failed call, in words that hold no URL, token or message text.
type callError struct {
	method string
	code   string // Slack's own, if it answered with one
	cause  error  // the contract's error where one applies; may be nil
}

func (e *callError) Error() string {
	text := "slack " + e.method
	if e.code != "" {
		text += ": " + e.code
	}
	if e.cause != nil {
		text += ": " + e.cause.Error()
	}
	return text
}

func (e *callError) Unwrap() error { return e.cause }

// translate turns an error of slack-go into one of the contract.
func translate(method string, err error) error {
	if err == nil {
		return nil
	}
	if reply, ok := errors.AsType[slackapi.SlackErrorResponse](err); ok {
		return &callError{method: method, code: reply.Err, cause: meaningOf(reply.Err)}
	}
	return &callError{method: method, cause: transportCause(err)}
}

// withID is translate for a call whose reply must hold an ID.
func withID(method, id string, err error) (string, error) {
	if err == nil && id == "" {
		err = errIncompleteReply
	}
	return id, translate(method, err)
}

func transportCause(err error) error {
	if limited, ok := errors.AsType[*slackapi.RateLimitedError](err); ok {
		return &adapters.RateLimitError{RetryAfter: cmp.Or(max(limited.RetryAfter, 0), defaultRetryAfter)}
	}
	if status, ok := errors.AsType[slackapi.StatusCodeError](err); ok {
		switch status.Code {
		case http.StatusTooManyRequests:
			return &adapters.RateLimitError{RetryAfter: defaultRetryAfter}
		case http.StatusRequestEntityTooLarge:
			return adapters.ErrTooLong
		}
		return fmt.Errorf("HTTP status %d", status.Code)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err // a response URL or a socket URL is a credential
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return err
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, errIncompleteReply) || errors.Is(err, websocket.ErrBadHandshake) {
		return err
	}
	// A decoder's error can quote the reply, and the reply quotes the message.
	return fmt.Errorf("unreadable reply (%T)", err)
}

// meaningOf is nil for a code that may pass, such as internal_error. A refused token
// is among those: the reply waits for an instance whose token is accepted.
func meaningOf(code string) error {
	refuse := func(reason string) error { return &adapters.RefusedError{Reason: reason} }
	switch code {
	case "msg_too_long", "msg_blocks_too_long", "invalid_blocks":
		return adapters.ErrTooLong
	case "message_not_found", "cant_update_message", "edit_window_closed":
		return adapters.ErrGone
	case "ratelimited", "rate_limited":
		return &adapters.RateLimitError{RetryAfter: defaultRetryAfter}
	case "channel_not_found", "not_in_channel":
		return refuse("I am not in this conversation. Invite me, then ask again.")
	case "is_archived", "is_inactive":
		return refuse("This conversation is archived.")
	case "thread_not_found", "invalid_thread_ts", "cannot_reply_to_message":
		return refuse("I cannot reply to that message.")
	case "thread_locked", "restricted_action_thread_locked":
		return refuse("This thread is locked.")
	case "restricted_action", "restricted_action_read_only_channel", "restricted_action_thread_only_channel",
		"restricted_action_non_threadable_channel", "ekm_access_denied", "access_denied", "no_permission",
		"team_access_not_granted", "enterprise_is_restricted", "cant_delete_message":
		return refuse("This workspace does not allow me to do that here.")
	case "missing_scope":
		return refuse("My Slack app lacks a permission. An administrator needs to update it from the manifest and reinstall it.")
	case "messages_tab_disabled":
		return refuse("Direct messages are turned off in my Slack app's settings.")
	case "message_limit_exceeded":
		return refuse("This workspace has reached its limit of messages.")
	case "user_not_found", "user_not_in_channel", "user_not_visible":
		return refuse("I cannot reach that person here.")
	case "file_not_found", "file_deleted", "not_visible":
		return errFileGone
	case "file_uploads_disabled", "file_uploads_except_images_disabled", "file_upload_size_restricted", "file_type_not_allowed", "storage_limit_reached":
		return refuse("This workspace does not allow me to upload that file.")
	case "not_reactable", "too_many_emoji", "too_many_reactions":
		return refuse("I cannot react to that message.")
	case "no_text", "invalid_arguments", "missing_argument":
		return refuse("Slack did not accept the message.")
	}
	return nil
}

func errorCode(err error) string {
	if failed, ok := errors.AsType[*callError](err); ok {
		return failed.code
	}
	return ""
}

// isBadToken is for the calls that test a token: auth.test and apps.connections.open.
func isBadToken(err error) bool {
	return slices.Contains([]string{
		"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "not_allowed_token_type", "missing_scope",
	}, errorCode(err))
}

func isRateLimit(err error) bool {
	_, ok := errors.AsType[*adapters.RateLimitError](err)
	return ok
}

func isRefused(err error) bool {
	_, ok := errors.AsType[*adapters.RefusedError](err)
	return ok
}
