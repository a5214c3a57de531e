package library

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/text"
)

// AnyBase is the base of a draft that replaces whatever is there.
const AnyBase = -1

// Draft is a text to save.
type Draft struct {
	Kind        Kind
	Name        string // exact: a name in other letter case is another item
	Text        string
	Description string
	// Base is the version that the editor started from: 0 for a new item, or AnyBase.
	Base int
	// ID, if set, is the item that the editor opened, whatever it is called by now.
	// Base is then that item's version, even if saving makes a copy of it.
	ID string
	// MayBeBlank lets a program store an empty text, as Fabric's API does.
	MayBeBlank bool
	// Share gives one of the operator's items to every team. Without it a new item is
	// unshared, and one that exists keeps its reach.
	Share bool
	// Carried is the equipment that a folder records for a context. Only Import reads it.
	Carried *Equipment
	// Folder has a context's files in a folder. Only Import reads it.
	Folder *FolderFiles
	// files, if not nil, replace the context's.
	files *[]File
}

// Save stores a draft as the next version of the team's item of that name, or else as a
// new item. It keeps the item's files, tools and audience. The same text again makes no version.
// If the item has moved on from the draft's base, the refusal is a Conflict.
func (l *Library) Save(ctx context.Context, actor Actor, team string, draft Draft) (result Result, err error) {
	err = l.update(ctx, actor, team, func(c *change) (err error) {
		aimed := draft
		if draft.ID != "" {
			if aimed, err = c.resolveDraftID(ctx, draft); err != nil {
				return err
			}
		}
		if err := c.needVisible(aimed); err != nil {
			return err
		}
		result, err = c.save(ctx, aimed, nil)
		return err
	})
	return result, err
}

// save stores a draft. equip, if not nil, changes the equipment in the same version.
func (c *change) save(ctx context.Context, draft Draft, equip func(*Equipment)) (Result, error) {
	name, err := CleanName(draft.Name)
	if err != nil {
		return Result{}, err
	}
	was, _ := c.catalog.exact(draft.Kind, name)
	if err := cmp.Or(c.needEditor(ctx, was), checkText(draft)); err != nil {
		return Result{}, err
	}
	sameText := was.Digest == digest(draft)
	switch {
	case sameText || draft.Base == AnyBase || draft.Base == was.Version:
	case was.ID == "":
		return Result{}, refusal.New(refusal.Conflict, "Not saved: someone deleted or renamed %s while you were editing.", text.Quote(name))
	default:
		return Result{}, errSavedMeanwhile(was)
	}
	before, err := c.startingFiles(ctx, draft.Kind, name)
	if err != nil {
		return Result{}, err
	}
	files := *cmp.Or(draft.files, &before)
	item := was
	if was.ID == "" {
		inherited, err := c.inheritance(ctx, draft.Kind, name)
		if err != nil {
			return Result{}, err
		}
		if item, err = c.create(draft.Kind, name, inherited); err != nil {
			return Result{}, err
		}
	}
	if c.shelf.concealed[item.ID] {
		return Result{}, errNeedsKey
	}
	entry := &c.catalog.Items[c.catalog.byID[item.ID]]
	if equip != nil {
		equip(&entry.Equipment)
	}
	if !sameText || !entry.Equal(was.Equipment) || digestOfFiles(files) != was.FilesDigest {
		c.addVersion(entry, draft, files)
	}
	if !sameText {
		c.auditItem("save", *entry, "")
	}
	if changes := CompareFiles(before, files).String(); changes != "" {
		c.auditItem("files", *entry, changes)
	}
	c.auditEquipment(was.Equipment, *entry)
	if draft.Share {
		c.setShared(entry, true)
	}
	return Result{Was: was, Item: *entry, Shelf: c.shelf}, nil
}

// create adds an item that has no version yet.
func (c *change) create(kind Kind, name string, equipment Equipment) (Item, error) {
	if err := c.makeRoom(kind, name); err != nil {
		return Item{}, err
	}
	item := Item{ID: rand.Text()[:16], Kind: kind, Name: name, Source: sourceOf(c.shelf.team), Unshared: c.shelf.team == Global, Equipment: equipment}
	item.CopyOf = c.shelf.originalsOf(item)
	c.shelf.inheritLineage(&item)
	c.catalog.add(item)
	return item, nil
}

func (c *change) addVersion(entry *Item, draft Draft, files []File) {
	entry.Version++
	entry.Digest = digest(draft)
	entry.Summary = summaryOf(draft.Text, draft.Description)
	version := Version{Number: entry.Version, Text: draft.Text, Description: draft.Description, Author: c.actor.Author, At: time.Now().UTC()}
	version.Equipment = entry.Equipment
	version.Files = files
	entry.FilesDigest = digestOfFiles(files)
	entry.FileCount = len(files)
	c.newFiles[entry.ID] = files
	// The catalog's version guards this write too.
	c.writes = append(c.writes, set(versionRecord(entry.ID, entry.Version), store.AnyVersion, version))
}

func digest(draft Draft) string {
	sum := sha256.Sum256([]byte(draft.Description + "\x00" + draft.Text))
	return hex.EncodeToString(sum[:12])
}

func checkText(draft Draft) error {
	all := draft.Description + draft.Text
	switch {
	case len(all) > MaxTextBytes:
		return refusal.New(refusal.TooLarge, "A %s can have at most %d KiB; this one has %d KiB.", draft.Kind, MaxTextBytes>>10, (len(all)+1023)>>10)
	case !utf8.ValidString(all) || strings.ContainsRune(all, 0):
		return refusal.New(refusal.Invalid, "A %s must be text in UTF-8.", draft.Kind)
	}
	return nil
}
