package command

import (
	"slices"
	"strings"

	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// guesses are the words that people bring from other bots, by the command that they mean.
// A guess is pointed out and never run, since it may have meant something else.
var guesses = map[string][]string{
	"session reset":         {"new", "newchat", "reset", "clear", "restart", "start", "forget", "wipe", "fresh"},
	"session print":         {"history", "transcript"},
	"session export":        {"export", "download", "save"},
	"retry":                 {"regenerate", "regen", "redo", "again", "reroll"},
	"stop":                  {"cancel", "abort", "halt"},
	"mute":                  {"quiet", "silence", "shh", "leave", "unfollow", "pause"},
	"unmute":                {"follow", "resume"},
	"status":                {"settings", "config", "info", "about"},
	"usage":                 {"tokens", "cost", "quota", "budget"},
	"context list":          {"contexts", "persona", "personas", "system", "prompt"},
	"model list":            {"models"},
	"schedule list":         {"schedules", "reminders"},
	"schedule add":          {"remind", "cron"},
	"pattern list":          {"patterns", "templates"},
	"pattern run summarise": {"summarise", "summarize", "summary", "tldr", "tl;dr", "recap"},
	"ask TEXT":              {"chat", "question", "q"},
}

// alikeVerbs are words for one act, of which each group of commands knows at most one.
var alikeVerbs = [][]string{
	{"remove", "delete", "rm", "del"},
	{"add", "create"},
	{"list", "ls"},
}

// guessVerb finds the one of a group's verbs that means what was typed.
func guessVerb(typed string, verbs []string) (meant string, ok bool) {
	for _, alike := range alikeVerbs {
		i := slices.IndexFunc(verbs, func(verb string) bool { return slices.Contains(alike, verb) })
		if i >= 0 && slices.Contains(alike, typed) {
			return verbs[i], true
		}
	}
	return "", false
}

// maxRepeated is the most bytes of a line that a hint repeats.
const maxRepeated = 500

// Bare returns the command that a whole message with no "!" is, if it is one: a call for
// help, or the one word of an everyday command. "Status?" more likely asks how the work stands.
func Bare(message string) (line string, ok bool) {
	word, rest := cutKeyword(message)
	switch {
	case strings.TrimSpace(strings.TrimRight(rest, endMarks+" ")) != "":
		return "", false
	case slices.Contains([]string{"help", "/help", "--help", "commands"}, word):
		return "help", true
	}
	return word, slices.Contains([]string{"status", "stop", "retry", "mute", "unmute"}, word) && !strings.Contains(message, "?")
}

// refuseUnknown answers a line whose first word names no command.
func (t table) refuseUnknown(word, line, prefix string) error {
	return refusal.New(refusal.Invalid, "There is no command %s.%s For the list, type: %shelp", text.Quote(word), t.suggest(word, line, prefix), prefix)
}

// suggest is a sentence, with a space before it, that names the command that was meant.
func (t table) suggest(word, line, prefix string) string {
	for command, words := range guesses {
		if slices.Contains(words, word) {
			return " Did you mean " + text.Quote(prefix+command) + "?"
		}
	}
	var names []string
	for _, known := range t {
		first, verb := cutWord(known.Path)
		names = append(names, first)
		if verb == " "+word {
			names = append(names, known.Path)
		}
	}
	if readsAsQuestion(line) {
		// "What" and "who" are near "why" by chance. In a longer word, one slip is a typing error.
		names = slices.DeleteFunc(names, func(name string) bool {
			return !strings.HasSuffix(name, " "+word) && (len(name) < 5 || !text.IsSlip(word, name))
		})
	}
	slices.Sort(names)
	return text.Suggest(word, slices.Compact(names))
}

// readsAsQuestion reports whether a line is more like a sentence than a command.
func readsAsQuestion(line string) bool {
	group, rest := cutKeyword(line)
	verb, more := cutKeyword(rest)
	if slices.ContainsFunc(Table(), func(spec Spec) bool { return spec.Path == strings.TrimPrefix(group, "!")+" "+verb }) {
		return false
	}
	return strings.TrimSpace(more) != "" || verb != "" && strings.HasSuffix(strings.TrimSpace(line), "?")
}

// mayBeQuestion reports whether a refused line may have been meant for the model. That
// includes one that starts like a command, as "why is the build red?" does.
func mayBeQuestion(c *call) bool {
	line := c.request.Line
	return c.request.Args == nil && c.spec.Path != "ask" && (readsAsQuestion(line) || c.spec.Path == "" && !isKnown(line))
}

// askHint shows how to put the call's line to the model, in Markdown. It repeats the line
// of a slash command, which leaves no copy in the chat.
func askHint(c *call) string {
	line := strings.TrimSpace(c.request.Line)
	if c.prefix == "!" || len(line) > maxRepeated || strings.Contains(line, "\n") {
		line = "TEXT"
	}
	return "To ask me a question, type " + c.typed("ask "+line) + "."
}
