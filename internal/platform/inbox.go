package platform

import (
	"context"
	"time"

	"github.com/parley/parley/adapters"
)

// Inbox is an inbox with its optional abilities looked up. The bot's has them all, but a
// program may run an adapter with one that only receives messages.
type Inbox struct {
	adapters.Inbox
	Coordinator
	Overhearer
	Previewer
	Reviser

	// Commander is nil if the inbox runs no commands. The adapter then offers none.
	Commander Commander
}

// InboxWithAbilities looks up what an inbox can do. By default it ignores all but new
// messages, and grants every allowance, as suits a single instance.
func InboxWithAbilities(inbox adapters.Inbox) *Inbox {
	fallback := inboxDefaults{}
	return &Inbox{
		Inbox:       inbox,
		Coordinator: ability[Coordinator](inbox, fallback),
		Overhearer:  ability[Overhearer](inbox, fallback),
		Previewer:   ability[Previewer](inbox, fallback),
		Reviser:     ability[Reviser](inbox, fallback),
		Commander:   ability[Commander](inbox, nil),
	}
}

type inboxDefaults struct{}

func (inboxDefaults) Take(context.Context, Budget) (bool, time.Duration, error) { return true, 0, nil }
func (inboxDefaults) Overheard(context.Context, Said, bool) error               { return nil }
func (inboxDefaults) Previewed(context.Context, adapters.Message) error         { return nil }
func (inboxDefaults) Edited(context.Context, adapters.Message) error            { return nil }
func (inboxDefaults) Deleted(context.Context, adapters.Place, string) error     { return nil }
func (inboxDefaults) FileDeleted(context.Context, string, string) error         { return nil }
func (inboxDefaults) PlaceDeleted(context.Context, adapters.Place) error        { return nil }
