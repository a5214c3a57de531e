package worker_test

import (
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/test/rig"
	"github.com/parley/parley/internal/usage"
)

const first, second = `{"n":1}`, `{"n":2}`

var filed = rig.Answer{Rest: "Filed."}

func TestAnApprovedCallRunsOnceAndItsTurnGoesOn(t *testing.T) {
	for name, approve := range map[string]func(*desk, rig.Shown){
		"button":  func(d *desk, request rig.Shown) { d.press(rig.Asker, request, "Approve") },
		"slash":   func(d *desk, request rig.Shown) { d.slash(request.Place, "approve") },
		"command": func(d *desk, request rig.Shown) { d.Deliver(d.Say(request.Place, "!approve")) },
		"word":    func(d *desk, request rig.Shown) { d.Say(request.Place, "Approve.") },
	} {
		t.Run(name, func(t *testing.T) {
			atDesk(t, nil, func(t *testing.T, d *desk) {
				asking := calls(first)
				asking.Rest = "I will file it."
				m, thread := d.ask(asking, filed)
				request := d.request()
				wantWords(t, request.Text, "tickets.write", `"n": 1`)
				d.WantOutcome(m, outcome.AskedApproval)
				wantWords(t, d.slash(thread, "status"), "Waiting for approval", "tickets.write")
				d.wantEffects()
				d.restart()
				approve(d, request)
				d.wantEffects(first)
				wantWords(t, d.now(request), "Approved", "asker", `"n": 1`)
				wantWords(t, d.last().Text, "Filed.", "Ran ")
				rig.Equal(t, "how often the first words show", strings.Count(strings.Join(d.Chat.Texts(thread), ""), asking.Rest), 1)
				wantWords(t, d.press(rig.Asker, request, "Approve"), "already been decided")
				d.wantEffects(first)
				d.wantNothingOpen()
			})
		})
	}
}

func TestADeniedCallIsNotRunAndASecondClickChangesNothing(t *testing.T) {
	atDesk(t, nil, func(t *testing.T, d *desk) {
		d.ask(calls(first), rig.Answer{Rest: "Then not."})
		request := d.request()
		d.Bot.Disconnect() // so both clicks come before the decision's job
		d.press(rig.Asker, request, "Deny")
		wantWords(t, d.press(rig.Asker, request, "Approve"), "already been decided")
		d.Bot.Reconnect()
		d.wantEffects()
		wantWords(t, d.now(request), "Denied", "was not run")
		wantWords(t, d.last().Text, "Then not.")
		d.wantNothingOpen()
	})
}

func TestOnlySomeoneWhoMayDecides(t *testing.T) {
	admin := adapters.Person{ID: "admin", Name: "admin"}
	for name, c := range map[string]struct {
		approvers        []string
		refused, allowed adapters.Person
	}{
		"an admin by default": {refused: rig.Colleague, allowed: admin},
		"not even the asker":  {[]string{rig.Colleague.ID}, rig.Asker, rig.Colleague},
		"not even an admin":   {[]string{rig.Colleague.ID}, admin, rig.Colleague},
	} {
		t.Run(name, func(t *testing.T) {
			atDesk(t, c.approvers, func(t *testing.T, d *desk) {
				d.restart(func(config *chat.Config) { config.Access.Admins = []string{admin.ID} })
				_, thread := d.ask(calls(first), filed)
				request := d.request()
				wantWords(t, d.press(c.refused, request, "Approve"), "Only ")
				d.Deliver(d.Compose(c.refused, thread, "!approve"))
				d.wantEffects()
				rig.Equal(t, "who is told", d.last().Only, c.refused.ID)
				d.press(c.allowed, request, "Approve")
				d.wantEffects(first)
				wantWords(t, d.now(request), "by "+c.allowed.Name)
			})
		})
	}
}

func TestATypedApprovalNeverReachesALaterRequest(t *testing.T) {
	atDesk(t, nil, func(t *testing.T, d *desk) {
		_, thread := d.ask(calls(first, second), filed)
		late := d.Compose(rig.Asker, thread, "!approve")
		d.Bot.Disconnect()
		d.Say(thread, "approve")
		ahead := d.Compose(rig.Asker, thread, "approve")
		ahead.Sent = ahead.Sent.Add(time.Hour) // the platform's clock is wrong
		d.Deliver(ahead)
		d.Bot.Reconnect()
		d.wantEffects(first)
		d.Deliver(late)
		d.wantEffects(first)
		wantWords(t, d.last().Text, "not on screen")
		wantWords(t, d.request().Text, `"n": 2`)
		d.Say(thread, "approve")
		d.wantEffects(first, second)
		d.wantNothingOpen()
	})
}

func TestTheBareWordIsAQuestionWhileNothingWaits(t *testing.T) {
	atDesk(t, nil, func(_ *testing.T, d *desk) {
		d.WantReplies(d.Say(rig.Channel, "@bot approve"), "Re asker: approve")
	})
}

func TestABareYesKeepsTheRequestOpenAndIsToldHowToApprove(t *testing.T) {
	atDesk(t, nil, func(t *testing.T, d *desk) {
		_, thread := d.ask(calls(first), filed)
		request := d.request()
		for _, yes := range []string{"yes", "OK.", "Yes, please!", "ok go ahead", "I approve", "approve it", "👍🏽", ":+1::skin-tone-3:"} {
			d.WantOutcome(d.Say(thread, yes), outcome.Refused)
			wantWords(t, d.last().Text, "approves nothing", "`approve`")
		}
		d.wantEffects()
		d.press(rig.Asker, request, "Approve")
		d.wantEffects(first)
		d.WantOutcome(d.Say(thread, "yes"), outcome.Delivered)
	})
}

func TestMoreThanABareYesIsANewQuestion(t *testing.T) {
	for _, text := range []string{"yes, but use 2", "ok?", "do not", "thanks", "!ask approve", "!ask yes"} {
		atDesk(t, nil, func(t *testing.T, d *desk) {
			_, thread := d.ask(calls(first), filed)
			request := d.request()
			d.Say(thread, text)
			d.wantEffects()
			wantWords(t, d.now(request), "Withdrawn", "new question")
		})
	}
}

func TestAnAskerWhoLostAccessGetsNoCall(t *testing.T) {
	atDesk(t, []string{rig.Colleague.ID}, func(t *testing.T, d *desk) {
		d.ask(calls(first), filed)
		request := d.request()
		d.restart(func(config *chat.Config) { config.Access.Deny.Users = []string{rig.Asker.ID} })
		d.press(rig.Colleague, request, "Approve")
		d.wantEffects()
		wantWords(t, d.now(request), "Withdrawn", "access")
		d.wantNothingOpen()
	})
}

func TestABudgetThatRanOutDuringTheWaitGetsNoCall(t *testing.T) {
	atDesk(t, nil, func(t *testing.T, d *desk) {
		d.Limits.Team.TokensPerDay = 1000
		d.restart()
		d.ask(calls(first), filed)
		request := d.request()
		team := locate.Teams{}.Of(rig.Platform, rig.Channel.Workspace)
		d.Bot.Engine.Usage.Record(usage.Account{Team: team, User: "test:other"}, usage.Amount{Input: 1000})
		time.Sleep(time.Minute)
		d.press(rig.Asker, request, "Approve")
		d.wantEffects()
		wantWords(t, d.now(request), "Withdrawn", "budget")
	})
}

func TestAKillDuringAnApprovedCallDoesNotRepeatIt(t *testing.T) {
	atDesk(t, nil, func(t *testing.T, d *desk) {
		d.callTime = 30 * time.Second
		d.ask(calls(first), filed)
		d.press(rig.Asker, d.request(), "Approve")
		time.Sleep(2 * time.Second)
		d.restart()
		d.wantEffects(first)
		wantWords(t, d.last().Text, "cannot tell whether")
		d.wantNothingOpen()
	})
}

func TestATurnThatGoesOnHasAStopButtonThatWorks(t *testing.T) {
	atDesk(t, nil, func(t *testing.T, d *desk) {
		d.ask(calls(first), rig.Slow)
		d.press(rig.Asker, d.request(), "Approve")
		time.Sleep(5 * time.Second)
		d.press(rig.Asker, d.last(), "Stop")
		d.wantEffects(first)
		wantWords(t, d.last().Text, "It began", "stopped", "Ran ")
	})
}

func TestRetryReplacesTheAnswerAndLeavesTheApprovalOnScreen(t *testing.T) {
	atDesk(t, nil, func(t *testing.T, d *desk) {
		_, thread := d.ask(calls(first), filed, rig.Answer{Rest: "Done before."})
		request := d.request()
		d.press(rig.Asker, request, "Approve")
		d.Settle()
		d.press(rig.Asker, d.last(), "Retry")
		d.wantEffects(first)
		texts := d.Chat.Texts(thread)
		rig.Equal(t, "the messages", len(texts), 2)
		wantWords(t, strings.Join(texts, ""), "Approved", "Done before.")
	})
}

func TestDeletingAnyMessageOfAnApprovedTurnForgetsItsAnswer(t *testing.T) {
	for i, name := range []string{"the request", "the answer"} {
		t.Run(name, func(t *testing.T) {
			atDesk(t, nil, func(t *testing.T, d *desk) {
				_, thread := d.ask(calls(first), filed)
				d.press(rig.Asker, d.request(), "Approve")
				d.Settle()
				d.Delete(thread, d.Chat.All()[i].ID)
				d.Say(thread, "next")
				d.Settle()
				if prompt := strings.Join(d.Model.LastPrompt(), "\n"); strings.Contains(prompt, filed.Rest) {
					t.Errorf("the next prompt has the answer: %s", prompt)
				}
			})
		})
	}
}

func TestLongArgumentsAreShownWholeBeforeTheButtons(t *testing.T) {
	for name, size := range map[string]int{"split": 3 * rig.MessageSize, "attached": 40 * rig.MessageSize} {
		t.Run(name, func(t *testing.T) {
			atDesk(t, nil, func(t *testing.T, d *desk) {
				value := strings.Repeat("x", size) + "end"
				d.ask(calls(`{"text":"`+value+`"}`), filed)
				var before strings.Builder
				for _, shown := range d.Chat.All() {
					before.WriteString(shown.Text)
				}
				rig.Equal(t, "whether it is all there", strings.Contains(before.String(), value), true)
				rig.Equal(t, "the last message", d.last().ID, d.request().ID)
				d.press(rig.Asker, d.request(), "Approve")
				d.wantEffects(`{"text":"` + value + `"}`)
			})
		})
	}
}

func TestARequestThatCannotBeShownWholeCannotBeApproved(t *testing.T) {
	atDesk(t, nil, func(t *testing.T, d *desk) {
		d.Chat.FailNext(&adapters.RefusedError{Reason: "No files here."})
		m, thread := d.ask(calls(`{"text":"`+strings.Repeat("x", 40*rig.MessageSize)+`"}`), filed)
		d.WantNotice(m, "too long to show whole")
		d.Say(thread, "!approve")
		d.wantEffects()
		d.wantNothingOpen()
	})
}

func TestGivingUpTellsOfTheCallsThatRan(t *testing.T) {
	atDesk(t, nil, func(t *testing.T, d *desk) {
		d.ask(calls(first), rig.Slow)
		d.press(rig.Asker, d.request(), "Approve")
		d.Bot.Kill()
		time.Sleep(2 * rig.MaxAge)
		d.Start()
		d.wantEffects(first)
		wantWords(t, d.last().Text, "waited too long", "Ran ")
	})
}

func TestALossOfAccessMidwayTellsOfTheCallsThatRan(t *testing.T) {
	atDesk(t, nil, func(t *testing.T, d *desk) {
		d.ask(calls(first), rig.Slow)
		d.press(rig.Asker, d.request(), "Approve")
		d.restart(func(config *chat.Config) { config.Access.Deny.Users = []string{rig.Asker.ID} })
		d.wantEffects(first)
		wantWords(t, d.last().Text, "still has access", "Ran ")
	})
}

func TestAKillWhileARequestIsPostedLeavesOneRequest(t *testing.T) {
	atDesk(t, nil, func(t *testing.T, d *desk) {
		d.Chat.FailNext(rig.ErrLostResponse)
		d.Model.Next(calls(first), filed)
		d.Say(rig.Channel, "@bot file it")
		d.restart()
		d.press(rig.Asker, d.request(), "Approve") // before a successor has the job
		d.wantEffects(first)
		rig.Equal(t, "the messages", len(d.Chat.All()), 2)
		d.wantNothingOpen()
	})
}
