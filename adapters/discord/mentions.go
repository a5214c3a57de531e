package discord

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/text"
)

// maxResolved is how many different mentions are looked up for one text.
const maxResolved = 50

// mentionOrCode matches code too, since a mention in it is only text.
var mentionOrCode = regexp.MustCompile("(?s)```.*?```|`[^`\n]+`|<(@[!&]?|#)([0-9]{1,20})>")

// withoutMentions takes out the mentions that only call one of ids, with the spacing
// that set them off, and reports whether any of ids was named.
func withoutMentions(source string, ids []string) (rest string, mentioned bool) {
	var kept []byte
	rest = source
	for _, at := range mentionOrCode.FindAllStringSubmatchIndex(source, -1) {
		if at[2] >= 0 && source[at[2]] == '@' && slices.Contains(ids, source[at[4]:at[5]]) {
			kept = append(kept, source[len(source)-len(rest):at[0]]...)
			rest = source[at[0]:]
			if after := source[at[1]:]; !text.IsOwnWord(kept, after, mentioned) {
				kept, rest = text.CloseGap(kept, after)
			}
			mentioned = true
		}
	}
	return string(kept) + rest, mentioned
}

func (a *adapter) Resolve(ctx context.Context, place adapters.Place, source string) string {
	names := map[string]string{}
	return mentionOrCode.ReplaceAllStringFunc(source, func(match string) string {
		if _, seen := names[match]; !seen && match[0] == '<' && len(names) < maxResolved {
			parts := mentionOrCode.FindStringSubmatch(match)
			names[match] = a.known.nameOf(ctx, place, parts[1], parts[2])
		}
		if names[match] == "" {
			return match
		}
		return match[1:2] + names[match]
	})
}

// nameOf is empty if the lookup fails, and for a channel or role of another server.
func (l *lookups) nameOf(ctx context.Context, place adapters.Place, kind, id string) string {
	switch {
	case kind == "@" || kind == "@!":
		name, _ := l.displayName(ctx, place.Workspace, id)
		return name
	case place.Workspace == "":
	case kind == "#":
		if channel, err := l.channelByID(ctx, id); err == nil && channel.GuildID == place.Workspace {
			return channel.Name
		}
	default:
		if server, err := l.guildByID(ctx, place.Workspace); err == nil {
			if i := slices.IndexFunc(server.Roles, func(r role) bool { return r.ID == id }); i >= 0 {
				return strings.TrimPrefix(server.Roles[i].Name, "@")
			}
		}
	}
	return ""
}
