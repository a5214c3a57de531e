package usage

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/parley/parley/internal/text"
)

// Limit is an allowance. A zero field is no limit. The tags name its settings.
type Limit struct {
	TurnsPerHour int   `key:"turns_per_hour" max:"1000000"`
	TokensPerDay int   `key:"tokens_per_day" max:"2000000000"`
	CostPerMonth Money `key:"cost_per_month"`
}

func (l Limit) hasBudget() bool { return l.TokensPerDay > 0 || l.CostPerMonth > 0 }

// OwnLimit is one holder's. Each field that is not nil replaces that of the general limit.
type OwnLimit struct {
	TurnsPerHour *int   `key:"turns_per_hour" max:"1000000"`
	TokensPerDay *int   `key:"tokens_per_day" max:"2000000000"`
	CostPerMonth *Money `key:"cost_per_month"`
}

func (own OwnLimit) over(general Limit) Limit {
	if own.TurnsPerHour != nil {
		general.TurnsPerHour = *own.TurnsPerHour
	}
	if own.TokensPerDay != nil {
		general.TokensPerDay = *own.TokensPerDay
	}
	if own.CostPerMonth != nil {
		general.CostPerMonth = *own.CostPerMonth
	}
	return general
}

// Limits apply to each user, channel, context and team apart. Outside chat they apply only
// to an account that is Limited.
type Limits struct {
	User    Limit `key:"user"`
	Channel Limit `key:"channel"`
	Context Limit `key:"context"`
	Team    Limit `key:"team"`

	// Users and Channels go by the platform's ID, Contexts by the folded name, and Teams as in Account.
	Users    map[string]OwnLimit `key:"users" form:"user"`
	Channels map[string]OwnLimit `key:"channels" form:"channel"`
	Contexts map[string]OwnLimit `key:"contexts" form:"context"`
	Teams    map[string]OwnLimit `key:"teams"`
}

// ByKey returns what is set, each under its key below "limits", such as user or users.U0123ABCD.
func (l Limits) ByKey() map[string]Limit {
	limits := map[string]Limit{"user": l.User, "channel": l.Channel, "context": l.Context, "team": l.Team}
	for section, owners := range map[string]map[string]OwnLimit{"users": l.Users, "channels": l.Channels, "contexts": l.Contexts, "teams": l.Teams} {
		for id, own := range owners {
			limits[section+"."+id] = own.over(Limit{})
		}
	}
	maps.DeleteFunc(limits, func(_ string, limit Limit) bool { return limit == Limit{} })
	return limits
}

// of returns the limit on one holder.
func (l Limits) of(h Holder) Limit {
	platformID := h.ID[strings.LastIndexByte(h.ID, ':')+1:]
	switch h.Kind {
	case ByUser:
		return l.Users[platformID].over(l.User)
	case ByChannel:
		return l.Channels[platformID].over(l.Channel)
	case ByContext:
		return l.ofContext(h).over(l.Context)
	default:
		return l.Teams[h.Team].over(l.Team)
	}
}

// ofContext goes by the latest of a context's names that the settings have.
func (l Limits) ofContext(h Holder) OwnLimit {
	if len(l.Contexts) == 0 {
		return OwnLimit{}
	}
	for _, name := range slices.Backward(append(strings.Split(h.FormerNames, "\n"), h.Name)) {
		if key, listed := l.ContextKey(name); listed {
			return l.Contexts[key]
		}
	}
	return OwnLimit{}
}

// ContextKey returns the key of Contexts that stands for a name, if any does. A key that
// came from a variable has _ in the place of all punctuation.
func (l Limits) ContextKey(name string) (key string, listed bool) {
	key = text.Fold(name)
	_, listed = l.Contexts[key]
	if listed {
		return key, true
	}
	key = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, key)
	_, listed = l.Contexts[key]
	return key, listed
}

// bound is a limit on one holder.
type bound struct {
	Limit
	holder Holder
}

// on lists the limits on an account, the narrowest first.
func (l Limits) on(a Account) (bounds []bound) {
	if !a.isHeldToLimits() {
		return nil
	}
	for _, holder := range a.holders() {
		if limit := l.of(holder); limit != (Limit{}) {
			bounds = append(bounds, bound{limit, holder})
		}
	}
	return bounds
}
