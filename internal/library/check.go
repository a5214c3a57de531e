package library

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// Limits of a context's checks. Lengths are in characters.
const (
	MaxChecks        = 100
	MaxCheckQuestion = 4000
	MaxCheckJudge    = 2000
	maxPhrases       = 20
	maxPhraseLength  = 200
)

// Check is a saved question, with what makes an answer to it good.
type Check struct {
	// Number names it among its context's checks, and is never used again there.
	Number   int    `json:"number"`
	Question string `json:"question"`
	// A good answer holds every phrase of Must, and none of MustNot.
	Must    []string `json:"must,omitempty"`
	MustNot []string `json:"must_not,omitempty"`
	// Judge is a sentence for a model to judge the answer by.
	Judge string `json:"judge,omitempty"`
	// Channel is where the question was asked, if it comes from a complaint. That channel's
	// lock and list of models still decide where the text goes.
	Channel string `json:"channel,omitempty"`
	// Imported marks a check that a folder gave, and that a later import may take away.
	Imported bool `json:"imported,omitempty"`
}

// Same reports whether both ask and expect the same.
func (c Check) Same(other Check) bool {
	return c.Question == other.Question && c.Judge == other.Judge && slices.Equal(c.Must, other.Must) && slices.Equal(c.MustNot, other.MustNot)
}

// Expectations words what a good answer is, one line of untrusted text for each part.
func (c Check) Expectations() []string {
	var lines []string
	for _, phrase := range c.Must {
		lines = append(lines, "must: "+phrase)
	}
	for _, phrase := range c.MustNot {
		lines = append(lines, "must not: "+phrase)
	}
	if c.Judge != "" {
		lines = append(lines, "judge: "+c.Judge)
	}
	return lines
}

// Clean returns the check in its stored form, or says why it cannot be one.
func (c Check) Clean() (Check, error) {
	c.Question = cleanLines(c.Question)
	c.Judge = oneLine(c.Judge)
	c.Must = cleanPhrases(c.Must)
	c.MustNot = cleanPhrases(c.MustNot)
	phrases := slices.Concat(c.Must, c.MustNot)
	switch {
	case c.Question == "":
		return c, refusal.New(refusal.Invalid, "A check needs a question.")
	case len(phrases) == 0 && c.Judge == "":
		return c, refusal.New(refusal.Invalid, "A check needs something that the answer must or must not hold, or a sentence to judge it by.")
	case utf8.RuneCountInString(c.Question) > MaxCheckQuestion:
		return c, refusal.New(refusal.TooLarge, "A check's question can have at most %d characters.", MaxCheckQuestion)
	case utf8.RuneCountInString(c.Judge) > MaxCheckJudge:
		return c, refusal.New(refusal.TooLarge, "The sentence to judge by can have at most %d characters.", MaxCheckJudge)
	case len(phrases) > maxPhrases:
		return c, refusal.New(refusal.TooLarge, "A check can have at most %d phrases.", maxPhrases)
	}
	for _, phrase := range phrases {
		if utf8.RuneCountInString(phrase) > maxPhraseLength {
			return c, refusal.New(refusal.TooLarge, "A phrase can have at most %d characters. Let a model judge anything longer.", maxPhraseLength)
		}
	}
	for _, wanted := range c.Must {
		if at := slices.IndexFunc(c.MustNot, text.NewHaystack(wanted).Holds); at >= 0 {
			return c, refusal.New(refusal.Invalid, "No answer can hold %s and not hold %s.", text.Quote(wanted), text.Quote(c.MustNot[at]))
		}
	}
	return c, nil
}

func cleanPhrases(typed []string) (phrases []string) {
	for _, phrase := range typed {
		phrase = oneLine(phrase)
		if phrase != "" {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}

func oneLine(typed string) string { return strings.Join(strings.Fields(cleanLines(typed)), " ") }

// cleanLines drops carriage returns, and whatever could steer a terminal.
func cleanLines(typed string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, typed))
}
