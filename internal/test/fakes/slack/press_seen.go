package slack

import (
	"slices"

	"github.com/parley/parley/internal/test/fakes"
)

// PressSeen presses a button of a message as someone saw it, though an edit may have removed
// the button since. It sends once, as Slack does, and reports whether that was acknowledged.
func (s *Server) PressSeen(user string, seen Message, label string) (acked bool) {
	at := slices.IndexFunc(seen.Buttons, func(button Button) bool { return button.Label == label })
	if at < 0 {
		s.T.Errorf("no button %q among %+v", label, seen.Buttons)
		return false
	}
	pressed := slackElement{Type: "button", ID: seen.Buttons[at].action, Value: seen.Buttons[at].value, Text: slackText{"plain_text", label}}
	in := slackInteraction{Type: "block_actions", Actions: []slackElement{pressed}, Channel: slackWireID{seen.Channel}}
	s.Locked(func() {
		s.signAs(user, &in)
		in.Message = s.wire(&seen)
		in.ResponseURL = s.newCommand(user, seen.Channel).ResponseURL
		in.TriggerID = s.newTrigger(user)
	})
	target := s.nextTarget()
	return target != nil && s.attempt(target, slackParcel{interaction: fakes.MustJSON(in)}).acked
}
