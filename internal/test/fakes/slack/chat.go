package slack

import (
	"slices"
	"strings"

	"github.com/parley/parley/internal/test/fakes"
)

func (s *Server) chatPostMessage(r slackRequest) slackAnswer {
	if r.conversation.Archived {
		return slackAnswer{Error: "is_archived"}
	}
	content, refusal := s.content(r)
	if refusal != "" {
		return slackAnswer{Error: refusal}
	}
	metadata, answer := slackReadMetadata(r, Metadata{})
	if answer.Error != "" {
		return answer
	}
	m := s.postAsBot(r.conversation, r.Get("thread_ts"), content, metadata)
	if m == nil {
		return slackAnswer{Error: "thread_not_found"}
	}
	answer.Channel, answer.TS, answer.Message = fakes.MustJSON(m.Channel), m.TS, s.wire(m)
	return answer
}

func (s *Server) postAsBot(c *slackConversation, thread string, content slackContent, metadata Metadata) *Message {
	m := s.store(c, Message{
		Thread: thread, User: s.App.BotUserID, BotID: s.App.BotID,
		Text: content.text, Markdown: content.markdown, Metadata: metadata, Files: content.files, Buttons: content.buttons,
	})
	if m != nil {
		s.mentions = append(s.mentions, content.mentions...)
		s.echo(c, s.wire(m))
	}
	return m
}

func (s *Server) chatUpdate(r slackRequest) slackAnswer {
	m := r.conversation.byTS[r.Get("ts")]
	content, refusal := s.content(r)
	switch {
	case m == nil:
		return slackAnswer{Error: "message_not_found"}
	case m.BotID != s.App.BotID:
		return slackAnswer{Error: "cant_update_message"}
	case m.Streaming:
		return slackAnswer{Error: "streaming_state_conflict"}
	case refusal != "":
		return slackAnswer{Error: refusal}
	case len(r.Get("text")) > s.lengths.Update:
		return slackAnswer{Error: "msg_too_long"}
	}
	metadata, answer := slackReadMetadata(r, m.Metadata)
	if answer.Error != "" {
		return answer
	}
	previous := s.wire(m)
	m.Text, m.Markdown, m.Metadata, m.editedAt = content.text, content.markdown, metadata, s.nextTS()
	m.Edits++
	if content.buttons != nil {
		m.Buttons = append([]Button(nil), content.buttons...)
	}
	s.mentions = append(s.mentions, content.mentions...)
	s.echo(r.conversation, s.changed(m, previous))
	answer.Channel, answer.TS, answer.Text, answer.Message = fakes.MustJSON(m.Channel), m.TS, m.Text, s.wire(m)
	return answer
}

func (s *Server) chatDelete(r slackRequest) slackAnswer {
	m := r.conversation.byTS[r.Get("ts")]
	switch {
	case m == nil:
		return slackAnswer{Error: "message_not_found"}
	case m.BotID != s.App.BotID:
		return slackAnswer{Error: "cant_delete_message"}
	}
	s.echo(r.conversation, s.deleted(m))
	r.conversation.remove(m)
	return slackAnswer{Channel: fakes.MustJSON(m.Channel), TS: m.TS}
}

func (s *Server) chatPostEphemeral(r slackRequest) slackAnswer {
	user, thread := r.Get("user"), r.Get("thread_ts")
	_, known := s.users[user]
	content, refusal := s.content(r)
	switch c := r.conversation; {
	case c.Archived:
		return slackAnswer{Error: "is_archived"}
	case !known || c.DMUser != "" && c.DMUser != user:
		return slackAnswer{Error: "user_not_in_channel"}
	case thread != "" && c.byTS[thread] == nil:
		return slackAnswer{Error: "thread_not_found"}
	case refusal != "":
		return slackAnswer{Error: refusal}
	}
	s.whisper(Ephemeral{Channel: r.conversation.ID, Thread: thread, User: user}, content)
	return slackAnswer{MessageTS: s.nextTS()}
}

func (s *Server) whisper(to Ephemeral, content slackContent) {
	to.Text = content.text
	s.ephemerals = append(s.ephemerals, to)
	s.mentions = append(s.mentions, content.mentions...)
}

func (s *Server) reactionsAdd(r slackRequest) slackAnswer {
	m, name := r.conversation.byTS[r.Get("timestamp")], r.Get("name")
	switch {
	case m == nil:
		return slackAnswer{Error: "message_not_found"}
	case name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_+-") != "":
		return slackAnswer{Error: "invalid_name"}
	case slices.Contains(m.Reactions, name):
		return slackAnswer{Error: "already_reacted"}
	}
	m.Reactions = append(m.Reactions, name)
	return slackAnswer{}
}
