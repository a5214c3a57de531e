package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/parley/parley/internal/text"
)

// questionFlags are those that only make sense with a question.
var questionFlags = []string{
	"context", "session", "thread", "pattern", "variable", "strategy", "language", "model",
	"temperature", "topp", "raw", "stream", "attachment", "output", "no-variable-replacement",
}

// route returns the command tree that is to run args. A question needs no quotation
// marks, so its first word can be a command's name, or near one. Nothing that may
// have been meant as a command is sent to a model.
func route(args []string) (*cobra.Command, error) {
	words, asking := leadingFlags(args)
	root := newRoot(args)
	if len(words) == 0 {
		return root, nil
	}
	for _, command := range root.Commands() {
		if command.Name() != words[0] {
			continue
		}
		if slices.ContainsFunc(asking, func(flag string) bool { return command.Flag(flag) == nil }) {
			return newQuestionRoot(args), nil
		}
		return root, nil
	}
	for _, command := range root.Commands() {
		if len(asking) == 0 && resembles(words[0], command) && takesArguments(command.Name(), words[1:]) {
			return nil, fmt.Errorf("there is no command %q; did you mean parley %s?\nTo ask the model, put -- first: parley -- %s",
				words[0], command.Name(), strings.Join(words, " "))
		}
	}
	return root, nil
}

// leadingFlags returns the arguments from the first word on, and the question flags
// before it. There are no words after "--", nor if the flags are not the root's.
func leadingFlags(args []string) (words, asking []string) {
	root := newQuestionRoot(args)
	root.Flags().SetInterspersed(false)
	if root.ParseFlags(args) != nil || root.ArgsLenAtDash() == 0 {
		return nil, nil
	}
	root.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains(questionFlags, flag.Name) {
			asking = append(asking, flag.Name)
		}
	})
	return root.Flags().Args(), asking
}

// resembles reports whether word is one slip of the fingers from a command's name,
// or is a usual other name for it.
func resembles(word string, command *cobra.Command) bool {
	word = strings.ToLower(word)
	return text.IsSlip(word, command.Name()) || slices.Contains(command.SuggestFor, word)
}

// takesArguments reports whether a command would take these arguments.
func takesArguments(name string, args []string) bool {
	command, rest, err := newRoot(nil).Find(append([]string{name}, args...))
	if err != nil {
		return false
	}
	command.InitDefaultHelpFlag()
	if command.ParseFlags(rest) != nil {
		return false
	}
	return isOn(command, "help") || command.ValidateArgs(command.Flags().Args()) == nil
}

// addQuestionHints makes each command under cmd say how to ask, if it refuses its words.
func addQuestionHints(cmd *cobra.Command) {
	for _, command := range cmd.Commands() {
		check := command.Args
		command.Args = func(cmd *cobra.Command, args []string) error {
			if check == nil {
				return nil
			}
			err := check(cmd, args)
			if err == nil || len(args) == 0 {
				return err
			}
			return fmt.Errorf("%w%s", err, questionHint(cmd))
		}
		addQuestionHints(command)
	}
}

func questionHint(cmd *cobra.Command) string {
	words := cmd.Flags().Args()
	if !cmd.HasParent() || len(words) == 0 {
		return ""
	}
	name := strings.TrimPrefix(cmd.CommandPath(), "parley ")
	return fmt.Sprintf("\n%q is a command. To ask the model, quote the question: parley %q", name, name+" "+strings.Join(words, " "))
}

// addBuiltIns adds cobra's own commands, which would otherwise answer any words
// with a page of help.
func addBuiltIns(root *cobra.Command) {
	root.CompletionOptions.DisableDefaultCmd = false
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "completion":
			command.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		case "help":
			command.Args = func(_ *cobra.Command, args []string) error {
				if _, rest, _ := root.Find(args); len(rest) > 0 {
					return fmt.Errorf("there is no command %q to give help on", strings.Join(args, " "))
				}
				return nil
			}
		}
	}
}
