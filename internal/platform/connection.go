package platform

import (
	"context"
	"net/http"

	"github.com/parley/parley/adapters"
)

// DeniedError says that a platform refuses the bot's token or settings, and how to fix
// that. Its text is shown on /readyz, so it holds no secret and no URL.
//
// An adapter whose Run returns one is run again later, since a person may have lifted
// the refusal on the platform's side.
type DeniedError string

func (e DeniedError) Error() string { return string(e) }

// Connection is how events reach an adapter, and whether they can.
type Connection interface {
	// Routes maps http.ServeMux patterns to handlers on the public listener. They
	// answer 503 while Run is not running.
	Routes() map[string]http.Handler
	// Ready is nil while events can arrive. Otherwise it gives the reason, in
	// words fit for /readyz: no secret and no URL. It does not block.
	Ready() error
	// CheckToken asks the platform, since a refused token shows neither on an open
	// connection nor at a webhook that nobody calls. It returns a DeniedError if the
	// token is refused. Any other error means that the platform gave no verdict.
	CheckToken(ctx context.Context) error
}

// Installed tells whose token an adapter holds. Processes with different tokens can
// share a store, and each must claim only what its own token can answer. Adapters
// without this ability are told apart by their name alone.
type Installed interface {
	// Installation is zero until the platform has said who the bot is. It does not block.
	Installation() Installation
}

// Installation is one bot on a platform. It stays the same when its token is replaced.
type Installation struct {
	// ID is the bot's user on Slack, and the application on Discord.
	ID string
	// Workspace is set if the token works in that workspace alone.
	Workspace string
}

// Reacher tells whether the bot can see a place. The bot asks about a waiting
// message that does not say which installation it was for.
type Reacher interface {
	Reaches(ctx context.Context, place adapters.Place) (bool, error)
}

// Placer knows where answers open no thread, for a question that comes with no message.
type Placer interface {
	// StaysInPlace returns what adapters.Message.InPlace would be for a message written there.
	StaysInPlace(ctx context.Context, place adapters.Place) (bool, error)
}
