package reading

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/adapters/slack"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/test/expect"
	fake "github.com/parley/parley/internal/test/fakes/slack"
)

func onSlack(t *testing.T) (*bench, *fake.Server) {
	s := fake.New(t)
	adapter, err := slack.New(slack.Config{BotToken: fake.BotToken, SigningSecret: fake.SigningSecret, APIURL: s.APIURL()})
	expect.NoError(t, err)
	return newBench(t, adapter, adapters.Place{Workspace: fake.TeamID, Channel: fake.General}, fake.Member), s
}

func TestASpanIsInTheAskersZoneAndHasNewRepliesToOldThreads(t *testing.T) {
	b, s := onSlack(t)
	s.AddUser(fake.User{ID: fake.Member, Name: "member", Zone: "Asia/Tokyo"})
	at := func(hourInUTC int) string {
		return fmt.Sprint(time.Date(2025, 3, 13, hourInUTC, 0, 0, 0, time.UTC).Unix(), ".000000")
	}
	old := s.Compose(fake.Post{TS: at(1), Text: "which day?"})
	s.Compose(fake.Post{TS: at(2), Thread: old.TS, Text: "stale reply"})
	s.Compose(fake.Post{TS: at(14), Text: "stale post"})
	s.Compose(fake.Post{TS: at(15), Text: "morning @admin\nsecond line"})
	reply := s.Compose(fake.Post{TS: at(16), Thread: old.TS, User: fake.Admin, Text: "Friday"})
	s.Compose(fake.Post{Text: "stale by being later"})

	b.lacks(b.reads(arguments{Since: "2025-03-14", Until: "2025-03-14"}, "#general", "Asia/Tokyo", "> which day?",
		"    Fri 2025-03-14 01:00 admin https://home.slack.com/archives/C0GENERAL/p", "    > Friday", "00:00 member", "> morning @admin\n> second line"), "stale")
	b.reads(arguments{Link: "<" + s.Permalink(fake.General, reply.TS) + ">"}, "which day?", "stale reply", "admin (the linked message)", "Friday")
}

func TestPagingGivesEveryMessageOnce(t *testing.T) {
	b, s := onSlack(t)
	root := s.Compose(fake.Post{Text: "root"})
	var want []string
	for i := range 2*maxMessages + 50 {
		post := fake.Post{Text: fmt.Sprintf("n%03d", i)}
		if i%3 == 0 {
			post.Thread = root.TS
		}
		s.Compose(post)
		want = append(want, post.Text)
	}
	var got []string
	for given := (arguments{}); ; {
		result := b.reads(given, "root")
		got = append(got, regexp.MustCompile(`n\d{3}`).FindAllString(result.Text, -1)...)
		next := regexp.MustCompile(`before set to "(.*)"`).FindStringSubmatch(result.Text)
		if (next != nil) != (len(result.Cut) > 0) {
			t.Errorf("it reports %q as cut, and goes on at %q", result.Cut, next)
		}
		if next == nil {
			break
		}
		given.Before = next[1]
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSlacksPrivateTextStaysWithItsReaders(t *testing.T) {
	b, s := onSlack(t)
	ours := s.AddChannel(fake.Channel{Name: "ours", Private: true, People: []string{fake.Member}})
	theirs := s.AddChannel(fake.Channel{Name: "theirs", Private: true, People: []string{fake.Admin}})
	left := s.AddChannel(fake.Channel{Name: "left", Left: true})
	link := func(channel string) arguments {
		return arguments{Link: s.Permalink(channel, s.Compose(fake.Post{Channel: channel, Text: "said in " + channel}).TS)}
	}
	toOurs, toRandom, toOwnDM := link(ours), link(fake.Random), link(s.DM(fake.Member))
	never := []arguments{link(theirs), link(left), link(s.DM(fake.Admin)), {Channel: "#theirs"}, {Channel: "nowhere"}, {Channel: "C0NOWHERE"}}

	b.reads(arguments{Channel: "#Random"}, "said in")
	b.refuses(errOutOfReach, append(never, toOurs, toOwnDM, arguments{Channel: "ours"})...)
	b.call.Place.Channel = ours
	b.reads(toOurs, "said in")
	b.call.Place = adapters.Place{Workspace: fake.TeamID, Channel: s.DM(fake.Member), Direct: true}
	for _, given := range []arguments{{}, toOwnDM, toOurs, toRandom, {Channel: "<#" + ours + "|ours>"}} {
		b.reads(given, "said in")
	}
	b.refuses(errOutOfReach, never...)
	s.AddChannel(fake.Channel{ID: ours, Name: "ours", Private: true, People: []string{fake.Admin}})
	b.refuses(errOutOfReach, toOurs)

	guest := s.AddUser(fake.User{Guest: true})
	b.Gate.Policy.Guests = true
	b.call.Person.ID, b.call.Place.Channel = guest, s.DM(guest)
	b.refuses(errOutOfReach, toRandom)
	s.AddChannel(fake.Channel{ID: fake.Random, Name: "random", People: []string{guest}})
	b.reads(toRandom, "said in")
}

func TestNothingFromElsewhereReachesGuestsOrOutsiders(t *testing.T) {
	for _, size := range []int{1, 30} {
		b, s := onSlack(t)
		b.Gate.Policy.SharedChannels = true
		s.Compose(fake.Post{Channel: fake.Random, Text: "internal"})
		people := []string{fake.Member}
		for range size {
			people = append(people, s.AddUser(fake.User{}))
		}
		guest := s.AddUser(fake.User{ID: "U9GUEST", Guest: true})
		b.call.Place.Channel = s.AddChannel(fake.Channel{People: people})
		b.reads(arguments{Channel: "random"}, "internal")
		for _, channel := range []fake.Channel{{Shared: true}, {People: append(people, guest)}} {
			b.call.Place.Channel = s.AddChannel(channel)
			s.Compose(fake.Post{Channel: b.call.Place.Channel, Text: "ours"})
			b.refuses(errOutsiders, arguments{Channel: "random"}, arguments{Channel: "nowhere"})
			b.reads(arguments{}, "ours")
		}
	}
}

func TestRulesLocksAndAMissingScopeKeepAChannelUnread(t *testing.T) {
	b, s := onSlack(t)
	s.Compose(fake.Post{Channel: fake.Random, Text: "internal"})
	random := arguments{Channel: fake.Random}

	b.Gate.Policy.Deny.Channels = []string{fake.Random}
	b.refuses(errOutOfReach, random)
	b.Gate.Policy.Deny.Channels = nil

	at := b.Queue.Rules.Locate("slack", adapters.Place{Workspace: fake.TeamID, Channel: fake.Random}, false)
	expect.NoError(t, b.Engine.Library.SetChannel(t.Context(), library.OperatorVia("test"), at.Team, library.ChannelChange{Channel: at.Channel, ModelLock: new("local")}))
	b.refuses(errOutOfReach, random)
	b.call.Models = []string{"local", "default"}
	b.refuses(errOutOfReach, random)
	b.call.Models = []string{"local"}
	b.reads(random, "internal")

	s.Revoke("channels:read")
	if result := b.read(random); !result.IsError {
		t.Errorf("it was read unchecked: %s", result.Text)
	}
}

func TestWhatIsForgottenIsNotReadAgain(t *testing.T) {
	b, s := onSlack(t)
	root := s.Compose(fake.Post{User: fake.Admin, Text: "secret root"})
	s.Compose(fake.Post{User: fake.Admin, Thread: root.TS, Text: "secret reply"})
	s.Compose(fake.Post{Thread: root.TS, Text: "kept"})
	expect.NoError(t, b.Engine.Forgotten.AddOrder(t.Context(), forget.Order{Platform: "slack", Person: fake.Admin, Given: time.Now().Add(time.Second)}))
	for _, given := range []arguments{{}, {Link: s.Permalink(fake.General, root.TS)}} {
		b.lacks(b.reads(given, "kept", "have been forgotten"), "secret")
	}
}

func TestReadsKeepToTheirShareOfTheRateAndNameWhatTheyLeft(t *testing.T) {
	b, s := onSlack(t)
	for range maxThreads + 2 {
		s.Compose(fake.Post{Thread: s.Compose(fake.Post{Text: "root"}).TS, Text: "reply"})
	}
	b.reads(arguments{}, "2 threads were not read")
	b.reads(arguments{}, "2 threads were not read")
	for range 8 {
		b.reads(arguments{}, "12 threads were not read")
	}
	if result := b.read(arguments{}); !strings.Contains(result.Text, "Ask again in") {
		t.Errorf("past its share it gave: %s", result.Text)
	}
	if calls := s.Calls("conversations.replies"); calls != 20 {
		t.Errorf("it read %d threads", calls)
	}
}

func TestTimesAreReadAsPeopleGiveThem(t *testing.T) {
	now := time.Date(2025, 3, 14, 12, 0, 0, 0, time.FixedZone("", 9*3600))
	for typed, want := range map[string]string{
		"Today": "14 00:00", "yesterday": "13 00:00", "yesterday 9:30": "13 09:30", "09:00": "14 09:00", "3h": "14 09:00",
		"2 days ago": "12 12:00", "2025-03-10T08:00:00": "10 08:00", "2025-03-10T08:00:00.5Z": "10 17:00",
	} {
		if start, _, err := parseTime(typed, now); err != nil || start.In(now.Location()).Format("02 15:04") != want {
			t.Errorf("%s gave %s, %v", typed, start, err)
		}
	}
	if _, _, err := parseTime("a while back", now); err == nil {
		t.Error("nonsense was taken for a time")
	}
}
