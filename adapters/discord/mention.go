package discord

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/parley/parley/adapters"
)

// maxResolved is how many different mentions are looked up for one text.
const maxResolved = 50

// mentionOrCode matches code too, since a mention in it is only text.
var mentionOrCode = regexp.MustCompile("(?s)```.*?```|`[^`\n]+`|<(@[!&]?|#)([0-9]{1,20})>")

// salutation is what sets off a mention that opens a message, as in "@Parley: hello".
var salutation = regexp.MustCompile(`^[ \x{a0}]*(?:[,:](?:[ \x{a0}]+|\n|$))?[\r\n]*`)

// withoutMentions takes out the mentions of ids with the spacing that set them off,
// and reports whether there were any. Indentation and line breaks within the text stay.
func withoutMentions(text string, ids []string) (rest string, mentioned bool) {
	const blanks = " \u00a0"
	for _, at := range slices.Backward(mentionOrCode.FindAllStringSubmatchIndex(text, -1)) {
		if at[2] < 0 || text[at[2]] != '@' || !slices.Contains(ids, text[at[4]:at[5]]) {
			continue
		}
		before, after := text[:at[0]], text[at[1]:]
		switch next := strings.TrimLeft(after, blanks); {
		case strings.TrimSpace(before) == "":
			text = salutation.ReplaceAllString(after, "")
		case next == "":
			text = strings.TrimRight(before, blanks+"\r\n")
		case strings.ContainsAny(after[:1], ",.?!") || strings.ContainsAny(next[:1], "\r\n"):
			text = strings.TrimRight(before, blanks) + next
		case strings.TrimRight(before, blanks+"\n") != before:
			text = before + next
		default:
			text = before + after
		}
		mentioned = true
	}
	return text, mentioned
}

func (a *adapter) Resolve(ctx context.Context, place adapters.Place, text string) string {
	names := map[string]string{}
	return mentionOrCode.ReplaceAllStringFunc(text, func(match string) string {
		if _, seen := names[match]; !seen && match[0] == '<' && len(names) < maxResolved {
			parts := mentionOrCode.FindStringSubmatch(match)
			names[match] = a.nameOf(ctx, place, parts[1], parts[2])
		}
		if names[match] == "" {
			return match
		}
		return match[1:2] + names[match]
	})
}

// nameOf is empty if the lookup fails, and for a channel or role of another server.
func (a *adapter) nameOf(ctx context.Context, place adapters.Place, kind, id string) string {
	switch {
	case kind == "@" || kind == "@!":
		name, _ := a.displayName(ctx, place.Workspace, id)
		return name
	case place.Workspace == "":
	case kind == "#":
		if channel, err := a.channelByID(ctx, id); err == nil && channel.GuildID == place.Workspace {
			return channel.Name
		}
	default:
		if server, err := a.guildByID(ctx, place.Workspace); err == nil {
			if i := slices.IndexFunc(server.Roles, func(r role) bool { return r.ID == id }); i >= 0 {
				return strings.TrimPrefix(server.Roles[i].Name, "@")
			}
		}
	}
	return ""
}
