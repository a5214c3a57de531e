package slack

import (
	"unicode/utf8"

	"github.com/parley/parley/internal/test/fakes"
)

func (s *Server) chatStartStream(r slackRequest) slackAnswer {
	c := r.conversation
	switch {
	case c.byTS[r.Get("thread_ts")] == nil:
		return slackAnswer{Error: "invalid_thread_ts"}
	case c.DMUser == "" && r.Get("recipient_team_id") == "":
		return slackAnswer{Error: "missing_recipient_team_id"}
	case c.DMUser == "" && r.Get("recipient_user_id") == "":
		return slackAnswer{Error: "missing_recipient_user_id"}
	}
	content, refusal := s.content(r)
	if refusal != "" {
		return slackAnswer{Error: refusal}
	}
	// The method has no argument for metadata.
	m := s.postAsBot(c, r.Get("thread_ts"), content, Metadata{})
	m.Streaming, m.Streamed = true, true
	m.RecipientTeam = r.Get("recipient_team_id")
	return slackAnswer{Channel: fakes.MustJSON(m.Channel), TS: m.TS}
}

func (s *Server) chatAppendStream(r slackRequest) slackAnswer {
	if r.Get("markdown_text") == "" {
		return slackAnswer{Error: "no_text"}
	}
	_, answer := s.extend(r)
	return answer
}

func (s *Server) chatStopStream(r slackRequest) slackAnswer {
	metadata, answer := slackReadMetadata(r, Metadata{})
	if answer.Error != "" {
		return answer
	}
	m, answer := s.extend(r)
	if m != nil {
		m.Streaming, m.Metadata = false, metadata
	}
	return answer
}

// extend looks for mentions in the whole text, as one can span two chunks.
func (s *Server) extend(r slackRequest) (*Message, slackAnswer) {
	m, more := r.conversation.byTS[r.Get("ts")], r.Get("markdown_text")
	switch {
	case m == nil:
		return nil, slackAnswer{Error: "message_not_found"}
	case m.BotID != s.App.BotID:
		return nil, slackAnswer{Error: "message_not_owned_by_app"}
	case !m.Streaming:
		return nil, slackAnswer{Error: "message_not_in_streaming_state"}
	case utf8.RuneCountInString(m.Text+more) > s.lengths.Markdown:
		return nil, slackAnswer{Error: "msg_too_long"}
	}
	m.Text += more
	s.mentions = append(s.mentions, slackLiveMention.FindAllString(m.Text, -1)...)
	return m, slackAnswer{Channel: fakes.MustJSON(m.Channel), TS: m.TS}
}

// CloseStream ends a stream from Slack's side, as happens after about five minutes.
func (s *Server) CloseStream(channel, ts string) {
	s.Change(func() { s.mustFind(channel, ts).byTS[ts].Streaming = false })
}
