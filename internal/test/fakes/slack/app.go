package slack

import (
	"slices"
	"strings"
)

// App is one installation: its credentials, its bot and its workspace.
type App struct {
	BotToken, AppToken, SigningSecret string
	AppID, BotID, BotUserID, BotName  string
	TeamID, TeamName                  string
	// Member and Admin are the people that the workspace starts with. Each is named as
	// their ID reads after "U0", in lower case.
	Member, Admin string
	// OrgID is the workspace's Enterprise Grid organisation, if it has one.
	OrgID string
	// OrgWide installs the app for that whole organisation, and grants it TeamID and
	// OtherTeams. Its token then names no team.
	OrgWide    bool
	OtherTeams []string
}

// Home is the app that New installs.
func Home() App {
	return App{
		BotToken: BotToken, AppToken: AppToken, SigningSecret: SigningSecret, AppID: AppID, BotID: BotID, BotUserID: BotUserID, BotName: "parley",
		TeamID: TeamID, TeamName: "Home", Member: Member, Admin: Admin,
	}
}

// Away is an app that has nothing in common with Home. People mention it as @second.
func Away() App {
	return App{
		BotToken: "xoxb-away-bot-token", AppToken: "xapp-away-app-token", SigningSecret: "away-signing-secret",
		AppID: "A0SECOND", BotID: "B0SECOND", BotUserID: "U0SECOND", BotName: "second",
		TeamID: "T0AWAY", TeamName: "Away", Member: "U0VISITOR", Admin: "U0CHIEF",
	}
}

func (a App) site() string { return "https://" + strings.ToLower(a.TeamName) + ".slack.com/" }

// refusalOfTeam is Slack's error for a team_id that the token cannot act on, or "".
func (a App) refusalOfTeam(team string) string {
	switch {
	case team == "":
		return "missing_argument"
	case team != a.TeamID && !slices.Contains(a.OtherTeams, team):
		return "team_access_not_granted"
	}
	return ""
}

// isIn reports whether a channel or a group with this Team belongs to a workspace.
func (s *Server) isIn(workspace, team string) bool {
	return team == workspace || team == "" && workspace == s.App.TeamID
}

func (s *Server) authTeamsList(r slackRequest) slackAnswer {
	ids := append([]string{s.App.TeamID}, s.App.OtherTeams...)
	slices.Sort(ids)
	page, answer := slackPageOf(r, ids)
	for _, id := range page {
		answer.Teams = append(answer.Teams, slackWireID{id})
	}
	return answer
}
