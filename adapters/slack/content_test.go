package slack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

// say delivers a post and returns the message that it became.
func (b *bench) say(post fakeslack.Post) adapters.Message {
	b.t.Helper()
	b.deliver(b.slack.Compose(post).Message)
	all := b.host.received()
	return all[len(all)-1]
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestAMessageSaysWhetherItIsToOthers(t *testing.T) {
	b := newSender(t)
	b.start()
	b.slack.AddGroup(fakeslack.Group{Handle: "ops"})
	for text, want := range map[string]bool{
		"@admin look": true, "@ops look": true, "@here look": true, "@parley and @admin": true,
		"@parley look": false, "see #random": false, "<@U0ADMIN> is typed": false,
	} {
		if got := b.say(fakeslack.Post{Text: text}).ToOthers; got != want {
			t.Errorf("%q: ToOthers is %t", text, got)
		}
	}
}

func TestFilesAreFetchedWithTheTokenFromSlackAlone(t *testing.T) {
	var strays atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	defer elsewhere.Close()
	b := newSender(t)
	b.start()
	content := []byte("0123456789")
	attach := func(file fakeslack.File) adapters.File {
		file.Name, file.Content = "notes.txt", content
		return b.say(fakeslack.Post{Text: "what is this?", Files: []fakeslack.File{file}}).Files[0]
	}
	plain := attach(fakeslack.File{})
	for name, c := range map[string]struct {
		file    adapters.File
		limit   int
		refusal string
	}{
		"plain":             {plain, 10, ""},
		"HTML":              {attach(fakeslack.File{Type: "text/html"}), 10, ""},
		"stub":              {attach(fakeslack.File{Stub: true}), 10, ""},
		"moved in Slack":    {attach(fakeslack.File{RedirectTo: plain.URL}), 10, ""},
		"too large":         {plain, 9, "limit of 9 bytes"},
		"larger than said":  {adapters.File{URL: plain.URL, Size: 1}, 9, "limit of 9 bytes"},
		"external":          {attach(fakeslack.File{ExternalURL: elsewhere.URL}), 10, "outside Slack"},
		"foreign address":   {adapters.File{URL: elsewhere.URL}, 10, "outside Slack"},
		"moved elsewhere":   {attach(fakeslack.File{RedirectTo: elsewhere.URL}), 10, "outside Slack"},
		"a method":          {adapters.File{URL: b.slack.APIURL() + "auth.test"}, 10, "outside Slack"},
		"a page":            {attach(fakeslack.File{RedirectTo: "/"}), 100, "files:read"},
		"deleted":           {adapters.File{URL: plain.URL + "0"}, 10, "deleted"},
		"deleted, as an ID": {adapters.File{ID: "F0"}, 10, "deleted"},
	} {
		got, err := b.Download(t.Context(), c.file, c.limit)
		if c.refusal == "" && (err != nil || string(got) != string(content)) ||
			c.refusal != "" && (!isRefused(err) || !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%s: Download() = %q, %v", name, got, err)
		}
	}
	b.slack.Revoke("files:read")
	if _, err := b.Download(t.Context(), plain, 100); !errors.Is(err, errSignIn) {
		t.Errorf("without the scope: %v", err)
	}
	same(t, strays.Load(), 0)
}

func TestWhichHostsAreSlacksOwn(t *testing.T) {
	b := newSender(t)
	for link, want := range map[string]bool{
		"https://files.slack.com/x": true, "https://SLACK.com/x": true, "https://files.slack-gov.com/x": true,
		"http://files.slack.com/x": false, "https://notslack.com/x": false, "https://slack.com.example/x": false,
		"https://slack.com@a.example/x": false, "https://slack.com:8443/x": false,
	} {
		address, err := url.Parse(link)
		must(t, err)
		if b.web.isOwnHost(address) != want {
			t.Errorf("%s: want %t", link, want)
		}
	}
}

func TestAnUploadGoesToThePersonAlone(t *testing.T) {
	b := newSender(t)
	document := platform.Document{Name: "session.json", Content: []byte("{}")}
	for i, place := range []adapters.Place{general, {Channel: b.slack.DM(fakeslack.Admin), Direct: true}} {
		_, sendErr := b.SendFile(t.Context(), platform.FilePost{Document: document, Place: place, Only: adapters.Person{ID: fakeslack.Member}})
		must(t, sendErr)
		file := b.slack.Messages(b.slack.DM(fakeslack.Member))[i].Files[0]
		same(t, platform.Document{Name: file.Name, Content: file.Content}, document)
		same(t, len(b.slack.Messages(place.Channel)), 0)
	}
}

func (b *bench) history(thread string, span platform.Span) (lines []string) {
	b.t.Helper()
	history, err := b.History(b.t.Context(), adapters.Place{Channel: fakeslack.General, Thread: thread}, span)
	must(b.t, err)
	for _, said := range history.Messages {
		if said.Bot {
			said.Text = fmt.Sprintf("%s own=%t: %s", said.Author.Name, said.Own, said.Text)
		}
		lines = append(lines, said.Text)
	}
	return lines
}

func TestAHistoryIsTheLatestOfItsSpan(t *testing.T) {
	b := newSender(t)
	root := b.slack.Compose(fakeslack.Post{Text: "root"}).TS
	same(t, b.history(root, platform.Span{Limit: 5}), []string{"root"})
	for _, thread := range []string{root, ""} {
		var ids []string
		for i := range pageSize + 2 {
			ids = append(ids, b.slack.Compose(fakeslack.Post{Thread: thread, Text: fmt.Sprint(i)}).TS)
		}
		b.slack.Compose(fakeslack.Post{Thread: thread, Subtype: "channel_join", Text: "joined"})
		same(t, b.history(thread, platform.Span{Limit: 3}), []string{"499", "500", "501"})
		same(t, b.history(thread, platform.Span{Before: ids[2], Limit: 5}), []string{"root", "0", "1"})
		same(t, b.history(thread, platform.Span{After: ids[0], Before: ids[3], Limit: 5}), []string{"1", "2"})
	}
}

func TestABotsTextIsFoundWhereverItSits(t *testing.T) {
	b := newSender(t)
	root := b.slack.Compose(fakeslack.Post{BotID: "B1", BotName: "alerts", Subtype: "bot_message", Attachments: `[
		{"fallback":"unused","pretext":"Firing","title":"Disk &gt; 90%","fields":[{"title":"Host","value":"db1"},{"title":"Load","value":7}]},
		{"fallback":"only this"},{"blocks":[{"type":"section","text":{"type":"mrkdwn","text":"<https://a.test|runbook>"}}]}]`}).TS
	b.slack.Compose(fakeslack.Post{BotID: "B2", BotName: "ci", Thread: root, Text: "Failed", Blocks: `[
		{"type":"header","text":{"type":"plain_text","text":"Failed"}},{"type":"context","elements":[{"type":"mrkdwn","text":"main"}]},
		{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[{"type":"text","text":"a<b> by "},{"type":"user","user_id":"U1"}]}]},
		{"type":"table","rows":[[{"type":"raw_text","text":"x"},{"type":"raw_text","text":"y"}]]},
		{"type":"actions","elements":[{"type":"button","value":"v"}]},{"type":"not_yet_invented","elements":3,"text":"new"}]`})
	b.send(adapters.Post{Place: adapters.Place{Channel: fakeslack.General, Thread: root}, Text: "mine"})
	same(t, b.history(root, platform.Span{Limit: 5}), []string{
		"alerts own=false: Firing\nDisk > 90%\nHost: db1\nLoad: 7\nonly this\n[runbook](https://a.test)",
		"ci own=false: Failed\nmain\na<b> by <@U1>\n| x | y |\nnew\n3\n[You cannot see content of an unknown kind: \"not_yet_invented\"]",
		" own=true: mine",
	})
}

func TestMentionsAreResolvedToNames(t *testing.T) {
	b := newSender(t)
	b.slack.AddGroup(fakeslack.Group{ID: "S1", Handle: "ops"})
	b.slack.AddChannel(fakeslack.Channel{ID: "C1", Name: "merger", Private: true})
	same(t, b.Resolve(t.Context(), general, "<@U0ADMIN> <@U9> <#C0RANDOM> <#C1> <#C2|help> <!subteam^S1> <!subteam^S2|@dev> a<b>"),
		"@admin @U9 #random #C1 #help @ops @dev a<b>")
}

func TestALinkGivesWhatReceiveWasGiven(t *testing.T) {
	b := newSender(t)
	b.start()
	root := b.say(fakeslack.Post{Text: "root"})
	for _, want := range []adapters.Message{
		root, b.say(fakeslack.Post{Text: "reply", Thread: root.ID}), b.say(fakeslack.Post{Text: "direct", Channel: b.slack.DM(fakeslack.Member)}),
	} {
		for _, form := range []string{"%s", " <%s> ", "[this](%s)"} {
			place, id, err := b.Link(t.Context(), fmt.Sprintf(form, b.slack.Permalink(want.Place.Channel, want.ID)))
			if err != nil || place != want.Place || id != want.ID {
				t.Errorf("%s as %q: %+v, %s, %v", want.Text, form, place, id, err)
			}
		}
	}
	for _, link := range []string{"", "why", "https://a.test/archives/C1/p1700000000000001", "https://a.slack.com/archives/C1"} {
		if _, id, err := b.Link(t.Context(), link); id != "" || err != nil {
			t.Errorf("Link(%q) = %q, %v", link, id, err)
		}
	}
}

// reviser fails each change once.
type reviser struct {
	*recorder
	tries   atomic.Int32
	changes chan string
}

func (r *reviser) note(change string) error {
	if r.tries.Add(1)%2 == 1 {
		return errors.New("store down")
	}
	r.changes <- change
	return nil
}

func (r *reviser) Edited(_ context.Context, m adapters.Message) error {
	return r.note(fmt.Sprintf("edited %s in %q: %s", m.ID, m.Place.Thread, m.Text))
}

func (r *reviser) Deleted(_ context.Context, place adapters.Place, id string) error {
	return r.note(fmt.Sprintf("deleted %s in %q", id, place.Thread))
}

func (*reviser) FileDeleted(context.Context, string, string) error  { return nil }
func (*reviser) PlaceDeleted(context.Context, adapters.Place) error { return nil }

func TestEditsAndDeletionsAreAcknowledgedOnceStored(t *testing.T) {
	b := newBench(t, overHTTP)
	inbox := &reviser{recorder: b.host, changes: make(chan string, 9)}
	b.startWith(inbox)
	root := b.slack.Compose(fakeslack.Post{Text: "root"}).TS
	reply := b.slack.Compose(fakeslack.Post{Text: "same", Thread: root}).TS
	bots := b.slack.Compose(fakeslack.Post{BotID: "B1", Text: "firing"}).TS
	b.slack.UnfurlAs(fakeslack.General, reply, pagePreview)
	b.slack.Edit(fakeslack.General, reply, "same")
	b.slack.Edit(fakeslack.General, bots, "resolved")
	b.slack.WaitDelivered()
	same(t, inbox.tries.Load(), 0)

	expect := func(event *fakeslack.Event, format string, id, thread string) {
		t.Helper()
		b.slack.WaitDelivered()
		same(t, await(t, inbox.changes), fmt.Sprintf(format, id, thread))
		same(t, event.Attempts(), 2)
	}
	expect(b.slack.Edit(fakeslack.General, reply, "@parley a<b"), "edited %s in %q: a<b\nLink preview:\n> A page\n> Its summary", reply, root)
	expect(b.slack.Delete(fakeslack.General, root), "deleted %s in %q", root, "")
	expect(b.slack.Delete(fakeslack.General, reply), "deleted %s in %q", reply, root)
	same(t, len(b.host.received()), 0)
}

func TestExamineNamesTheSettingToFix(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*Config)
		revoked []string
		want    []string // in the problem of each finding
	}{
		"all well":  {func(*Config) {}, []string{"assistant:write"}, []string{"", "", ""}},
		"bot token": {func(c *Config) { c.BotToken = "xoxb-old" }, nil, []string{"SLACK_BOT_TOKEN", ""}},
		"app token": {func(c *Config) { c.AppToken = "xapp-old" }, nil, []string{"", "", "SLACK_APP_TOKEN"}},
		"scopes":    {func(c *Config) { c.AppToken = "" }, []string{"im:write", "files:read"}, []string{"", "lacks files:read, im:write:"}},
		"agent":     {func(c *Config) { c.AgentView = true }, []string{"assistant:write"}, []string{"", "--agent", "", ""}},
		"address":   {func(c *Config) { c.APIURL += "wrong/" }, nil, []string{"SLACK_API_URL", "SLACK_API_URL"}},
	} {
		b := newBench(t, overSocket, c.change)
		b.slack.Revoke(c.revoked...)
		findings := b.Examine(t.Context())
		checkDiscreet(t, fmt.Sprint(findings))
		if len(findings) != len(c.want) {
			t.Fatalf("%s: %+v", name, findings)
		}
		for i, want := range c.want {
			if got := findings[i].Problem; (got == "") != (want == "") || !strings.Contains(got, want) {
				t.Errorf("%s: %+v, want %q", name, findings[i], want)
			}
		}
	}
}
