// Package names keeps what people, channels and workspaces are called, as the bot meets
// them, so that no page or report has to ask a platform.
//
// A person's ID here is "PLATFORM:USER", as in the audit log. A channel's is its
// locate.Location.Channel, and a workspace's is "PLATFORM:WORKSPACE".
package names

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/text"
)

// Table has a record for each name, under one of the prefixes and the ID.
const Table = "names"

const (
	personPrefix    = "person/"
	channelPrefix   = "channel/"
	workspacePrefix = "workspace/"
	// scanPage is large, since the records are small and a search reads them all.
	scanPage = 2000
)

// entry is a record's value.
type entry struct {
	Name    string `json:"name,omitempty"`
	Private bool   `json:"private,omitempty"`
	// With is the person of a direct conversation.
	With string `json:"with,omitempty"`
	// Teams are those in which a person on Slack was met, with a space around each. Only they show the name.
	Teams string `json:"teams,omitempty"`
	// Site is the address of a Slack workspace.
	Site string `json:"site,omitempty"`
}

// withTeamsOf returns the entry with the teams of an earlier one too.
func (e entry) withTeamsOf(earlier entry) entry {
	if strings.Contains(earlier.Teams, e.Teams) {
		e.Teams = earlier.Teams
	} else {
		e.Teams += earlier.Teams
	}
	return e
}

func listed(team string) string { return " " + team + " " }

// Directory is safe for concurrent use. A name in it is on one line and has no control
// characters, but is otherwise whatever someone typed.
type Directory struct {
	records store.Records
	// stored has what this process knows to be in the store, by the record's name.
	stored *lru.Cache[string, confirmed]
}

type confirmed struct {
	entry entry
	at    time.Time
}

// New returns the directory that is kept in a store.
func New(records store.Records) *Directory {
	stored, _ := lru.New[string, confirmed](maxRemembered) // it fails only for a size below one
	return &Directory{records: records, stored: stored}
}

// Wanted lists the IDs to look up. Empty and repeated ones do no harm.
type Wanted struct {
	People, Channels, Teams []string
	// AllChannels costs a scan. An audience needs it, since it lists a channel without its workspace.
	AllChannels bool
}

// Look reads names in one round trip. A channel brings its workspace's along. A direct
// conversation is named after its person only if they are wanted too. After an error
// the result still works, and gives IDs.
func (d *Directory) Look(ctx context.Context, wanted Wanted) (Known, error) {
	var rows []string
	for _, person := range wanted.People {
		rows = append(rows, personPrefix+person)
	}
	for _, channel := range wanted.Channels {
		rows = append(rows, channelPrefix+channel, workspacePrefix+workspaceOf(channel))
	}
	for _, team := range wanted.Teams {
		rows = append(rows, workspacePrefix+team)
	}
	if len(rows) == 0 && !wanted.AllChannels {
		return Known{}, nil
	}
	slices.Sort(rows)
	var keys []store.Key
	for _, row := range slices.Compact(rows) {
		keys = append(keys, store.Key{Table: Table, Name: row})
	}
	records, err := d.records.Get(ctx, keys...)
	if err != nil {
		return Known{}, fmt.Errorf("look up names: %w", err)
	}
	known := newKnown()
	if wanted.AllChannels {
		known, err = d.scan(ctx, channelPrefix)
	}
	known.add(records)
	return known, err
}

// All reads every name.
func (d *Directory) All(ctx context.Context) (Known, error) { return d.scan(ctx, "") }

func (d *Directory) scan(ctx context.Context, prefix string) (Known, error) {
	known := newKnown()
	for span := (store.Span{Prefix: prefix, Limit: scanPage}); ; {
		records, err := d.records.Scan(ctx, Table, span)
		if err != nil {
			return known, fmt.Errorf("list names: %w", err)
		}
		known.add(records)
		if len(records) < scanPage {
			return known, nil
		}
		span.After = records[scanPage-1].Name
	}
}

// Team is a team that the bot has been connected to.
type Team struct{ ID, Name string }

// Teams lists them by name. Joined workspaces are one team.
func (d *Directory) Teams(ctx context.Context, joined locate.Teams) ([]Team, error) {
	known, err := d.scan(ctx, workspacePrefix)
	var teams []Team
	for row := range known.entries {
		platform, workspace, _ := strings.Cut(strings.TrimPrefix(row, workspacePrefix), ":")
		id := joined.Of(platform, workspace)
		teams = append(teams, Team{ID: id, Name: known.Team(joined, id)})
	}
	slices.SortFunc(teams, func(a, b Team) int { return cmp.Or(compareNames(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return slices.Compact(teams), err
}

// Channel is a channel or a direct conversation in which the bot has been used.
type Channel struct {
	// Key is its locate.Location.Channel. Name has no "#", and is empty if it is direct.
	Key, Name       string
	Private, Direct bool
}

// Channels lists a team's by name. It checks no right to read them.
func (d *Directory) Channels(ctx context.Context, joined locate.Teams, team string) ([]Channel, error) {
	workspaces := []string{team}
	for _, member := range joined[joined.Name(team)] {
		workspaces = append(workspaces, locate.TeamKey(member))
	}
	slices.Sort(workspaces)
	var channels []Channel
	for _, workspace := range slices.Compact(workspaces) {
		known, err := d.scan(ctx, channelPrefix+workspace+":")
		if err != nil {
			return nil, err
		}
		for row := range known.entries {
			channels = append(channels, known.Channel(strings.TrimPrefix(row, channelPrefix)))
		}
	}
	slices.SortFunc(channels, func(a, b Channel) int { return cmp.Or(compareNames(a.Name, b.Name), cmp.Compare(a.Key, b.Key)) })
	return channels, nil
}

func compareNames(a, b string) int { return cmp.Compare(text.Fold(a), text.Fold(b)) }

func workspaceOf(channel string) string { return channel[:max(strings.LastIndexByte(channel, ':'), 0)] }
