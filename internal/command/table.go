// Package command is the chat commands. One table drives the slash commands of
// each platform, the text form that starts with "!", and the help.
package command

import (
	"context"
	"strings"
)

// Spec is one command.
type Spec struct {
	Path    string // one word, or a group and a verb
	Args    []Arg
	Summary string // at most 100 characters, for Discord
	run     func(*call, context.Context) (Result, error)
}

// Arg is one argument of a command.
type Arg struct {
	Name     string // in lower case
	Summary  string
	Optional bool
	// Text takes the rest of the line exactly as typed. Any other argument is one
	// word or a quoted phrase; if it is the last, it needs no quotes.
	Text bool
	// suggest lists the values that the argument can take, if they are known.
	suggest func(*call, context.Context) ([]string, error)
}

// Table returns every command, in the order of the help.
func Table() []Spec {
	name := Arg{Name: "name", Summary: "The context's name", suggest: (*call).contextNames}
	optionalName := name
	optionalName.Optional = true
	return []Spec{
		{Path: "help", Summary: "List the commands", run: (*call).help},
		{Path: "status", Summary: "Show the context, model and history that apply here", run: (*call).status},
		{Path: "ask", Args: []Arg{{Name: "text", Summary: "Your question", Text: true}}, Summary: "Ask a question here", run: (*call).ask},
		{Path: "context list", Summary: "List the contexts", run: (*call).listContexts},
		{Path: "context print", Args: []Arg{optionalName}, Summary: "Show a context, or the one that applies here", run: (*call).printContext},
		{Path: "context use", Args: []Arg{name}, Summary: "Pick a context", run: (*call).useContext},
		{Path: "context clear", Summary: "Undo the pick", run: (*call).clearContext},
		{Path: "session print", Summary: "Show this conversation's history", run: (*call).printSession},
		{Path: "session reset", Summary: "Forget this conversation's history", run: (*call).resetSession},
	}
}

// Suggests reports whether Runner.Suggest can complete the argument.
func (a Arg) Suggests() bool { return a.suggest != nil }

// Usage is the command as the help shows it, such as "context print [NAME]".
func (s Spec) Usage() string {
	words := []string{s.Path}
	for _, arg := range s.Args {
		word := strings.ToUpper(arg.Name)
		if arg.Optional {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
