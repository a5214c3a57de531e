package slack

import (
	"maps"
	"slices"
)

// slackDMPage is small, since Slack may give fewer than were asked for.
const slackDMPage = 3

type slackWireChannel struct {
	ID   string `json:"id"`
	IM   bool   `json:"is_im"`
	User string `json:"user,omitempty"`
	Name string `json:"name,omitempty"`
}

// conversationsList lists the bot's direct conversations, and no other type.
func (s *Server) conversationsList(r slackRequest) slackAnswer {
	if r.Get("types") != "im" {
		return slackAnswer{Error: "invalid_types"}
	}
	answer := slackAnswer{Channels: []slackWireChannel{}}
	for _, id := range slices.Sorted(maps.Keys(s.channels)) {
		user := s.channels[id].DMUser
		if user == "" || !s.isIn(r.team, s.channels[id].Team) || id < r.Get("cursor") {
			continue
		}
		if len(answer.Channels) == slackDMPage {
			answer.Paging.NextCursor = id
			break
		}
		answer.Channels = append(answer.Channels, slackWireChannel{ID: id, IM: true, User: user})
	}
	return answer
}
