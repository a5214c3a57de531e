package platform

import (
	"slices"

	"github.com/parley/parley/adapters"
)

// Together is WithAbilities for the adapters of one bot, and gives each its Siblings.
func Together(plain []adapters.Adapter) (all []*Adapter) {
	for _, adapter := range plain {
		all = append(all, WithAbilities(adapter))
	}
	for _, adapter := range all {
		adapter.Siblings = slices.DeleteFunc(slices.Clone(all), func(other *Adapter) bool {
			return other == adapter || other.Name() != adapter.Name()
		})
	}
	return all
}

// HasSiblings reports whether the bot is several apps on this adapter's platform.
func (a *Adapter) HasSiblings() bool { return a != nil && len(a.Siblings) > 0 }

// Self is zero until it is known, and for an adapter that does not tell.
func (a *Adapter) Self() Installation {
	if a.Installed == nil {
		return Installation{}
	}
	return a.Installed.Installation()
}
