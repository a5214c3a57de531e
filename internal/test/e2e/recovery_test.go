package e2e

import (
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parley/parley/internal/session/outcome"
	"github.com/parley/parley/internal/store/queue"
	fakediscord "github.com/parley/parley/internal/test/fakes/discord"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

const slackRead = "conversations.replies"

// restored returns a world with the same chat, whose new store holds the backup.
func (w *world) restored(backup string) *world {
	next := newWorld(w.t, w.stage, onSQLite)
	next.reports("restore", backup)
	return next
}

func TestARestoreLeavesTheRepliesInChatAloneAndAnswersTheRest(t *testing.T) {
	t.Parallel()
	for name, maxAge := range map[string]string{"soon": "1h", "past the longest wait": "1s"} {
		t.Run(name, func(t *testing.T) {
			onEachPlatform(t, onRedis, func(t *testing.T, w *world) {
				w.either(func(*slackChat) {}, func(d *discordChat) { d.Configure(func(s *fakediscord.Settings) { s.NonceLife = 0 }) })
				first := w.start("PARLEY_TURNS_CONCURRENCY=1")
				gate := w.holdNext("", "First.")
				running := w.mention(w.channel, "one")
				gate.WaitHeld(1)
				dm := w.dm(asker)
				waiting := w.received(w.mention(w.channel, "two"))
				w.received(w.write(dm, "three"))
				batched := w.received(w.write(dm, "four"))
				unanswered := w.received(w.mention(w.channel, "five"))
				backup := filepath.Join(t.TempDir(), "parley.backup")
				w.reports("backup", backup)
				w.model.Next(fakemodel.Says("Second."), fakemodel.Says("Third."))
				last := w.holdNext("Half", "")
				gate.Release()
				w.finished(batched)
				w.preview(unanswered, "Half")
				first.stop()
				last.Release()

				w = w.restored(backup)
				w.start("PARLEY_QUEUE_MAX_AGE=" + maxAge)
				w.answeredOnce(running, "First.")
				w.answeredOnce(waiting, "Second.")
				w.answeredOnce(batched, "Third.")
				if maxAge == "1h" {
					w.answeredOnce(unanswered, "You said: asker: five")
					equal(t, "model calls", w.model.Count(), 1)
				} else {
					has(t, w.answer(unanswered), "waited too long")
					equal(t, "replies", len(w.replies(unanswered.thread)), 1)
				}
			})
		})
	}
}

func TestARestoreKnowsWhetherAnAnswerCoveredItsFollowUp(t *testing.T) {
	for name, merged := range map[string]bool{"merged by a takeover": true, "left unanswered": false} {
		t.Run(name, func(t *testing.T) {
			w, _ := onSlack(t, true)
			running := w.start()
			gate := w.holdNext("Half", " and the rest.")
			question := w.mention(w.channel, "one")
			w.preview(question, "Half")
			followUp := w.received(w.mention(question.thread, "two"))
			backup := filepath.Join(t.TempDir(), "parley.backup")
			w.reports("backup", backup)
			wantCalls := 0
			if merged {
				running.stop()
				gate.Release()
				running = w.start()
				w.finished(followUp)
			} else {
				wantCalls = 1
				next := w.holdNext("", "")
				gate.Release()
				next.WaitHeld(1)
			}
			running.stop()
			equal(t, "replies before the restore", len(w.replies(question.thread)), 1)

			w = w.restored(backup)
			w.start()
			w.finished(followUp)
			equal(t, "model calls", w.model.Count(), wantCalls)
			equal(t, "replies", len(w.replies(question.thread)), 1+wantCalls)
		})
	}
}

func TestTurnsThatNeverBeganAPostSearchForNone(t *testing.T) {
	w, slack := onSlack(t, true)
	victim := w.spawn(withShortLease)
	var asked []message
	for range 5 {
		gate := w.holdNext("", "")
		asked = append(asked, w.mention(w.channel, "one"))
		gate.WaitHeld(1)
	}
	victim.kill()
	w.start()
	for _, m := range asked {
		w.answeredOnce(m, "You said: asker: one")
	}
	equal(t, "searches", slack.Calls(slackRead), 0)
}

func TestAnAnswerThatWaitedInAPacedChannelSearchesForNoPost(t *testing.T) {
	w, slack := onSlack(t, true)
	victim := w.spawn(withShortLease)
	slack.Throttle(slackPost, 1, time.Minute)
	m := w.mention(w.channel, "one")
	w.until("the refusal to be recorded", func() bool { return w.checkpointHas(`"unsent":true`) })
	victim.kill()
	w.start()
	w.answeredOnce(m, "You said: asker: one")
	equal(t, "searches", slack.Calls(slackRead), 0)
}

func TestAPostBegunUnderFormat1IsStillSearchedFor(t *testing.T) {
	w, _ := onSlack(t, true)
	victim := w.spawn(withShortLease)
	held := w.askAndHold()
	victim.kill()
	// Format 1 wrote no checkpoint between the start of a turn and its first post.
	old, err := json.Marshal(map[string]string{"anchor": held.key})
	if err != nil {
		t.Fatal(err)
	}
	backlogs, err := w.queue.Sessions(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	hold := queue.Hold{Session: backlogs[0].Session, Token: rand.Text()}
	w.until("the lease to run out", func() bool {
		acquired, _ := w.queue.Acquire(t.Context(), hold, time.Minute)
		return acquired
	})
	equal(t, "the checkpoint", w.queue.Checkpoint(t.Context(), hold, time.Minute, old), nil)
	equal(t, "the release", w.queue.Release(t.Context(), hold, queue.Release{}), nil)
	w.start()
	w.answeredIn(held.preview, held.message, "You said: asker: one")
}

func TestAnAnswerOutlastsTheLongestWaitWhileItsSearchIsLimited(t *testing.T) {
	w, slack := onSlack(t, true)
	victim := w.spawn(withShortLease)
	neverPosted := slack.HoldBefore(slackPost)
	m := w.mention(w.channel, "one")
	neverPosted.WaitReached()
	victim.kill()
	slack.Throttle(slackRead, 1, 10*time.Minute)
	w.start("PARLEY_QUEUE_MAX_AGE=1s")
	w.until("the turn to be put off or ended", func() bool {
		return strings.Contains(w.logs(), "turn postponed") || w.outcome(m) != queue.OutcomeQueued
	})
	lacks(t, w.outcome(m), outcome.Undeliverable)
	lacks(t, w.logs(), "cannot be delivered")
}

func (w *world) checkpointHas(text string) bool {
	backlogs, err := w.queue.Sessions(w.t.Context())
	return err == nil && len(backlogs) > 0 && strings.Contains(string(backlogs[0].Checkpoint), text)
}
