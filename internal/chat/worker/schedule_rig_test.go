package worker_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/local"
	"github.com/parley/parley/internal/test/rig"
)

const (
	day       = 24 * time.Hour
	rigTeam   = rig.Platform + ":W"
	reportNow = "Re asker: report"
)

var authorsDirect = adapters.Place{Workspace: "W", Channel: "direct-asker", Direct: true}

// planner is a rig whose asker is an admin with schedules. Its clock starts at midnight in UTC.
type planner struct {
	*rig.Rig
	t       *testing.T
	records *watchedRecords
	book    schedule.Book

	mu      sync.Mutex
	profile platform.Profile
	hidden  bool  // the channel cannot be read
	outage  error // what lookups fail with
}

func withPlanner(t *testing.T, test func(*testing.T, *planner)) {
	t.Helper()
	rig.Test(t, func(t *testing.T, r *rig.Rig) { test(t, newPlanner(t, r)) })
}

func newPlanner(t *testing.T, r *rig.Rig) *planner {
	p := &planner{Rig: r, t: t, profile: platform.Profile{Name: "asker", Admin: true}}
	p.use(r.Backend)
	return p
}

func (p *planner) use(backend store.Backend) {
	p.records = &watchedRecords{Records: backend.Records()}
	p.Backend = watchedBackend{backend, p.records}
	items, err := library.New(p.records, nil)
	p.Check(err)
	p.book = schedule.Book{Records: p.records, Library: items}
}

func (p *planner) start(changes ...func(*chat.Config)) *rig.Instance {
	return p.Start(append(changes, func(c *chat.Config) {
		c.Adapters[0] = plannedChat{Chat: p.Chat, running: c.Adapters[0], planner: p}
	})...)
}

func (p *planner) change(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func adminAt(place adapters.Place) library.Actor {
	author := library.Author{ID: rig.Platform + ":" + rig.Asker.ID, Name: rig.Asker.Name}
	return library.Actor{Author: author, Role: library.Admin, Team: rigTeam, Platform: rig.Platform, Place: place}
}

func (p *planner) add(typed string) schedule.Schedule { return p.addAt(rig.Channel, typed) }

func (p *planner) addAt(place adapters.Place, typed string) schedule.Schedule {
	p.t.Helper()
	rule, err := when.Parse(typed, time.Now(), "UTC")
	p.Check(err)
	s, err := p.book.Add(p.t.Context(), adminAt(place), schedule.Draft{Place: place, Rule: rule, Text: "report"})
	p.Check(err)
	return s
}

func (p *planner) stored(s schedule.Schedule) *schedule.Schedule {
	p.t.Helper()
	now, err := p.book.Get(p.t.Context(), s.Name())
	p.Check(err)
	return now
}

// pass lets some time go by, and a few seconds more.
func (*planner) pass(d time.Duration) {
	time.Sleep(d + 5*time.Second)
	synctest.Wait()
}

// wantRuns checks that the channel shows just one answered run for each key.
func (p *planner) wantRuns(keys ...string) {
	p.t.Helper()
	var got []string
	for _, post := range p.Chat.Texts(rig.Channel) {
		heading, answered := strings.CutSuffix(post, "`\n\n"+reportNow)
		if answered {
			post = heading[strings.LastIndex(heading, " ")+1:]
		}
		got = append(got, post)
	}
	rig.Equal(p.t, "the runs", got, keys)
	rig.Equal(p.t, "the model's calls", p.Model.Calls(), len(keys))
}

// wantOne checks that a place has one post, with some words.
func (p *planner) wantOne(place adapters.Place, words ...string) {
	p.t.Helper()
	posts := p.Chat.Texts(place)
	lacks := func(word string) bool { return !strings.Contains(strings.ReplaceAll(posts[0], `\`, ""), word) }
	if len(posts) != 1 || slices.ContainsFunc(words, lacks) {
		p.t.Errorf("want one post with %q in %s, got %q", words, place.Channel, posts)
	}
}

// backUp returns what restores today's schedules into an empty store.
func (p *planner) backUp() (restore func()) {
	ctx := p.t.Context()
	saved, err := p.records.Scan(ctx, schedule.Table, store.Span{Limit: 100})
	p.Check(err)
	return func() {
		p.use(local.New(nil))
		for _, record := range saved {
			p.Check(p.records.Write(ctx, schedule.Table, store.Change{Name: record.Name, Value: record.Value}))
		}
		p.Check(schedule.AfterRestore(ctx, p.records))
	}
}

type watchedBackend struct {
	store.Backend
	records store.Records
}

func (b watchedBackend) Records() store.Records { return b.records }

// watchedRecords has a clock of its own, and counts and fails what is done with schedules.
type watchedRecords struct {
	store.Records
	ahead       atomic.Int64 // a time.Duration
	failsWrites atomic.Bool
	scans, read atomic.Int64
}

func (r *watchedRecords) Now(context.Context) (time.Time, error) {
	return time.Now().Add(time.Duration(r.ahead.Load())), nil
}

func (r *watchedRecords) Write(ctx context.Context, table string, changes ...store.Change) error {
	if table == schedule.Table && r.failsWrites.Load() {
		return errors.New("the store is away")
	}
	return r.Records.Write(ctx, table, changes...)
}

func (r *watchedRecords) Scan(ctx context.Context, table string, span store.Span) ([]store.Record, error) {
	page, err := r.Records.Scan(ctx, table, span)
	if table == schedule.Table {
		r.scans.Add(1)
		r.read.Add(int64(len(page)))
	}
	return page, err
}

// plannedChat is the rig's platform, with people and a listing of the bot's own posts.
type plannedChat struct {
	*rig.Chat
	platform.Browser
	running adapters.Adapter
	planner *planner
}

func (c plannedChat) Run(ctx context.Context, inbox adapters.Inbox) error {
	return c.running.Run(ctx, inbox)
}

func (c plannedChat) Person(context.Context, adapters.Place, string) (profile platform.Profile, err error) {
	c.planner.change(func() { profile, err = c.planner.profile, c.planner.outage })
	return profile, err
}

func (c plannedChat) Readership(context.Context, adapters.Place, string) (readers platform.Readership, err error) {
	c.planner.change(func() { readers.Person = !c.planner.hidden })
	return readers, nil
}

func (plannedChat) Channel(context.Context, adapters.Place) (platform.Channel, error) {
	return platform.Channel{}, nil
}

func (plannedChat) InGroup(context.Context, adapters.Place, string, string) (bool, error) {
	return false, nil
}

func (plannedChat) IDAt(at time.Time) string { return at.UTC().Format(time.RFC3339) }

func (plannedChat) OpenDirect(context.Context, adapters.Place, string) (adapters.Place, error) {
	return authorsDirect, nil
}

func (c plannedChat) History(_ context.Context, place adapters.Place, span platform.Span, _ ...string) (listing platform.Listing, err error) {
	for _, shown := range c.All() {
		if at := c.IDAt(shown.Posted); at < span.After || span.Before != "" && at > span.Before {
			continue
		}
		if shown.Place == place || shown.ID == place.Thread {
			listing.Messages = append(listing.Messages, platform.Said{Message: adapters.Message{ID: shown.ID, Text: shown.Text}, Own: true, Bot: true})
		}
	}
	return listing, nil
}
