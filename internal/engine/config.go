package engine

import (
	"encoding/json"
	"log/slog"
	"time"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/state"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/tools"
	"github.com/parley/parley/internal/usage"
)

// Config is what an engine needs.
type Config struct {
	Backend store.Backend
	Library *library.Library
	Logger  *slog.Logger
	// Observer may be nil.
	Observer Observer
	// DryRun refuses every turn, so that no model is asked. Requests can still be shown.
	DryRun bool

	// Models has the default first. That one may lack its BaseURL or Model; then
	// requests can be shown but not sent.
	Models []ModelConfig
	// Fallback names the model that takes over when another is not available.
	Fallback string
	// ChannelModels lists, by the platform's channel ID, the only models allowed
	// there. The first is that channel's default.
	ChannelModels map[string][]string
	// DefaultContextSetting is what errors call Library.DefaultContext, if not default_context.
	DefaultContextSetting string
	// Teams leads from a chat session to the library that has its channel's settings.
	Teams locate.Teams

	// Schema is the type of the state; state.DefaultSchema if nil.
	Schema *state.Schema
	// InitialState stands for the state of a session that has none.
	InitialState json.RawMessage
	// Tools are offered in every turn that has a session.
	Tools []Tool
	// ToolSets are what a context can name in its list of tools. It may be nil.
	ToolSets *tools.Registry
	// ToolRounds bounds the model calls that may ask for tools in one turn, and
	// ToolTimeout each run of a tool.
	ToolRounds  int
	ToolTimeout time.Duration

	Budget prompt.Budget
	// Summaries folds the turns that leave the budget into a summary.
	Summaries bool
	Limits    usage.Limits
	Currency  usage.Currency
	// Lease is how long a session stays held after the last renewal.
	Lease time.Duration
	// Timeout bounds the model's part of a turn.
	Timeout time.Duration
}
