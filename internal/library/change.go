package library

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/storage"
)

// Change is a set of edits to one team's library, written all together or not
// at all.
type Change struct {
	library *Library
	team    string
	author  string
	catalog *catalog
	writes  []storage.Change
}

// Change runs edit on the team's current library and stores the result. If
// another writer got there first it starts over, so edit may run several times.
func (l *Library) Change(ctx context.Context, team, author string, edit func(*Change) error) error {
	return storage.Contend(ctx, func() error {
		current, version, err := l.readCatalog(ctx, team)
		if err != nil {
			return err
		}
		change := &Change{library: l, team: team, author: author, catalog: current}
		if err := edit(change); err != nil || len(change.writes) == 0 {
			return err
		}
		current.Format, current.Revision = storage.Format, rand.Text()
		if err := put(change, catalogRecord, version, current); err != nil {
			return err
		}
		if err := put(change, revisionRecord, storage.AnyVersion, current.Revision); err != nil {
			return err
		}
		if err := l.records.Write(ctx, tableOf(team), change.writes...); err != nil {
			return fmt.Errorf("write library: %w", err)
		}
		return nil
	})
}

func put[T any](c *Change, name string, version int64, value T) error {
	encoded, err := json.Marshal(value)
	c.writes = append(c.writes, storage.Change{Name: name, Version: version, Value: encoded})
	return err
}

// Save stores text as the next version of the item with exactly this name,
// creating it if need be.
func (c *Change) Save(kind Kind, name, text string) (Item, error) {
	name, err := CleanName(name)
	if err != nil {
		return Item{}, err
	}
	if err := checkText(kind, text); err != nil {
		return Item{}, err
	}
	item, err := c.named(kind, name)
	if err != nil {
		return Item{}, err
	}
	item.Version, item.Summary, item.Deleted = item.Version+1, summarize(text), false
	version := Version{Number: item.Version, Text: text, Author: c.author, At: time.Now().UTC()}
	return *item, put(c, versionRecord(item.ID, item.Version), 0, version)
}

// named returns the catalog's own entry for a name, adding one if there is none.
func (c *Change) named(kind Kind, name string) (*Item, error) {
	for _, item := range c.catalog.alike(kind, name) {
		if item.Name == name {
			return &c.catalog.Items[c.catalog.byID[item.ID]], nil
		}
	}
	if len(c.catalog.Items) >= MaxItems {
		return nil, refusal.New(refusal.TooLarge, "A library can hold at most %d items.", MaxItems)
	}
	c.catalog.add(Item{ID: rand.Text()[:16], Kind: kind, Name: name, Source: sourceOf(c.team)})
	return &c.catalog.Items[len(c.catalog.Items)-1], nil
}

func checkText(kind Kind, text string) error {
	switch {
	case len(text) > MaxTextBytes:
		return refusal.New(refusal.TooLarge, "A %s can have at most %d KiB; this one has %d KiB.", kind, MaxTextBytes>>10, (len(text)+1023)>>10)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return refusal.New(refusal.Invalid, "A %s must be text in UTF-8.", kind)
	}
	return nil
}
