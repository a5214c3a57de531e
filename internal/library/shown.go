package library

import (
	"context"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// Shown is an item as a page showed it to someone, perhaps long ago.
type Shown struct {
	ID, Name string
	Version  int
	Deleted  bool
}

// ByID returns an item under the name that it has now, even if it is deleted or hidden.
func (s *Shelf) ByID(kind Kind, id string) (Item, bool) {
	item, onShelf := s.item(id)
	if !onShelf || item.Kind != kind || s.concealed[id] {
		return Item{}, false
	}
	return s.picked(item), true
}

// Pin returns the item that a page showed. An operation on it is refused as a Conflict if
// the item has changed since, unless the operation is done already, as after a double click.
func (s *Shelf) Pin(kind Kind, shown Shown) (Item, error) {
	item, found := s.ByID(kind, shown.ID)
	if !found {
		return Item{}, refusal.New(refusal.Conflict, "Nothing was done: the %s that the page showed is not in this library. Open it again.", kind)
	}
	item.Shown = shown
	return item, nil
}

func (i Item) isPinned() bool { return i.Shown.ID != "" }

// needAsShown refuses a pinned item that has changed since it was shown.
func (c *change) needAsShown(pinned Item) error {
	if !pinned.isPinned() {
		return nil
	}
	shown := pinned.Shown
	now, onShelf := c.shelf.item(shown.ID)
	const opening = "Nothing was done: since you opened the page, "
	switch name := text.Quote(shown.Name); {
	case !onShelf || now.Deleted && !shown.Deleted:
		return refusal.New(refusal.Conflict, opening+"someone has deleted %s.", name)
	case now.Version != shown.Version:
		return refusal.New(refusal.Conflict, opening+"%s has changed, and is at version %d. Look at that, and try again.", name, now.Version)
	case now.Deleted:
		return nil
	case now.Name != shown.Name:
		return refusal.New(refusal.Conflict, opening+"someone has renamed %s to %s.", name, text.Quote(now.Name))
	case c.shelf.isHidden(now):
		return refusal.New(refusal.Conflict, opening+"someone has saved a copy of %s. Look at that, and try again.", name)
	}
	return nil
}

// resolveDraftID turns a draft of the item with an ID into a draft by name. So it follows a rename,
// and never lands on another item that has taken the name.
func (c *change) resolveDraftID(ctx context.Context, draft Draft) (Draft, error) {
	if err := checkText(draft); err != nil {
		return draft, err
	}
	item, found := c.shelf.ByID(draft.Kind, draft.ID)
	if !found || item.Deleted {
		return draft, refusal.New(refusal.Conflict, "Not saved: someone deleted %s while you were editing.", text.Quote(draft.Name))
	}
	draft.Name = item.Name
	if draft.Base > 0 && draft.Base < item.Version {
		base, err := c.shelf.Version(ctx, item, draft.Base)
		if err != nil {
			return draft, err
		}
		// A save keeps the files and the equipment, so a change to those alone is not in its way.
		if digest(Draft{Text: base.Text, Description: base.Description}) == item.Digest {
			draft.Base = item.Version
		}
	}
	if c.shelf.Owns(item) {
		return draft, nil
	}
	if draft.Base != item.Version {
		return draft, errSavedMeanwhile(item)
	}
	draft.Base = 0 // the copy is a new item
	return draft, nil
}

func errSavedMeanwhile(item Item) error {
	return refusal.New(refusal.Conflict, "Not saved: someone else saved version %d of %s while you were editing.", item.Version, text.Quote(item.Name))
}

// repeatsRollback reports whether the one change since a pinned item was shown is this same rollback.
func repeatsRollback(pinned, now Item, earlier Version, files []File) bool {
	return pinned.isPinned() && !now.Deleted && now.Version == pinned.Shown.Version+1 && now.FilesDigest == digestOfFiles(files) &&
		now.Digest == digest(Draft{Text: earlier.Text, Description: earlier.Description})
}
