package slackapp

// Scope is a permission that the bot token needs.
type Scope struct {
	Name   string
	Reason string
}

// Scopes lists what the manifest asks for, and why.
func Scopes() []Scope {
	return []Scope{
		{"app_mentions:read", "Hear mentions of the bot."},
		{"channels:history", "Hear follow-ups in public channels, and find a reply that was interrupted."},
		{"chat:write", "Post, edit and delete the bot's own messages."},
		{"commands", "Offer the slash command."},
		{"groups:history", "Hear follow-ups in private channels, and find a reply that was interrupted."},
		{"im:history", "Hear direct messages, and find a reply that was interrupted."},
		{"mpim:history", "Hear follow-ups in group direct messages, and find a reply that was interrupted."},
		{"reactions:write", "Show that a message was taken."},
		{"users:read", "Tell the model who is speaking."},
	}
}
