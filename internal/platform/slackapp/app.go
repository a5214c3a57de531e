package slackapp

import (
	"slices"
	"strings"
)

// Scope is a permission that the bot token needs.
type Scope struct {
	Name   string
	Reason string
}

// Scopes lists what every manifest asks for, and why.
func Scopes() []Scope {
	return []Scope{
		{"app_mentions:read", "Hear mentions of the bot."},
		{"channels:history", "Hear and read threads in public channels, and find a reply that was interrupted."},
		{"channels:read", "Learn a public channel's name, and whether another organisation shares it."},
		{"chat:write", "Post, edit and delete the bot's own messages."},
		{"commands", "Offer the slash command and the shortcuts."},
		{"files:read", "Read attachments."},
		{"files:write", "Hand out an exported session, or an answer that is too long for chat."},
		{"groups:history", "Hear and read threads in private channels, and find a reply that was interrupted."},
		{"groups:read", "Learn a private channel's name, and whether another organisation shares it."},
		{"im:history", "Hear and read direct messages, and find a reply that was interrupted."},
		{"im:read", "List the bot's direct conversations, to catch up on them after downtime."},
		{"im:write", "Open a direct message, for a private file or a notice about a budget or a schedule."},
		{"mpim:history", "Hear and read group direct messages, and find a reply that was interrupted."},
		{"mpim:read", "Learn whether another organisation shares a group direct message."},
		{"reactions:write", "Show that a message was taken."},
		{"usergroups:read", "Apply access rules and grants that name a user group."},
		{"users:read", "Tell the model who is speaking, and tell admins, guests and outsiders apart."},
	}
}

// AgentScope is added for an app that is declared an agent.
func AgentScope() Scope {
	return Scope{"assistant:write", "With `--agent` only: show a thread's status and title."}
}

// botEvents lists the events that the app subscribes to.
func botEvents(agent bool) []string {
	events := []string{
		"app_home_opened", "app_mention", "channel_deleted", "file_deleted", "group_deleted",
		"message.channels", "message.groups", "message.im", "message.mpim",
	}
	if agent {
		events = append(events, "agent_session_stopped")
	}
	return events
}

// Subscribes reports whether the bot has a use for events of a type, such as "message".
func Subscribes(eventType string) bool {
	return slices.ContainsFunc(botEvents(true), func(subscription string) bool {
		subscribedType, _, _ := strings.Cut(subscription, ".")
		return subscribedType == eventType
	})
}

// Shortcut is an entry in a message's menu, which runs a command in that
// message's thread.
type Shortcut struct {
	// ID is stored in each installed app, so it must never change.
	ID          string
	Name        string
	Description string
	Path        string
}

// Shortcuts lists those that the manifest declares.
func Shortcuts() []Shortcut {
	return []Shortcut{
		{"pick_context", "Pick a context", "Choose the context for this thread", "context use"},
		{"run_pattern", "Run a pattern", "Apply a pattern to this thread", "pattern run"},
	}
}
