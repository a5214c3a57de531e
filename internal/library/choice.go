package library

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/parley/parley/internal/storage"
)

// Situation is what decides which context applies.
type Situation struct {
	Team    string
	Channel string // empty outside chat
	Starter string // the person who started the thread
	Session Ref    // the session's pick
	Default string // the configuration's default, by name
}

// Rule is a reason for a context to apply.
type Rule int

// The rules, strongest first.
const (
	NoRule Rule = iota
	SessionPick
	PersonalPick
	ConfiguredDefault
)

// Choice is the context that applies, and why.
type Choice struct {
	Shelf *Shelf
	Item  Item // zero with NoRule
	Rule  Rule
	// Missing names the contexts that a stronger rule asked for and that no
	// longer exist.
	Missing []string
}

// Choose applies the rules. It costs one round trip while the library is unchanged.
func (l *Library) Choose(ctx context.Context, at Situation) (Choice, error) {
	shelf, records, err := l.open(ctx, at.Team, pickRecord(at.Channel, at.Starter))
	if err != nil {
		return Choice{}, err
	}
	var personal Ref
	if records[0].Version != 0 {
		if err := json.Unmarshal(records[0].Value, &personal); err != nil {
			return Choice{}, fmt.Errorf("decode pick: %w", err)
		}
	}
	configured := Ref{Name: at.Default}
	if at.Default != "" {
		if item, err := shelf.Find(Context, at.Default); err == nil {
			configured = item.Ref()
		}
	}
	choice := Choice{Shelf: shelf}
	for rule, ref := range []Ref{SessionPick: at.Session, PersonalPick: personal, ConfiguredDefault: configured} {
		if ref == (Ref{}) {
			continue
		}
		if item, ok := shelf.Follow(ref); ok {
			choice.Item, choice.Rule = item, Rule(rule)
			break
		}
		choice.Missing = append(choice.Missing, ref.Name)
	}
	return choice, nil
}

// Pick sets the context of the threads that a person starts in a channel. A zero
// ref removes the pick.
func (l *Library) Pick(ctx context.Context, team, channel, person string, ref Ref) (err error) {
	change := storage.Change{Name: pickRecord(channel, person), Version: storage.AnyVersion}
	if ref != (Ref{}) {
		if change.Value, err = json.Marshal(ref); err != nil {
			return err
		}
	}
	if err := l.records.Write(ctx, tableOf(team), change); err != nil {
		return fmt.Errorf("write pick: %w", err)
	}
	return nil
}

func pickRecord(channel, person string) string { return "pick/" + channel + "/" + person }
