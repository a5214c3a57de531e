package slack

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"testing"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

func TestALongThreadEndsWithItsLatestAndSaysThatItIsCut(t *testing.T) {
	b := newSender(t)
	root := b.slack.Compose(fakeslack.Post{Text: "root"}).TS
	for i := range 5200 {
		b.slack.Compose(fakeslack.Post{Thread: root, Text: strconv.Itoa(i)})
	}
	place := adapters.Place{Channel: fakeslack.General, Thread: root}
	listing, err := b.History(t.Context(), place, platform.Span{Limit: 5000, KeepFirst: true}, root)
	must(t, err)
	same(t, []string{listing.Messages[0].Text, listing.Messages[1].Text, listing.Messages[5000].Text}, []string{"root", "200", "5199"})
	same(t, listing.Cut, true)
	same(t, len(listing.Present), 1)
	same(t, b.slack.Calls("conversations.replies"), 6)
}

// overhearer records what other bots say.
type overhearer struct {
	*reviser
	lines []string
}

func (o *overhearer) Overheard(_ context.Context, said platform.Said, edited bool) error {
	o.lines = append(o.lines, fmt.Sprintf("%s: %s edited=%t dated=%t", said.Author.Name, said.Text, edited, !said.Edited.IsZero()))
	return nil
}

func TestAnotherBotsAlertAndItsChangeArePassedOn(t *testing.T) {
	b := newSender(t)
	self, err := b.installation.identify(t.Context())
	must(t, err)
	host := &overhearer{reviser: &reviser{}}
	alert := b.slack.Compose(fakeslack.Post{BotID: "B1", BotName: "monitor", Subtype: "bot_message", Attachments: `[{"title":"[FIRING]"}]`})
	var resolved *fakeslack.Event
	b.slack.Unannounced(func() { resolved = b.slack.UpdateAttachments(fakeslack.General, alert.TS, `[{"title":"[RESOLVED]"}]`) })
	for _, sent := range []*fakeslack.Event{alert.Message, resolved} {
		var in payload
		must(t, json.Unmarshal(sent.Body, &in))
		same(t, newDispatcher(b.adapter, host, *self).store(t.Context(), &in.Event), true)
	}
	same(t, host.lines, []string{"monitor: [FIRING] edited=false dated=false", "monitor: [RESOLVED] edited=true dated=true"})
}
