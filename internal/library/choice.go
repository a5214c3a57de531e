package library

import (
	"cmp"
	"context"
	"slices"

	"github.com/parley/parley/internal/store"
)

// Situation is what decides which context, strategy, model and language apply.
type Situation struct {
	Team    string
	Channel string // empty outside chat
	Starter string // the person who started the thread
	Session Picks
	// Asker is held to each context's audience. The zero value is in none.
	Asker Actor
}

// Rule is a reason for something to apply.
type Rule int

// The rules, strongest first.
const (
	NoRule Rule = iota
	ChannelLock
	SessionPick
	PersonalPick
	ChannelDefault
	TeamDefault
	ConfiguredDefault
)

// Choice is the item that applies, and why.
type Choice struct {
	Item Item // zero with NoRule
	Rule Rule
	// Missing names the items that a stronger rule asked for and that no longer exist.
	Missing []string
	// Withheld is the strongest rule whose context was passed over because the asker is
	// outside its audience. If it is ChannelLock, nothing applies and no turn may run.
	Withheld Rule
	// Unchecked is the failure of a lookup for an audience. Nothing applies then, and no turn may run.
	Unchecked error
	// Tools is the list that a turn with this context gets: each entry is SET or SET.TOOL.
	// Use it, and never Item.Tools, which does not heed where the context applies.
	Tools []string
}

// DependsOnAsker reports whether an audience had a say, so that another person could get another context.
func (c Choice) DependsOnAsker() bool {
	return len(c.Item.Audience) > 0 || c.Withheld != NoRule || c.Unchecked != nil
}

// LacksTools reports whether the context has tools that do not apply here.
func (c Choice) LacksTools() bool { return len(c.Tools) < len(c.Item.Tools) }

// Choices is all that the library decides for a turn.
type Choices struct {
	Shelf    *Shelf
	Context  Choice
	Strategy Choice
	Language string
	// Binding is the channel's settings, which have a say in the model.
	Binding Binding
}

// Choose applies the rules. It costs one round trip while the library is unchanged.
func (l *Library) Choose(ctx context.Context, at Situation) (Choices, error) {
	role := Member
	if at.Channel == "" {
		role = Operator
	}
	shelf, records, err := l.open(ctx, role, at.Team, pickRecord(at.Channel, at.Starter))
	if err != nil {
		return Choices{}, err
	}
	personal, err := store.Decode[Picks](records[0])
	if err != nil {
		return Choices{}, err
	}
	channel := shelf.Channels()[at.Channel]
	contexts := []Ref{
		ChannelLock: channel.Lock, SessionPick: at.Session.Context, PersonalPick: personal.Context,
		ChannelDefault: channel.Default, TeamDefault: shelf.TeamDefault(), ConfiguredDefault: shelf.Configured(),
	}
	chosen := shelf.strongest(ctx, at.Asker, contexts)
	chosen.Tools = shelf.toolsOf(chosen.Item, contexts)
	return Choices{
		Shelf:    shelf,
		Context:  chosen,
		Strategy: shelf.strongest(ctx, at.Asker, []Ref{SessionPick: at.Session.Strategy, PersonalPick: personal.Strategy}),
		Language: cmp.Or(at.Session.Language, personal.Language),
		Binding:  channel,
	}, nil
}

// KeysToChoose names the records that Choose reads first. It names none until the first team is
// settled, since letting the asker in may do that.
func (l *Library) KeysToChoose(at Situation) []store.Key {
	if !l.firstSettled.Load() {
		return nil
	}
	return keysToOpen(at.Team, pickRecord(at.Channel, at.Starter))
}

// Configured refers to the context that the setting default_context names or, while
// none has that name, to the one that was renamed from it. Failing both, it has no ID.
func (s *Shelf) Configured() Ref {
	name := s.library.DefaultContext
	if name == "" {
		return Ref{}
	}
	if item, found, _ := s.lookUp(Context, name, s.isHidden); found {
		return item.Ref()
	}
	for _, layer := range s.layers {
		if layer.Configured.Name == name {
			return layer.Configured
		}
	}
	return Ref{Name: name}
}

// strongest returns the first item that still exists and that the asker may use, of refs indexed by rule.
func (s *Shelf) strongest(ctx context.Context, asker Actor, refs []Ref) (choice Choice) {
	for i, ref := range refs {
		if ref == (Ref{}) {
			continue
		}
		rule := Rule(i)
		item, exists := s.Follow(ref)
		admitted, err := item.Audience.Admits(ctx, asker)
		switch {
		case !exists:
			if admitted && (rule < TeamDefault || !s.withholds(ref)) {
				choice.Missing = append(choice.Missing, cmp.Or(item.Name, ref.Name))
			}
		case err != nil:
			return Choice{Unchecked: err}
		case admitted:
			choice.Item = item
			choice.Rule = rule
			return choice
		case rule == ChannelLock:
			return Choice{Withheld: rule}
		default:
			choice.Withheld = cmp.Or(choice.Withheld, rule)
		}
	}
	return choice
}

// toolsOf returns the tools that a context has in a place with these refs, indexed by rule.
func (s *Shelf) toolsOf(item Item, refs []Ref) []string {
	if !item.BuiltInsNeedDefault {
		return item.Tools
	}
	for _, rule := range []Rule{ChannelLock, ChannelDefault, TeamDefault, ConfiguredDefault} {
		set, exists := s.Follow(refs[rule])
		if !exists {
			continue
		}
		// The setting then names the operator's own context, which this team does not get.
		meansAnother := rule == ConfiguredDefault && item.Source == FromStarters && s.withholds(Ref{Name: item.Name})
		if set.ID == item.ID && !meansAnother {
			return item.Tools
		}
		break
	}
	return slices.DeleteFunc(slices.Clone(item.Tools), isBuiltIn)
}
