package e2e

import (
	"encoding/csv"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

// limited wants a question refused, in these words, without a call to the model.
func (w *world) limited(p post, words ...string) {
	w.t.Helper()
	before := w.model.Count()
	has(w.t, w.answer(w.send(p)), words...)
	equal(w.t, "model calls for a refused question", w.model.Count()-before, 0)
}

func (w *world) asking(by person, at place) post {
	return post{by: by, at: at, text: "a question", mention: true}
}

func TestAContextsBudgetIsSpentOverTwoInstances(t *testing.T) {
	onEachPlatform(t, onRedis, func(t *testing.T, w *world) {
		settings := []string{"PARLEY_LIMITS_CONTEXT_TOKENS_PER_DAY=1000", "PARLEY_DEFAULT_CONTEXT=concise"}
		spend := func(by person) {
			w.model.Next(fakemodel.Says(prose(1900))) // with the prompt, over 500 tokens
			has(t, w.answer(w.send(w.asking(by, w.newChannel()))), "word0")
		}
		first := w.spawn(settings...)
		spend(asker)
		w.start(settings...)
		first.kill()
		spend(colleague)
		w.limited(w.asking(asker, w.channel), "context's budget of 1000 tokens a day is used up", "It resets at 00:00 UTC, in ")
		has(t, w.slash(asker, w.channel, "usage"), "You:", "1 turn and", "of 1000 tokens used today")

		w.slash(asker, w.channel, "context use sre")
		has(t, w.answer(w.mention(w.channel, "again")), "You said")
	})
}

func TestRateLimitsAreSharedByTwoInstances(t *testing.T) {
	onEachPlatform(t, onRedis, func(t *testing.T, w *world) {
		settings := []string{"PARLEY_LIMITS_USER_TURNS_PER_HOUR=2", "PARLEY_LIMITS_CHANNEL_TURNS_PER_HOUR=1", "PARLEY_LIMITS_TEAM_TURNS_PER_HOUR=3"}
		instances := []*instance{w.start(settings...), w.start(settings...)}
		for i, step := range []struct {
			by      person
			at      place
			refusal string
		}{
			{asker, w.channel, ""},
			{colleague, w.channel, "This channel's limit of 1 question"},
			{asker, w.newChannel(), ""},
			{asker, w.newChannel(), "Your limit of 2 questions"},
			{colleague, w.newChannel(), ""},
			{colleague, w.newChannel(), "This team's limit of 3 questions"},
		} {
			p := w.asking(step.by, step.at)
			if p.via = instances[i%2]; step.refusal == "" {
				has(t, w.answer(w.send(p)), "You said")
			} else {
				w.limited(p, step.refusal, "It resets at ")
			}
		}
	})
}

func TestATurnThatIsTakenOverCountsOnceTowardALimit(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"crash": syscall.SIGKILL, "handover": syscall.SIGTERM} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, openSlackSockets(t), onRedis)
			const limit = "PARLEY_LIMITS_USER_TURNS_PER_HOUR=2"
			victim := w.spawn(limit, withShortLease)
			held := w.askAndHold()
			w.start(limit)
			victim.signal(signal)
			_ = victim.wait()
			w.answeredOnce(held.message, "You said: asker: one")
			has(t, w.slash(asker, w.channel, "usage"), " 1 turn and")
			has(t, w.answer(w.mention(w.channel, "two")), "You said")
			w.limited(w.asking(asker, w.channel), "Your limit of 2 questions")
		})
	}
}

func TestAnAnswerWithoutEndIsCancelledAtItsCap(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		setting, notice string
		delay           time.Duration
	}{
		"size": {"PARLEY_MODEL_MAX_ANSWER_KIB=4", "it passed the size limit and was stopped", 0},
		"time": {"PARLEY_TURNS_TIMEOUT=2s", "it reached the time limit", 500 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			onEachPlatform(t, onRedis, func(t *testing.T, w *world) {
				w.stage.(interface{ DisableRates() }).DisableRates()
				settings := []string{c.setting, "PARLEY_LIMITS_USER_TOKENS_PER_DAY=100"}
				w.start(settings...)
				w.start(settings...)
				w.model.Next(func(call *fakemodel.Call) {
					call.Delay = c.delay
					call.Endless(prose(1000) + " ")
				})
				answer := w.answer(w.mention(w.channel, "one"))
				has(t, answer[max(len(answer)-200, 0):], c.notice)
				equal(t, "an answer under 16 KiB", len(answer) < 16<<10, true)
				w.model.WaitIdle()
				// The stream never gave its count, and is paid for all the same.
				w.limited(w.asking(asker, w.newChannel()), "Your budget of 100 tokens")
			})
		})
	}
}

func TestUsageIsReportedByAnyDimensions(t *testing.T) {
	inEachOffice(t, func(t *testing.T, o office) {
		in := o.start("PARLEY_DEFAULT_CONTEXT=sre")
		for _, by := range []person{asker, asker, colleague} {
			o.finished(o.send(o.asking(by, o.channel)))
		}
		has(t, o.order("usage"), "0 turns and 0 tokens today", "This team:", "3 turns and")
		lacks(t, o.slash(asker, o.channel, "usage"), "This team")
		in.stop()

		table, err := csv.NewReader(strings.NewReader(o.reports("usage", "--by", "User,context", "--by", "model", "--team", o.team(), "--csv"))).ReadAll()
		if err != nil || len(table) != 3 {
			t.Fatalf("got %q, %v", table, err)
		}
		name, _, _ := strings.Cut(o.team(), ":")
		answers := 2 * ((len("You said: asker: a question") + 3) / 4)
		lines(t, "the header", table[0], "user", "context", "model", "turns", "input_tokens", "output_tokens", "total_tokens", "user_name",
			"cost", "currency", "cached_input_tokens", "estimated_tokens", "unpriced_tokens")
		lines(t, "the heaviest user", append(table[1][:4:4], table[1][5]), name+":"+o.idOf(asker), "sre", "default", "2", strconv.Itoa(answers))
		has(t, o.reports("usage", "--by", "user,channel"), o.channel.channel, "\ntotal ")
		has(t, o.reports("usage", "--team", "T0OTHER1"), "Nothing was used in the last 30 days")
		has(t, o.complains(nil, "usage", "--days", "0"), "from 1 to 400")
	})
}
