package slack

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/parley/parley/internal/test/fakes"
)

// slackListPage is small, since Slack may give fewer than were asked for.
const slackListPage = 8

// slackPageOf cuts one page from sorted IDs.
func slackPageOf(r slackRequest, ids []string) (page []string, answer slackAnswer) {
	from, _ := slices.BinarySearch(ids, r.Get("cursor"))
	page = ids[from:]
	if len(page) > slackListPage {
		answer.Paging.NextCursor = page[slackListPage]
		page = page[:slackListPage]
	}
	return page, answer
}

func (s *Server) conversationsMembers(r slackRequest) slackAnswer {
	c := r.conversation
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(s.users)), func(id string) bool {
		switch {
		case id == s.App.BotUserID:
			return c.Left
		case c.DMUser != "":
			return id != c.DMUser
		case c.People == nil:
			return s.users[id].Guest || s.users[id].Team != s.App.TeamID
		}
		return !slices.Contains(c.People, id)
	})
	page, answer := slackPageOf(r, ids)
	answer.Members = fakes.MustJSON(page)
	return answer
}

// usersList leaves out the people of other organisations.
func (s *Server) usersList(r slackRequest) slackAnswer {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(s.users)), func(id string) bool { return s.users[id].Team != r.team })
	page, answer := slackPageOf(r, ids)
	users := []json.RawMessage{}
	for _, id := range page {
		users = append(users, s.users[id].wire())
	}
	answer.Members = fakes.MustJSON(users)
	return answer
}

// usersConversations lists the channels that the bot is in. Each type needs its scope.
func (s *Server) usersConversations(r slackRequest) slackAnswer {
	public, private := strings.Contains(r.Get("types"), "public_channel"), strings.Contains(r.Get("types"), "private_channel")
	if public && !s.granted("channels:read") || private && !s.granted("groups:read") {
		return slackAnswer{Error: "missing_scope"}
	}
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(s.channels)), func(id string) bool {
		c := s.channels[id]
		return c.DMUser != "" || !s.isIn(r.team, c.Team) || c.Left || c.Private && !private || !c.Private && !public
	})
	page, answer := slackPageOf(r, ids)
	answer.Channels = []slackWireChannel{}
	for _, id := range page {
		answer.Channels = append(answer.Channels, slackWireChannel{ID: id, Name: s.channels[id].Name})
	}
	return answer
}
