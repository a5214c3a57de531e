package slack

import (
	"cmp"
	"context"
	"regexp"

	"github.com/parley/parley/adapters"
)

// maxResolved bounds the lookups that one text can cause.
const maxResolved = 50

var (
	mention   = regexp.MustCompile(`<(@|#|!subteam\^)([A-Z0-9]+)(?:\|@?([^<>]*))?>`)
	addressee = regexp.MustCompile(`<(?:@([A-Z0-9]+)|!(?:subteam\^|here|channel|everyone))`)
)

// mentionsOthers reads text as Slack sent it, where a typed "<" is escaped.
func mentionsOthers(source, bot string) bool {
	for _, match := range addressee.FindAllStringSubmatch(source, -1) {
		if match[1] != bot {
			return true
		}
	}
	return false
}

func (d *directory) Resolve(ctx context.Context, place adapters.Place, text string) string {
	names := map[string]string{}
	return mention.ReplaceAllStringFunc(text, func(found string) string {
		parts := mention.FindStringSubmatch(found)
		kind, id, label := parts[1], parts[2], parts[3]
		if _, tried := names[id]; !tried && label == "" && len(names) < maxResolved {
			names[id] = d.nameOf(ctx, place, kind, id)
		}
		if kind != "#" {
			kind = "@"
		}
		return kind + cmp.Or(label, names[id], id)
	})
}

// nameOf is empty if the lookup fails.
func (d *directory) nameOf(ctx context.Context, place adapters.Place, kind, id string) string {
	switch kind {
	case "@":
		profile, _ := d.Person(ctx, place, id)
		return profile.Name
	case "#":
		// The bot may be in a private channel whose name these readers cannot see.
		channel, _ := d.channels.Get(ctx, id, d.lookUpChannel)
		if channel.Private && id != place.Channel {
			return ""
		}
		return channel.Name
	}
	handles, _ := d.handles.Get(ctx, "", d.lookUpHandles)
	return handles[id]
}
