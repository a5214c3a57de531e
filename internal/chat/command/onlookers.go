package command

import (
	"context"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
)

// A context's audience holds for all who read a reply, and not only for the caller.

// isOverheard reports whether the whole channel reads even a Result's Text, as it does
// for a "!" command on a platform that cannot show a message to one person.
func (c *call) isOverheard() bool {
	return c.request.Queued && c.inChannel() && c.request.Adapter.Whisperer == nil
}

// isOpenHere reports whether everyone in the place may see an item.
func (c *call) isOpenHere(item library.Item) bool {
	return !c.inChannel() || item.Audience.Covers(c.at.Platform, c.at.Place)
}

// mayShow reports whether a Result's Text may show an item that the caller sees.
func (c *call) mayShow(item library.Item) bool { return !c.isOverheard() || c.isOpenHere(item) }

// listable returns the part of a shelf that a Result's Text may list.
func (c *call) listable(ctx context.Context, shelf *library.Shelf) *library.Shelf {
	if c.isOverheard() {
		return shelf.SeenBy(ctx, library.Actor{Platform: c.at.Platform, Place: c.at.Place})
	}
	return shelf.SeenBy(ctx, c.reader())
}

// reader is the caller as a reader of the library. Only a command about contexts looks their groups up.
func (c *call) reader() library.Actor {
	actor := c.actor()
	if c.spec.kind() != library.Context {
		actor.Is = nil
	}
	return actor
}

// findOn looks up an item of the command's kind. Its refusal suggests only names that may be shown.
func findOn(ctx context.Context, c *call, shelf *library.Shelf, name string) (library.Item, error) {
	item, err := shelf.Find(c.spec.kind(), name)
	if err != nil && c.isOverheard() {
		return c.listable(ctx, shelf).Find(c.spec.kind(), name)
	}
	return item, err
}

// unnamed stands where a context's name may not be shown.
const unnamed = "(name withheld)"

// publicName is an item's name for an announcement.
func (c *call) publicName(item library.Item) string {
	if !c.isOpenHere(item) {
		return unnamed
	}
	return markdown.Code(item.Name)
}

// shownName is an item's name for a Result's Text.
func (c *call) shownName(item library.Item) string {
	if !c.mayShow(item) {
		return unnamed
	}
	return markdown.Code(item.Name)
}

var errOverheard = refusal.New(refusal.Forbidden, "Everyone here would read the reply, and that context is not for everyone. Use the slash command, whose reply only you see.")
