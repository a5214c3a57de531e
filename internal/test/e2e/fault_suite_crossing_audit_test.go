package e2e

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/parley/parley/internal/session/outcome"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

// This file checks that nothing crosses from one workspace or conversation to another.

const (
	misdelivered breach = "breach: wrong place, or the other workspace's token"
	crossed      breach = "breach: prompt with another's messages or context"
)

const (
	countAnsweredIn     = "seen: answered in "
	countAnsweredShared = "seen: answered in a channel that both workspaces share"
	countAnsweredOnce   = "seen: answered once, though both bots were mentioned"
	countPrompts        = "seen: kinds of prompt with only their own messages and context"
)

var workspacesMustSee = []string{
	countAnsweredIn + fakeslack.Home().TeamName, countAnsweredIn + fakeslack.Away().TeamName, countAnsweredShared, countAnsweredOnce, countPrompts,
}

func (a *audit) countWhere() {
	if a.c.slack != nil {
		a.counts.add(countAnsweredIn+a.c.slack.App.TeamName, 1)
	}
	if a.c.shared {
		a.counts.add(countAnsweredShared, 1)
	}
	if a.c.toBoth {
		a.counts.add(countAnsweredOnce, 1)
	}
}

func (s *slackChat) wasAcked(key string) bool {
	return slices.ContainsFunc(s.events(message{key: key}), (*fakeslack.Event).Acked)
}

// findAnswerer moves a question that mentioned both bots to the workspace whose app took it.
// If neither did, it goes to one that did not acknowledge it, since the other may have left
// it to that one. If both did acknowledge it, its audit then finds it lost.
func (s *faultSuite) findAnswerer(c *conversation) {
	q, other := c.questions[0], c.neighbour
	otherKey := other.slack.keyOf(c.slack.said[q.key])
	tookIt := func(key string) bool {
		record, err := outcome.Read(s.t.Context(), s.queue, key)
		s.must(err)
		return record.Outcome != ""
	}
	switch own, others := tookIt(q.key), tookIt(otherKey); {
	case own && others:
		s.auditOf(q.key).report(doubled, "both apps took "+q.word)
	case others, !own && !other.slack.wasAcked(otherKey):
		c.venue = other
		q.key = otherKey
	}
}

// auditOf is for a check that needs no stored session.
func (s *faultSuite) auditOf(subject string) *audit { return &audit{faultSuite: s, session: subject} }

// auditPlaces wants each message of a bot in Slack to be where that very bot was asked, and
// each private one to be for one of its own workspace's people, or for someone who asked both bots.
func (s *faultSuite) auditPlaces() {
	// A place with no thread stands for its whole channel.
	askedIn := map[place]*slackChat{}
	for _, c := range s.conversations {
		askedIn[c.at] = c.slack
	}
	for _, e := range s.errands {
		askedIn[e.at] = e.slack
	}
	for _, r := range s.routines {
		askedIn[r.at] = r.slack
	}
	channels := map[string]bool{fakeslack.General: true, fakeslack.Random: true}
	for at := range askedIn {
		channels[at.channel] = true
	}
	for _, workspace := range s.workspaces {
		a := s.auditOf(workspace.App.TeamID)
		for channel := range channels {
			for _, at := range workspace.placesIn(channel) {
				if posted := workspace.replies(at); len(posted) > 0 && askedIn[at] != workspace && askedIn[place{channel: channel}] != workspace {
					a.report(misdelivered, fmt.Sprintf("its bot posted %.60q in %v", texts(posted), at))
				}
			}
		}
		people := append(slices.Collect(maps.Values(workspace.users)), workspace.App.Admin)
		for _, whisper := range workspace.Ephemerals() {
			tookItFromBoth := func(c *conversation) bool { return c.toBoth && c.slack == workspace && c.at.channel == whisper.Channel }
			if !slices.Contains(people, whisper.User) && !slices.ContainsFunc(s.conversations, tookItFromBoth) {
				a.report(misdelivered, fmt.Sprintf("its bot told someone of the other workspace %+v", whisper))
			}
		}
	}
}

// placesIn returns a channel's top level, and the thread of each message there.
func (s *slackChat) placesIn(channel string) []place {
	places := []place{{channel: channel}}
	for _, m := range s.Messages(channel) {
		places = append(places, place{channel: channel, thread: m.TS})
	}
	return places
}

// auditTokens looks for the errors that Slack gives to a call with the wrong app's token.
func (s *faultSuite) auditTokens() {
	methods := []string{
		slackPost, "chat.update", "chat.delete", "chat.postEphemeral", "reactions.add",
		"conversations.replies", "conversations.history", "conversations.info", "conversations.members",
	}
	for _, workspace := range s.workspaces {
		for _, method := range methods {
			for _, code := range workspace.Refusals(method) {
				if slices.Contains([]string{"channel_not_found", "cant_update_message", "cant_delete_message", "invalid_auth"}, code) {
					s.auditOf(workspace.App.TeamID).report(misdelivered, method+" was refused with "+code)
				}
			}
		}
	}
}

// promptContent is whose words one request to the model held. Each list is sorted, with spaces between.
type promptContent struct {
	// sources are the names of conversations, errands and routines.
	sources string
	// teams are those whose contexts it held.
	teams     string
	isSummary bool
}

func contextOf(team string) string { return "This is the context of " + team + " alone." }

var (
	contextTeam = regexp.MustCompile(`This is the context of (\S+) alone`)
	wordSource  = regexp.MustCompile(`\b([qes]\d+)n\d`)
)

func contentOf(request fakemodel.Request) promptContent {
	var sources, teams []string
	for _, m := range request.Messages {
		opening := m.Text
		if m.Role == "assistant" { // it names its questions first, and the rest is long
			opening = m.Text[:min(len(m.Text), 200)]
		}
		for _, match := range wordSource.FindAllStringSubmatch(opening, -1) {
			sources = append(sources, match[1])
		}
		for _, match := range contextTeam.FindAllStringSubmatch(m.Text, -1) {
			teams = append(teams, match[1])
		}
	}
	list := func(names []string) string {
		slices.Sort(names)
		return strings.Join(slices.Compact(names), " ")
	}
	return promptContent{sources: list(sources), teams: list(teams), isSummary: len(request.Tools) == 0}
}

// auditPrompts wants each prompt to hold the words of one conversation, errand or routine, and
// the context of that one's team and no other. A summary needs no context.
func (s *faultSuite) auditPrompts() {
	teamOf := map[string]string{}
	for _, c := range s.conversations {
		teamOf[c.name] = c.team()
	}
	for _, e := range s.errands {
		teamOf[fmt.Sprint("e", e.number)] = e.team()
	}
	for _, r := range s.routines {
		teamOf[r.name] = r.team()
	}
	for key := range s.author.prompts.Range {
		held, _ := key.(promptContent)
		switch team, isOfOne := teamOf[held.sources]; {
		case !isOfOne:
			s.auditOf("a prompt").report(crossed, fmt.Sprintf("it holds the messages of %q", held.sources))
		case held.teams != team && (!held.isSummary || held.teams != ""):
			s.auditOf(held.sources).report(crossed, fmt.Sprintf("a prompt in %s holds the contexts of %q", team, held.teams))
		default:
			s.counts.add(countPrompts, 1)
		}
	}
}
