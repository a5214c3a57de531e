package schedule

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/store/local"
)

const team = "slack:T1"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func newBook(t *testing.T) Book {
	records := local.New(nil).Records()
	items, err := library.New(records, nil)
	must(t, err)
	return Book{Records: records, Library: items}
}

func person(id string, role library.Role, channel string) library.Actor {
	place := adapters.Place{Workspace: "T1", Channel: channel}
	return library.Actor{Author: library.Author{ID: "slack:" + id}, Role: role, Team: team, Platform: "slack", Place: place}
}

func draftAt(actor library.Actor) Draft {
	return Draft{Place: actor.Place, Rule: when.Rule{Zone: "UTC", Cron: []string{"0 9 * * *"}}, Text: "secret of " + actor.Place.Channel}
}

func add(t *testing.T, b Book, actor library.Actor) Schedule {
	t.Helper()
	s, err := b.Add(t.Context(), actor, draftAt(actor))
	must(t, err)
	return s
}

func texts(t *testing.T, b Book, actor library.Actor) (texts []string) {
	t.Helper()
	listed, err := b.List(t.Context(), actor, actor.Team)
	must(t, err)
	for _, s := range listed {
		texts = append(texts, s.Text)
	}
	return texts
}

func TestAddRefusesWhatIsPastARightOrALimit(t *testing.T) {
	for words, spoil := range map[string]func(*library.Actor, *Draft){
		"Only an admin":        func(a *library.Actor, _ *Draft) { a.Role = library.Member },
		"admin can add":        func(_ *library.Actor, d *Draft) { d.Place.Workspace = "T2" },
		"a person in chat":     func(a *library.Actor, _ *Draft) { *a = library.OperatorVia("console") },
		"the bot can read":     func(_ *library.Actor, d *Draft) { d.Place.Channel = "other" },
		"more people can read": func(_ *library.Actor, d *Draft) { d.Place.Private = true },
		"Say what":             func(_ *library.Actor, d *Draft) { d.Text = " \n" },
		"at most 8 KiB":        func(_ *library.Actor, d *Draft) { d.Text = strings.Repeat("a", MaxTextBytes+1) },
		"15 minutes apart":     func(_ *library.Actor, d *Draft) { d.Rule.Cron = []string{"0,14 9 * * *"} },
		"no run in the future": func(_ *library.Actor, d *Draft) { d.Rule = when.Rule{Zone: "UTC", At: time.Now().Add(-time.Hour)} },
	} {
		actor := person("U1", library.Admin, "C1")
		draft := draftAt(actor)
		spoil(&actor, &draft)
		_, err := newBook(t).Add(t.Context(), actor, draft)
		if refused, ok := refusal.From(err); !ok || !strings.Contains(refused.Message, words) {
			t.Errorf("want a refusal with %q, got %v", words, err)
		}
	}
}

func TestTheLimitsOnNumberHoldInARace(t *testing.T) {
	b, admin := newBook(t), person("U1", library.Admin, "C1")
	var adding sync.WaitGroup
	for range MaxPerChannel + 10 {
		adding.Go(func() {
			if _, err := b.Add(t.Context(), admin, draftAt(admin)); err != nil && !refusal.Is(err, refusal.Limited) {
				t.Error(err)
			}
		})
	}
	adding.Wait()
	equal(t, "a channel's schedules", len(texts(t, b, admin)), MaxPerChannel)

	almost := store.Change{Name: countPrefix + team, Version: store.AnyVersion, Value: []byte(strconv.Itoa(MaxPerWorkspace - 1))}
	must(t, b.Records.Write(t.Context(), Table, almost))
	admin.Place.Channel = "C2"
	last := add(t, b, admin)
	_, err := b.Add(t.Context(), admin, draftAt(admin))
	equal(t, "whether one more is refused", refusal.Is(err, refusal.Limited), true)
	_, err = b.Remove(t.Context(), admin, team, last.ID)
	must(t, err)
	add(t, b, admin)
}

func TestARepeatedCommandAddsOneScheduleAndOneAuditLineWithoutItsText(t *testing.T) {
	b, admin := newBook(t), person("U1", library.Admin, "C1")
	draft := draftAt(admin)
	draft.Request = "message 1"
	for range 2 {
		_, err := b.Add(t.Context(), admin, draft)
		must(t, err)
	}
	equal(t, "the schedules", texts(t, b, admin), []string{"secret of C1"})
	events, err := b.Library.Audit(t.Context(), team, "", 10)
	must(t, err)
	if len(events) != 1 || events[0].Action != "add schedule" || strings.Contains(fmt.Sprint(events), "secret") {
		t.Errorf("the audit log is %+v", events)
	}
}

// collidingRequests finds two requests, in two channels, whose first choice of an ID is the same.
func collidingRequests(b Book, one, other library.Actor) (first, second Draft) {
	seen := map[string]string{}
	first, second = draftAt(one), draftAt(other)
	for i := 0; ; i++ {
		request := strconv.Itoa(i)
		first.Request, second.Request = request, "other "+request
		seen[b.fromDraft(one, first).Origin[:idLength]] = request
		if earlier, found := seen[b.fromDraft(other, second).Origin[:idLength]]; found {
			first.Request = earlier
			return first, second
		}
	}
}

func TestNoTwoSchedulesGetOneID(t *testing.T) {
	for _, channel := range []string{"C1", "C2"} {
		b, one, other := newBook(t), person("U1", library.Admin, "C1"), person("U1", library.Admin, channel)
		first, second := collidingRequests(b, one, other)
		second.Text = "second"
		kept, err := b.Add(t.Context(), one, first)
		must(t, err)
		added, err := b.Add(t.Context(), other, second)
		must(t, err)
		equal(t, "whether the IDs differ", added.ID != kept.ID, true)

		_, err = b.Remove(t.Context(), one, team, kept.ID)
		must(t, err)
		again, err := b.Add(t.Context(), other, second)
		must(t, err)
		equal(t, "a repeat's ID, now that its first choice is free", again.ID, added.ID)
		equal(t, "what is left", texts(t, b, other), []string{"second"})
	}
}

func TestNobodyIsShownTheTextOfAChannelThatTheyCannotRead(t *testing.T) {
	b := newBook(t)
	add(t, b, person("U1", library.Admin, "C1"))
	add(t, b, person("U1", library.Admin, "C2"))
	hidden := add(t, b, person("U1", library.Admin, "C3"))
	reader := person("U2", library.Member, "C1")
	equal(t, "a member's list", texts(t, b, reader), []string{"secret of C1"})
	reader.Readable = func(...string) map[string]bool { return map[string]bool{"slack:T1:C2": true} }
	equal(t, "the list of one who reads another channel", texts(t, b, reader), []string{"secret of C1", "secret of C2"})
	_, err := b.Remove(t.Context(), reader, team, hidden.ID)
	equal(t, "whether a member's removal is refused", refusal.Is(err, refusal.Forbidden), true)

	reader.Role = library.Admin
	equal(t, "an admin's list", texts(t, b, reader), []string{"secret of C1", "secret of C2", ""})
	removed, err := b.Remove(t.Context(), reader, team, " `"+strings.ToUpper(hidden.ID)+"`")
	must(t, err)
	equal(t, "the text of what they removed", removed.Text, "")
}

func TestSchedulesStayInTheirTeamAndFollowAJoin(t *testing.T) {
	b := newBook(t)
	s := add(t, b, person("U1", library.Admin, "C1"))
	other := person("U2", library.Admin, "C1")
	other.Team = "slack:T2"
	for _, named := range []string{team, other.Team, library.Global} {
		_, err := b.Remove(t.Context(), other, named, s.ID)
		equal(t, "whether another team finds nothing", refusal.Is(err, refusal.NotFound), true)
	}
	b.Teams = locate.Teams{"all": {"T2", "T1"}}
	equal(t, "the joined team's list", texts(t, b, other), []string{"secret of C1"})
}

func TestARestoreBringsBackNoScheduleOfAForgottenAuthor(t *testing.T) {
	b := newBook(t)
	add(t, b, person("U1", library.Admin, "C1"))
	add(t, b, person("U2", library.Admin, "C2"))
	must(t, forget.NewRegister(b.Records).AddOrder(t.Context(), forget.Order{Platform: "slack", Person: "U1", Given: time.Now()}))
	add(t, b, person("U1", library.Admin, "C3"))
	must(t, forget.NewRegister(b.Records).AddOrder(t.Context(), forget.Order{Platform: "slack", Workspace: "TOTHER", Person: "U2", Given: time.Now()}))
	must(t, b.ForgetAgain(t.Context()))
	equal(t, "what is left", texts(t, b, library.OperatorVia("cli")), []string{"secret of C2", "secret of C3"})
}

func TestARestoreMendsATableThatChangedWhileItWasRead(t *testing.T) {
	b := newBook(t)
	s := add(t, b, person("U1", library.Admin, "C1"))
	whole, err := b.Records.Scan(t.Context(), Table, store.Span{Limit: 10})
	must(t, err)
	must(t, b.advance(t.Context(), s.Name(), s.Next, s.Next.At))
	must(t, b.Records.Write(t.Context(), Table, store.Change{Name: countPrefix + team, Version: store.AnyVersion}))
	must(t, AfterRestore(t.Context(), b.Records))
	mended, err := b.Records.Scan(t.Context(), Table, store.Span{Limit: 10})
	must(t, err)
	sameContent := cmp.Comparer(func(x, y store.Record) bool { return x.Name == y.Name && string(x.Value) == string(y.Value) })
	if diff := cmp.Diff(whole, mended, sameContent); diff != "" {
		t.Error(diff)
	}
}
