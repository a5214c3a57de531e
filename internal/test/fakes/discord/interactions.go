package discord

import (
	"cmp"
	"slices"
	"time"
)

// InteractionToken begins the token of every interaction.
const InteractionToken = "interaction-token-"

// The kinds of interaction.
const (
	discordCommandRun   = 2
	discordComponentUse = 3
	discordAutocomplete = 4
	discordModalSubmit  = 5
)

// Interaction is a command, click or form that was sent to the bot: to
// every session of its shard or, after SetEndpoint, to that URL alone.
type Interaction struct {
	ID, Token string
	// Body is the interaction's JSON.
	Body []byte

	discord *Server
	kind    int
	user    string
	channel *discordConversation
	source  *Message  // the message whose control was used
	expiry  time.Time // of the first response

	response Response
	original *Message
	replies  []*Message
	failure  string
}

// Response is the first response to an interaction.
type Response struct {
	// Type is 4 message, 5 deferral, 6 deferred update, 7 update, 8 choices or
	// 9 modal. It is zero until there is a response.
	Type    int
	Choices []Choice
	Modal   Modal
	// Took is the time from the interaction to the response.
	Took time.Duration
}

func (d *Server) newInteraction(kind int, user, channel string) *Interaction {
	id := d.newID()
	return &Interaction{
		ID: id, Token: InteractionToken + id, discord: d, kind: kind, expiry: time.Now().Add(d.settings.Deadline),
		user:    discordFind(d.users, "user", cmp.Or(user, Member)).ID,
		channel: discordFind(d.channels, "channel", cmp.Or(channel, General)),
	}
}

func (i *Interaction) send(data discordObject) *Interaction {
	d, user := i.discord, i.discord.users[i.user]
	wire := discordObject{
		"id": i.ID, "application_id": AppID, "type": i.kind, "token": i.Token, "version": 1, "data": data, "locale": "en-US",
		"channel_id": i.channel.ID, "channel": d.wireChannel(i.channel), "app_permissions": d.botPermissions(i.channel).wire(),
		"attachment_size_limit": d.settings.UploadBytes,
	}
	if guild := d.guilds[i.channel.Guild]; guild != nil {
		member := guild.wireMember(user)
		member["permissions"] = guild.permissionsOf(user).wire()
		wire["guild_id"], wire["member"], wire["context"] = guild.id, member, 0
	} else {
		wire["user"], wire["context"] = user.wire(), 1
	}
	if i.source != nil {
		wire["message"] = d.restMessage(i.source)
	}
	i.Body = discordJSON(wire)
	d.interactions[i.Token] = i
	if url := d.endpoint; url != "" {
		d.Spawn(func() { i.post(url) })
	} else {
		d.dispatch(discordEvent{name: "INTERACTION_CREATE", guild: i.channel.Guild, data: wire})
	}
	d.Changes.Notify()
	return i
}

// WaitResponse blocks until the first response, and fails the test if that misses the deadline.
func (i *Interaction) WaitResponse() (response Response) {
	d := i.discord
	d.T.Helper()
	alarm := time.AfterFunc(time.Until(i.expiry), d.Changes.Notify)
	defer alarm.Stop()
	var failure string
	d.Wait("an interaction's response", func() bool {
		d.Locked(func() { response, failure = i.response, i.failure })
		return response.Type != 0 || !time.Now().Before(i.expiry)
	})
	if response.Type == 0 {
		d.T.Fatalf("the interaction got no valid response in time. %s", failure)
	}
	return response
}

// Replies returns the messages that answer the interaction as they stand,
// private ones too, oldest first. It leaves out a deferral that is still loading.
func (i *Interaction) Replies() []Message {
	i.discord.Mu.Lock()
	defer i.discord.Mu.Unlock()
	all := discordList(i.replies, func(m *Message) Message { return *m })
	return slices.DeleteFunc(all, func(m Message) bool { return m.Loading() || i.discord.messages[m.ID] == nil })
}

// WaitReplies is WaitResponse, then blocks until there are at least n Replies.
func (i *Interaction) WaitReplies(n int) (replies []Message) {
	i.discord.T.Helper()
	i.WaitResponse()
	i.discord.Wait("an interaction's replies", func() bool {
		replies = i.Replies()
		return len(replies) >= n
	})
	return replies
}

// Loading reports whether the caller still sees "thinking".
func (i *Interaction) Loading() bool {
	i.discord.Mu.Lock()
	defer i.discord.Mu.Unlock()
	return i.loading()
}

func (i *Interaction) loading() bool {
	return i.original != nil && i.original.Loading() && i.discord.messages[i.original.ID] != nil
}
