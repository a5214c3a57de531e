package slack

import (
	"cmp"
	"context"
	"errors"

	slackapi "github.com/slack-go/slack"
	"golang.org/x/sync/singleflight"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/inflight"
	"github.com/parley/parley/adapters/internal/webhook"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/platform/dropped"
	"github.com/parley/parley/internal/platform/slackapp"
)

// maxPayload bounds a request's body and a socket's message.
const maxPayload = webhook.MaxBody

// The kinds of delivery, as Socket Mode names them.
const (
	kindEvent       = "events_api"
	kindCommand     = "slash_commands"
	kindInteraction = "interactive"
)

// delivery is one thing that Slack sent, over either transport.
type delivery struct {
	Kind    string  `json:"type"`
	Payload payload `json:"payload"`
}

// payload has the fields of every kind, so that one pass decodes any of them.
type payload struct {
	Type      string `json:"type"`
	Challenge string `json:"challenge"`
	Event     event  `json:"event"`
	slashCommand
	interaction
}

// ackBody is what an acknowledgement can carry.
type ackBody struct {
	Challenge string `json:"challenge,omitempty"`
	Text      string `json:"text,omitempty"` // shown to the caller of a command

	Options []*slackapi.OptionBlockObject `json:"options,omitzero"` // of a menu

	// These answer a modal's submission.
	Action string                     `json:"response_action,omitempty"`
	View   *slackapi.ModalViewRequest `json:"view,omitempty"`
	Errors map[string]string          `json:"errors,omitempty"`
}

// ackFunc acknowledges a delivery before it returns. The body may be nil.
type ackFunc func(body *ackBody)

// dispatcher decides what each delivery leads to, for one call of Run.
type dispatcher struct {
	adapter  *adapter
	inbox    *platform.Inbox
	self     identity
	commands chan struct{}      // a slot for each running command
	twins    singleflight.Group // a mention's two events, if they come together, are stored once
	gaps     platform.Gaps

	work inflight.Group // deliveries and commands
}

func newDispatcher(a *adapter, inbox adapters.Inbox, self identity) *dispatcher {
	d := &dispatcher{adapter: a, inbox: platform.InboxWithAbilities(inbox), self: self, commands: make(chan struct{}, platform.MaxCommands)}
	d.gaps.Note()
	return d
}

// handle calls ack, unless Slack should send the delivery again. What it has
// begun is finished even if ctx ends.
func (d *dispatcher) handle(ctx context.Context, in *delivery, ack ackFunc) {
	if !d.work.Enter() {
		return
	}
	defer d.work.Leave()
	ctx = context.WithoutCancel(ctx)
	switch in.Kind {
	case kindEvent:
		d.handleEvent(ctx, &in.Payload, ack)
	case kindCommand:
		d.handleCommand(ctx, in.Payload.slashCommand, ack)
	case kindInteraction:
		d.handleInteraction(ctx, &in.Payload, ack)
	default:
		// Kinds that Slack adds. Left unacknowledged, they would count towards the
		// failure rate at which Slack turns delivery off.
		ack(nil)
	}
}

func (d *dispatcher) handleEvent(ctx context.Context, in *payload, ack ackFunc) {
	switch in.Type {
	case "url_verification":
		ack(&ackBody{Challenge: in.Challenge})
		return
	case "app_rate_limited":
		d.adapter.drops.Report(dropped.RateLimited, "Slack is dropping events: the app is over its hourly limit")
		d.gaps.Note()
	case "event_callback":
		switch e := &in.Event; {
		case e.Type == "message", e.Type == "app_mention", e.isRemoval():
			if !d.store(ctx, e) {
				return
			}
		case e.Type == "app_home_opened" && e.Tab == "home":
			d.ackAndSpawn(ack, func() { d.publishHome(ctx, e) })
			return
		case e.Type == "agent_session_stopped":
			d.ackAndSpawn(ack, func() { d.stopAgent(ctx, e) })
			return
		}
	}
	ack(nil)
}

// store reports whether the event may be acknowledged.
func (d *dispatcher) store(ctx context.Context, e *event) bool {
	ctx, cancel := context.WithTimeout(ctx, d.adapter.timing.receive)
	defer cancel()
	var err error
	if message, ok := e.posted(d.self); ok {
		_, err, _ = d.twins.Do(e.Channel+" "+e.TS, func() (any, error) {
			return nil, d.inbox.Receive(ctx, d.withLatePreview(ctx, e, message))
		})
	} else {
		err = d.revise(ctx, e)
	}
	if err != nil {
		d.adapter.log.Warn("message not stored; Slack will send it again", "channel", e.Channel, "message", e.TS, "error", err)
		d.gaps.Note() // Slack gives up after a few tries
	}
	return err == nil
}

var (
	errOversized   = errors.New("the delivery is over the size limit")
	errUnplaceable = errors.New("the message has no channel, or no valid timestamp")
)

// emptyIfUnusable returns the delivery if it can be used. Otherwise it reports it, and returns
// an empty one to acknowledge: Slack would only send the same again.
func (d *dispatcher) emptyIfUnusable(in *delivery, size int, decodeErr error) *delivery {
	err := cmp.Or(decodeErr, in.Payload.Event.checkPlace())
	if err == nil {
		return in
	}
	// An app may be subscribed to further events, whose fields have shapes of their own.
	if eventType := in.Payload.Event.Type; eventType == "" || slackapp.Subscribes(eventType) {
		d.adapter.drops.Undecodable(cmp.Or(eventType, in.Payload.Type, in.Kind), size, err)
		d.gaps.Note()
	}
	return &delivery{}
}

// checkPlace fails for a message that could not be stored or answered.
func (e *event) checkPlace() error {
	if e.Type != "message" && e.Type != "app_mention" || !e.isSpeech() {
		return nil
	}
	if _, ok := parseTimestamp(e.TS); !ok || e.Channel == "" {
		return errUnplaceable
	}
	return nil
}
