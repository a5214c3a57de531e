package discord

import (
	"context"
	"encoding/json"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/internal/backlog"
	"github.com/parley/parley/adapters/internal/cache"
	"github.com/parley/parley/internal/health/panics"
	"github.com/parley/parley/internal/platform"
)

const (
	// maxEventAge is how long an event is tried again, so that one which can never
	// be stored does not block its channel for good.
	maxEventAge       = time.Hour
	tryTimeout        = 15 * time.Second
	longestStoreRetry = 5 * time.Second
	maxBufferedBytes  = 64 << 20
)

// intake carries events to the inbox. Discord delivers an event only once, so it
// is held here until it is stored.
type intake struct {
	adapter *adapter
	inbox   *platform.Inbox

	ctx     context.Context // outlasts Run's, until the backlog has drained
	abandon context.CancelFunc
	backlog *backlog.Backlog
	gaps    platform.Gaps
	// versions has those of recent messages, to tell an edit from an unfurl or a pin.
	versions *lru.Cache[string, version]
}

// version changes whenever a message's text does, or it loses a file.
type version struct {
	edited int64
	files  int
}

func versionOf(posted wireMessage) version {
	return version{edited: posted.editedAt().UnixMicro(), files: len(posted.Attachments)}
}

func newIntake(ctx context.Context, a *adapter, inbox *platform.Inbox) *intake {
	in := &intake{adapter: a, inbox: inbox, backlog: backlog.New(backlog.Limits{Jobs: a.timing.buffered, Bytes: maxBufferedBytes})}
	in.ctx, in.abandon = context.WithCancel(context.WithoutCancel(ctx))
	in.versions = cache.NewLRU[version](maxCached)
	return in
}

// close must follow the last add.
func (in *intake) close() {
	defer in.abandon()
	defer time.AfterFunc(in.adapter.timing.drain, in.abandon).Stop()
	in.backlog.Wait()
}

// add queues an event behind the others of its channel. It is false if there is no room.
func (in *intake) add(event string, about subject, data json.RawMessage) bool {
	if event == "CHANNEL_DELETE" || event == "THREAD_DELETE" || event == "THREAD_UPDATE" {
		about.ChannelID = about.ID // so that it follows that channel's messages
	}
	work := in.workFor(event, about, data)
	if work == nil {
		return true
	}
	deadline := time.Now().Add(maxEventAge)
	store := func() {
		in.persist(about.ChannelID, deadline, func() error { return in.try(work) })
	}
	return in.backlog.Add(about.ChannelID, len(data), func() { in.adapter.drops.Catch(store) })
}

// workFor returns nil for an event that is not for the inbox.
func (in *intake) workFor(event string, about subject, data json.RawMessage) func(context.Context) error {
	switch event {
	case "MESSAGE_CREATE", "MESSAGE_UPDATE":
		var posted wireMessage
		if err := json.Unmarshal(data, &posted); err != nil {
			in.adapter.drops.Undecodable(event, len(data), err)
			in.gaps.Note()
			return nil
		}
		if event == "MESSAGE_UPDATE" && isPartial(data) {
			return in.workForPartial(posted)
		}
		return in.workForMessage(event, posted)
	case "MESSAGE_DELETE", "MESSAGE_DELETE_BULK":
		if about.ID != "" {
			about.IDs = []string{about.ID}
		}
		return func(ctx context.Context) error { return in.deleted(ctx, &about) }
	case "THREAD_UPDATE":
		return in.workForThread(data)
	case "CHANNEL_DELETE", "THREAD_DELETE":
		if place, ok := deletedPlace(event, about); ok {
			return func(ctx context.Context) error { return in.inbox.PlaceDeleted(ctx, place) }
		}
	}
	return nil
}

// workForMessage returns nil for a message that is not for the inbox.
func (in *intake) workForMessage(event string, posted wireMessage) func(context.Context) error {
	switch {
	case posted.written() && (posted.byBot() || posted.mayBeNotice()):
		return func(ctx context.Context) error { return in.overhear(ctx, posted, event == "MESSAGE_UPDATE") }
	case !posted.byPerson():
		return nil
	case event == "MESSAGE_CREATE":
		return func(ctx context.Context) error { return in.pass(ctx, posted, in.inbox.Receive) }
	}
	return func(ctx context.Context) error { return in.edited(ctx, posted) }
}

// deletedPlace goes by the event alone, since the place can no longer be looked up. It is
// false for a direct conversation, which is only ever closed.
func deletedPlace(event string, about subject) (adapters.Place, bool) {
	place := adapters.Place{Workspace: about.GuildID, Channel: about.ID}
	if event == "THREAD_DELETE" {
		place.Channel = about.ParentID
		place.Thread = about.ID
	}
	return place, about.GuildID != "" && about.ID != "" && place.Channel != ""
}

func (in *intake) pass(ctx context.Context, posted wireMessage, to func(context.Context, adapters.Message) error) error {
	message, err := in.adapter.incoming(ctx, posted)
	if err == nil {
		err = to(ctx, message)
	}
	if err == nil {
		in.versions.Add(posted.ID, versionOf(posted))
	}
	return err
}

func (in *intake) edited(ctx context.Context, posted wireMessage) error {
	before, known := in.versions.Get(posted.ID)
	if known && before == versionOf(posted) || !known && posted.editedAt().IsZero() {
		return in.passPreview(ctx, posted)
	}
	return in.pass(ctx, posted, in.inbox.Edited)
}

// deleted takes each ID off about once it is stored, so that another try goes on from there.
func (in *intake) deleted(ctx context.Context, about *subject) error {
	place, err := in.adapter.known.placeOf(ctx, about.GuildID, about.ChannelID)
	for err == nil && len(about.IDs) > 0 {
		if err = in.inbox.Deleted(ctx, place, about.IDs[0]); err == nil {
			about.IDs = about.IDs[1:]
		}
	}
	return err
}

func (in *intake) try(work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(in.ctx, tryTimeout)
	defer cancel()
	return work(ctx)
}

// persist tries at least once, and again until the deadline unless Discord refuses
// or the try panics.
func (in *intake) persist(channel string, deadline time.Time, try func() error) {
	retry := in.adapter.newBackoff(longestStoreRetry)
	for err := try(); err != nil; err = try() {
		if isFinal(err) || panics.Caught(err) || time.Now().After(deadline) || !retry.After(in.ctx, "cannot take in a Discord event yet", err) {
			in.adapter.log.Error("gave up on a Discord event", "channel", channel, "error", err)
			in.gaps.Note()
			return
		}
	}
}
