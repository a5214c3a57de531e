package library

import (
	"context"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// Spelling says whether names that differ only in letter case are the same name.
type Spelling int

// People type names in any case. Fabric's files, and so its clients, tell cases apart.
const (
	AnyCase Spelling = iota
	ExactCase
)

// Rename gives an item a name that is free on the team's shelf, or gives a copy the
// name of its original. Picks, defaults and locks go by ID, so they follow.
func (l *Library) Rename(ctx context.Context, actor Actor, team string, item Item, name string, spelling Spelling) (Result, error) {
	name, err := CleanName(name)
	if err != nil {
		return Result{}, err
	}
	return l.administerItem(ctx, actor, team, item, func(c *change, entry *Item) error {
		former := entry.Name
		if name == former {
			return nil
		}
		if isBlank(name) {
			return errInvisibleName
		}
		if err := c.needAsShown(item); err != nil {
			return err
		}
		for _, other := range c.shelf.live(entry.Kind, name) {
			taken := other.Name == name || spelling == AnyCase && c.shelf.Owns(other)
			switch {
			case c.shelf.isCopy(*entry, other):
				entry.Returns++
			case taken && other.ID != entry.ID:
				return refusal.New(refusal.Conflict, "There is already a %s named %s.", entry.Kind, text.Quote(other.Name))
			}
		}
		if c.shelf.IsConfigured(*entry) {
			c.catalog.Configured = Ref{ID: entry.ID, Name: l.DefaultContext}
		}
		entry.rename(name)
		c.auditItem("rename", *entry, former)
		c.catalog.reindex()
		return nil
	})
}
