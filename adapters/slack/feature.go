package slack

import (
	"log/slog"
	"sync/atomic"
)

// feature is an option that Slack may not offer to this app.
type feature struct {
	name    string
	wanted  bool
	refused atomic.Bool
}

func (f *feature) on() bool { return f.wanted && !f.refused.Load() }

// turnOffIfRefused turns the feature off, with one warning, if err says that the app lacks it.
func (f *feature) turnOffIfRefused(log *slog.Logger, err error) {
	switch errorCode(err) {
	case "unknown_method", "method_deprecated", "feature_not_enabled", "feature_disabled", "missing_scope",
		"not_allowed_token_type", "not_agent_app":
		if f.refused.CompareAndSwap(false, true) {
			log.Warn("Slack refuses a feature, so it is off until a restart", "feature", f.name, "error", err)
		}
	}
}
