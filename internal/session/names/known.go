package names

import (
	"cmp"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/text"
)

// Known is the names that were looked up. The zero value knows none.
type Known struct {
	entries map[string]entry
	// channelKeys has each channel's key under the form in which an audience lists it. A shared channel has one in each workspace.
	channelKeys map[library.Party][]string
	readable    library.Readable
	// team is the reader's. It is empty for the operator.
	team string
}

func newKnown() Known {
	return Known{entries: map[string]entry{}, channelKeys: map[library.Party][]string{}}
}

// add passes over a record that cannot be read. The next meeting replaces it.
func (k Known) add(records []store.Record) {
	for _, record := range records {
		found, err := store.Decode[entry](record)
		if err != nil || record.Version == 0 {
			continue
		}
		k.entries[record.Name] = found
		if key, ok := strings.CutPrefix(record.Name, channelPrefix); ok {
			channel, _ := locate.ParseChannel(key)
			party := library.Party{Platform: channel.Platform, ID: channel.ID}
			k.channelKeys[party] = append(k.channelKeys[party], key)
		}
	}
}

// PersonName is empty if the person is not known, or was met only in other teams than the reader's.
func (k Known) PersonName(id string) string {
	found := k.entries[personPrefix+id]
	if k.team != "" && found.Teams != "" && !strings.Contains(found.Teams, listed(k.team)) {
		return ""
	}
	return found.Name
}

// Person returns a person's name, or else their ID on the platform.
func (k Known) Person(id string) string {
	return cmp.Or(k.PersonName(id), id[strings.IndexByte(id, ':')+1:])
}

// Channel has only its Key if the channel is not known.
func (k Known) Channel(key string) Channel {
	found := k.entries[channelPrefix+key]
	channel, isChannel := locate.ParseChannel(key)
	// Slack's direct conversations have IDs of their own kind, and Discord's are in no server.
	looksDirect := channel.Platform == "slack" && strings.HasPrefix(channel.ID, "D") || channel.Platform == "discord" && channel.Workspace == ""
	direct := found.With != "" || isChannel && looksDirect
	return Channel{Key: key, Name: found.Name, Private: found.Private || direct, Direct: direct}
}

// Place says where a channel's key leads: "#general", "Direct with Ann", or else the key.
func (k Known) Place(key string) string {
	channel, with := k.Channel(key), k.PersonName(k.entries[channelPrefix+key].With)
	switch {
	case with != "":
		return "Direct with " + with
	case channel.Direct:
		return "Direct conversation"
	case channel.Name != "":
		return "#" + channel.Name
	}
	return key
}

// Team returns a team's name in the settings, or else on its platform, or else its ID.
func (k Known) Team(joined locate.Teams, team string) string {
	if name := joined.Name(team); name != team {
		return name
	}
	return cmp.Or(k.entries[workspacePrefix+team].Name, team)
}

// Link returns the address of a chat session's thread or channel, given its ID in chat.
// It is empty for any other session.
func (k Known) Link(id string) string {
	channel, _ := locate.ParseChannel(id)
	var thread string
	if strings.Count(id, ":") == 3 {
		thread = locate.PlatformID(id)
	}
	if strings.Trim(channel.Workspace+channel.ID+thread, ".0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return ""
	}
	switch channel.Platform {
	case "slack":
		site := cmp.Or(k.entries[workspacePrefix+"slack:"+channel.Workspace].Site, "https://slack.com")
		link := strings.TrimSuffix(site, "/") + "/archives/" + channel.ID
		if thread != "" {
			link += "/p" + strings.Replace(thread, ".", "", 1)
		}
		return link
	case "discord":
		return "https://discord.com/channels/" + cmp.Or(channel.Workspace, "@me") + "/" + cmp.Or(thread, channel.ID)
	}
	return ""
}

// Matching returns the IDs of the people and the channels whose names hold a word, in any letter case.
func (k Known) Matching(word string) (people, channels []string) {
	word = text.Fold(word)
	for row, found := range k.entries {
		if !strings.Contains(text.Fold(found.Name), word) {
			continue
		}
		if person, ok := strings.CutPrefix(row, personPrefix); ok {
			people = append(people, person)
		}
		if channel, ok := strings.CutPrefix(row, channelPrefix); ok {
			channels = append(channels, channel)
		}
	}
	return people, channels
}

// Label writes an ID with its name after it, if it has one.
func Label(id, name string) string {
	if name == "" || name == id {
		return id
	}
	return id + " (" + name + ")"
}
