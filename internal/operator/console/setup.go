package console

import (
	"slices"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform/discordapp"
	"github.com/parley/parley/internal/platform/slackapp"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
)

// steps says what has been set up.
type steps struct {
	HasModel, Slack, Discord bool
	Model                    string
}

// Complete reports whether people can talk to the bot.
func (s steps) Complete() bool { return s.HasModel && (s.Slack || s.Discord) }

func stepsDone(v *visit) steps {
	has := func(name string) bool {
		return slices.ContainsFunc(v.Adapters, func(a adapters.Adapter) bool { return a.Name() == name })
	}
	return steps{HasModel: v.Operator.Engine.HasModel(), Model: v.Operator.Engine.Models(locate.Location{})[0].ID, Slack: has("slack"), Discord: has("discord")}
}

type setupPage struct {
	steps
	SlackLink string
	// Invite adds the Discord application with the ID Application to a server.
	Application, Invite string
}

func showSetup(v *visit) error {
	manifest, err := slackapp.Manifest(slackapp.Options{})
	if err != nil {
		return err
	}
	p := setupPage{steps: stepsDone(v), SlackLink: slackapp.CreationLink(manifest), Application: strings.TrimSpace(v.field("application"))}
	if p.Application != "" {
		if p.Invite, err = discordapp.InviteLink(p.Application); err != nil {
			v.report(refusal.New(refusal.Invalid, "An application's ID is a number. The Developer Portal shows it under General Information."))
		}
	}
	return render(v, "setup", "setup", "Set up", p)
}
