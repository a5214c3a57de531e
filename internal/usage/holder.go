package usage

import (
	"cmp"
	"strings"
)

// Holder is a user, a channel, a context or a team, as limits tell them apart. The same
// user or channel in another team is another holder.
type Holder struct {
	Kind Dimension
	Team string
	// ID is an Account's User, Channel or ContextID. A team has none.
	ID string
	// Name and FormerNames are a context's, as in Account.
	Name, FormerNames string
}

// Whose names the holder to someone who asks under it.
func (h Holder) Whose() string {
	if h.Kind == ByUser {
		return "Your"
	}
	return "This " + string(h.Kind) + "'s"
}

func (h Holder) key() string { return counter(string(h.Kind), h.Team, h.ID) }

func (a Account) isHeldToLimits() bool { return a.User != "" || a.Limited }

// holders lists those whom an account's turns count for, the narrowest first.
func (a Account) holders() []Holder {
	holders := make([]Holder, 0, 4)
	if a.User != "" {
		holders = append(holders, Holder{Kind: ByUser, Team: a.Team, ID: a.User})
	}
	if a.Channel != "" && (a.User != "" || !a.Limited) { // checks outside chat are held to no channel's limits
		holders = append(holders, Holder{Kind: ByChannel, Team: a.Team, ID: a.Channel})
	}
	if a.Context != "" {
		holders = append(holders, Holder{Kind: ByContext, Team: a.Team, ID: cmp.Or(a.ContextID, a.Context), Name: a.Context, FormerNames: a.FormerNames})
	}
	return append(holders, Holder{Kind: ByTeam, Team: a.Team})
}

// The figures that a day's sheet has for each holder, as they are stored.
const (
	holderPrefix    = "holder" + separator
	tokensFigure    = "tokens"
	costFigure      = "cost"
	estimatedFigure = "estimated"
)

func (h Holder) counter(figure string) string {
	return holderPrefix + h.key() + separator + figure
}

// holderOf undoes Holder.counter, but for a context's names.
func holderOf(name string) (Holder, bool) {
	rest, isHolders := strings.CutPrefix(name, holderPrefix)
	if !isHolders {
		return Holder{}, false
	}
	f := strings.Split(rest, separator)
	if len(f) != 4 {
		return Holder{}, false
	}
	return Holder{Kind: Dimension(f[0]), Team: f[1], ID: f[2]}, true
}

// addForHolders adds an amount to the counts of an account's holders. That is done with or
// without budgets, and in the same write as the account's own counts, so a budget that is
// set later starts from what was used, and never differs from a report.
func addForHolders(deltas map[string]int64, account Account, used Amount) {
	for _, holder := range account.holders() {
		if account.isHeldToLimits() {
			deltas[holder.counter(tokensFigure)] = used.Tokens()
		}
		if used.Cost > 0 { // money is gone whoever spent it
			deltas[holder.counter(costFigure)] = int64(used.Cost)
		}
		if used.Cost > 0 && used.Estimated > 0 {
			deltas[holder.counter(estimatedFigure)] = used.Estimated
		}
	}
}
