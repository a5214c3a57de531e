package slack

import "slices"

// Unfurl adds a link preview to a message and dispatches its message_changed.
func (s *Server) Unfurl(channel, ts, link string) *Event {
	return s.revise(channel, ts, func(_ *slackConversation, m *Message) *slackWireMessage {
		previous := s.wire(m)
		m.unfurled = link
		return s.changed(m, previous)
	})
}

// UnfurlAs is Unfurl with the attachments given as JSON.
func (s *Server) UnfurlAs(channel, ts, attachments string) *Event {
	return s.revise(channel, ts, func(_ *slackConversation, m *Message) *slackWireMessage {
		previous := s.wire(m)
		m.attachments = attachments
		return s.changed(m, previous)
	})
}

// Edit retypes a message as its author would, and dispatches its message_changed.
func (s *Server) Edit(channel, ts, text string) *Event {
	return s.revise(channel, ts, func(_ *slackConversation, m *Message) *slackWireMessage {
		previous := s.wire(m)
		m.Text, m.editedAt = s.encodeTyped(text), s.nextTS()
		return s.changed(m, previous)
	})
}

// Delete removes a message as a person would, and dispatches its message_deleted.
// One with replies becomes a tombstone, which a message_changed announces.
func (s *Server) Delete(channel, ts string) *Event {
	return s.revise(channel, ts, func(c *slackConversation, m *Message) *slackWireMessage {
		if len(c.replies[ts]) == 0 {
			c.remove(m)
			return s.deleted(m)
		}
		previous := s.wire(m)
		*m = Message{Channel: channel, TS: ts, User: "USLACKBOT", Text: "This message was deleted.", subtype: "tombstone"}
		return s.changed(m, previous)
	})
}

func (s *Server) revise(channel, ts string, do func(*slackConversation, *Message) *slackWireMessage) (event *Event) {
	s.Change(func() {
		c := s.mustFind(channel, ts)
		inner := do(c, c.byTS[ts])
		event = s.event(c, inner)
		s.announce(event)
		for _, other := range s.othersIn(c) {
			if !s.unannounced {
				other.dispatch(other.event(c, inner))
			}
		}
	})
	return event
}

// DeleteFile deletes one of a message's files, which leaves a tombstone in the message.
// It dispatches a file_deleted, which names only the file, and a message_changed.
func (s *Server) DeleteFile(channel, ts, name string) (fileDeleted, messageChanged *Event) {
	messageChanged = s.revise(channel, ts, func(_ *slackConversation, m *Message) *slackWireMessage {
		previous := s.wire(m)
		m.Files = slices.Clone(m.Files)
		file := &m.Files[slices.IndexFunc(m.Files, func(f File) bool { return f.Name == name })]
		file.deleted = true
		delete(s.files, file.id)
		fileDeleted = s.callback(&slackWireMessage{Type: "file_deleted", FileID: file.id, EventTS: s.nextTS()}, false)
		s.announce(fileDeleted)
		return s.changed(m, previous)
	})
	return fileDeleted, messageChanged
}

// DeleteChannel deletes a channel with all its messages. It dispatches a channel_deleted,
// or a group_deleted for a private one.
func (s *Server) DeleteChannel(channel string) (event *Event) {
	s.Change(func() {
		kind := s.mustFind(channel, "").kind()
		delete(s.channels, channel)
		event = s.callback(&slackWireMessage{Type: kind + "_deleted", Channel: channel, EventTS: s.nextTS()}, false)
		s.announce(event)
	})
	return event
}

// Unannounced runs do with the events of edits and deletions left for Deliver or Dispatch.
func (s *Server) Unannounced(do func()) {
	s.Locked(func() { s.unannounced = true })
	defer s.Locked(func() { s.unannounced = false })
	do()
}

func (s *Server) announce(event *Event) {
	if !s.unannounced {
		s.dispatch(event)
	}
}

func (s *Server) changed(m *Message, previous *slackWireMessage) *slackWireMessage {
	return &slackWireMessage{Type: "message", Subtype: "message_changed", Hidden: true, TS: s.nextTS(), Message: s.wire(m), Previous: previous}
}

func (s *Server) deleted(m *Message) *slackWireMessage {
	return &slackWireMessage{Type: "message", Subtype: "message_deleted", Hidden: true, TS: s.nextTS(), DeletedTS: m.TS, Previous: s.wire(m)}
}
