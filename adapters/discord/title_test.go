package discord

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/parley/parley/internal/platform"
	fakediscord "github.com/parley/parley/internal/test/fakes/discord"
)

func TestALoneTitleFollowsARename(t *testing.T) {
	l := newListener(t)
	place := l.openThread("", fakediscord.PublicThread)
	title := valueOf(l.History(t.Context(), place, platform.Span{Limit: 10})).Messages[0]
	l.listenForPreviews()

	for _, name := range []string{"thread", "db1 is back"} { // the first is no rename
		l.discord.AddChannel(fakediscord.Channel{ID: place.Thread, Type: fakediscord.PublicThread, Parent: place.Channel, Name: name})
		l.discord.DispatchRaw("THREAD_UPDATE", json.RawMessage(fmt.Sprintf(`{"id":%q,"guild_id":%q,"name":%q}`, place.Thread, place.Workspace, name)))
	}
	got := l.next()
	expectEqual(t, []string{title.ID, "Thread title: db1 is back"}, []string{got.ID, got.Text})
	expectEqual(t, false, got.Edited.IsZero())

	rechecked := valueOf(l.History(t.Context(), place, platform.Span{}, title.ID)).Present
	expectEqual(t, 1, len(rechecked))
	expectEqual(t, "Thread title: db1 is back", rechecked[0].Text)
}
