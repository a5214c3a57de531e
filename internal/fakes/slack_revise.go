package fakes

// Unfurl adds a link preview to a message and dispatches its message_changed.
func (s *Slack) Unfurl(channel, ts, link string) *SlackEvent {
	return s.revise(channel, ts, func(_ *slackConversation, m *SlackMessage) *slackWireMessage {
		previous := s.wire(m)
		m.unfurled = link
		return s.changed(m, previous)
	})
}

// Edit retypes a message as its author would, and dispatches its message_changed.
func (s *Slack) Edit(channel, ts, text string) *SlackEvent {
	return s.revise(channel, ts, func(_ *slackConversation, m *SlackMessage) *slackWireMessage {
		previous := s.wire(m)
		m.Text, m.editedAt = s.encodeTyped(text), s.nextTS()
		return s.changed(m, previous)
	})
}

// Delete removes a message as a person would, and dispatches its message_deleted.
// One with replies becomes a tombstone, which a message_changed announces.
func (s *Slack) Delete(channel, ts string) *SlackEvent {
	return s.revise(channel, ts, func(c *slackConversation, m *SlackMessage) *slackWireMessage {
		if len(c.replies[ts]) == 0 {
			c.remove(m)
			return s.deleted(m)
		}
		previous := s.wire(m)
		*m = SlackMessage{Channel: channel, TS: ts, User: "USLACKBOT", Text: "This message was deleted.", subtype: "tombstone"}
		return s.changed(m, previous)
	})
}

func (s *Slack) revise(channel, ts string, do func(*slackConversation, *SlackMessage) *slackWireMessage) (event *SlackEvent) {
	s.change(func() {
		c := s.mustFind(channel, ts)
		event = s.event(c, do(c, c.byTS[ts]))
		s.dispatch(event)
	})
	return event
}

func (s *Slack) changed(m *SlackMessage, previous *slackWireMessage) *slackWireMessage {
	return &slackWireMessage{Type: "message", Subtype: "message_changed", Hidden: true, TS: s.nextTS(), Message: s.wire(m), Previous: previous}
}

func (s *Slack) deleted(m *SlackMessage) *slackWireMessage {
	return &slackWireMessage{Type: "message", Subtype: "message_deleted", Hidden: true, TS: s.nextTS(), DeletedTS: m.TS, Previous: s.wire(m)}
}
