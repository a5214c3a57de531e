package command

import (
	"cmp"
	"context"
	"regexp"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
)

// call is what a handler receives: who typed which command, and where.
type call struct {
	at       locate.Location
	caller   adapters.Person
	standing access.Standing
	prefix   string
	spec     Spec
	args     map[string]string
	// request says how the command arrived, for the few that depend on that.
	request Request
	// retryState is the state of a form that is shown again after a conflict.
	retryState string
}

func newCall(request Request, spec Spec, args map[string]string) *call {
	if request.Adapter == nil {
		request.Adapter = platform.WithAbilities(nil)
	}
	return &call{at: request.At, caller: request.Caller, standing: request.Standing, prefix: request.Prefix, spec: spec, args: args, request: request}
}

// actor is the caller, as the library and sessions know them. In a terminal it is the operator.
func (c *call) actor() library.Actor {
	if c.at.Extent == locate.Named {
		return library.Actor{Author: library.Author{ID: "cli", Name: c.caller.Name}, Role: library.Operator}
	}
	author := library.Author{ID: c.at.Platform + ":" + c.caller.ID, Name: c.caller.Name}
	actor := library.Actor{Author: author, Team: c.at.Team, Platform: c.at.Platform, Is: c.standing.Is, Place: c.at.Place}
	if c.standing.Admin {
		actor.Role = library.Admin
	}
	return actor
}

// turnRequest is the request that the caller would make here, without its question.
func (c *call) turnRequest() engine.Request {
	return engine.Request{At: c.at, Chat: engine.Chat{Asker: c.caller.ID, AskerIs: c.standing.Is}}
}

// typed shows a command as the caller would type it.
func (c *call) typed(line string) string { return markdown.Code(c.prefix + line) }

// confirmChange confirms a change, and announces it if others share the place.
func (c *call) confirmChange(confirmation string) Result {
	result := Result{Text: confirmation}
	if c.inChannel() {
		result.Announcement = confirmation + " (By " + markdown.Escape(cmp.Or(c.caller.Name, c.caller.ID)) + ".)"
	}
	return result
}

// resolveMentions turns the platform's mentions in a text into names.
func (c *call) resolveMentions(ctx context.Context, text string) string {
	return c.request.Adapter.Resolve(ctx, c.at.Place, text)
}

// namedChannel matches a mention of a channel that comes with its name, as on Slack.
var namedChannel = regexp.MustCompile(`<#[A-Z0-9]+\|([^<>]+)>`)

// nameChannels puts such mentions back as they were typed, except in an audience, which needs their IDs.
func (c *call) nameChannels() {
	for name, value := range c.args {
		if name != "who" {
			c.args[name] = namedChannel.ReplaceAllString(value, "#$1")
		}
	}
}

// sessionInWords names what the session here covers.
func (c *call) sessionInWords() string {
	switch c.at.Extent {
	case locate.WholeChannel:
		return "this channel and its threads"
	case locate.Direct:
		return "this direct conversation"
	case locate.Named:
		return "this session"
	default:
		return "this thread"
	}
}

// checkPlace refuses a command that means nothing where it was typed.
func (c *call) checkPlace(spec Spec) error {
	switch {
	case spec.ChatOnly && c.at.Extent == locate.Named:
		return refusal.New(refusal.Invalid, "%s%s works only in Slack and Discord.", c.prefix, spec.Path)
	case spec.needs == aThread && c.at.OpensThreads:
		return refusal.New(refusal.Invalid, "That applies to a thread. In the one that you mean, mention me with: !%s", spec.Usage())
	case spec.needs == aSession && c.at.Extent == locate.None:
		return refusal.New(refusal.Invalid, "Each thread here is its own session. In the thread that you mean, mention me with: !%s", spec.Usage())
	case spec.needs == aChannel && !c.inChannel():
		return errNotInChannel
	case spec.needs == aChannelThread && c.at.Place.Direct:
		return refusal.New(refusal.Invalid, "In a direct conversation I answer every message.")
	case spec.needs == aChannelThread && c.at.Place.Thread == "":
		return refusal.New(refusal.Invalid, "Outside a thread I answer only when mentioned. In the thread that you mean, mention me with: !%s", spec.Path)
	}
	return nil
}

var errNotInChannel = refusal.New(refusal.Invalid, "That applies to a channel. Type it in the channel that you mean.")

// inChannel reports whether others share the place.
func (c *call) inChannel() bool { return c.at.Extent != locate.Direct && c.at.Extent != locate.Named }
