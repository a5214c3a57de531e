package engine

import (
	"slices"
	"time"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session"
)

// part is something that can be left out of a prompt.
type part int

const (
	nothing part = iota
	olderTurns
	theSummary
	overheard
	// overCapacity is whatever did not fit once the budget was lowered.
	overCapacity
)

// capacityMemory is how long a thread keeps to the size of prompt that its model took.
const capacityMemory = time.Hour

// shrinker holds the prompt as it is sent, and tightens its limits when the model refuses it.
// Each of its steps reports whether it found anything to tighten, so the tries come to an end.
type shrinker struct {
	whole  prompt.Prompt
	thread *prompt.Thread
	limits prompt.Limits
	fitted prompt.Fitted
	// rounds are the turn's tool calls so far, with their results.
	rounds []session.Message

	// dropped is the part that was left out last, and so the one that the model
	// could not take. Only that one stays out of later turns.
	dropped part
	// overflowedAt is the estimated tokens of the smallest prompt that was too large, or 0.
	overflowedAt int
	// blamed is the largest part of that prompt.
	blamed prompt.Part
	// toolsBlamed is set once a call has gone without tools because of a refusal.
	withoutTools, toolsBlamed bool
	// referenceBlamed is set once a call has gone without the context's files because of a filter.
	referenceBlamed bool
}

// newShrinker fits a plan's prompt for the model of that name.
func (e *Engine) newShrinker(p *plan, model string) *shrinker {
	head := &p.thread.ThreadHead
	s := &shrinker{whole: p.prompt, thread: &p.thread, limits: prompt.Limits{Budget: e.config.Budget, From: head.From}}
	if known := head.Capacity; known.Model == model && time.Now().Before(known.Until) {
		s.limits.Tokens = min(s.limits.Tokens, known.Tokens)
	}
	s.fit()
	return s
}

// fit brings the prompt into line with the limits. Its files then have to be loaded.
func (s *shrinker) fit() {
	whole := s.whole
	whole.FilesInReach = whole.FilesInReach && !s.withoutTools
	whole.Reference.InReach = whole.Reference.InReach && !s.withoutTools
	s.fitted = prompt.Fit(whole, *s.thread, s.limits)
}

// prompt is what the model is sent next.
func (s *shrinker) prompt() *prompt.Prompt {
	p := s.fitted.Prompt
	p.Current = slices.Concat(p.Current, s.rounds)
	return &p
}

// keepTo lowers the budget to so many tokens, and reports whether that made the prompt smaller.
func (s *shrinker) keepTo(tokens int) bool {
	if tokens >= s.limits.Tokens {
		return false
	}
	before := s.fitted.Tokens()
	s.limits.Tokens = tokens
	s.fit()
	return s.fitted.Tokens() < before
}

func (s *shrinker) noteOverflow(refused *prompt.Prompt) {
	s.overflowedAt = refused.Tokens()
	s.blamed = refused.Largest()
}

// shrink takes out what the model may have refused, and reports whether to ask again.
func (s *shrinker) shrink(fault llm.Fault, sentTools bool) bool {
	tightened := s.tighten(fault, sentTools)
	if tightened {
		s.fit()
	}
	return tightened
}

func (s *shrinker) tighten(fault llm.Fault, sentTools bool) bool {
	switch fault {
	case llm.NoTools:
		return s.dropTools(sentTools) || s.dropEarlierCallsAndImages()
	case llm.NoImages:
		// One bad image in the history must not hide a new one.
		return hasImage(s.fitted.Current) && s.dropEarlierCallsAndImages() || s.dropImages()
	case llm.Overflow:
		s.noteOverflow(s.prompt())
		if s.whole.Chat {
			return s.lowerBudget()
		}
		if s.whole.Reference.Count > 0 && s.lowerBudget() { // only that shrinks a context's files
			return true
		}
		// The last turn is worth more than the summary, and that more than older turns.
		return s.halveHistory(1) || s.dropText()
	case llm.Blocked:
		return s.shrinkForFilter()
	default:
		return s.shrinkForUnknownCause(sentTools)
	}
}

// shrinkForFilter first leaves out the context's files. If that does not help, they come back
// while the history is searched, and go again at the end, since both may be at fault.
func (s *shrinker) shrinkForFilter() bool {
	if !s.referenceBlamed && s.dropReference() {
		return true
	}
	if s.dropText() {
		s.limits.NoReference = false
		return true
	}
	return s.dropReference()
}

// shrinkForUnknownCause tries each part in turn. If leaving the tools out does not
// help, they come back while the history is searched.
func (s *shrinker) shrinkForUnknownCause(sentTools bool) bool {
	if s.dropEarlierCallsAndImages() {
		return true
	}
	if !s.toolsBlamed && s.dropTools(sentTools) {
		return true
	}
	if s.dropText() || s.fitted.Reference.Whole != nil && s.lowerBudget() {
		s.withoutTools = false
		return true
	}
	return s.dropTools(sentTools)
}
