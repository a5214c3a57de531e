package names

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/locate"
)

// wordings has each action's sentence, after its author. The second is for a setting that was removed.
var wordings = map[string][2]string{
	"save":               {"saved the {kind} {name} as version {version}"},
	"rollback":           {"rolled the {kind} {name} back {detail}, as version {version}"},
	"rename":             {"renamed the {kind} {detail} to {name}"},
	"delete":             {"deleted the {kind} {name}"},
	"purge":              {"purged the {kind} {name} with its versions", "purged {detail}"},
	"share":              {"shared the {kind} {name} with every team"},
	"unshare":            {"stopped sharing the {kind} {name} with every team"},
	"files":              {"changed the files of the {kind} {name}: {detail}"},
	"tools":              {"set the tools of the {kind} {name} to {detail}"},
	"audience":           {"set the audience of the {kind} {name} to {audience}"},
	"add check":          {"added check {detail} to the {kind} {name}"},
	"remove check":       {"removed check {detail} from the {kind} {name}"},
	"import checks":      {"imported the checks of the {kind} {name}: {detail}"},
	"grant":              {"let {person} edit the {kind} {name}"},
	"revoke":             {"took the right to edit the {kind} {name} from {person}"},
	"team default":       {"made {name} the team's default context", "removed the team's default context"},
	"channel default":    {"made {name} the default context of {channel}", "removed the default context of {channel}"},
	"channel lock":       {"locked {channel} to the context {name}", "unlocked the context of {channel}"},
	"channel model":      {"made {name} the default model of {channel}", "removed the default model of {channel}"},
	"channel model lock": {"locked {channel} to the model {name}", "unlocked the model of {channel}"},
	"erase":              {"erased the file {detail} from every version of the {kind} {name}"},
	"end sign-in":        {"ended a sign-in of {signed-in}"},
	"call tool":          {"had the tool {name} called: {detail}"},
	"add schedule":       {"added the schedule {name} in {channel}"},
	"remove schedule":    {"removed the schedule {name} in {channel}"},
	"pause schedule":     {"paused the schedule {name} in {channel}"},
	"resume schedule":    {"resumed the schedule {name} in {channel}"},
	"read session":       {"read {session}"},
	"delete session":     {"deleted {session}"},
	"reset session":      {"reset {session}"},
	"replace session":    {"replaced the history of {session}"},
	"rename session":     {"renamed {renamed-session} to {new-name}"},
	"set state":          {"set the state of {session}"},
	"clear state":        {"cleared the state of {session}"},
}

var wordingPart = regexp.MustCompile(`\{[\w-]+\}|[^{]+`)

// Phrase is a part of a sentence.
type Phrase struct {
	Text string
	// ID is set if Text stands for it.
	ID string
	// Subject marks the item, model, tool or session that the line is about.
	Subject bool
}

// AddEvent asks for the names that a line of the audit log needs.
func (w *Wanted) AddEvent(event library.Event) {
	w.People = append(w.People, event.Author.ID, event.Name, event.Detail)
	w.AddAudience(audienceOf(event))
	renamed, _ := sessionNames(event)
	for _, key := range []string{event.Name, event.Detail, renamed} {
		if channel, ok := locate.ParseChannel(key); ok {
			w.Channels = append(w.Channels, channel.Key())
		}
	}
}

// audienceOf is empty for a line that sets no audience, or sets it to everyone.
func audienceOf(event library.Event) library.Audience {
	if event.Action != "audience" {
		return nil
	}
	var audience library.Audience
	for word := range strings.FieldsSeq(event.Detail) {
		if platform, id, ok := strings.Cut(word, ":"); ok {
			audience = append(audience, library.Party{Platform: platform, ID: id})
		}
	}
	return audience
}

// sessionNames splits the "OLD to NEW" of a session's rename. A chat session's ID has no space.
func sessionNames(event library.Event) (from, to string) {
	from, to, _ = strings.Cut(event.Name, " to ")
	return from, to
}

// Author returns what an author is called now, or else was called then.
func (k Known) Author(author library.Author) string {
	return cmp.Or(k.PersonName(author.ID), Clean(author.Name), author.ID)
}

// Deed tells what the author of a line of the audit log did, as the rest of a sentence.
func (k Known) Deed(event library.Event) []Phrase {
	forms := wordings[event.Action]
	wording := forms[0]
	if event.Name == "" {
		wording = cmp.Or(forms[1], wording)
	}
	if wording == "" {
		rest := strings.TrimRight(" "+event.Detail, " ")
		return []Phrase{{Text: strings.TrimSpace(event.Action+" "+string(event.Kind)) + " "}, {Text: event.Name, Subject: true}, {Text: rest}}
	}
	var phrases []Phrase
	for _, part := range wordingPart.FindAllString(wording, -1) {
		phrases = append(phrases, k.fill(part, event)...)
	}
	return phrases
}

func (k Known) fill(part string, event library.Event) []Phrase {
	switch part {
	case "{kind}":
		return []Phrase{{Text: string(event.Kind)}}
	case "{name}":
		return []Phrase{{Text: event.Name, Subject: true}}
	case "{version}":
		return []Phrase{{Text: strconv.Itoa(event.Version)}}
	case "{detail}":
		return []Phrase{{Text: cmp.Or(event.Detail, "none")}}
	case "{person}":
		return []Phrase{{Text: k.Person(event.Detail), ID: event.Detail}}
	case "{signed-in}":
		return []Phrase{{Text: k.Person(event.Name), ID: event.Name}}
	case "{channel}":
		return []Phrase{{Text: k.Place(event.Detail), ID: event.Detail}}
	case "{audience}":
		return k.Audience(audienceOf(event))
	case "{session}":
		return k.session(event.Name)
	case "{renamed-session}":
		from, _ := sessionNames(event)
		return k.session(from)
	case "{new-name}":
		_, to := sessionNames(event)
		return []Phrase{{Text: to, Subject: true}}
	}
	return []Phrase{{Text: part}}
}

func (k Known) session(id string) []Phrase {
	channel, _ := locate.ParseChannel(id)
	switch known := k.Channel(channel.Key()); {
	case known.Direct:
		return []Phrase{{Text: "a direct conversation", ID: id}}
	case known.Name != "":
		return []Phrase{{Text: "a session in "}, {Text: "#" + known.Name, ID: id}}
	}
	return []Phrase{{Text: "the session "}, {Text: id, Subject: true}}
}
