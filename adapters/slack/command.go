package slack

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

const noCommandsNote = "This bot has no commands."

// slashCommand's trigger and response URL come with interactions too.
type slashCommand struct {
	Command     string `json:"command"`
	Text        string `json:"text"`
	ChannelID   string `json:"channel_id"`
	UserID      string `json:"user_id"`
	UserName    string `json:"user_name"`
	TriggerID   string `json:"trigger_id"`
	ResponseURL string `json:"response_url"`
}

// handleCommand takes any name for the command, which each installation chooses.
func (d *dispatcher) handleCommand(ctx context.Context, command slashCommand, ack ackFunc) {
	if refusal := d.reserve(); refusal != "" {
		ack(&ackBody{Text: refusal})
		return
	}
	ack(nil)
	line, _ := typedText(command.Text, "")
	call := platform.Call{
		Place:  d.self.place(command.ChannelID),
		Caller: adapters.Person{ID: command.UserID, Name: command.UserName},
		Name:   command.Command,
		Line:   strings.TrimSpace(line),
	}
	from := origin{trigger: command.TriggerID, responseURL: command.ResponseURL}
	d.spawn(func() { d.runAndShow(ctx, call, from) })
}

// reserve takes a slot for spawn, or says why there is none.
func (d *dispatcher) reserve() (refusal string) {
	if d.inbox.Commander == nil {
		return noCommandsNote
	}
	select {
	case d.commands <- struct{}{}:
		return ""
	default:
		return platform.BusyNote
	}
}

// spawn runs work in the background, and then frees its slot.
func (d *dispatcher) spawn(work func()) {
	d.work.Go(func() {
		defer func() { <-d.commands }()
		d.adapter.drops.Catch(work)
	})
}

// ackAndSpawn is for work whose delivery has no way to carry a refusal. Left
// unacknowledged, an event comes again, and a click shows that it failed.
func (d *dispatcher) ackAndSpawn(ack ackFunc, work func()) {
	switch d.reserve() {
	case "":
		ack(nil)
		d.spawn(work)
	case noCommandsNote:
		ack(nil)
	}
}

// runAndShow tells the caller of a panic too, in plain words that need no rendering.
func (d *dispatcher) runAndShow(ctx context.Context, call platform.Call, from origin) {
	note := d.adapter.drops.Catch(func() { d.adapter.show(ctx, call, from, d.run(ctx, call, from.trigger)) })
	if note != "" {
		d.adapter.answer(ctx, call, from.responseURL, []string{note})
	}
}

// run offers forms only with a trigger, which opening one needs.
func (d *dispatcher) run(ctx context.Context, call platform.Call, trigger string) platform.Response {
	call.ID = cmp.Or(call.ID, trigger, rand.Text())
	if trigger != "" {
		call.FormLimit = formLimit
	}
	return d.inbox.Commander.Command(ctx, call)
}
