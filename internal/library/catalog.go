package library

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/parley/parley/internal/storage"
	"github.com/parley/parley/internal/text"
)

// The records of a team's table, besides texts and picks.
const (
	catalogRecord  = "catalog"
	revisionRecord = "revision"
)

func tableOf(team string) string { return "library/" + team }

func sourceOf(team string) Source {
	if team == Global {
		return FromGlobal
	}
	return FromTeam
}

func versionRecord(id string, number int) string {
	return fmt.Sprintf("version/%s/%08d", id, number)
}

// catalog lists a team's items. Once indexed it is shared and never changed.
type catalog struct {
	Format int `json:"format"`
	// Revision is random and new with each change. A counter could repeat after
	// a restore, and leave an instance with a stale cache.
	Revision string `json:"revision"`
	Items    []Item `json:"items"`

	byID   map[string]int
	byFold map[foldedName][]int
}

type foldedName struct {
	kind Kind
	name string
}

func decodeCatalog(record storage.Record, source Source) (*catalog, error) {
	c := &catalog{}
	if record.Version != 0 {
		if err := json.Unmarshal(record.Value, c); err != nil {
			return nil, fmt.Errorf("decode library: %w", err)
		}
	}
	if c.Format > storage.Format {
		return nil, fmt.Errorf("the library has format %d and this Parley reads up to %d: upgrade Parley", c.Format, storage.Format)
	}
	items := c.Items
	c.Items = make([]Item, 0, len(items))
	for _, item := range items {
		item.Source = source
		c.add(item)
	}
	return c, nil
}

func (c *catalog) add(item Item) {
	if c.byID == nil {
		c.byID, c.byFold = map[string]int{}, map[foldedName][]int{}
	}
	key := foldedName{item.Kind, text.Fold(item.Name)}
	c.byID[item.ID] = len(c.Items)
	c.byFold[key] = append(c.byFold[key], len(c.Items))
	c.Items = append(c.Items, item)
}

// alike returns the items, deleted ones too, whose names differ from name at
// most in letter case or Unicode form.
func (c *catalog) alike(kind Kind, name string) []Item {
	var items []Item
	for _, i := range c.byFold[foldedName{kind, text.Fold(name)}] {
		items = append(items, c.Items[i])
	}
	return items
}

func (c *catalog) live(kind Kind, name string) []Item {
	return slices.DeleteFunc(c.alike(kind, name), func(item Item) bool { return item.Deleted })
}
