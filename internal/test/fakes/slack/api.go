package slack

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/test/fakes"
)

// ResponseURL stands for a command's response_url wherever a method is named.
const ResponseURL = "response_url"

const slackMaxBody = 1 << 20

// slackMethod is one row of the Web API, with what has happened to it so far.
type slackMethod struct {
	// handle runs under the lock.
	handle func(*Server, slackRequest) slackAnswer
	token  string
	scope  string
	// inChannel methods need a known channel.
	inChannel bool
	// inTeam methods need a team_id from a token of a whole organisation.
	inTeam bool
	// rate is the calls allowed per window; zero allows any number.
	rate           int
	ratePerChannel bool

	admitted map[string][]time.Time
	fakes.Endpoint[slackAnswer]
	refusals []string
}

func slackMethods(app App) map[string]*slackMethod {
	bot := app.BotToken
	return map[string]*slackMethod{
		"auth.test":                    {handle: (*Server).authTest, token: bot},
		"auth.teams.list":              {handle: (*Server).authTeamsList, token: bot, rate: 20},
		"apps.connections.open":        {handle: (*Server).connectionsOpen, token: app.AppToken},
		"chat.postMessage":             {handle: (*Server).chatPostMessage, token: bot, scope: "chat:write", inChannel: true, rate: 60, ratePerChannel: true},
		"chat.update":                  {handle: (*Server).chatUpdate, token: bot, scope: "chat:write", inChannel: true, rate: 50},
		"chat.delete":                  {handle: (*Server).chatDelete, token: bot, scope: "chat:write", inChannel: true, rate: 50},
		"chat.postEphemeral":           {handle: (*Server).chatPostEphemeral, token: bot, scope: "chat:write", inChannel: true, rate: 100},
		"conversations.replies":        {handle: (*Server).conversationsReplies, token: bot, scope: ":history", inChannel: true, rate: 50},
		"conversations.history":        {handle: (*Server).conversationsHistory, token: bot, scope: ":history", inChannel: true, rate: 50},
		"conversations.info":           {handle: (*Server).conversationsInfo, token: bot, scope: ":read", inChannel: true, rate: 50},
		"conversations.members":        {handle: (*Server).conversationsMembers, token: bot, scope: ":read", inChannel: true, rate: 100},
		"users.conversations":          {handle: (*Server).usersConversations, token: bot, rate: 50, inTeam: true},
		"users.list":                   {handle: (*Server).usersList, token: bot, scope: "users:read", rate: 20, inTeam: true},
		"reactions.add":                {handle: (*Server).reactionsAdd, token: bot, scope: "reactions:write", inChannel: true, rate: 50},
		"users.info":                   {handle: (*Server).usersInfo, token: bot, scope: "users:read", rate: 100},
		"conversations.list":           {handle: (*Server).conversationsList, token: bot, scope: "im:read", rate: 20, inTeam: true},
		"usergroups.users.list":        {handle: (*Server).usergroupsUsersList, token: bot, scope: "usergroups:read", rate: 20, inTeam: true},
		"usergroups.list":              {handle: (*Server).usergroupsList, token: bot, scope: "usergroups:read", rate: 20, inTeam: true},
		"conversations.open":           {handle: (*Server).conversationsOpen, token: bot, scope: "im:write", rate: 50},
		"files.delete":                 {handle: (*Server).filesDelete, token: bot, scope: "files:write", rate: 50},
		"files.info":                   {handle: (*Server).filesInfo, token: bot, scope: "files:read", rate: 100},
		"files.getUploadURLExternal":   {handle: (*Server).filesGetUploadURL, token: bot, scope: "files:write", rate: 100},
		"files.completeUploadExternal": {handle: (*Server).filesCompleteUpload, token: bot, scope: "files:write", rate: 100},
		"chat.startStream":             {handle: (*Server).chatStartStream, token: bot, scope: "chat:write", inChannel: true, rate: 20},
		"chat.appendStream":            {handle: (*Server).chatAppendStream, token: bot, scope: "chat:write", inChannel: true, rate: 100},
		"chat.stopStream":              {handle: (*Server).chatStopStream, token: bot, scope: "chat:write", inChannel: true, rate: 20},
		"agents.sessions.setStatus":    {handle: (*Server).agentsSetStatus, token: bot, scope: "chat:write", rate: 50},
		"views.open":                   {handle: (*Server).viewsOpen, token: bot, rate: 100},
		"views.update":                 {handle: (*Server).viewsUpdate, token: bot, rate: 100},
		"views.publish":                {handle: (*Server).viewsPublish, token: bot, rate: 100},
		ResponseURL:                    {handle: (*Server).respond},
	}
}

// Refusals returns the errors that a method has answered with, in order.
// A 429 is "ratelimited".
func (s *Server) Refusals(method string) []string {
	s.Mu.Lock()
	defer s.Mu.Unlock()
	return slices.Clone(s.method(method).refusals)
}

// method panics on a misspelt name, which would otherwise make a check that cannot fail.
func (s *Server) method(name string) *slackMethod {
	method := s.methods[name]
	if method == nil {
		panic("the fake Slack has no method " + name)
	}
	return method
}

func (s *Server) serveMethod(w http.ResponseWriter, r *http.Request, name string) {
	r.Body = http.MaxBytesReader(w, r.Body, slackMaxBody)
	request, readErr := slackReadRequest(r)
	s.ownerOf(func(each *Server) bool {
		return request.token == each.App.BotToken || request.token == each.App.AppToken || each.commands[request.command] != nil
	}).serveCall(w, name, request, readErr)
}

func (s *Server) serveCall(w http.ResponseWriter, name string, request slackRequest, readErr error) {
	method := s.methods[name]
	if method == nil {
		slackAnswer{Error: "unknown_method"}.write(w)
		return
	}
	fault := s.Arrive(name)
	var answer slackAnswer
	s.Change(func() {
		switch {
		case fault.Refusal != nil:
			answer = *fault.Refusal
		case readErr != nil:
			answer.Error = "invalid_form_data"
		default:
			answer = s.call(method, request)
		}
		w.Header().Set("X-OAuth-Scopes", strings.Join(s.scopes, ","))
		if answer.Error != "" {
			method.refusals = append(method.refusals, answer.Error)
		}
	})
	fault.After.Block()
	if fault.LoseResponse {
		panic(http.ErrAbortHandler)
	}
	answer.write(w)
}

func (s *Server) call(method *slackMethod, r slackRequest) slackAnswer {
	if method.token != "" && r.token != method.token {
		switch r.token {
		case "":
			return slackAnswer{Error: "not_authed"}
		case s.App.BotToken, s.App.AppToken:
			return slackAnswer{Error: "not_allowed_token_type"}
		default:
			return slackAnswer{Error: "invalid_auth"}
		}
	}
	if wait := method.admit(r.Get("channel"), s.window); wait > 0 {
		return slackRateLimited(wait)
	}
	if r.conversation = s.channels[r.Get("channel")]; method.inChannel && r.conversation == nil {
		return slackAnswer{Error: "channel_not_found"}
	}
	if !s.granted(method.scopeIn(r.conversation)) {
		return slackAnswer{Error: "missing_scope"}
	}
	r.team = s.App.TeamID
	if method.inTeam && s.App.OrgWide {
		r.team = r.Get("team_id")
		if refusal := s.App.refusalOfTeam(r.team); refusal != "" {
			return slackAnswer{Error: refusal}
		}
	}
	return method.handle(s, r)
}
