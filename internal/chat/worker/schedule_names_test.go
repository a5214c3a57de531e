package worker_test

import (
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/names"
	"github.com/parley/parley/internal/test/rig"
)

// nameChannel makes the rig's channel known as #reports.
func (p *planner) nameChannel() {
	at := locate.Rules{}.Locate(rig.Platform, rig.Channel, true)
	p.Check(names.New(p.records).Meet(p.t.Context(), names.Meeting{At: at, Person: rig.Asker.ID, ChannelName: "reports"}))
}

func TestAPauseNoticeNamesTheChannelThatIsGone(t *testing.T) {
	withPlanner(t, func(_ *testing.T, p *planner) {
		p.nameChannel()
		p.add("every 15 minutes")
		p.hidden = true
		p.start()
		p.pass(15 * time.Minute)
		p.wantOne(authorsDirect, "in #reports", "is paused")
	})
}

func TestTheListNamesAChannelForItsReadersAndTheAuthor(t *testing.T) {
	for name, c := range map[string]struct {
		caller adapters.Person
		hidden bool
		want   string
	}{
		"the author": {rig.Asker, true, "In #reports."},
		"a reader":   {rig.Colleague, false, "In #reports."},
		"neither":    {rig.Colleague, true, "In a private place."},
	} {
		t.Run(name, func(t *testing.T) {
			withPlanner(t, func(t *testing.T, p *planner) {
				p.nameChannel()
				p.add("daily 09:00")
				p.hidden = c.hidden
				p.start()
				p.pass(0)
				listed := p.Bot.Command(t.Context(), platform.Call{ID: "slash", Place: authorsDirect, Caller: c.caller, Line: "schedule list"})
				wantWords(t, strings.ReplaceAll(listed.Text, `\`, ""), "Elsewhere", c.want)
			})
		})
	}
}
