package slack

import (
	"context"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/parley/parley/adapters"
)

const (
	statusTimeout   = 3 * time.Second
	agentTitleLimit = 60

	undeclaredAgent = "the Slack app is not declared an agent; update it from `parley slack manifest --agent`, then reinstall it"
)

// Typing shows the agent view's status, and with it Slack's stop button.
func (a *adapter) Typing(ctx context.Context, place adapters.Place, asked adapters.Message) error {
	a.setStatus(ctx, place, asked, slackapi.AgentSessionStatusProcessing)
	return nil
}

// setStatus is a courtesy, so its failure fails nothing else.
func (a *adapter) setStatus(ctx context.Context, place adapters.Place, asked adapters.Message, status string) {
	if !a.agentView.on() || place.Thread == "" {
		return
	}
	// An answer of several pieces, or a long wait for the first, needs only one call.
	key := streamKey(place, place.Thread)
	state := asked.ID + " " + status
	if last, _ := a.statuses.Get(key); last == state {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	change := slackapi.AgentSessionSetStatusParameters{Status: status, ChannelID: place.Channel, ThreadTS: place.Thread}
	if asked.ID == place.Thread {
		title := strings.Join(strings.Fields(a.Resolve(ctx, place, asked.Text)), " ")
		change.Title = shorten(inertMarkdown.Replace(title), agentTitleLimit)
	}
	_, err := a.api.SetAgentSessionStatusContext(ctx, change)
	if err = translate("agents.sessions.setStatus", err); err == nil {
		a.statuses.Add(key, state)
		return
	}
	// Slack gives the same code in a channel that the bot has left.
	if errorCode(err) == "not_authorized" && a.isMember(ctx, place) && a.agentView.refused.CompareAndSwap(false, true) {
		a.log.Warn("the agent view is off until a restart: " + undeclaredAgent)
	}
	a.agentView.turnOffIfRefused(a.log, err)
	a.log.Debug("cannot set a thread's status", "channel", place.Channel, "error", err)
}

// isMember is false if Slack does not say.
func (a *adapter) isMember(ctx context.Context, place adapters.Place) bool {
	if place.Direct {
		return true
	}
	channel, err := a.api.GetConversationInfoContext(ctx, &slackapi.GetConversationInfoInput{ChannelID: place.Channel})
	return err == nil && channel.IsMember
}

// stopAgent clears the status even if nothing was running, since Slack leaves that
// to the app.
func (d *dispatcher) stopAgent(ctx context.Context, pressed *event) {
	call := d.callAt(pressed.Channel, pressed.ThreadTS, adapters.Person{ID: pressed.User}, "stop")
	call.ID = pressed.EventTS
	response := d.run(ctx, call, "")
	d.adapter.setStatus(ctx, call.Place, adapters.Message{ID: pressed.EventTS}, slackapi.AgentSessionStatusActive)
	d.adapter.show(ctx, call, origin{}, response)
}
