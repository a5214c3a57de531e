// Package doctor checks a set-up against the services that it names.
package doctor

import (
	"context"
	"iter"
	"time"

	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/health"
)

// serviceTimeout bounds the checks of the store, or of one platform.
const serviceTimeout = 20 * time.Second

// Status is how a check went.
type Status string

// The statuses, as they are printed.
const (
	Passed  Status = "ok"
	Failed  Status = "FAIL"
	Skipped Status = "skip"
	// Warned is for something that Parley works without.
	Warned Status = "warn"
)

// Result is one check. It holds no secret.
type Result struct {
	Status Status
	Check  string
	// Detail names, for a failure, the setting and its fix.
	Detail string
}

// examination is the checks of one service.
type examination func(context.Context) []Result

// Examine runs every check, whatever others fail. They run at once, and their
// results come in a fixed order. loadErr is the error of config.Load.
func Examine(ctx context.Context, settings config.Config, loadErr error) iter.Seq[Result] {
	examinations := []examination{func(context.Context) []Result { return configuration(settings, loadErr) }}
	if loadErr == nil {
		examinations = append(examinations, examineStore(settings))
		examinations = append(examinations, examineSlack(settings.Slack)...)
		examinations = append(examinations,
			examinePlatform("Discord", "DISCORD_BOT_TOKEN", config.Config{Discord: settings.Discord, Access: settings.Access}))
		examinations = append(examinations, examineModels(settings)...)
		examinations = append(examinations, examineServers(settings), examinePicks(settings))
	}
	return func(yield func(Result) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		pending := make([]chan []Result, len(examinations))
		for i, examine := range examinations {
			pending[i] = make(chan []Result, 1)
			go func() { pending[i] <- examine(ctx) }()
		}
		for _, results := range pending {
			for _, result := range <-results {
				if !yield(result) {
					return
				}
			}
		}
	}
}

func resultOf(check string, err error) Result {
	if err != nil {
		return Result{Failed, check, err.Error()}
	}
	return Result{Status: Passed, Check: check}
}

func configuration(settings config.Config, loadErr error) []Result {
	const check = "The configuration"
	if loadErr != nil {
		// With a setting misread, a token could go to a host that was not meant.
		return []Result{resultOf(check, loadErr), {Skipped, "The store, platforms and models", "they are checked once the settings can be read"}}
	}
	return []Result{resultOf(check, settings.CheckConnections())}
}

func resultsOf(findings []health.Finding) (results []Result) {
	for _, finding := range findings {
		switch {
		case finding.Problem == "":
			results = append(results, resultOf(finding.Check, nil))
		case finding.Acceptable:
			results = append(results, Result{Passed, finding.Check, "accepted by redis.accept_loss: " + finding.Problem})
		default:
			results = append(results, Result{Failed, finding.Check, finding.Problem})
		}
	}
	return results
}
