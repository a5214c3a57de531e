package discord

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"
	"github.com/cenkalti/backoff/v5"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

const (
	slashName  = "parley"
	fileOption = "file"

	// The message command, and the command of the table that it ends in.
	patternAction = "Run a pattern"
	patternPath   = "pattern run"
)

// appCommand holds only what Parley sets, so that a registered command compares
// equal whatever Discord has added to it.
type appCommand struct {
	Type         discordgo.ApplicationCommandType `json:"type"`
	Name         string                           `json:"name"`
	Description  string                           `json:"description,omitempty"`
	Options      []commandOption                  `json:"options,omitempty"`
	Contexts     []int                            `json:"contexts"`
	Integrations []int                            `json:"integration_types"`
}

type commandOption struct {
	Type         discordgo.ApplicationCommandOptionType `json:"type"`
	Name         string                                 `json:"name"`
	Description  string                                 `json:"description"`
	Required     bool                                   `json:"required,omitempty"`
	Autocomplete bool                                   `json:"autocomplete,omitempty"`
	Options      []commandOption                        `json:"options,omitempty"`
}

// appCommands turns the table into Discord's commands.
func appCommands(specs []platform.CommandSpec) []appCommand {
	// They are offered in servers and in the bot's direct messages, never as a
	// person's own installation: the bot could not post there.
	contexts := []int{int(discordgo.InteractionContextGuild), int(discordgo.InteractionContextBotDM)}
	integrations := []int{int(discordgo.ApplicationIntegrationGuildInstall)}
	slash := appCommand{
		Type: discordgo.ChatApplicationCommand, Name: slashName, Description: "Talk to Parley and set it up",
		Contexts: contexts, Integrations: integrations,
	}
	var actions []appCommand
	for _, spec := range specs {
		if spec.Path == patternPath {
			actions = append(actions, appCommand{Type: discordgo.MessageApplicationCommand, Name: patternAction, Contexts: contexts, Integrations: integrations})
		}
		group, verb, grouped := strings.Cut(spec.Path, " ")
		if !grouped {
			slash.Options = append(slash.Options, subcommand(spec.Path, spec))
			continue
		}
		at := slices.IndexFunc(slash.Options, func(option commandOption) bool { return option.Name == group })
		if at < 0 {
			at = len(slash.Options)
			slash.Options = append(slash.Options, commandOption{Type: discordgo.ApplicationCommandOptionSubCommandGroup, Name: group, Description: "The " + group + " commands"})
		}
		slash.Options[at].Options = append(slash.Options[at].Options, subcommand(verb, spec))
	}
	return append(actions, slash)
}

func subcommand(name string, spec platform.CommandSpec) commandOption {
	command := commandOption{Type: discordgo.ApplicationCommandOptionSubCommand, Name: name, Description: spec.Summary}
	required := true
	for _, argument := range spec.Arguments {
		required = required && !argument.Optional // Discord takes no required option after an optional one
		command.Options = append(command.Options, commandOption{
			Type: discordgo.ApplicationCommandOptionString, Name: argument.Name, Description: cmp.Or(argument.Summary, argument.Name),
			Required: required, Autocomplete: argument.Suggests,
		})
	}
	if spec.File {
		file := commandOption{Type: discordgo.ApplicationCommandOptionAttachment, Name: fileOption, Description: "A file, in place of the text"}
		if !spec.Form {
			file.Description = "The file" // there is no text for it to stand in for
		}
		command.Options = append(command.Options, file)
	}
	return command
}

// register brings Discord's commands up to date, trying until it succeeds, is
// refused or ctx ends.
func (a *adapter) register(ctx context.Context, wanted []appCommand) {
	_, err := backoff.Retry(ctx, func() (none, error) {
		err := a.registerOnce(ctx, wanted)
		if _, refused := errors.AsType[*adapters.RefusedError](translate(err)); refused {
			err = backoff.Permanent(err)
		}
		return none{}, err
	}, backoff.WithMaxElapsedTime(0))
	if err != nil && ctx.Err() == nil {
		a.log.Error("Discord refused the slash commands; mentions and !commands still work", "error", err)
	}
}

// registerOnce writes only what has changed, as Discord limits the writes in a day.
// It writes one command at a time, since a write of the whole list would delete the
// commands of another program that shares the application.
func (a *adapter) registerOnce(ctx context.Context, wanted []appCommand) error {
	self, err := a.known.identity(ctx)
	if err != nil {
		return err
	}
	path := "/applications/" + self.application + "/commands"
	registered, err := call[[]appCommand](ctx, a.rest, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	for _, command := range wanted {
		if slices.ContainsFunc(registered, func(r appCommand) bool { return reflect.DeepEqual(r, command) }) {
			continue
		}
		if _, err := call[none](ctx, a.rest, http.MethodPost, path, command); err != nil {
			return err
		}
		a.log.Info("registered a command", "name", command.Name)
	}
	return nil
}
