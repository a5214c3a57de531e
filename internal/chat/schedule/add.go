package schedule

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
)

// Draft is a schedule that someone asks for.
type Draft struct {
	// Place is where the runs are posted, on the actor's platform. A thread stands for its channel.
	Place adapters.Place
	// InPlace is what a message written there would have.
	InPlace bool
	// Installation is that of the adapter which serves the place.
	Installation platform.Installation
	Rule         when.Rule
	Text         string
	// Request, if set, identifies the command or the form. A repeat then adds nothing.
	Request string
}

// Add stores a schedule whose author is the actor, who must be an admin in chat.
func (b Book) Add(ctx context.Context, actor library.Actor, draft Draft) (Schedule, error) {
	s := b.fromDraft(actor, draft)
	if err := b.checkDraft(actor, draft, s); err != nil {
		return Schedule{}, err
	}
	now, err := b.Now(ctx)
	if err != nil {
		return Schedule{}, err
	}
	s.Created = now.UTC()
	s.Settled = s.Created
	s.Next = s.After(now)
	err = store.Contend(ctx, func() error {
		id, earlier, err := b.chooseID(ctx, s.Origin)
		if err != nil {
			return err
		}
		if earlier != nil {
			s = *earlier
			return nil
		}
		s.ID = id
		if err := b.checkTimes(s); err != nil {
			return err
		}
		return b.write(ctx, nil, &s, 0)
	})
	if err != nil {
		return Schedule{}, err
	}
	return s, b.audit(ctx, actor, "add schedule", s, s.Created)
}

func (b Book) fromDraft(actor library.Actor, draft Draft) Schedule {
	s := Schedule{
		Home:     homeOf(actor, draft.Place),
		Platform: actor.Platform, Bot: draft.Installation.ID, BotWorkspace: draft.Installation.Workspace,
		Place:   adapters.Place{Workspace: draft.Place.Workspace, Channel: draft.Place.Channel, Direct: draft.Place.Direct},
		InPlace: draft.InPlace,
		Author:  adapters.Person{ID: strings.TrimPrefix(actor.Author.ID, actor.Platform+":"), Name: actor.Author.Name},
		Text:    strings.TrimSpace(strings.ToValidUTF8(draft.Text, "\uFFFD")), Rule: draft.Rule,
	}
	s.Origin = originOf(s, draft.Request)
	return s
}

func homeOf(actor library.Actor, place adapters.Place) string {
	if place.Workspace == "" {
		return actor.Team
	}
	return locate.Teams{}.Of(actor.Platform, place.Workspace)
}

func (b Book) checkDraft(actor library.Actor, draft Draft, s Schedule) error {
	switch {
	case actor.Platform == "":
		return refusal.New(refusal.Forbidden, "A schedule runs with the rights of a person in chat. Add it there, or sign in to the console from there.")
	case !actor.Administers(b.Team(s)):
		return refusal.New(refusal.Forbidden, "Only an admin can add a schedule.")
	case draft.Place.Private:
		return refusal.New(refusal.Invalid, "A schedule posts in the channel, where more people can read than in this thread. Add it there.")
	case s.Place.Channel == "" || !isHere(actor, s) && !readableBy(actor, s)[s.Channel()]:
		return refusal.New(refusal.Forbidden, "You can add a schedule only to a channel that both you and the bot can read.")
	case s.Text == "":
		return refusal.New(refusal.Invalid, "Say what I am to do at those times.")
	case len(s.Text) > MaxTextBytes:
		return refusal.New(refusal.TooLarge, "A schedule's text can have at most %d KiB. Put longer instructions in the channel's context.", MaxTextBytes>>10)
	}
	return nil
}

var errNoRun = refusal.New(refusal.Invalid, "That schedule has no run in the future.")

func (b Book) checkTimes(s Schedule) error {
	if s.Next.IsZero() {
		return errNoRun
	}
	if least := cmp.Or(b.MinGap, MinGap); s.Rule.Repeats() && s.Rule.ShortestGap() < least {
		return refusal.New(refusal.Limited, "A schedule's runs must be at least %.0f minutes apart.", least.Minutes())
	}
	return nil
}

// recount returns the change to a workspace's count, unless that takes it past its limit.
func (b Book) recount(ctx context.Context, home string, by int) (store.Change, error) {
	count, version, err := store.Get[int](ctx, b.Records, Table, countPrefix+home)
	if err == nil && by > 0 && count >= MaxPerWorkspace {
		err = refusal.New(refusal.Limited, "A workspace or server can have at most %d schedules. Remove one first.", MaxPerWorkspace)
	}
	// A count of 0 stays, since a record that is made again would repeat its versions.
	return store.Change{Name: countPrefix + home, Version: version, Value: []byte(strconv.Itoa(count + by))}, err
}

func (b Book) checkChannelRoom(ctx context.Context, s Schedule) error {
	others, err := b.Records.Scan(ctx, Table, store.Span{Prefix: s.channelPrefix(), Limit: MaxPerChannel})
	if err == nil && len(others) == MaxPerChannel {
		return refusal.New(refusal.Limited, "A channel can have at most %d schedules. Remove one first.", MaxPerChannel)
	}
	return err
}

// audit writes a line without the schedule's text. A repeat with the same time adds none.
func (b Book) audit(ctx context.Context, actor library.Actor, action string, s Schedule, at time.Time) error {
	event := library.Event{At: at.UTC(), Author: actor.Author, Action: action, Name: s.ID, Detail: s.Channel()}
	return b.Library.PutEvent(ctx, b.Team(s), s.ID+"-"+strings.Fields(action)[0], 0, event)
}
