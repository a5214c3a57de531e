package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/chat/schedule/when"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/names"
)

// comingRuns is a rule in words, with its next runs if it repeats.
type comingRuns struct {
	Rule string
	Runs []string
}

func runsAfter(rule when.Rule, after time.Time) *comingRuns {
	return &comingRuns{Rule: rule.Describe(), Runs: rule.ComingTimes(after)}
}

// scheduleForm has what was typed, so that a refusal or a preview loses none of it.
type scheduleForm struct {
	Channel, When, Zone, Text string
	// Token identifies the form, so that sending it twice adds one schedule.
	Token  string
	Known  []names.Channel
	Coming *comingRuns
}

func sentSchedule(v *visit) scheduleForm {
	return scheduleForm{
		Channel: v.field("channel"), When: v.field("when"), Zone: v.field("zone"), Text: v.lines("text"),
		Token: cmp.Or(v.r.PostForm.Get("token"), rand.Text()),
	}
}

// request differs once a field does, so that a form which is changed and sent again is no repeat.
func (f scheduleForm) request() string {
	return fmt.Sprintf("%q", []string{f.Token, f.Channel, f.When, f.Zone, f.Text})
}

func (f scheduleForm) rule(now time.Time) (when.Rule, error) {
	rule, err := when.Parse(f.When, now, f.Zone)
	if err == nil && strings.TrimSpace(f.Zone) == "" && !when.NamesZone(f.When) {
		err = refusal.New(refusal.Invalid, "Give a time zone, such as Europe/Berlin, New York or UTC.")
	}
	return rule, err
}

// show gives the operator no form. A run needs a person's rights, and nobody may borrow another's.
func (f scheduleForm) show(v *visit) error {
	if v.visitor != nil {
		shelf, err := v.Operator.Shelf(v.ctx)
		if err != nil {
			return err
		}
		if f.Known, err = knownChannels(v, shelf); err != nil {
			return err
		}
	}
	return render(v, "schedule", "schedules", "New schedule", f)
}

func showScheduleForm(v *visit) error {
	form := sentSchedule(v)
	if !v.r.Form.Has("zone") && v.visitor != nil {
		form.Zone = visitorsZone(v)
	}
	return form.show(v)
}

// visitorsZone is empty if the platform does not say, and the person then names one.
func visitorsZone(v *visit) string {
	ctx, cancel := context.WithTimeout(v.ctx, namingTimeout)
	defer cancel()
	for _, adapter := range platform.Serving(v.Adapters, v.visitor.Platform, v.visitor.Place.Workspace) {
		if profile, err := platform.WithAbilities(adapter).Person(ctx, v.visitor.Place, v.visitor.Person.ID); err == nil {
			return profile.Zone
		}
	}
	return ""
}

func previewSchedule(v *visit) error {
	form := sentSchedule(v)
	now, err := v.Schedules.Now(v.ctx)
	if err != nil {
		return err
	}
	rule, err := form.rule(now)
	if err != nil {
		return err
	}
	form.Coming = runsAfter(rule, now)
	return form.show(v)
}

func addSchedule(v *visit) error {
	if v.visitor == nil {
		return refusal.New(refusal.Invalid, "A schedule needs a person in chat as its author, so nothing was added.")
	}
	form := sentSchedule(v)
	now, err := v.Schedules.Now(v.ctx)
	if err != nil {
		return err
	}
	draft := schedule.Draft{Text: form.Text, Request: form.request()}
	if draft.Rule, err = form.rule(now); err != nil {
		return err
	}
	if err := placeDraft(v, &draft, form.Channel); err != nil {
		return err
	}
	added, err := v.Schedules.Add(v.ctx, v.Operator.Actor, draft)
	return v.finish(err, v.link("schedules").With("q", added.ID).With("added", added.ID), "schedule-added")
}
