package names

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/text"
)

const (
	maxRemembered = 20_000
	// trustedFor is how long a name is taken to be stored still. Another instance may
	// have changed or removed it.
	trustedFor = time.Hour
	// maxBytes holds the 100 characters that Discord allows, which is more than Slack does.
	maxBytes = 400
)

// Meeting is a person in a place. A name that is empty leaves the stored one as it is.
type Meeting struct {
	At locate.Location
	// Person is the platform's own ID.
	Person, PersonName string
	ChannelName        string
	ChannelPrivate     bool
}

// Meet stores the names that are new or have changed. It does not reach the store
// for those that this process has met lately.
func (d *Directory) Meet(ctx context.Context, m Meeting) error {
	person := m.At.Platform + ":" + m.Person
	met := map[string]entry{}
	if name := Clean(m.PersonName); name != "" {
		known := entry{Name: name}
		if m.At.Platform == "slack" { // a name on Discord is public
			known.Teams = listed(m.At.Team)
		}
		met[personPrefix+person] = known
	}
	if m.At.Place.Direct {
		met[channelPrefix+m.At.Channel] = entry{With: person}
	} else if name := Clean(m.ChannelName); name != "" {
		met[channelPrefix+m.At.Channel] = entry{Name: name, Private: m.ChannelPrivate}
	}
	return d.keep(ctx, met)
}

// MeetWorkspace is Meet for a workspace or a server, which is then among Teams even
// if it has no name. site is a Slack workspace's address.
func (d *Directory) MeetWorkspace(ctx context.Context, id, name, site string) error {
	return d.keep(ctx, map[string]entry{workspacePrefix + id: {Name: Clean(name), Site: site}})
}

func (d *Directory) keep(ctx context.Context, met map[string]entry) error {
	var unsure []store.Key
	for row, value := range met {
		if known, ok := d.stored.Get(row); !ok || known.entry != value.withTeamsOf(known.entry) || time.Since(known.at) > trustedFor {
			unsure = append(unsure, store.Key{Table: Table, Name: row})
		}
	}
	if len(unsure) == 0 {
		return nil
	}
	records, err := d.records.Get(ctx, unsure...)
	if err != nil {
		return fmt.Errorf("look up names: %w", err)
	}
	var changes []store.Change
	for _, record := range records {
		stored, err := store.Decode[entry](record)
		met[record.Name] = met[record.Name].withTeamsOf(stored)
		if err == nil && record.Version != 0 && stored == met[record.Name] {
			continue
		}
		value, err := json.Marshal(met[record.Name])
		if err != nil {
			return err
		}
		changes = append(changes, store.Change{Name: record.Name, Version: store.AnyVersion, Value: value})
	}
	if len(changes) > 0 {
		if err := d.records.Write(ctx, Table, changes...); err != nil {
			return fmt.Errorf("store names: %w", err)
		}
	}
	for _, key := range unsure {
		d.stored.Add(key.Name, confirmed{entry: met[key.Name], at: time.Now()})
	}
	return nil
}

// ForgetPeople removes the names of the people whom isForgotten picks, and the record of
// which direct conversations are theirs. Someone who uses the bot again is met anew.
func (d *Directory) ForgetPeople(ctx context.Context, isForgotten func(person string) bool) error {
	return store.RemoveStale(ctx, d.records, Table, "", func(record store.Record) (bool, error) {
		person, isPerson := strings.CutPrefix(record.Name, personPrefix)
		if !isPerson {
			found, _ := store.Decode[entry](record) // one that cannot be read names nobody
			person = found.With
		}
		if person == "" || !isForgotten(person) {
			return false, nil
		}
		d.stored.Remove(record.Name)
		return true, nil
	})
}

// Clean puts a name on one line, without the characters that could act on a terminal or
// reorder the text around it.
func Clean(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, name)
	return text.Clip(strings.Join(strings.Fields(name), " "), maxBytes)
}
