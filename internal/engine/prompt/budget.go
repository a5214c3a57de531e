package prompt

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/segmentio/asm/ascii"

	"github.com/parley/parley/internal/session"
)

// Budget bounds a prompt.
type Budget struct {
	Messages int // of the history
	Tokens   int // of the whole
}

// FileBytes is the size of the prompt's files, whether they have been loaded or not.
func (p *Prompt) FileBytes() int {
	total := fileBytes(p.Current)
	for _, turn := range p.History {
		total += fileBytes(turn.Messages)
	}
	return total
}

func fileBytes(messages []session.Message) (total int) {
	for _, message := range messages {
		for _, file := range message.Files {
			total += sizeOf(file)
		}
	}
	return total
}

const (
	tokensPerMessage  = 8
	tokensPerImage    = 1000
	fileBytesPerToken = 3
)

// textTokens estimates what a text costs: four ASCII characters to a token, and
// about one token for each character of other scripts.
func textTokens(text string) int {
	runes := len(text)
	if !ascii.ValidString(text) { // which is many times quicker than counting
		runes = utf8.RuneCountInString(text)
	}
	return (runes+3)/4 + (len(text)-runes)*3/8
}

// messageTokens estimates the tokens of some messages, and apart from that of their files.
func messageTokens(messages []session.Message) (words, files int) {
	for _, message := range messages {
		if message.Role == session.Meta {
			continue
		}
		words += tokensPerMessage + textTokens(message.Text)
		if !message.Sent.IsZero() {
			words += tokensPerMark
		}
		if message.Quoted != nil {
			words += textTokens(message.Quoted.Text)
		}
		for _, call := range message.ToolCalls {
			words += tokensPerMessage + textTokens(call.Arguments)
		}
		for _, file := range message.Files {
			files += fileTokens(file)
		}
	}
	return words, files
}

func wordTokens(messages []session.Message) int {
	words, _ := messageTokens(messages)
	return words
}

func fileTokens(file session.File) int {
	switch {
	case file.LeftOut:
		return 0
	case file.IsImage():
		return tokensPerImage
	}
	return cmp.Or(file.Shown, sizeOf(file)) / fileBytesPerToken
}

// countMessages counts those that Budget.Messages bounds.
func countMessages(messages []session.Message) (count int) {
	for _, message := range messages {
		if message.Role != session.Meta && !message.Heard {
			count++
		}
	}
	return count
}

// fixedTokens estimates all of the prompt but its turns.
func (p *Prompt) fixedTokens() int {
	return textTokens(p.System()) + textTokens(p.Reference.wholeText()) + textTokens(p.Summary) + textTokens(p.withQuestion())
}

// Tokens estimates the whole prompt.
func (p *Prompt) Tokens() int {
	words, files := messageTokens(p.Current)
	total := p.fixedTokens() + textTokens(p.Gaps) + words + files
	for _, turn := range p.History {
		words, files = messageTokens(turn.Messages)
		total += words + files
	}
	return total
}

// Part is a part of a prompt that is never cut, or not outside chat.
type Part int

// The parts that can make a prompt too large by themselves.
const (
	Question Part = iota
	Files
	Instructions
	State
	ToolResults
)

// Largest finds what is most to blame if the prompt is too large without any history.
func (p *Prompt) Largest() Part {
	turn := session.Turn{Messages: p.Current}
	words, files := messageTokens(slices.DeleteFunc(slices.Clone(turn.Input()), isHeard))
	sizes := []int{
		Question:     words,
		Files:        files,
		Instructions: textTokens(p.Strategy + p.Context + p.Pattern),
		State:        textTokens(string(p.State)),
		ToolResults:  wordTokens(turn.Output()),
	}
	if asked := turn.Input(); len(asked) > 0 && asked[len(asked)-1].Text != "" { // a pattern may hold copies of the question
		question := asked[len(asked)-1].Text
		sizes[Instructions] -= strings.Count(p.Pattern, question) * textTokens(question)
	}
	return Part(slices.Index(sizes, slices.Max(sizes)))
}

// SummaryDue returns the position up to which a chat's turns should be summarised, or 0 if
// none need be yet. Once the turns since the last summary nearly fill the prompt, it picks
// a large block of them, so that the summary is ready before any has to leave. newest is the
// turn that is about to be added to the thread.
func (p *Prompt) SummaryDue(thread session.View, newest []session.Message, budget Budget) int {
	budget.Tokens -= p.fixedTokens() + p.Reference.spare + gapsTokens(budget.Tokens)
	// reach is the first position from which the turns fit in so many tenths of the budget.
	reach := func(tenths int) int {
		position := thread.Length
		messages, tokens := max(countMessages(newest), 2), wordTokens(newest) // any turn takes a place in the tail
		for _, turn := range slices.Backward(thread.Tail) {
			messages += max(countMessages(turn.Messages), 2)
			tokens += wordTokens(turn.Messages)
			if messages > budget.Messages-budget.Messages*(10-tenths)/10 || tokens > budget.Tokens*tenths/10 {
				break
			}
			position--
		}
		return position
	}
	if reach(9) <= max(thread.ThreadHead.Summary.Through, thread.ThreadHead.Expired) {
		return 0
	}
	return reach(4)
}
