package engine

import (
	"slices"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/session"
)

// This file has the steps that shrink.go chooses from. Each reports whether it found anything to leave out.

func (s *shrinker) dropReference() bool {
	if sent := s.fitted.Reference; sent.Whole == nil && len(sent.Passages) == 0 {
		return false
	}
	s.limits.NoReference = true
	s.referenceBlamed = true
	return true
}

func (s *shrinker) dropTools(sentTools bool) bool {
	if sentTools {
		s.withoutTools = true
		s.toolsBlamed = true
	}
	return sentTools
}

func (s *shrinker) dropImages() bool {
	hadImages := !s.limits.NoImages
	s.limits.NoImages = true
	return hadImages
}

func (s *shrinker) dropEarlierCallsAndImages() bool {
	hasAny := slices.ContainsFunc(s.fitted.History, func(turn session.Turn) bool {
		return hasImage(turn.Messages) || slices.ContainsFunc(turn.Messages, func(m session.Message) bool { return len(m.ToolCalls) > 0 })
	})
	if !hasAny || s.limits.Plain {
		return false
	}
	s.limits.Plain = true
	return true
}

// lowerBudget takes a third off the budget, and more until that makes the prompt smaller.
func (s *shrinker) lowerBudget() bool {
	refused := s.fitted.Tokens()
	trial := *s
	trial.limits.Tokens = min(s.limits.Tokens, refused)
	for trial.limits.Tokens > 0 {
		trial.limits.Tokens = trial.limits.Tokens * 2 / 3
		trial.fit()
		if trial.fitted.Tokens() < refused {
			s.limits = trial.limits
			s.dropped = overCapacity
			return true
		}
	}
	return false
}

func (s *shrinker) dropText() bool {
	return s.dropUnanswered() || s.dropSummary() || s.halveHistory(0) || s.dropOverheard()
}

// dropUnanswered comes first, since a question that failed may be why it failed.
func (s *shrinker) dropUnanswered() bool {
	if !slices.ContainsFunc(s.fitted.History, prompt.Unanswered) {
		return false
	}
	s.limits.NoFailed = true
	return true
}

// halveHistory drops the older half, if there are more than keep turns.
func (s *shrinker) halveHistory(keep int) bool {
	history := s.fitted.History
	if len(history) <= keep {
		return false
	}
	s.limits.From = max(s.fitted.Positions[(len(history)-1)/2], 0) + 1 // the exchange above a thread is at -1
	s.limits.NoSummary = s.fitted.Summary == ""
	s.dropped = olderTurns
	return true
}

func (s *shrinker) dropSummary() bool {
	if s.fitted.Summary == "" {
		return false
	}
	s.limits.NoSummary = true
	s.dropped = theSummary
	return true
}

// dropOverheard is the last resort, so no other part is dropped after it.
func (s *shrinker) dropOverheard() bool {
	if !slices.ContainsFunc(s.fitted.Current, isOverheard) {
		return false
	}
	s.limits.NoHeard = true
	s.dropped = overheard
	return true
}

func isOverheard(m session.Message) bool { return m.Heard }

func hasImage(messages []session.Message) bool {
	return slices.ContainsFunc(messages, func(m session.Message) bool {
		return slices.ContainsFunc(m.Files, func(file session.File) bool { return file.IsImage() && !file.LeftOut })
	})
}
