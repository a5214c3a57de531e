package worker

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/parley/parley/internal/chat/command"
	"github.com/parley/parley/internal/chat/entry"
	"github.com/parley/parley/internal/chat/history"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/heard"
	"github.com/parley/parley/internal/store/queue"
)

// addThread gives the request what the job has learnt of the platform's thread. It cuts
// nothing: the engine fits the prompt.
func (b *requestBuilder) addThread(ctx context.Context, thread *threadRead) error {
	if err := b.addAbove(ctx); err != nil {
		return err
	}
	request := &b.request
	switch {
	case !thread.failed:
	case thread.use == useNothing:
		request.OmitThisTurn("unchecked:"+request.Turn, "I could not check for messages that were edited or deleted while I was away.")
	case thread.use == useUnseen && b.view.ThreadHead.Seen != "":
		request.OmitThisTurn("thread-unread:"+request.Turn, "I could not read this thread just now, so I may have missed messages or changes to them.")
	default:
		request.OmitThisTurn("thread-unread:"+request.Turn, "I could not read the earlier messages of this thread.")
	}
	if thread.listing.Cut || thread.log.Cut {
		request.Omit("thread-cut:"+request.Turn, "This thread is longer than I can fetch, so I have not read all of its messages.")
	}
	switch thread.use {
	case useWhole:
		return b.addSubject(ctx, thread.listing.Messages)
	case useUnseen:
		return b.addTalk(ctx, thread)
	default:
		return nil
	}
}

// addSubject adds the whole thread, for a pattern that applies to it.
func (b *requestBuilder) addSubject(ctx context.Context, thread []platform.Said) error {
	kept, err := b.withoutForgotten(ctx, thread)
	whole := session.Turn{Messages: b.heard(ctx, kept)}
	b.request.Subject = whole.Transcript()
	for _, m := range whole.Messages {
		b.request.Task.Sources = append(b.request.Task.Sources, m.Source())
	}
	return err
}

// addTalk adds what was said before the question and is not in the session.
func (b *requestBuilder) addTalk(ctx context.Context, thread *threadRead) error {
	thread.dealtWith = map[string]bool{}
	unseen, err := b.takeUnseen(ctx, thread.log, thread.dealtWith)
	if err == nil {
		unseen, err = b.withoutForgotten(ctx, unseen)
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(thread.log.Messages, func(m heard.Message) bool { return m.State == heard.Forgotten && thread.dealtWith[m.ID] }) {
		b.omitForgotten()
	}
	b.request.Input = interleave(b.heard(ctx, unseen), b.request.Input)
	if !thread.failed {
		b.request.Seen = b.batch[len(b.batch)-1].Message.ID
	}
	return nil
}

// takeUnseen goes through the log's messages from before the question that are not dealt
// with yet, and marks them. It returns those that the session lacks. One that waits for a
// turn of its own is left for that.
func (b *requestBuilder) takeUnseen(ctx context.Context, log heard.Log, dealtWith map[string]bool) (unseen []platform.Said, err error) {
	asked := b.batch[len(b.batch)-1].Message.Sent
	for _, m := range log.Messages {
		id := b.idOf(m.ID)
		isAsked := slices.ContainsFunc(b.batch, func(e entry.Entry) bool { return e.ID == id })
		waits := !isAsked && slices.ContainsFunc(b.waiting, func(e queue.Entry) bool { return e.ID == id })
		if m.State == heard.Closed || dealtWith[m.ID] || m.Sent.After(asked) || waits {
			continue
		}
		dealtWith[m.ID] = true
		isAbove := b.request.Above != nil && m.ID == b.request.At.Place.Thread
		if m.State == heard.Waiting && !isAsked && !isAbove && !m.Sent.Before(b.view.ThreadHead.Reset) {
			unseen = append(unseen, platform.Said{Message: m.Message, Bot: m.Bot, Own: m.Own})
		}
	}
	if len(unseen) == 0 {
		return nil, nil
	}
	stored, err := b.storedSince(ctx, unseen[0].Sent)
	return slices.DeleteFunc(unseen, func(said platform.Said) bool { return stored[b.idOf(said.ID)] }), err
}

// storedSince has the identities of the thread's stored messages, from a time on at least.
func (b *requestBuilder) storedSince(ctx context.Context, since time.Time) (map[string]bool, error) {
	stored := messageIDs(b.view.Tail)
	if len(b.view.Tail) == b.view.Length || len(b.view.Tail) > 0 && b.view.Tail[0].At.Before(since) {
		return stored, nil
	}
	for turn, err := range b.engine.Sessions.Turns(ctx, b.view.Address, 0) {
		if err != nil {
			return nil, err
		}
		maps.Copy(stored, messageIDs([]session.Turn{turn}))
	}
	return stored, nil
}

// messageIDs leaves out what was heard with a failed turn, since that is heard again.
func messageIDs(turns []session.Turn) map[string]bool {
	ids := map[string]bool{}
	for _, turn := range turns {
		for _, m := range turn.Input() {
			if !m.Heard || turn.Outcome == session.Answered {
				ids[m.ID] = true
			}
		}
	}
	return ids
}

func hasHeard(turns []session.Turn) bool {
	return slices.ContainsFunc(turns, func(turn session.Turn) bool {
		return slices.ContainsFunc(turn.Messages, func(m session.Message) bool { return m.Heard })
	})
}

func (b *requestBuilder) withoutForgotten(ctx context.Context, thread []platform.Said) ([]platform.Said, error) {
	kept, err := history.WithoutForgotten(ctx, b.engine, b.request.At, b.view, b.request.Asker, thread)
	if err == nil && len(kept) < len(thread) {
		b.omitForgotten()
	}
	return kept, err
}

func (b *requestBuilder) omitForgotten() {
	key := "thread-forgotten:" + b.request.Turn
	if !slices.ContainsFunc(b.request.Omitted, func(o session.Omission) bool { return o.Key == key }) {
		b.request.Omit(key, "I left out earlier messages that have been forgotten.")
	}
}

// isRemark is false for a command, and for a message with nothing in it.
func isRemark(said platform.Said) bool {
	line, isCommand := command.Line(said.Text)
	return !entry.IsBlank(said.Message) && (!isCommand || said.Bot || !command.Peek(line).Known)
}

// heard returns a thread's remarks as a session keeps them.
func (b *requestBuilder) heard(ctx context.Context, thread []platform.Said) (messages []session.Message) {
	for _, said := range thread {
		if !isRemark(said) {
			continue
		}
		said.Quoted = nil
		if said.Bot && said.Author.Name == "" {
			said.Author.Name = "a bot"
		}
		message := b.toStored(ctx, b.request.At.Place, said.Message)
		for _, file := range said.Files {
			message.Files = append(message.Files, session.File{ID: file.ID, Name: file.Name})
		}
		b.heardFiles[message.ID] = said.Files
		message.Heard = true
		message.FromBot = said.Own
		message.FromApp = said.Bot && !said.Own
		messages = append(messages, message)
	}
	return messages
}

// interleave puts what was heard among the batch's questions, in the platform's order.
func interleave(remarks, asked []session.Message) []session.Message {
	all := append(remarks, asked...)
	slices.SortStableFunc(all[:len(all)-1], func(a, b session.Message) int { return a.Sent.Compare(b.Sent) })
	return all
}
