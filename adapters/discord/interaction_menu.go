package discord

import (
	"context"
	"fmt"
	"net/http"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
)

const (
	searchField = "search"

	pickPrompt   = "Pick one"
	noChoiceNote = "There is nothing for you to pick here."
	noTargetNote = "I cannot read that message. It may have been deleted, or I may lack Read Message History."
)

// picker is a menu of the values of one argument. A menu holds 25 and cannot be
// typed in, so it comes with a search.
type picker struct {
	path, argument string
	// target is the message that the command is to be applied to, if any.
	target string
}

func pickerFrom(details [maxDetails]string) picker {
	return picker{path: details[0], argument: details[1], target: details[2]}
}

func (p picker) id(action string) string { return customID(action, p.path, p.argument, p.target) }

func (p picker) call(value string) platform.Call {
	return platform.Call{Path: p.path, Args: map[string]string{p.argument: value}}
}

func (p picker) searchForm() firstResponse {
	return newModal(p.id(actionFilter), "Search", textField(searchField, "Part of the name", discordgo.TextInputShort, nameLimit, ""))
}

// menu offers the values that match search. ok is false if there is nothing to offer.
func (x *exchange) menu(ctx context.Context, p picker, prompt, search string) (body messageBody, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, platform.CommandTimeout)
	defer cancel()
	values := x.suggest(ctx, p.call(search), p.argument, maxChoices+1)
	menu := component{Type: discordgo.SelectMenuComponent, CustomID: p.id(actionPick), Placeholder: prompt}
	for _, value := range values[:min(len(values), maxChoices)] {
		menu.Options = append(menu.Options, menuOption{Label: shorten(value), Value: shorten(value)})
	}
	body = messageBody{Content: markdown.Escape(prompt + "."), Components: []component{row(menu)}}
	switch {
	case len(values) == 0:
		body = messageBody{Content: "Nothing matches " + markdown.Code(search) + "."}
	case len(values) > maxChoices:
		body.Content += fmt.Sprintf(" These are the first %d; search for the others.", maxChoices)
	}
	body.Components = append(body.Components, row(newButton("Search", p.id(actionSearch))))
	return body, len(values) > 0 || search != ""
}

// offer defers, and then shows a picker.
func (x *exchange) offer(ctx context.Context, deferral firstResponse, p picker, search string) {
	if !x.respond(ctx, deferral) {
		return
	}
	body, ok := x.menu(ctx, p, pickPrompt, search)
	if !ok {
		body = messageBody{Content: noChoiceNote}
	}
	x.fill(ctx, body)
}

// pick runs the picker's command with a value. Its result replaces the picker.
func (x *exchange) pick(ctx context.Context, p picker, value string) {
	if !x.respond(ctx, deferInPlace()) {
		return
	}
	request := p.call(value)
	if p.target != "" {
		target, err := x.readTarget(ctx, p.target)
		if err != nil {
			x.adapter.log.Warn("cannot read the target of a message command", "channel", x.in.Channel, "error", err)
			x.fill(ctx, messageBody{Content: noTargetNote})
			return
		}
		request.Args["text"] = target.Text
		request.Files = target.Files
		request.Source = &target
	}
	x.show(ctx, x.run(ctx, request, p.target))
}

func (x *exchange) readTarget(ctx context.Context, id string) (platform.Said, error) {
	posted, err := call[wireMessage](ctx, x.adapter.rest, http.MethodGet, pathOfMessage(x.in.Channel, id), nil)
	if err != nil {
		return platform.Said{}, err
	}
	return x.adapter.messages.saidOf(ctx, adapters.Place{Workspace: x.in.Guild, Channel: x.in.Channel}, posted)
}
