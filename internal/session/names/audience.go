package names

import "github.com/parley/parley/internal/library"

// ReadBy returns the names for a reader, who learns only those of people whom their team has met.
// Their audiences name only the channels that they can read.
func (k Known) ReadBy(reader library.Actor) Known {
	k.readable = reader.Readable
	k.team = reader.Team
	return k
}

// AddAudience asks for the names of an audience's people and channels.
func (w *Wanted) AddAudience(audience library.Audience) {
	for _, party := range audience {
		w.People = append(w.People, party.String())
		w.AllChannels = true // an entry does not say which workspace a channel is in
	}
}

// Audience lists an audience by name. A group, a role, and whatever the bot has not met keep their IDs.
func (k Known) Audience(audience library.Audience) []Phrase {
	if len(audience) == 0 {
		return []Phrase{{Text: audience.String()}}
	}
	var phrases []Phrase
	for i, party := range audience {
		if i > 0 {
			phrases = append(phrases, Phrase{Text: ", "})
		}
		phrases = append(phrases, k.party(party))
	}
	return phrases
}

func (k Known) party(party library.Party) Phrase {
	id := party.String()
	if name := k.PersonName(id); name != "" {
		return Phrase{Text: name, ID: id}
	}
	for _, key := range k.channelKeys[party] {
		if channel := k.Channel(key); channel.Name != "" && k.readable.Has(key) {
			return Phrase{Text: "#" + channel.Name, ID: id}
		}
	}
	return Phrase{Text: id}
}
