package engine

import (
	"time"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/usage"
)

// Observer is told what happens, for metrics. Its methods must not block.
type Observer interface {
	FirstToken(model string, after time.Duration)
	// Used is one call to a model.
	Used(model string, used usage.Amount, currency usage.Currency)
	Outcome(platform, outcome string)
	// Takeover is a turn that was begun again after a crash or a handover.
	Takeover(platform string)
	// Dropped is an event from a platform that was not handled.
	Dropped(platform, reason string)
	// ToolCall is a call that has ended. The set is empty for a Go program's tool.
	ToolCall(set string, ending session.ActionState)
}

type unobserved struct{}

func (unobserved) FirstToken(string, time.Duration)          {}
func (unobserved) Used(string, usage.Amount, usage.Currency) {}
func (unobserved) Outcome(string, string)                    {}
func (unobserved) Dropped(string, string)                    {}
func (unobserved) ToolCall(string, session.ActionState)      {}
func (unobserved) Takeover(string)                           {}
