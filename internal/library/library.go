package library

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/parley/parley/internal/document/extract"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/store"
)

const (
	cachedCatalogs = 256
	cachedTexts    = 128
)

// Library is every team's items in one store. It is safe for concurrent use.
type Library struct {
	// DefaultContext is the setting default_context. Set it, and HasJoined, before any use.
	DefaultContext string
	// HasJoined, if set, reports whether a team has joined another, whose library it now uses.
	HasJoined func(team string) bool
	// Extract reads the text of a file that is attached to a context. Its refusal is a clause.
	// Unless it is set before any use, only plain text is read.
	Extract func(ctx context.Context, name string, original []byte) (extract.Content, error)

	records         store.Records
	starters        *catalog
	starterVersions map[string]Version
	catalogs        *lru.Cache[string, *catalog]
	texts           *lru.Cache[textKey, Version]
	// firstSettled is what the latest read said of the first team.
	firstSettled     atomic.Bool
	maxTeamFileBytes int64
	// tidied has when an upload last set off the tidying of a team's files.
	tidied *lru.Cache[string, time.Time]
}

// textKey holds the revision because a restore can give a version other text.
type textKey struct {
	revision, id string
	version      int
}

// New opens the library. starters, if not nil, holds built-in items as
// contexts/NAME.md, patterns/NAME.md and strategies/NAME.md. They are not
// stored, and any stored item of the same name hides one. contexts/NAME.tools lists a
// context's built-in sets of tools.
func New(records store.Records, starters fs.FS) (*Library, error) {
	l := &Library{records: records, starters: &catalog{}, starterVersions: map[string]Version{}}
	l.Extract = extractPlainText
	l.maxTeamFileBytes = MaxTeamFileBytes
	l.starters.reindex()
	// These fail only for a size below one.
	l.catalogs, _ = lru.New[string, *catalog](cachedCatalogs)
	l.tidied, _ = lru.New[string, time.Time](cachedCatalogs)
	l.texts, _ = lru.New[textKey, Version](cachedTexts)
	if starters == nil {
		return l, nil
	}
	kinds := map[string]Kind{"contexts": Context, "patterns": Pattern, "strategies": Strategy}
	files, _ := fs.Glob(starters, "*/*.md") // fails only for a bad pattern
	for _, file := range files {
		kind, known := kinds[path.Dir(file)]
		if !known {
			continue
		}
		content, err := fs.ReadFile(starters, file)
		if err != nil {
			return nil, fmt.Errorf("read starter %s: %w", path.Dir(file), err)
		}
		name := strings.TrimSuffix(path.Base(file), ".md")
		id := starterID(kind, name)
		var equipment Equipment
		if list, err := fs.ReadFile(starters, path.Join("contexts", name+".tools")); err == nil && kind == Context {
			equipment = Equipment{Tools: strings.Fields(string(list)), BuiltInsNeedDefault: true}
		}
		l.starters.add(Item{
			ID: id, Kind: kind, Name: name, Format1Name: name, Version: 1, Summary: summarize(string(content)), Source: FromStarters, Equipment: equipment,
		})
		l.starterVersions[id] = Version{Number: 1, Text: string(content), Author: Author{ID: "built in"}, Equipment: equipment}
	}
	return l, nil
}

func starterID(kind Kind, name string) string { return "starter-" + string(kind) + "-" + name }

// Shelf returns what the operator sees in a team now.
func (l *Library) Shelf(ctx context.Context, team string) (*Shelf, error) {
	return l.ShelfFor(ctx, Actor{Role: Operator}, team)
}

// ShelfFor returns what an actor sees in a team now. A person has only the shelf of their
// own team. If that is Global, they are in several teams, and see only what all teams do.
func (l *Library) ShelfFor(ctx context.Context, actor Actor, team string) (*Shelf, error) {
	if actor.Team != team && !actor.Administers(team) {
		return nil, refusal.New(refusal.Forbidden, "That library belongs to another team.")
	}
	shelf, _, err := l.open(ctx, actor.Role, team)
	if err != nil {
		return nil, err
	}
	return shelf.SeenBy(ctx, actor), nil
}

// open reads the shelf, and further records of the team's table in the same trip.
func (l *Library) open(ctx context.Context, role Role, team string, names ...string) (*Shelf, []store.Record, error) {
	records, err := store.GetFresh(ctx, l.records, keysToOpen(team, names...)...)
	if err != nil {
		return nil, nil, fmt.Errorf("read library: %w", err)
	}
	shelf := &Shelf{library: l, team: team}
	shelf.layers[FromTeam] = &catalog{}
	shelf.layers[FromStarters] = l.starters
	if shelf.layers[FromGlobal], err = l.catalogAt(ctx, Global, records[1]); err != nil {
		return nil, nil, err
	}
	if shelf.first, err = store.Decode[firstTeam](records[2]); err != nil {
		return nil, nil, err
	}
	shelf.first.stored = records[2].Version != 0
	l.firstSettled.Store(shelf.first.settled())
	if shared := shelf.layers[FromGlobal].shared; shared != nil && !shelf.first.seesUnshared(role, team) {
		shelf.layers[FromGlobal] = shared
	}
	if team != Global {
		if shelf.layers[FromTeam], err = l.catalogAt(ctx, team, records[0]); err != nil {
			return nil, nil, err
		}
	}
	return shelf, records[3:], nil
}

func keysToOpen(team string, names ...string) []store.Key {
	keys := []store.Key{
		{Table: tableOf(team), Name: revisionRecord},
		{Table: tableOf(Global), Name: revisionRecord},
		{Table: tableOf(Global), Name: firstTeamRecord},
	}
	for _, name := range names {
		keys = append(keys, store.Key{Table: tableOf(team), Name: name})
	}
	return keys
}

// catalogAt returns a team's catalog, from the cache if it has that revision.
func (l *Library) catalogAt(ctx context.Context, team string, revision store.Record) (*catalog, error) {
	if revision.Version == 0 {
		return &catalog{}, nil
	}
	current, err := store.Decode[string](revision)
	if err != nil {
		return nil, err
	}
	if cached, ok := l.catalogs.Get(team); ok && cached.Revision == current {
		return cached, nil
	}
	c, _, err := l.readCatalog(ctx, team)
	if err != nil {
		return nil, err
	}
	if team == Global {
		c.shared = c.withoutUnshared()
	}
	l.catalogs.Add(team, c)
	return c, nil
}
