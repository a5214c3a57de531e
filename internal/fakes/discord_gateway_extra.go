package fakes

import (
	"strconv"
	"time"
)

// ComposeAt is Compose for a message of the past. Call it oldest first, and before
// anything else is said in that channel.
func (d *Discord) ComposeAt(sent time.Time, post DiscordPost) (said DiscordMessage) {
	id := strconv.FormatInt((sent.UnixMilli()-discordEpoch)<<22, 10)
	d.change(func() { said = *d.compose(id, post) })
	return said
}
