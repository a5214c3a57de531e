package console_test

import (
	"net/http"
	"testing"

	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
	"github.com/parley/parley/internal/usage"
)

func TestTheOverviewListsATeamsFullestBudgets(t *testing.T) {
	s := serve(t, append(withSlack(fakeslack.New(t)), "PARLEY_LIMITS_CHANNEL_TOKENS_PER_DAY=1000", "PARLEY_LIMITS_TEAM_TOKENS_PER_DAY=800")...)
	general := s.meetIn(fakeslack.General, "general", "", "")
	s.Engine.Usage.Record(usage.Account{Team: team, Channel: general, User: "slack:U1"}, usage.Amount{Turns: 1, Input: 850})
	s.Engine.Usage.Record(usage.Account{Team: otherTeam, User: "slack:U1"}, usage.Amount{Turns: 1, Input: 77})
	s.get("/console/overview?team="+team).is(http.StatusOK, "The whole team", "850 of 800 tokens", "Used up", "850 of 1000 tokens", "Nearly used", "85%").lacks("77 of 800")
	s.get("/console/overview").is(http.StatusOK, "77 of 800")
}
