// Package library keeps the contexts, patterns and strategies of each team, and
// says which context applies where.
//
// Each change is one method of Library. It takes the Actor, checks their right, keeps
// defaults, locks and picks true, and writes the audit line.
//
// A team's table holds one catalog, which lists its items; one record for each
// version's text and for each file; and people's picks. Every change rewrites the catalog under a
// version check, so names stay unique and no edit is lost. A turn reads only the
// table's small revision record, and the catalog only when that has changed.
package library

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/parley/parley/internal/refusal"
)

// Global is the team whose library belongs to the operator. Every team sees its shared
// items, and the first team sees all.
const Global = ""

// Limits of a library.
const (
	MaxNameLength = 100 // characters, as in a Discord menu
	MaxTextBytes  = 512 << 10
	MaxItems      = 5000 // in one team, deleted ones included
	maxEditors    = 50
)

// Kind is what an item is for.
type Kind string

// The kinds of item.
const (
	Context  Kind = "context"
	Pattern  Kind = "pattern"
	Strategy Kind = "strategy"
)

// Source is the layer that an item comes from. Earlier layers hide later ones.
type Source int

// The layers of a shelf.
const (
	FromTeam Source = iota
	FromGlobal
	FromStarters
)

// Item is a catalog's entry. Its ID stays the same for good.
type Item struct {
	ID      string `json:"id"`
	Kind    Kind   `json:"kind"`
	Name    string `json:"name"`
	Version int    `json:"version"`
	// Summary is the start of the text, for lists.
	Summary string `json:"summary,omitempty"`
	// Digest tells whether a text is the current one without reading that.
	Digest string `json:"digest"`
	// FilesDigest stands for the names and bytes of all a context's files, and is empty if it
	// has none. Equal digests mean equal files, so it can key a cache. Shelf.Files lists them.
	FilesDigest string `json:"files_digest,omitempty"`
	FileCount   int    `json:"file_count,omitempty"`
	// Editors may change the text, besides admins.
	Editors []Editor `json:"editors,omitempty"`
	Equipment
	Deleted bool `json:"deleted,omitempty"`
	// Unshared keeps one of the operator's items from every team but the first.
	Unshared bool `json:"unshared,omitempty"`

	// CopyOf has the IDs of the originals whose name the item took when it was created.
	CopyOf []string `json:"copy_of,omitempty"`
	// Ancestor is the Lineage of the original that the item hid when it was created.
	Ancestor string `json:"ancestor,omitempty"`
	// FormerNames are what it and that original were called before, the latest last.
	FormerNames []string `json:"former_names,omitempty"`
	// Returns counts the times that a copy has taken its original's name back.
	Returns int `json:"returns,omitempty"`
	// RenamedUnshared marks a copy that had left its original's name when it was shared.
	// It never hid the original from other teams, so their uses do not pass to it.
	RenamedUnshared bool `json:"renamed_unshared,omitempty"`
	// Format1Name is the name that the item had in format 1, which knew a copy only by name.
	Format1Name string `json:"format1_name,omitempty"`
	// Fallback is the original to which the uses of a deleted copy have gone back.
	Fallback Ref `json:"fallback,omitzero"`

	Source Source `json:"-"`
	// Beside is Ref.Beside, for an item that was found by name.
	Beside string `json:"-"`
	// Shown is set by Shelf.Pin.
	Shown Shown `json:"-"`
}

// Editor is a person or a group that was granted an item.
type Editor = Party

// Party is a person, a group, a role or a channel.
type Party struct {
	Platform string `json:"platform"`
	ID       string `json:"id"`
}

// Version is one saved text of an item, with the files and equipment that it had then. It never changes.
type Version struct {
	Number      int       `json:"number"`
	Text        string    `json:"text"`
	Description string    `json:"description,omitempty"`
	Author      Author    `json:"author"`
	At          time.Time `json:"at"`
	// Files are a context's, sorted by name.
	Files []File `json:"files,omitempty"`
	Equipment
}

// Ref points at an item by ID, so it survives a rename. Name is the name when it
// was picked, to tell people what is missing if the item goes.
type Ref struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Beside lists, between spaces, the item's copies that had other names when it
	// was picked. The item was chosen over those, so the reference does not pass to them.
	Beside string `json:"beside,omitempty"`
}

// Ref returns a reference to the item.
func (i Item) Ref() Ref { return Ref{ID: i.ID, Name: i.Name, Beside: i.Beside} }

// CleanName returns name in its stored form, or says why it cannot be one. Names
// become file names on export, hence the rules about slashes and dots.
func CleanName(name string) (string, error) {
	name = norm.NFC.String(strings.TrimSpace(name))
	switch {
	case name == "":
		return "", refusal.New(refusal.Invalid, "A name cannot be empty.")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", refusal.New(refusal.Invalid, "A name must be printable text on one line.")
	case utf8.RuneCountInString(name) > MaxNameLength || len(name) > 240:
		return "", refusal.New(refusal.Invalid, "A name can have at most %d characters and 240 bytes.", MaxNameLength)
	case strings.ContainsAny(name, `/\`) || strings.Trim(name, ".") == "":
		return "", refusal.New(refusal.Invalid, "A name cannot hold a slash or be only dots.")
	}
	return name, nil
}
