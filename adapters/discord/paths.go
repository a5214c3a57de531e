package discord

import "net/url"

func pathOfChannel(id string) string { return "/channels/" + url.PathEscape(id) }

func pathOfGuild(id string) string { return "/guilds/" + url.PathEscape(id) }

func pathOfMessages(channel string) string { return pathOfChannel(channel) + "/messages" }

func pathOfMessage(channel, id string) string {
	return pathOfMessages(channel) + "/" + url.PathEscape(id)
}

func pathOfMember(guildID, userID string) string {
	return pathOfGuild(guildID) + "/members/" + url.PathEscape(userID)
}
