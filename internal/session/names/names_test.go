package names_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/dryrun"
	"github.com/parley/parley/internal/store/local"
	"github.com/parley/parley/internal/test/expect"
	"github.com/parley/parley/internal/test/rig"
	"github.com/parley/parley/sessionstore/memory"
)

func meeting(workspace, channel, name string) names.Meeting {
	at := locate.Rules{}.Locate("slack", adapters.Place{Workspace: workspace, Channel: channel, Direct: name == ""}, true)
	return names.Meeting{At: at, Person: "U1", PersonName: "Ann", ChannelName: name}
}

type counted struct {
	store.Records
	reads, writes int
}

func (c *counted) Get(ctx context.Context, keys ...store.Key) ([]store.Record, error) {
	c.reads++
	return c.Records.Get(ctx, keys...)
}

func (c *counted) Write(ctx context.Context, table string, changes ...store.Change) error {
	c.writes++
	return c.Records.Write(ctx, table, changes...)
}

func TestANameIsWrittenOnlyWhenNewOrChanged(t *testing.T) {
	records := &counted{Records: local.New(memory.New()).Records()}
	directory, met := names.New(records), meeting("T1", "C1", "general")
	expect.NoError(t, directory.Meet(t.Context(), met))
	expect.NoError(t, directory.Meet(t.Context(), met))
	expect.NoError(t, names.New(records).Meet(t.Context(), met))
	rig.Equal(t, "reads and writes", [2]int{records.reads, records.writes}, [2]int{2, 1})
	met.PersonName = "Ann\x1b[2J\n\u202eLee"
	expect.NoError(t, directory.Meet(t.Context(), met))
	known, err := directory.Look(t.Context(), names.Wanted{People: []string{"slack:U1", "slack:U2"}, Channels: []string{met.At.Channel}})
	expect.NoError(t, err)
	rig.Equal(t, "the names", []string{known.Person("slack:U1"), known.Person("slack:U2"), known.Place(met.At.Channel)}, []string{"Ann[2J Lee", "U2", "#general"})
	rig.Equal(t, "reads and writes", [2]int{records.reads, records.writes}, [2]int{4, 2})
}

func TestADryRunWritesNoName(t *testing.T) {
	err := names.New(dryrun.Of(local.New(memory.New())).Records()).Meet(t.Context(), meeting("T1", "C1", "general"))
	rig.Equal(t, "refused", errors.Is(err, dryrun.ErrRefused), true)
}

func TestJoinedWorkspacesAreOneTeamWithAllTheirChannels(t *testing.T) {
	directory, joined := names.New(local.New(memory.New()).Records()), locate.Teams{"acme": {"T1", "T2"}}
	secret := meeting("T2", "C2", "Board")
	secret.ChannelPrivate = true
	for _, met := range []names.Meeting{meeting("T1", "C1", "art"), secret, meeting("T1", "D1", ""), meeting("T11", "C3", "elsewhere")} {
		expect.NoError(t, directory.Meet(t.Context(), met))
		expect.NoError(t, directory.MeetWorkspace(t.Context(), "slack:"+met.At.Place.Workspace, "Beta", ""))
	}
	teams, err := directory.Teams(t.Context(), joined)
	expect.NoError(t, err)
	rig.Equal(t, "the teams", teams, []names.Team{{ID: "slack:T1", Name: "acme"}, {ID: "slack:T11", Name: "Beta"}})
	channels, err := directory.Channels(t.Context(), joined, "slack:T1")
	expect.NoError(t, err)
	rig.Equal(t, "the channels", channels, []names.Channel{
		{Key: "slack:T1:D1", Private: true, Direct: true}, {Key: "slack:T1:C1", Name: "art"}, {Key: "slack:T2:C2", Name: "Board", Private: true},
	})
}

// naming is a platform that knows what its people and channels are called.
type naming struct {
	adapters.Adapter
	platform.Directory
}

func (naming) Person(context.Context, adapters.Place, string) (platform.Profile, error) {
	return platform.Profile{Name: "Ann"}, nil
}

func (naming) Channel(context.Context, adapters.Place) (platform.Channel, error) {
	return platform.Channel{Name: "general"}, nil
}

func TestTheBotMeetsAPersonAndForgetMeAndRetentionRemoveTheName(t *testing.T) {
	rig.Test(t, func(t *testing.T, r *rig.Rig) {
		r.Start(func(c *chat.Config) { c.Adapters[0] = naming{Adapter: c.Adapters[0]} })
		want := func(person string) {
			t.Helper()
			r.Settle()
			known, err := r.Bot.Engine.Names.All(t.Context())
			expect.NoError(t, err)
			channel := locate.Rules{}.Locate(rig.Platform, rig.Channel, true).Channel
			rig.Equal(t, "the names", []string{known.PersonName(rig.Platform + ":" + rig.Asker.ID), known.Place(channel)}, []string{person, "#general"})
		}
		expire := func(cutoff time.Time) {
			_, err := r.Bot.Engine.Manage.Expire(t.Context(), cutoff)
			expect.NoError(t, err)
		}
		r.Say(rig.Channel, "@bot hello")
		want("Ann")
		r.Say(rig.Channel, "@bot !forget-me confirm")
		want("")
		r.Say(rig.Channel, "@bot hello again")
		want("Ann")
		expire(time.Now().Add(-time.Hour))
		want("Ann")
		expire(time.Now().Add(time.Hour))
		want("")
	})
}
