package slack

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
)

const slackResponseURLUses = 5

// Slash is a slash command that a person types.
type Slash struct {
	// User, Channel and Command default to SlackMember, SlackGeneral and "/parley".
	User, Channel, Command string
	// Text is as typed, and arrives escaped and linked as a message does.
	Text string
	// Thread makes Slack refuse the command.
	Thread string
	// Target defaults to the next in turn.
	Target Target
}

// Command is a slash command, shortcut or button press that was sent to the app.
type Command struct {
	Acked       bool
	AckBody     []byte
	ResponseURL string

	slack   *Server
	caller  Ephemeral
	uses    int
	replies []CommandReply
}

// CommandReply is something that the caller saw in answer to a command.
type CommandReply struct {
	Text string
	// InChannel means that everyone else saw it too.
	InChannel bool
}

// Slash sends a command once and waits for its acknowledgement. An error means
// that the app never got it.
func (s *Server) Slash(slash Slash) (*Command, error) {
	if slash.Thread != "" {
		return nil, errors.New("slash commands are not supported in threads")
	}
	var command *Command
	var form url.Values
	s.Locked(func() {
		command = s.newCommand(cmp.Or(slash.User, s.App.Member), cmp.Or(slash.Channel, General))
		c := s.mustFind(command.caller.Channel, "")
		name := c.Name
		if c.DMUser != "" {
			name = "directmessage"
		}
		form = url.Values{
			"team_id": {s.App.TeamID}, "api_app_id": {s.App.AppID}, "is_enterprise_install": {strconv.FormatBool(s.App.OrgWide)},
			"enterprise_id": {s.App.OrgID},
			"channel_id":    {c.ID}, "channel_name": {name},
			"user_id": {command.caller.User}, "user_name": {s.users[command.caller.User].Name},
			"command": {cmp.Or(slash.Command, "/parley")}, "text": {s.encodeTyped(slash.Text)},
			"response_url": {command.ResponseURL}, "trigger_id": {s.newTrigger(command.caller.User)},
		}
	})
	if slash.Target == nil {
		if slash.Target = s.nextTarget(); slash.Target == nil {
			return nil, errors.New("no endpoint or socket to send the command to")
		}
	}
	receipt := s.attempt(slash.Target, slackParcel{command: form})
	command.Acked, command.AckBody = receipt.acked, receipt.body
	if len(bytes.TrimSpace(receipt.body)) > 0 {
		arguments, err := slackArguments(receipt.body)
		if err != nil {
			arguments = url.Values{"text": {string(receipt.body)}}
		}
		// Slack tells nobody that an ack's body could not be shown.
		s.Change(func() { command.show(slackRequest{Values: arguments}) })
	}
	return command, nil
}

// newCommand makes a response_url. The caller holds the lock.
func (s *Server) newCommand(user, channel string) *Command {
	id := s.newID("command")
	s.commands[id] = &Command{ResponseURL: s.server.URL + "/respond/" + id, slack: s, caller: Ephemeral{Channel: channel, User: user}}
	return s.commands[id]
}

// Replies returns what the caller has seen, from the ack and the response_url.
func (c *Command) Replies() []CommandReply {
	c.slack.Mu.Lock()
	defer c.slack.Mu.Unlock()
	return slices.Clone(c.replies)
}

// WaitReplies blocks until the caller has seen at least n replies, and returns all.
func (c *Command) WaitReplies(n int) []CommandReply {
	c.slack.T.Helper()
	c.slack.Wait("replies to a slash command", func() bool { return len(c.Replies()) >= n })
	return c.Replies()
}

func (s *Server) respond(r slackRequest) slackAnswer {
	command := s.commands[r.command]
	switch {
	case command == nil:
		return slackAnswer{Error: "expired_url", status: http.StatusNotFound}
	case command.uses == slackResponseURLUses:
		return slackAnswer{Error: "used_url", status: http.StatusNotFound}
	}
	command.uses++
	if refusal := command.show(r); refusal != "" {
		return slackAnswer{Error: refusal, status: http.StatusBadRequest}
	}
	return slackAnswer{}
}

func (c *Command) show(r slackRequest) (refusal string) {
	if r.Get("markdown_text") != "" {
		return "invalid_payload"
	}
	s := c.slack
	content, refusal := s.content(r)
	if refusal != "" {
		return refusal
	}
	reply := CommandReply{Text: content.text, InChannel: r.Get("response_type") == "in_channel"}
	c.replies = append(c.replies, reply)
	if reply.InChannel {
		s.postAsBot(s.channels[c.caller.Channel], "", content, Metadata{})
	} else {
		s.whisper(c.caller, content)
	}
	return ""
}
