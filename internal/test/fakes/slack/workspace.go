package slack

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/parley/parley/internal/test/fakes"
)

// What every new workspace holds. The bot is a member of both channels.
const (
	General = "C0GENERAL"
	Random  = "C0RANDOM"
	Member  = "U0MEMBER"
	Admin   = "U0ADMIN"
)

// User is an account. Team is the home workspace unless set.
type User struct {
	ID, Name, Team    string
	Zone              string // such as "Asia/Tokyo"
	Admin, Guest, Bot bool
	// Deactivated accounts are still returned by users.info, as deleted.
	Deactivated bool
	// Grid makes it an Enterprise Grid account, for which users.info can lack team_id.
	// Its workspaces are then listed only under enterprise_user.
	Grid bool
	// Org is the Enterprise Grid organisation. It defaults to that of the app, for a person
	// of one of its workspaces. OrgAdmin makes them an admin of all of it.
	Org      string
	OrgAdmin bool
}

// Channel is a channel or, with DMUser set, that user's DM with the bot.
type Channel struct {
	ID, Name, DMUser string
	// Shared means shared with another organisation.
	Private, Shared, Archived bool
	// Left means that the bot is no longer a member.
	Left bool
	// People are its members besides the bot. Nil means every full member of the workspace.
	People []string
	// Team is its workspace, for an app of a whole organisation. It defaults to App.TeamID.
	Team string
}

// Group is a user group.
type Group struct {
	ID, Handle string
	Members    []string
	// Team is as in a Channel.
	Team string
}

// slackConversation keeps its lists in the order of their timestamps.
type slackConversation struct {
	Channel
	byTS    map[string]*Message
	top     []*Message
	replies map[string][]*Message
}

func (s *Server) populate() {
	s.AddUser(User{ID: s.App.BotUserID, Name: s.App.BotName, Bot: true})
	s.AddUser(User{ID: s.App.Member, Name: strings.ToLower(s.App.Member[2:])})
	s.AddUser(User{ID: s.App.Admin, Name: strings.ToLower(s.App.Admin[2:]), Admin: true})
	s.AddChannel(Channel{ID: General, Name: "general"})
	s.AddChannel(Channel{ID: Random, Name: "random"})
}

// AddUser adds or replaces a user and returns the ID, made up if not given.
func (s *Server) AddUser(user User) string {
	user.ID = cmp.Or(user.ID, s.newID("U"))
	user.Name = cmp.Or(user.Name, user.ID)
	user.Team = cmp.Or(user.Team, s.App.TeamID)
	if s.App.refusalOfTeam(user.Team) == "" {
		user.Org = cmp.Or(user.Org, s.App.OrgID)
	}
	s.Change(func() { s.users[user.ID] = user })
	return user.ID
}

// AddChannel adds a channel, or changes one while keeping its messages. It
// returns the ID, made up if not given.
func (s *Server) AddChannel(channel Channel) string {
	channel.ID = cmp.Or(channel.ID, s.newID("C"))
	s.Change(func() { s.putChannel(channel) })
	return channel.ID
}

func (s *Server) putChannel(channel Channel) {
	if s.channels[channel.ID] == nil {
		s.channels[channel.ID] = &slackConversation{byTS: map[string]*Message{}, replies: map[string][]*Message{}}
	}
	s.channels[channel.ID].Channel = channel
}

// Permalink is what "Copy link" gives for a message.
func (s *Server) Permalink(channel, ts string) string {
	link := s.App.site() + "archives/" + channel + "/p" + strings.Replace(ts, ".", "", 1)
	s.Locked(func() {
		if thread := s.wire(s.mustFind(channel, ts).byTS[ts]).Thread; thread != "" {
			link += "?thread_ts=" + thread + "&cid=" + channel
		}
	})
	return link
}

// AddGroup adds or replaces a user group and returns the ID, made up if not given.
func (s *Server) AddGroup(group Group) string {
	group.ID = cmp.Or(group.ID, s.newID("S"))
	s.Change(func() { s.groups[group.ID] = group })
	return group.ID
}

// DM returns the ID of the user's conversation with the bot, opening it if need be.
func (s *Server) DM(user string) string {
	return s.AddChannel(Channel{ID: "D" + user, DMUser: user})
}

func (c Channel) kind() string {
	switch {
	case c.DMUser != "":
		return "im"
	case c.Private:
		return "group"
	default:
		return "channel"
	}
}

func (s *Server) authTest(slackRequest) slackAnswer {
	answer := slackAnswer{
		URL: s.App.site(), Team: s.App.TeamName, OrgID: s.App.OrgID, OrgWide: s.App.OrgWide,
		User: fakes.MustJSON(s.App.BotName), UserID: s.App.BotUserID, BotID: s.App.BotID,
	}
	if !s.App.OrgWide {
		answer.TeamID = s.App.TeamID
	}
	return answer
}

func (s *Server) usersInfo(r slackRequest) slackAnswer {
	user, ok := s.users[r.Get("user")]
	if !ok {
		return slackAnswer{Error: "user_not_found"}
	}
	return slackAnswer{User: user.wire()}
}

func (user User) wire() json.RawMessage {
	type profile struct {
		DisplayName string `json:"display_name"`
		RealName    string `json:"real_name"`
	}
	type gridUser struct {
		Org   string   `json:"enterprise_id,omitempty"`
		Admin bool     `json:"is_admin"`
		Teams []string `json:"teams"`
	}
	grid := gridUser{Org: user.Org, Admin: user.OrgAdmin}
	if user.Org != "" {
		grid.Teams = []string{user.Team}
	}
	if user.Grid {
		grid.Teams = []string{"T0SIBLING", user.Team}
		user.Team = ""
	}
	return fakes.MustJSON(struct {
		ID       string   `json:"id"`
		Team     string   `json:"team_id,omitempty"`
		Name     string   `json:"name"`
		RealName string   `json:"real_name"`
		Profile  profile  `json:"profile"`
		Admin    bool     `json:"is_admin"`
		Guest    bool     `json:"is_restricted"`
		Bot      bool     `json:"is_bot"`
		Deleted  bool     `json:"deleted"`
		Zone     string   `json:"tz,omitempty"`
		Grid     gridUser `json:"enterprise_user,omitzero"`
	}{user.ID, user.Team, user.Name, user.Name, profile{user.Name, user.Name}, user.Admin, user.Guest, user.Bot, user.Deactivated, user.Zone, grid})
}

func (s *Server) usergroupsUsersList(r slackRequest) slackAnswer {
	group, ok := s.groups[r.Get("usergroup")]
	if !ok || !s.isIn(r.team, group.Team) {
		return slackAnswer{Error: "no_such_subteam"}
	}
	return slackAnswer{Users: append([]string{}, group.Members...)}
}

type slackWireGroup struct {
	ID     string `json:"id"`
	Handle string `json:"handle"`
}

func (s *Server) usergroupsList(r slackRequest) slackAnswer {
	answer := slackAnswer{Groups: []slackWireGroup{}}
	for _, group := range s.groups {
		if s.isIn(r.team, group.Team) {
			answer.Groups = append(answer.Groups, slackWireGroup{group.ID, group.Handle})
		}
	}
	return answer
}

func (s *Server) conversationsOpen(r slackRequest) slackAnswer {
	user, ok := s.users[r.Get("users")]
	if !ok {
		return slackAnswer{Error: "user_not_found"}
	}
	s.putChannel(Channel{ID: "D" + user.ID, DMUser: user.ID})
	return slackAnswer{Channel: fakes.MustJSON(slackWireID{"D" + user.ID})}
}

type slackWireID struct {
	ID string `json:"id"`
}

func (s *Server) conversationsInfo(r slackRequest) slackAnswer {
	c := r.conversation
	orgShared := !c.Shared && len(s.othersIn(c)) > 0
	return slackAnswer{Channel: fakes.MustJSON(struct {
		ID        string `json:"id"`
		Name      string `json:"name,omitempty"`
		User      string `json:"user,omitempty"`
		Channel   bool   `json:"is_channel"`
		IM        bool   `json:"is_im"`
		Member    bool   `json:"is_member"`
		Private   bool   `json:"is_private"`
		Shared    bool   `json:"is_shared"`
		ExtShared bool   `json:"is_ext_shared"`
		OrgShared bool   `json:"is_org_shared"`
		Archived  bool   `json:"is_archived"`
	}{c.ID, c.Name, c.DMUser, c.DMUser == "", c.DMUser != "", c.DMUser == "" && !c.Left, c.Private, c.Shared || orgShared, c.Shared, orgShared, c.Archived})}
}
