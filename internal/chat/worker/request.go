package worker

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/gate"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store/queue"
)

// requestBuilder gathers what the model is to read in one turn: the batch's messages
// here, the platform's thread in thread.go, and attachments in files.go.
type requestBuilder struct {
	adapter *platform.Adapter
	gate    *gate.Gate
	engine  *engine.Engine
	log     *slog.Logger
	view    session.View
	batch   []entry.Entry
	waiting []queue.Entry

	request engine.Request
	// heardFiles has the files of each message that the turn has heard, by the message's
	// identity, for addFiles to fetch.
	heardFiles map[string][]adapters.File
}

// question is what a command asked for, and zero for plain messages.
func (j *job) question() command.Question {
	switch {
	case j.anchor.Kind == entry.KindQuestion:
		return *j.anchor.Question
	case j.progress.Result != nil && j.progress.Result.Question != nil:
		return *j.progress.Result.Question
	}
	return command.Question{}
}

// dropForgotten takes out of the batch the messages whose authors asked to be forgotten
// while they waited, and reports whether the question itself is one of those.
// The rest stay in the queue, to be withdrawn in their turn.
func (j *job) dropForgotten(ctx context.Context) (withdrawn bool, err error) {
	taskSources := j.question().Task.Sources
	sources := slices.Clone(taskSources)
	for i, e := range j.batch {
		// A message with no time would count as older than any wish to be forgotten.
		if e.Message.Sent.IsZero() {
			j.batch[i].Message.Sent = time.Now().Add(-e.Age)
		}
		sources = append(sources, history.Source(j.at, j.batch[i].Message))
	}
	forgotten, err := j.worker.Engine.Forgotten.Look(ctx, j.at, sources)
	if err != nil {
		return false, err
	}
	covered := func(e entry.Entry) bool { return forgotten.Covers(history.Source(j.at, e.Message)) }
	anchorCovered := slices.ContainsFunc(j.batch, func(e entry.Entry) bool { return e.ID == j.anchor.ID && covered(e) })
	if anchorCovered || slices.ContainsFunc(taskSources, forgotten.Covers) {
		return true, nil
	}
	j.batch = slices.DeleteFunc(j.batch, covered)
	return false, nil
}

// newRequestBuilder starts a request with one input for each entry that it leaves in the batch.
func (j *job) newRequestBuilder(ctx context.Context, view *session.View) (*requestBuilder, error) {
	w, question := j.worker, j.question()
	asker := j.anchor.Message.Author.ID
	chat := engine.Chat{Entry: j.anchor.ID, Asker: asker, AskerIs: w.Gate.Is(j.at, asker)}
	if run := j.anchor.Run; run != nil {
		chat.Zone = when.Rule{Zone: run.Zone}.Location()
	}
	if err := j.deferOtherAskers(ctx, *view, chat); err != nil {
		return nil, err
	}
	b := &requestBuilder{
		adapter: w.Queue.Adapter, gate: w.Gate, engine: w.Engine, log: j.log, view: *view, batch: j.batch, waiting: j.held.Claimed.Entries,
		heardFiles: map[string][]adapters.File{},
		request: engine.Request{
			At: j.at, Turn: j.reply.Ref, Task: question.Task, Retry: question.Retry,
			Chat: chat,
		},
	}
	if err := b.dropForgottenQuotes(ctx); err != nil || question.Retry {
		return b, err
	}
	for _, e := range b.batch {
		if e.Kind != entry.KindMessage {
			e.Message.Text = question.Words()
		}
		b.request.Input = append(b.request.Input, b.toStored(ctx, e.Message.Place, e.Message))
	}
	return b, nil
}

// deferOtherAskers leaves in the queue, for a turn of their own, the messages of those who cannot
// share the asker's: anyone who is not admitted and, where an audience has a say, everyone else.
func (j *job) deferOtherAskers(ctx context.Context, view session.View, chat engine.Chat) error {
	isByAnother := func(e entry.Entry) bool { return e.Message.Author.ID != chat.Asker }
	if !slices.ContainsFunc(j.batch, isByAnother) {
		return nil
	}
	setup, err := j.worker.Engine.Setup(ctx, &view, &engine.Request{At: j.at, Chat: chat})
	if err != nil {
		return err
	}
	j.batch = slices.DeleteFunc(j.batch, func(e entry.Entry) bool {
		if !isByAnother(e) {
			return false
		}
		_, _, err := j.worker.Gate.Admit(ctx, j.at, e.Message.Author.ID)
		return err != nil || setup.Context.DependsOnAsker()
	})
	return nil
}

// dropForgottenQuotes keeps a question from bringing back a forgotten message that it replies to.
func (b *requestBuilder) dropForgottenQuotes(ctx context.Context) error {
	for i, e := range b.batch {
		if e.Message.Quoted == nil {
			continue
		}
		quoted := platform.Said{Message: *e.Message.Quoted, Own: e.Message.QuotesBot}
		kept, err := history.WithoutForgotten(ctx, b.engine, b.request.At, b.view, e.Message.Author.ID, []platform.Said{quoted})
		if err != nil {
			return err
		}
		if len(kept) == 0 {
			b.batch[i].Message.Quoted = nil
			b.request.Omit("quote-forgotten:"+b.request.Turn, "The message that you replied to has been forgotten, so I did not read it.")
		}
	}
	return nil
}

// toStored returns a platform's message as a session keeps it.
func (b *requestBuilder) toStored(ctx context.Context, place adapters.Place, message adapters.Message) session.Message {
	b.omitUnseen(message)
	stored := session.Message{
		Role: session.User, ID: b.idOf(message.ID), Sent: message.Sent, Edited: message.Edited,
		Text: history.Resolve(ctx, b.adapter, place, message.Text), Author: b.gate.Named(ctx, place, message.Author),
	}
	if message.Quoted != nil {
		quoted := b.toStored(ctx, place, *message.Quoted)
		quoted.FromBot = message.QuotesBot
		quoted.FromApp = message.QuotesApp
		stored.Quoted = &quoted
	}
	return stored
}

// idOf turns the platform's ID of a message in the turn's channel into its identity.
func (b *requestBuilder) idOf(id string) string {
	return locate.MessageID(b.request.At.Platform, b.request.At.Place, id)
}
