package library

import (
	"cmp"
	"slices"
)

// maxFormerNames bounds what renames add to a catalog.
const maxFormerNames = 20

// Lineage identifies an item through renames, and through the copy that editing a global or
// built-in one makes. Budgets go by it, so that neither change renews one.
func (i Item) Lineage() string { return cmp.Or(i.Ancestor, i.ID) }

// inheritLineage makes a new item go on with the lineage of the original that it hides, if any.
func (s *Shelf) inheritLineage(item *Item) {
	for _, original := range s.live(item.Kind, item.Name) {
		if original.Name == item.Name && s.hides(*item, original) {
			item.Ancestor = original.Lineage()
			item.FormerNames = original.FormerNames
			return
		}
	}
}

// rename keeps the name that it replaces. The first of all is never dropped for room.
func (i *Item) rename(name string) {
	former := slices.DeleteFunc(slices.Clone(i.FormerNames), func(earlier string) bool { return earlier == i.Name })
	if len(former) >= maxFormerNames {
		former = slices.Delete(former, 1, 2)
	}
	i.FormerNames = append(former, i.Name)
	i.Name = name
}

// EveryName lists the present and former names of a kind's items, deleted ones too. It can repeat one.
func (s *Shelf) EveryName(kind Kind) (names []string) {
	for _, layer := range s.layers {
		for _, item := range layer.Items {
			if item.Kind == kind {
				names = append(append(names, item.Name), item.FormerNames...)
			}
		}
	}
	return names
}
