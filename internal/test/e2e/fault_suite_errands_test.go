package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/locate"
	fakemcp "github.com/parley/parley/internal/test/fakes/mcp"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

// errandsPerFault is how many errands each fault brings, beside its share of the messages.
const errandsPerFault = 6

// errand is one person's thread in a channel with tools. Unlike the rest of the load, the
// person waits for what the bot shows, and reacts to it.
type errand struct {
	*venue
	by     person
	at     place
	number int
	script errandScript
	pause  time.Duration // before it begins

	// questions are those that were sent, and said is every message, commands too.
	questions []*question
	said      []message
	// seen has each request that was on screen with its buttons.
	seen []request
}

// errandScript is what a person asks for, and what they do about it.
type errandScript struct {
	// wish is a key of errandTools.
	wish string
	// reaction is what they do about each request.
	reaction reaction
	// retries has them say !retry once the turn has ended, and approve what comes with no warning.
	retries bool
}

// errandTools are the tools that the model calls for each wish, in one round.
var errandTools = map[string][]string{
	"read": {fakemcp.Lookup}, "note": {noteTool}, "write": {fakemcp.Write},
	"all": {fakemcp.Lookup, fakemcp.Write, noteTool, fakemcp.Write}, "talk": nil,
}

// errandScripts are dealt in turn. Their number is odd, so each comes to every venue.
var errandScripts = []errandScript{
	{wish: "write", reaction: clicksApprove},
	{wish: "note", retries: true},
	{wish: "write", reaction: strangerApproves},
	{wish: "all", reaction: doubleClicks},
	{wish: "read"},
	{wish: "write", reaction: asksAnew},
	{wish: "write", reaction: typesApprove, retries: true},
	{wish: "note"},
	{wish: "write", reaction: denies},
	{wish: "write", reaction: doubleClicks, retries: true},
	{wish: "all", reaction: clicksBoth},
}

// errandChannel is a channel whose default context has the desk's tools.
type errandChannel struct {
	*venue
	at place
}

// openErrandChannels makes several in each venue, since a 429 slows all of a channel's posts.
// The first of each Slack workspace is one that both share. It also gives each team a default
// context. All teams call their contexts the same, and each text names its team.
func (s *faultSuite) openErrandChannels() {
	ctx, operator := s.t.Context(), library.OperatorVia("test")
	shelves, err := library.New(s.backend.Records(), nil)
	s.must(err)
	save := func(team, name string) library.Item {
		saved, err := shelves.Save(ctx, operator, team, library.Draft{Kind: library.Context, Name: name, Text: contextOf(team), Base: library.AnyBase})
		s.must(err)
		return saved.Item
	}
	shared := s.venues[0].newSharedChannel()
	for i := range 8 {
		opened := errandChannel{venue: s.venues[i%len(s.venues)], at: shared}
		if opened.slack == nil || i >= len(s.venues) {
			opened.at = opened.newChannel()
		}
		team := opened.team()
		s.must(shelves.SetTeamDefault(ctx, operator, team, save(team, "house")))
		desk, err := shelves.SetTools(ctx, operator, team, save(team, "desk"), []string{"desk"})
		s.must(err)
		channel := locate.Channel{Platform: opened.platform, Workspace: opened.workspace, ID: opened.at.channel}
		s.must(shelves.SetChannel(ctx, operator, team, library.ChannelChange{Channel: channel.Key(), Default: &desk.Item}))
		s.errandChannels = append(s.errandChannels, opened)
	}
}

func (s *faultSuite) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// startErrands returns at once. Call it from the test's goroutine.
func (s *faultSuite) startErrands(n int) {
	s.talk.Lock()
	defer s.talk.Unlock()
	for i := range n {
		number := len(s.errands)
		channel := s.errandChannels[number%len(s.errandChannels)]
		e := &errand{
			venue: channel.venue, at: channel.at, number: number, by: person(fmt.Sprint("sender", number)),
			script: errandScripts[number%len(errandScripts)], pause: loadSpread * time.Duration(i) / time.Duration(n),
		}
		e.addPerson(e.by)
		s.errands = append(s.errands, e)
		s.load.Go(func() { sender{s, e}.runErrand() })
	}
}

// callKey is the key of one of the calls that a question leads to.
func callKey(word string, call int) string { return fmt.Sprintf("%sc%d", word, call) }

// errandQuestion matches a question's own word, and its wish.
var errandQuestion = regexp.MustCompile(`(e\d+n\d+) ([a-z]+)`)

// runErrand plays the model for an errand's question, and reports whether the request was one.
// It calls the wish's tools unless the prompt ends with their results, and then answers.
// After a retry it calls them once more all the same, as a careless model would.
func (a *author) runErrand(c *fakemodel.Call) bool {
	asked := errandQuestion.FindAllStringSubmatch(c.Request.LastUser(), -1)
	if asked == nil {
		return false
	}
	word, wish := asked[len(asked)-1][1], asked[len(asked)-1][2]
	var calls []fakemodel.ToolCall
	for i, tool := range errandTools[wish] {
		sent := callArguments{Key: callKey(word, i)}
		if tool != fakemcp.Lookup {
			sent.Value = fmt.Sprint("v", c.Request.Number)
		}
		arguments, _ := json.Marshal(sent)
		calls = append(calls, fakemodel.ToolCall{Name: "desk__" + tool, Arguments: string(arguments)})
	}
	hasDesk := slices.ContainsFunc(c.Request.Tools, func(tool fakemodel.Tool) bool { return strings.HasPrefix(tool.Name, "desk__") })
	_, insists := a.retried.LoadAndDelete(word)
	if last := c.Request.Messages[len(c.Request.Messages)-1]; calls == nil || !hasDesk || last.Role == "tool" && !insists {
		c.Text(fmt.Sprintf("%s answer%d", word, c.Request.Number))
	} else {
		c.Tools(fakemodel.OpenAI, calls...)
	}
	return true
}
