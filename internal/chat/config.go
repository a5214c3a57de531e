package chat

import (
	"log/slog"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/intake"
	"github.com/parley/parley/internal/document"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
)

// Config is what a bot needs.
type Config struct {
	Backend  store.Backend
	Engine   *engine.Engine
	Runner   *command.Runner
	Adapters []adapters.Adapter
	Rules    locate.Rules
	Access   access.Policy
	Manners  Manners
	Limits   Limits
	Logger   *slog.Logger
	// ReadFile is the Read of the process's document.Reader. If it is nil, only text files are read.
	ReadFile document.ReadFunc
}

// Manners say when the bot speaks without a mention, and what it shows.
type Manners struct {
	Follow intake.Following
	// ChannelFollow overrides Follow by channel ID.
	ChannelFollow map[string]intake.Following
	// NoButtons leaves Stop, Retry and the buttons for feedback off the answers.
	NoButtons bool
}

// Limits keep any message from blocking a session, or the process, for good.
type Limits struct {
	Concurrency  int           // turns at once in this process
	Attempts     int           // tries at a turn that keeps dying
	SessionDepth int           // messages waiting in one session
	TotalDepth   int           // messages waiting in all
	MaxAge       time.Duration // the longest wait for a turn, and again for its delivery
	Drain        time.Duration // how long a stopping bot goes on with its turns
}
