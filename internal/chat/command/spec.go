package command

import (
	"context"
	"strings"

	"github.com/parley/parley/internal/library"
)

// Role is who may run a command.
type Role int

// The roles, each of which includes those before it.
const (
	Anyone Role = iota
	// Editor is someone who was granted the context that the command names.
	Editor
	Admin
)

// Spec is one command.
type Spec struct {
	Path    string // one word, or a group and a verb
	Args    []Arg
	Summary string // at most 100 characters, for Discord
	Role    Role
	// Form is set if the command takes its text from a form or a file too.
	Form bool
	// ChatOnly is set if it means nothing in a terminal.
	ChatOnly bool
	// everyday puts it in the short help.
	everyday bool
	// attaches is set if files are what it is about.
	attaches bool
	// repeatsLineOnRefusal is set if a refusal repeats what was typed, which a slash command would lose.
	repeatsLineOnRefusal bool
	// irreversible is set if what it does cannot be taken back. A line with a question mark is then refused.
	irreversible bool
	needs        need
	run          handler
}

type handler func(context.Context, *call) (Result, error)

// need is what a command is about, and some places lack.
type need int

const (
	aThread need = iota + 1 // one history
	aSession
	aChannel
	aChannelThread
)

// Arg is one argument of a command.
type Arg struct {
	Name     string // in lower case
	Summary  string
	Optional bool
	// Text takes the rest of the line exactly as typed. Any other argument is one
	// word or a quoted phrase; if it is the last, it needs no quotes.
	Text bool
	// Menu offers a choice when the argument is left out.
	Menu bool
	// Filler is a word that people put before a last argument, as in "rename a to b".
	Filler string
	// Syntax replaces the argument's name in the help.
	Syntax string
	// cut, if set, finds where an argument of several words ends, with or without quotes.
	cut func(line string) (value, rest string, err error)
	// suggest lists the values that the argument can take, if they are known.
	suggest func(context.Context, *call) ([]string, error)
	// allowsNew is set if a value that suggest does not list is as good as one it does.
	allowsNew bool
}

// kind is the kind of item that a command of the library is about.
func (s Spec) kind() library.Kind {
	group, _ := cutWord(s.Path)
	if group == "check" {
		return library.Context
	}
	return library.Kind(group)
}

// TakesFile reports whether the command has a use for an attachment.
func (s Spec) TakesFile() bool { return s.attaches || s.takesBody() }

// takesBody reports whether the command saves a text, for which an attachment can stand in.
func (s Spec) takesBody() bool { return s.Form && s.Args[len(s.Args)-1].Text }

// Suggests reports whether Runner.Suggest can complete the argument.
func (a Arg) Suggests() bool { return a.suggest != nil }

// Usage is the command as the help shows it, such as "context print [NAME]".
func (s Spec) Usage() string {
	words := []string{s.Path}
	for _, arg := range s.Args {
		word := strings.ToUpper(arg.Name)
		if arg.Syntax != "" {
			word = arg.Syntax
		} else if arg.Optional {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
