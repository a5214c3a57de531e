package platform

import (
	"context"

	"github.com/parley/parley/adapters"
)

// DirectOpener lets the bot write to a person first. Its errors are those of Send.
type DirectOpener interface {
	// OpenDirect returns the bot's direct conversation with a person whom it knows from a place.
	OpenDirect(ctx context.Context, from adapters.Place, person string) (adapters.Place, error)
}
