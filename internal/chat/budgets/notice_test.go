package budgets_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/test/rig"
	"github.com/parley/parley/internal/usage"
)

const team = rig.Platform + ":W"

// office is a rig whose workspaces each have an owner. W has the group "leads" too.
type office struct {
	*rig.Rig
	t      *testing.T
	admins []string
	// bobIsOut fails each try at opening a conversation with bob.
	bobIsOut atomic.Bool
}

func inOffice(t *testing.T, limits usage.Limits, test func(*testing.T, *office)) {
	t.Helper()
	rig.Test(t, func(t *testing.T, r *rig.Rig) {
		r.Limits = limits
		test(t, &office{Rig: r, t: t})
	})
}

func (o *office) start() *rig.Instance {
	return o.Start(func(config *chat.Config) {
		config.Access.Admins = o.admins
		config.Adapters[0] = staffed{config.Adapters[0], o}
	})
}

func (o *office) spend(team, user string, used usage.Amount) {
	o.Bot.Engine.Usage.Record(usage.Account{Team: team, User: rig.Platform + ":" + user}, used)
}

// heard lets some looks pass, and returns the notices that a person has been sent. The rig's
// messages are so small that a long notice takes two.
func (o *office) heard(workspace, person string) []string {
	time.Sleep(3 * time.Minute)
	o.Settle()
	texts := o.Chat.Texts(adapters.Place{Workspace: workspace, Channel: "dm-" + person, Direct: true})
	return strings.Split(strings.Join(texts, ""), "**Budgets in ")[1:]
}

func (o *office) wantHeard(workspace, person string, count int, wordsOfLast ...string) {
	o.t.Helper()
	heard := o.heard(workspace, person)
	if len(heard) != count {
		o.t.Fatalf("%s has %d notices, want %d: %q", person, len(heard), count, heard)
	}
	for _, words := range wordsOfLast {
		if last := strings.ReplaceAll(heard[count-1], `\`, ""); !strings.Contains(last, words) {
			o.t.Errorf("%q is missing from %q", words, last)
		}
	}
}

type staffed struct {
	adapters.Adapter
	office *office
}

func (s staffed) OpenDirect(_ context.Context, from adapters.Place, person string) (adapters.Place, error) {
	if person == "bob" && s.office.bobIsOut.Load() {
		return adapters.Place{}, errors.New("the platform is down")
	}
	return adapters.Place{Workspace: from.Workspace, Channel: "dm-" + person, Direct: true}, nil
}

func (staffed) PeopleOf(_ context.Context, workspace, id string, _ []string) ([]string, error) {
	return map[string][]string{"W/ann": {"ann"}, "W/leads": {"ann", "bob", "gone"}}[workspace+"/"+id], nil
}

func (staffed) OwnAdmins(context.Context, string) ([]string, error) { return []string{"owner"}, nil }

func (staffed) Person(_ context.Context, _ adapters.Place, id string) (platform.Profile, error) {
	return platform.Profile{Admin: id == "owner", Gone: id == "gone"}, nil
}

func (staffed) Channel(context.Context, adapters.Place) (platform.Channel, error) {
	return platform.Channel{}, nil
}

func (s staffed) InGroup(ctx context.Context, place adapters.Place, person, group string) (bool, error) {
	members, err := s.PeopleOf(ctx, place.Workspace, group, nil)
	return slices.Contains(members, person), err
}

func dollars(n usage.Money) usage.Amount {
	return usage.Amount{Input: 1, Priced: 1, Cost: n * usage.Unit}
}

var hundredAMonth = usage.Limits{Team: usage.Limit{CostPerMonth: 100 * usage.Unit}}

func TestAdminsHearOnceAPeriodWhateverTheInstancesAndCrashes(t *testing.T) {
	inOffice(t, hundredAMonth, func(_ *testing.T, o *office) {
		o.admins = []string{"ann", "leads"}
		first, second := o.start(), o.start()
		o.spend(team, "asker", dollars(79))
		o.wantHeard("W", "ann", 0)

		o.bobIsOut.Store(true)
		o.Chat.FailNext(rig.ErrLostResponse)
		o.spend(team, "asker", dollars(1))
		o.wantHeard("W", "ann", 1, "The whole team: $80.00 of $100.00 used this month. It renews on 1 February")
		first.Kill()
		second.Kill()
		o.bobIsOut.Store(false)
		last := o.start()
		o.spend(team, "asker", dollars(30))
		for person, count := range map[string]int{"ann": 1, "bob": 1, "gone": 0, "owner": 0} {
			o.wantHeard("W", person, count)
		}

		last.Stop()
		time.Sleep(30 * 24 * time.Hour) // the queue has forgotten the notice by now
		last = o.start()
		o.wantHeard("W", "ann", 1)
		last.Stop()
		time.Sleep(24 * time.Hour)
		o.start()
		o.spend(team, "asker", dollars(90))
		o.wantHeard("W", "ann", 2, "$90.00 of", "1 March")
	})
}

func TestATeamWithNoAdminInTheSettingsHasItsOwnTold(t *testing.T) {
	inOffice(t, hundredAMonth, func(_ *testing.T, o *office) {
		o.admins = []string{"ann"}
		o.start()
		o.spend(rig.Platform+":X", "asker", dollars(85))
		o.wantHeard("X", "owner", 1, "$85.00")
		posts, _ := o.Chat.Counts()
		rig.Equal(t, "the posts", posts, 1)
	})
}

func TestHundredsOfPersonalBudgetsMakeAFewNotices(t *testing.T) {
	inOffice(t, usage.Limits{User: usage.Limit{TokensPerDay: 100}, Team: hundredAMonth.Team}, func(_ *testing.T, o *office) {
		o.start()
		for i := range 500 {
			o.spend(team, "user"+strconv.Itoa(i), usage.Amount{Input: 90})
			if i%50 == 0 {
				time.Sleep(time.Minute)
			}
		}
		o.wantHeard("W", "owner", 1, "user0: 90 of 100 tokens used today")
		time.Sleep(4 * time.Hour)
		o.wantHeard("W", "owner", 2, "And 487 more")
		o.spend(team, "late", dollars(80))
		o.wantHeard("W", "owner", 3, "The whole team")
	})
}

func TestANoticeDoesNotNameAPrivateChannel(t *testing.T) {
	inOffice(t, usage.Limits{Channel: usage.Limit{TokensPerDay: 100}}, func(t *testing.T, o *office) {
		turns := o.start().Engine
		for name, private := range map[string]bool{"general": false, "layoffs": true} {
			at := locate.Rules{}.Locate(rig.Platform, adapters.Place{Workspace: "W", Channel: name}, false)
			o.Check(turns.Names.Meet(t.Context(), names.Meeting{At: at, Person: "asker", ChannelName: name, ChannelPrivate: private}))
			turns.Usage.Record(usage.Account{Team: team, Channel: at.Channel, User: "test:asker"}, usage.Amount{Input: 80})
		}
		o.wantHeard("W", "owner", 1, "#general: 80 of", "A private place: 80 of")
	})
}
