package command_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/test/rig"
)

// The rig's clock starts at midnight in UTC on Saturday, 1 January 2000.

func (d desk) addSchedule(place adapters.Place, line string) (id string) {
	d.t.Helper()
	reply := d.slash(admin, place, "schedule add "+line)
	match := regexp.MustCompile(`schedule remove (\w+)`).FindStringSubmatch(reply)
	if match == nil {
		d.t.Fatalf("not added: %s", reply)
	}
	return match[1]
}

func TestANewScheduleShowsThreeRunsAndSaysWhichZoneWasUsed(t *testing.T) {
	atDesk(t, func(d desk) {
		reply := d.slash(admin, rig.Channel, "schedule add “weekdays 09:00” Summarise yesterday")
		d.has(reply, "Summarise yesterday", "Mon 3 Jan 2000 at 09:00", "Tue 4 Jan", "Wed 5 Jan", "It posts here", "I used UTC", "name it after the time")
		d.lacks(reply, "Thu 6 Jan")
		d.has(strings.Join(d.Chat.Texts(rig.Channel), "\n"), "Summarise yesterday", "(By admin.)")

		options := map[string]string{"when": "every monday 8:00 Asia/Tokyo", "text": "Friday recap"}
		reply = d.Bot.Command(d.t.Context(), platform.Call{ID: "call", Place: rig.Channel, Caller: admin, Path: "schedule add", Args: options}).Text
		d.has(reply, "Friday recap", "Asia/Tokyo", "Mon 17 Jan 2000 at 08:00")
		d.lacks(reply, "UTC")
	})
}

func TestAScheduleIsAddedByMessageListedForAnyoneAndRemovedByAnAdmin(t *testing.T) {
	atDesk(t, func(d desk) {
		d.Deliver(d.Compose(admin, rig.Channel, "@bot !schedule add daily at noon What is new?"))
		listed := d.slash(rig.Colleague, rig.Channel, "schedule list")
		d.has(listed, "Every day at 12:00", "What is new?", "Next: Sat 1 Jan 2000 at 12:00")
		id := strings.Split(listed, "`")[1]
		d.has(d.slash(rig.Colleague, rig.Channel, "schedule remove "+id), "Only an admin")
		d.has(d.slash(rig.Colleague, rig.Channel, "schedule add hourly Hello"), "Only an admin")
		d.has(d.slash(admin, rig.Channel, "schedule resume "+id), "is running")
		d.has(d.slash(admin, rig.Channel, "schedule remove "+id), "is removed")
		d.has(d.slash(admin, rig.Channel, "schedule list"), "Nothing is scheduled here")
	})
}

func TestASchedulesTextIsShownOnlyWhereItRuns(t *testing.T) {
	atDesk(t, func(d desk) {
		id := d.addSchedule(direct, "hourly My secret")
		d.lacks(d.slash(rig.Colleague, rig.Channel, "schedule list"), id)
		listed := d.slash(admin, rig.Channel, "schedule list")
		d.has(listed, id)
		d.lacks(listed+d.slash(admin, rig.Channel, "schedule remove "+id), "secret")
		rig.Equal(d.t, "posts in the channel", len(d.Chat.Texts(rig.Channel)), 0)
	})
}

func TestARefusedScheduleGivesBackWhatWasTyped(t *testing.T) {
	atDesk(t, func(d desk) {
		d.has(d.slash(admin, rig.Channel, "schedule add 03/04 9am A long prompt"), "3 April or 4 March", "A long prompt")
		d.has(d.slash(admin, rig.Channel, "schedule add every minute A long prompt"), "minutes apart", "A long prompt")
		d.has(d.slash(admin, rig.Channel, "schedule add"), "WHEN is missing")
		d.has(d.slash(admin, rig.Channel, "schedule add daily 9am"), "TEXT is missing")
		d.has(d.slash(admin, rig.Channel, "schedule list"), "Nothing is scheduled here")
	})
}

func TestAnotherWordForAVerbIsPointedOutAndNotRun(t *testing.T) {
	atDesk(t, func(d desk) {
		id := d.addSchedule(rig.Channel, "hourly Hello")
		d.has(d.slash(admin, rig.Channel, "schedule delete "+id), "Did you mean", "schedule remove")
		d.has(d.slash(admin, rig.Channel, "context remove sre"), "Did you mean", "context delete")
		d.has(d.slash(admin, rig.Channel, "remind me daily 9am"), "Did you mean", "schedule add")
		d.has(d.slash(admin, rig.Channel, "schedule list"), id)
	})
}

func TestForgetMeRemovesOnlyTheCallersSchedules(t *testing.T) {
	atDesk(t, func(d desk) {
		id := d.addSchedule(rig.Channel, "hourly My words")
		d.lacks(d.slash(rig.Colleague, rig.Channel, "forget-me confirm"), "schedule")
		d.has(d.slash(admin, rig.Channel, "schedule list"), id)
		d.has(d.slash(admin, rig.Channel, "forget-me confirm"), "removed 1 schedule")
		d.has(d.slash(admin, rig.Channel, "schedule list"), "Nothing is scheduled here")
	})
}
