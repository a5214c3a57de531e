// Package reading is the built-in set of tools that reads chat. It reads only what the
// asker may read, for an audience that may read it too, and keeps nothing.
package reading

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library/toollist"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/tools"
)

// Set is the set "chat". It exists before any bot does, so that a context can name it.
type Set struct {
	tools.Set

	mu        sync.RWMutex
	platforms map[string]Platform // by the adapter's label
}

// Platform is the parts of a bot that serve one platform.
type Platform struct {
	Gate   *gate.Gate
	Queue  *entry.Queue
	Engine *engine.Engine
}

const beforeSchema = `"before":{"type":"string","description":"To read on, the value that an earlier result gave."}`

// NewSet returns a set that reads no platform yet.
func NewSet() *Set {
	s := &Set{platforms: map[string]Platform{}}
	s.Set = tools.BuiltIn(toollist.ChatSet, tools.Tool{
		Name: "read_channel",
		Description: "Read what was said in a chat channel, with the replies in its threads. With no arguments, it reads " +
			"the latest messages of the channel that you are in. Times are in the asker's time zone.",
		Schema: json.RawMessage(`{"type":"object","properties":{` +
			`"channel":{"type":"string","description":"Another channel's name, ID or link."},` +
			`"since":{"type":"string","description":"The start: today, yesterday, 2026-03-14, 2026-03-14 09:00, 09:00, or a time ago such as 3h or 2d."},` +
			`"until":{"type":"string","description":"The end, in the same forms. A day counts whole."},` + beforeSchema + `}}`),
		Unattended: true, ReadOnly: true, NotKept: true, Run: s.runner((*read).channel),
	}, tools.Tool{
		Name:        "read_message",
		Description: "Read the chat message behind a link, with its thread.",
		Schema: json.RawMessage(`{"type":"object","properties":{` +
			`"link":{"type":"string","description":"The link to the message."},` + beforeSchema + `},"required":["link"]}`),
		Unattended: true, ReadOnly: true, NotKept: true, Run: s.runner((*read).message),
	})
	return s
}

// Serve lets a registry's Set, if it has one, read a platform. A platform whose adapter
// cannot tell who may read what is left out.
func Serve(registry *tools.Registry, p Platform) {
	found, _ := registry.Set(toollist.ChatSet)
	s, exists := found.(*Set)
	if adapter := p.Gate.Adapter; exists && adapter.Browser != nil && adapter.Historian != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.platforms[adapter.Label()] = p
	}
}

// platformOf returns the parts of the app that was asked. Another app's token would read
// another workspace, or other channels.
func (s *Set) platformOf(ctx context.Context, call tools.Call) (Platform, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	p, served := s.platforms[cmp.Or(platform.LabelIn(ctx), call.Platform)]
	if !served {
		return p, false
	}
	own := p.Queue.Installation().Workspace
	return p, own == "" || own == call.Place.Workspace
}

type arguments struct {
	Channel string `json:"channel"`
	Since   string `json:"since"`
	Until   string `json:"until"`
	Link    string `json:"link"`
	Before  string `json:"before"`
}

func (s *Set) runner(do func(*read, context.Context, arguments) (tools.Result, error)) func(context.Context, tools.Call) (tools.Result, error) {
	return func(ctx context.Context, call tools.Call) (tools.Result, error) {
		p, served := s.platformOf(ctx, call)
		var given arguments
		switch {
		case !served || call.Person.ID == "":
			return failed("Chat can be read only for someone who asks in Slack or Discord."), nil
		case len(call.Arguments) > 0 && json.Unmarshal(call.Arguments, &given) != nil:
			return failed("Every argument must be text, in quotation marks."), nil
		case given.Before != "" && !messageID.MatchString(given.Before):
			return failed("The argument before must be a value that an earlier result gave."), nil
		}
		r := newRead(p, call)
		result, err := do(r, ctx, given)
		if err == nil || ctx.Err() != nil {
			return result, ctx.Err()
		}
		return failed(r.explain(err)), nil
	}
}

func failed(why string) tools.Result {
	return tools.Result{IsError: true, Text: "Nothing was read. " + why}
}

func (r *read) explain(err error) string {
	if refused, ok := refusal.From(err); ok {
		return refused.Message
	}
	if limited, ok := errors.AsType[*adapters.RateLimitError](err); ok {
		return fmt.Sprintf("Too much is being read just now. Ask again in %.0f seconds.", math.Ceil(max(limited.RetryAfter.Seconds(), 1)))
	}
	r.Gate.Log.Warn("a tool could not read chat", "error", err)
	return "The platform did not give what it takes to check and read this. The cause is in Parley's log."
}
