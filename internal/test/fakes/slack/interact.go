package slack

import (
	"context"
	"slices"

	"github.com/parley/parley/internal/platform/slackapp"
	"github.com/parley/parley/internal/test/fakes"
)

// slackInteraction is the payload of any interaction.
type slackInteraction struct {
	Type        string            `json:"type"`
	Team        *slackWireID      `json:"team"`
	Org         slackWireID       `json:"enterprise,omitzero"`
	OrgWide     bool              `json:"is_enterprise_install"`
	User        slackWireUser     `json:"user"`
	Channel     slackWireID       `json:"channel,omitzero"`
	Message     *slackWireMessage `json:"message,omitempty"`
	CallbackID  string            `json:"callback_id,omitempty"`
	Actions     []slackElement    `json:"actions,omitempty"`
	TriggerID   string            `json:"trigger_id,omitempty"`
	ResponseURL string            `json:"response_url,omitempty"`
	View        *slackWireView    `json:"view,omitempty"`
	BlockID     string            `json:"block_id,omitempty"`
	ActionID    string            `json:"action_id,omitempty"`
	Value       string            `json:"value,omitempty"`
}

type slackWireUser struct {
	ID   string `json:"id"`
	Name string `json:"username"`
	Team string `json:"team_id"`
}

// Shortcut runs the manifest's message shortcut of that name, such as "Pick a
// context". The result lists what arrives at its response_url.
func (s *Server) Shortcut(user, channel, ts, name string) *Command {
	s.T.Helper()
	shortcuts := slackapp.Shortcuts()
	at := slices.IndexFunc(shortcuts, func(shortcut slackapp.Shortcut) bool { return shortcut.Name == name })
	if at < 0 {
		s.T.Fatalf("the app has no shortcut %q", name)
	}
	return s.actOn(user, channel, ts, slackInteraction{Type: "message_action", CallbackID: shortcuts[at].ID})
}

// Press presses the button with that label on a message. The test fails if it has none.
func (s *Server) Press(user, channel, ts, label string) *Command {
	s.T.Helper()
	var buttons []Button
	s.Locked(func() {
		// Slack sends a press only to the app that posted the message.
		if m := s.mustFind(channel, ts).byTS[ts]; m.BotID == s.App.BotID {
			buttons = m.Buttons
		}
	})
	at := slices.IndexFunc(buttons, func(button Button) bool { return button.Label == label })
	if at < 0 {
		s.T.Fatalf("no button %q among %+v", label, buttons)
	}
	pressed := slackElement{Type: "button", ID: buttons[at].action, Value: buttons[at].value, Text: slackText{"plain_text", label}}
	return s.actOn(user, channel, ts, slackInteraction{Type: "block_actions", Actions: []slackElement{pressed}})
}

func (s *Server) actOn(user, channel, ts string, in slackInteraction) (command *Command) {
	s.T.Helper()
	s.Locked(func() {
		command = s.newCommand(user, channel)
		in.Channel, in.Message = slackWireID{channel}, s.wire(s.mustFind(channel, ts).byTS[ts])
		in.ResponseURL, in.TriggerID = command.ResponseURL, s.newTrigger(user)
	})
	command.AckBody, command.Acked = s.interact(user, in), true
	return command
}

// interact sends once, as Slack does, and returns the acknowledgement's body. The
// test fails without one.
func (s *Server) interact(user string, in slackInteraction) []byte {
	s.T.Helper()
	s.Locked(func() {
		s.signAs(user, &in)
	})
	target := s.nextTarget()
	if target == nil {
		s.T.Fatalf("no endpoint or socket to send a %s to", in.Type)
	}
	receipt := s.attempt(target, slackParcel{interaction: fakes.MustJSON(in)})
	if !receipt.acked {
		s.T.Fatalf("a %s was not acknowledged", in.Type)
	}
	return receipt.body
}

// signAs fills in who acts, and through which installation. The caller holds the lock.
func (s *Server) signAs(user string, in *slackInteraction) {
	in.User = slackWireUser{user, s.users[user].Name, s.users[user].Team}
	in.Org, in.OrgWide = slackWireID{s.App.OrgID}, s.App.OrgWide
	if !s.App.OrgWide {
		in.Team = &slackWireID{s.App.TeamID}
	}
}

// nextTarget waits for the target whose turn it is, and is nil if none comes.
func (s *Server) nextTarget() Target {
	var turn int
	s.Locked(func() {
		turn = s.turn
		s.turn++
	})
	ctx, cancel := context.WithTimeout(s.Ctx, fakes.WaitDeadline)
	defer cancel()
	return s.awaitTarget(ctx, turn)
}
