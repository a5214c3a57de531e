package discord

import (
	"context"
	"slices"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/internal/platform"
)

const (
	maxChoices = 25

	staleNote   = "That is from another version of this bot. Run the command again."
	noPlaceNote = "I cannot look this channel up. Check that I may view it, then try again."
)

// serveOrApologize tells the caller of a panic, in whichever way is still open.
func (x *exchange) serveOrApologize(ctx context.Context) {
	var responded, won bool
	respond := x.respond
	x.respond = func(ctx context.Context, response firstResponse) bool {
		responded = true
		won = respond(ctx, response)
		return won
	}
	switch note := x.adapter.drops.Catch(func() { x.serve(ctx) }); {
	case note == "":
	case !responded:
		x.decline(ctx, note)
	case won:
		x.fill(ctx, messageBody{Content: note})
	}
}

func (x *exchange) serve(ctx context.Context) {
	action, details := parseCustomID(x.in.Data.CustomID)
	switch {
	case x.in.Type == discordgo.InteractionApplicationCommandAutocomplete:
		x.autocomplete(ctx)
	case x.in.Data.Type == discordgo.MessageApplicationCommand:
		x.offer(ctx, deferPrivately(), picker{path: patternPath, argument: "name", target: x.in.Data.Target}, "")
	case x.in.Type == discordgo.InteractionApplicationCommand:
		x.slash(ctx)
	case action == actionPress:
		x.runLater(ctx, platform.Call{Path: details[0], Turn: details[1]})
	case action == actionSubmit:
		x.submit(ctx, details[0], details[1])
	case action == actionReopen:
		x.reopen(ctx, platform.Form{Path: details[0], State: details[1], Title: details[2]})
	case action == actionComment:
		x.openComment(ctx, details[0], details[1], details[2])
	case action == actionSendComment:
		x.sendComment(ctx, details[0], details[1])
	case action == actionSearch:
		x.respond(ctx, pickerFrom(details).searchForm())
	case action == actionFilter:
		x.offer(ctx, deferInPlace(), pickerFrom(details), x.in.field(searchField))
	case action == actionPick && len(x.in.Data.Values) == 1:
		x.pick(ctx, pickerFrom(details), x.in.Data.Values[0])
	default:
		x.decline(ctx, staleNote)
	}
}

// slashCall reads a slash command, and which argument is being typed.
func (x *exchange) slashCall() (request platform.Call, focused string) {
	path, options := x.in.command()
	request = platform.Call{Path: path, Args: map[string]string{}}
	for _, option := range options {
		if option.Type != discordgo.ApplicationCommandOptionAttachment {
			request.Args[option.Name] = option.Value
		} else if attachment := x.in.Data.Resolved.Attachments[option.Value]; attachment != nil {
			request.Files = append(request.Files, fileOf(attachment))
		}
		if option.Focused {
			focused = option.Name
		}
	}
	return request, focused
}

// locate adds who is calling, and where. A top-level target message stands for the
// thread on it, unless answers there stay in the channel.
func (x *exchange) locate(ctx context.Context, request platform.Call, target string) (platform.Call, bool) {
	ctx, cancel := context.WithTimeout(ctx, platform.CommandTimeout)
	defer cancel()
	place, err := x.adapter.known.placeOf(ctx, x.in.Guild, x.in.Channel)
	if err != nil {
		x.adapter.log.Warn("cannot place an interaction", "channel", x.in.Channel, "error", err)
		return request, false
	}
	request.ID = x.in.ID
	request.Caller = x.in.caller()
	request.Place = place
	request.InPlace, _ = x.adapter.StaysInPlace(ctx, place) // in doubt, a thread is tried
	if place.Thread == "" && !place.Direct && !request.InPlace {
		request.Place.Thread = target
	}
	if place.Thread == "" && !place.Direct {
		x.followThreadMark(&request)
	}
	return request, true
}

// run answers even after a panic, since it may run apart from serveOrApologize.
func (x *exchange) run(ctx context.Context, request platform.Call, target string) (response platform.Response) {
	note := x.adapter.drops.Catch(func() {
		located, ok := x.locate(ctx, request, target)
		if !ok {
			response.Text = noPlaceNote
			return
		}
		located.FormLimit = formLimit
		x.restoreNames(ctx, located)
		response = x.interactions.commander.Command(ctx, located)
	})
	if note != "" {
		return platform.Response{Text: note}
	}
	return response
}

// runLater defers, and runs the command if that response won.
func (x *exchange) runLater(ctx context.Context, request platform.Call) {
	if x.respond(ctx, deferPrivately()) {
		x.show(ctx, x.run(ctx, request, ""))
	}
}

// slash runs a slash command. A form can only be the first response, so a command
// that may want one is run before responding, by an instance that the store elects.
func (x *exchange) slash(ctx context.Context) {
	request, _ := x.slashCall()
	wantsForm := request.Args["text"] == "" && len(request.Files) == 0 &&
		slices.ContainsFunc(x.interactions.commander.Commands(), func(spec platform.CommandSpec) bool { return spec.Path == request.Path && spec.Form })
	if wantsForm && x.losesElection(ctx) {
		return
	}
	if !wantsForm || !x.elected {
		x.runLater(ctx, request)
		return
	}
	response, wait := runUntilDue(x, func() platform.Response { return x.run(ctx, request, "") })
	if response.Form != nil {
		x.respond(ctx, x.modal(*response.Form))
	} else if x.respond(ctx, deferPrivately()) {
		x.show(ctx, wait())
	}
}

func (x *exchange) autocomplete(ctx context.Context) {
	request, focused := x.slashCall()
	values, _ := runUntilDue(x, func() []string {
		ctx, cancel := context.WithDeadline(ctx, x.due)
		defer cancel()
		return x.suggest(ctx, request, focused, maxChoices)
	})
	// A name that is typed whole may be a new one, which could not be restored from its short form.
	values = slices.DeleteFunc(values, func(value string) bool { return value == request.Args[focused] && shorten(value) != value })
	x.respond(ctx, choices(values))
}

func (x *exchange) suggest(ctx context.Context, request platform.Call, argument string, limit int) []string {
	located, ok := x.locate(ctx, request, "")
	if !ok {
		return nil
	}
	return x.interactions.commander.Suggest(ctx, located, argument, limit)
}
