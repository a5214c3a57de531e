package library

import (
	"cmp"
	"context"
	"fmt"
)

// Rollback stores an earlier version's text and files as a new version. It restores a deleted
// item, under the name that Shelf.Deleted gives it. For an admin it restores that
// version's tools too, and its audience unless that would let anyone in.
func (l *Library) Rollback(ctx context.Context, actor Actor, team string, item Item, number int) (result Result, err error) {
	err = l.update(ctx, actor, team, func(c *change) error {
		was, _ := c.catalog.item(item.ID)
		entry, notOwn := c.entry(item)
		if err := cmp.Or(c.needEditor(ctx, was), notOwn); err != nil {
			return err
		}
		earlier, err := c.shelf.Version(ctx, was, number)
		if err != nil {
			return err
		}
		files, lost, err := c.stillKept(ctx, earlier.Files)
		if err != nil {
			return err
		}
		if repeatsRollback(item, was, earlier, files) {
			result = Result{Was: was, Item: was, Shelf: c.shelf, Kept: !was.Equal(earlier.Equipment), LostFiles: lost}
			return nil
		}
		if err := c.needAsShown(item); err != nil {
			return err
		}
		if was.Deleted {
			entry.Name = c.catalog.restoreName(was)
			entry.Deleted = false
			entry.Fallback = Ref{}
			entry = c.catalog.moveToEnd(was.ID)
		}
		if c.actor.mayEquip(team) {
			entry.Tools = earlier.Tools
			entry.BuiltInsNeedDefault = earlier.BuiltInsNeedDefault
			if earlier.Audience.within(was.Audience) {
				entry.Audience = earlier.Audience
			}
		}
		c.addVersion(entry, Draft{Text: earlier.Text, Description: earlier.Description}, files)
		c.auditItem("rollback", *entry, fmt.Sprintf("to version %d", number))
		c.auditEquipment(was.Equipment, *entry)
		result = Result{Was: was, Item: *entry, Shelf: c.shelf, Kept: !entry.Equal(earlier.Equipment), LostFiles: lost}
		return nil
	})
	return result, err
}
