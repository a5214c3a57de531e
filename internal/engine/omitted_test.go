package engine

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/parley/parley/internal/engine/ability"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/forget"
	"github.com/parley/parley/internal/store/lease"
	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

// newThreadRig is in a platform's thread, with a model that does not repeat its questions.
func newThreadRig(t *testing.T, changes ...func(*Config)) *rig {
	r := newRig(t, changes...)
	r.at.Place.Thread = "1.0"
	r.model.Handle(summarizes)
	return r
}

// inChat runs a turn as the chat worker does, which stores a failed one too.
func (r *rig) inChat(request Request) session.Turn {
	r.t.Helper()
	request.At, request.Turn, request.Entry, request.Asker = r.at, NewRef(), NewRef(), "U1"
	var draft Draft
	err := r.Leases.Hold(r.t.Context(), r.at.Session, func(held *lease.Lease) (err error) {
		draft, err = r.Run(held.Context(), Turn{
			At: r.at.Address, ID: request.Turn, Lease: held, Renew: held.Confirm,
			Answer: func(ctx context.Context, attempt *Attempt) (*Draft, error) { return attempt.Answer(ctx, &request) },
		})
		return err
	})
	if err != nil {
		r.t.Fatal(err)
	}
	r.background.Wait()
	return draft.Turn
}

func (r *rig) chat(text string, heard ...session.Message) session.Turn {
	r.t.Helper()
	return r.inChat(Request{Input: append(heard, session.Message{Role: session.User, ID: text, Text: text})})
}

func (r *rig) body() string { return string(r.sent().Body) }

func (r *rig) status() string {
	return strings.Join(must(r.MeasurePrompt(r.t.Context(), r.view(), Request{At: r.at, Chat: Chat{Asker: "U1"}})).Omitted, " ")
}

// remarks are "q0.", "q1." and so on, padded to size bytes.
func remarks(count, size int) (heard []session.Message) {
	for i := range count {
		heard = append(heard, session.Message{Role: session.User, ID: fmt.Sprint("h", i), Heard: true, Text: fmt.Sprintf("q%d.", i) + strings.Repeat("x", size)})
	}
	return heard
}

func withLog(size int) []session.Message {
	log := "BEGIN" + strings.Repeat("a line of a log\n", size/16) + "END"
	return []session.Message{{Role: session.User, ID: "m", Text: "why?", Files: []session.File{{Name: "run.log", Type: "text/plain", Content: []byte(log)}}}}
}

// withoutReadFile makes the model one that takes no tools, so that no file is in reach.
func (r *rig) withoutReadFile() { r.models[0].abilities.NoteRefused(r.t.Context(), ability.Tools) }

func TestAThreadThatFitsIsReadWholeWithNoNotice(t *testing.T) {
	r := newThreadRig(t)
	same(t, "the notice", r.chat("what was decided?", remarks(70, 20)...).Notice, "")
	same(t, "the messages read", len(questions.FindAllString(r.body(), -1)), 70)
	lacks(t, r.body(), "You lack")
	same(t, "the status", r.status(), "")
}

func TestAThreadThatDoesNotFitKeepsItsFirstMessageAndTheNewest(t *testing.T) {
	for name, limit := range map[string]func(*rig){
		"the budget":         func(r *rig) { r.config.Budget.Tokens = 10_000 },
		"the model's window": func(r *rig) { r.model.SetRules(fakemodel.Rules{ContextBytes: 40_000}) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newThreadRig(t)
			limit(r)
			has(t, r.chat("one", remarks(300, 200)...).Notice, "of 300 messages I read the first and the latest")
			has(t, r.body(), "q0.", "q250.", "q299.", "You lack part of this conversation")
			lacks(t, r.body(), "q1.")

			calls := r.model.Count()
			same(t, "the next notice", r.chat("two").Notice, "")
			same(t, "the calls", r.model.Count(), calls+1)
			has(t, r.body(), "q0.", "q250.", "q299.", "You lack part of this conversation")
			has(t, r.status(), "of 300 messages")
		})
	}
}

func TestALongThreadThatWasHeardIsSummarisedWhole(t *testing.T) {
	r := newThreadRig(t, summarizing(100), func(c *Config) { c.Budget.Tokens = 10_000 })
	r.chat("one", remarks(300, 200)...)
	r.chat("two")
	same(t, "the notice", r.chat("three").Notice, "")
	has(t, r.body(), "Asked: q0.q1.", "q150.", "q299.", "q0.xxx")
	same(t, "the status", r.status(), "")
}

func TestWithoutSummariesTheFirstMessageStaysAndEachBlockOfTurnsIsReportedOnce(t *testing.T) {
	r := newThreadRig(t)
	notices := 0
	for i := range 100 {
		if r.chat(fmt.Sprintf("q%d.", i)).Notice != "" {
			notices++
		}
	}
	has(t, r.body(), "q0.", "q98.")
	same(t, "the notices", notices, 4)
	has(t, r.status(), "earlier turns")
}

func TestAPatternOnAThreadThatDoesNotFitReadsItsTwoEnds(t *testing.T) {
	r := newThreadRig(t, func(c *Config) { c.Budget.Tokens = 5000 })
	subject := session.Turn{Messages: remarks(300, 200)}.Transcript()
	turn := r.inChat(Request{Input: said(""), UnsavedPattern: "Sum up {{input}}", Task: session.Task{OnThread: true}, Chat: Chat{Subject: subject}})
	has(t, turn.Notice, "its beginning and its end")
	has(t, r.body(), "q0.", "q299.")
	lacks(t, r.body(), "q150.")
}

func TestAFileThatDoesNotFitIsCutAndStaysForTheNextQuestion(t *testing.T) {
	r := newThreadRig(t)
	r.withoutReadFile()
	has(t, r.inChat(Request{Input: withLog(224_000)}).Notice, `the first and the last 84 KB of "run.log", which has 224 KB`)
	has(t, r.body(), "BEGIN", "bytes are left out here", "END")
	same(t, "the next notice", r.chat("and then?").Notice, "")
	has(t, r.body(), "BEGIN", "bytes are left out here", "END")
	has(t, r.status(), "run.log")
}

func TestAFileInReachIsReportedOnceAndStaysInStatus(t *testing.T) {
	r := newThreadRig(t)
	notice := r.inChat(Request{Input: withLog(224_000)}).Notice
	has(t, notice, `the first and the last 48 KB of "run.log"`, "I can look that up")
	has(t, r.body(), "bytes are left out here", "read_file")
	lacks(t, r.body(), "You lack")
	same(t, "the status", r.status(), notice)
	same(t, "the next notice", r.chat("and then?").Notice, "")
	same(t, "the next status", r.status(), notice)
}

func TestAFileInReachIsNotReportedIfTheModelReadTheRest(t *testing.T) {
	// The prompt has 48,000 bytes from each end, and a part has 16,384.
	for name, c := range map[string]struct {
		parts []int
		told  bool
	}{
		"all of it":      {parts: []int{8, 3, 4, 5, 6, 7}},
		"with a gap":     {parts: []int{3, 4, 6, 7, 8}, told: true},
		"not to the end": {parts: []int{3, 4, 5, 6, 7}, told: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newThreadRig(t)
			var calls []fakemodel.ToolCall
			for _, part := range c.parts {
				calls = append(calls, fakemodel.ToolCall{Name: "read_file", Arguments: fmt.Sprintf(`{"part":%d}`, part)})
			}
			r.model.Next(fakemodel.CallsTools(calls...), fakemodel.Says("Done."))
			input := withLog(170_000)
			input[0].Text = strings.Repeat("why ", 10_000) // leaves the file too little room
			same(t, "that the asker is told", r.inChat(Request{Input: input}).Notice != "", c.told)
			has(t, r.status(), "run.log")
		})
	}
}

func TestStatusCountsACutThreadAsTheLatestLineDid(t *testing.T) {
	r := newThreadRig(t, func(c *Config) { c.Budget.Tokens = 10_000 })
	line := r.chat("one", remarks(300, 200)...).Notice
	has(t, line, "of 300 messages")
	lines := 1
	for i := range 12 {
		same(t, "the status", r.status(), line)
		if notice := r.chat(fmt.Sprint(i, strings.Repeat(" so", 200))).Notice; notice != "" {
			line = notice
			lines++
		}
		has(t, r.body(), line)
	}
	same(t, "the lines, one for each count", lines, 2)
}

func TestAPatternOnStoredHistorySaysThatItGotOnlyTheNamesOfFiles(t *testing.T) {
	r := newThreadRig(t)
	r.inChat(Request{Input: withLog(100)})
	turn := r.inChat(Request{Input: said(""), UnsavedPattern: "Sum up {{input}}", Task: session.Task{OnThread: true}})
	has(t, turn.Notice, "only the names of this thread's files")
	has(t, r.status(), "only the names of this thread's files")
}

func TestAFileWhoseTurnIsSummarisedIsReported(t *testing.T) {
	r := newThreadRig(t, summarizing(4))
	r.withoutReadFile()
	r.chat("q0.")
	r.inChat(Request{Input: withLog(100)})
	notices := ""
	for i := range 6 {
		notices += r.chat(fmt.Sprint("later ", i)).Notice
	}
	same(t, "the notices", notices, `I had no room for "run.log", so it was left out.`)
}

func TestWhatARequestLacksIsReportedOnceAndAgainOnARetry(t *testing.T) {
	r := newThreadRig(t)
	lacking := Request{Input: said("one")}
	lacking.Omit("unread", "I could not read the thread.")
	same(t, "the notice", r.inChat(lacking).Notice, "I could not read the thread.")
	same(t, "the notice of a retry", r.inChat(Request{Retry: true, Chat: lacking.Chat}).Notice, "I could not read the thread.")
	same(t, "the next notice", r.inChat(lacking).Notice, "")
	has(t, r.body(), "I could not read the thread.")
	same(t, "the status", r.status(), "I could not read the thread.")
}

func TestOutsideChatTheModelIsToldOfNoGap(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Budget.Messages = 2 })
	r.fill(2, 0)
	has(t, r.ask("one").Notice, "1 earlier turn")
	same(t, "the prompt", r.sent().Transcript(), []string{"user: q1.", "assistant: ok", "user: one"})
	r.answersAtOnce("two")
}

func TestARefusalForSizeNamesWhatIsLarge(t *testing.T) {
	large := strings.Repeat("x", 9000)
	for cause, request := range map[string]Request{
		"attached files":   {Input: withLog(900_000)},
		"the message":      {Input: said(large), UnsavedPattern: "Sum up: {{input}}"},
		"the instructions": {Input: said("hello"), System: large},
	} {
		r := newRig(t)
		r.model.SetRules(fakemodel.Rules{ContextBytes: 8000})
		has(t, r.send(request).Notice, "Most of it is "+cause)
	}
}

func TestInChatAFileThatTheModelRefusesForSizeIsCut(t *testing.T) {
	r := newThreadRig(t)
	r.withoutReadFile()
	r.model.SetRules(fakemodel.Rules{ContextBytes: 8000})
	turn := r.inChat(Request{Input: withLog(900_000)})
	same(t, "the answer", turn.Answer(), "ok")
	has(t, turn.Notice, "which has 900 KB")
}

func TestInChatAQuestionWhoseAnswerFailedStaysInTheHistory(t *testing.T) {
	r := newThreadRig(t)
	r.model.Handle(failsWith(http.StatusUnauthorized, "no"))
	same(t, "the outcome", r.chat("what is the plan?").Outcome, session.Failed)
	r.model.Handle(summarizes)
	same(t, "the notice", r.chat("try again please").Notice, "")
	has(t, r.body(), "what is the plan?")
	r.ask("from a terminal")
	lacks(t, r.body(), "what is the plan?")
}

func TestAQuestionThatTheModelRefusesCostsNoHistory(t *testing.T) {
	for _, refusal := range []string{"content_filter", "prompt is too long", "no"} {
		r := newThreadRig(t)
		r.chat("q0.")
		r.chat("q1.")
		r.model.Handle(refusing("poison", failsWith(http.StatusBadRequest, refusal)))
		same(t, "the outcome", r.chat("poison").Outcome, session.Failed)
		same(t, "the answer", r.chat("then this").Answer(), "ok")
		has(t, r.body(), "q0.", "q1.")
	}
}

func TestAnAnswerOutlastsADeletedRemarkUnlessItQuotesIt(t *testing.T) {
	for answer, goes := range map[string]bool{"Restart it, though gently.": false, "Restart it. Why the ugh?": true} {
		r := newThreadRig(t)
		r.model.Next(fakemodel.Says(answer))
		r.chat("what now?", session.Message{Role: session.User, ID: "h", Text: "ugh", Heard: true})
		if err := forget.Message(t.Context(), r.Sessions, r.at.Address, "h"); err != nil {
			t.Fatal(err)
		}
		same(t, "told that it went", strings.Contains(r.chat("and then?").Notice, "no longer have an earlier answer"), goes)
		same(t, "it went", !strings.Contains(r.body(), "Restart it"), goes)
		same(t, "the next notice", r.chat("thanks").Notice, "")
	}
}

func TestAnAnswerThatSomeoneDeletedIsNotMissed(t *testing.T) {
	r := newThreadRig(t)
	if err := forget.Answer(t.Context(), r.Sessions, r.at.Address, r.chat("one").ID); err != nil {
		t.Fatal(err)
	}
	same(t, "the notice", r.chat("two").Notice, "")
}

func TestADeletedFileLeavesTheNoticesThatNameIt(t *testing.T) {
	r := newThreadRig(t, summarizing(2))
	r.withoutReadFile()
	r.chat("q0.")
	r.inChat(Request{Input: withLog(100)})
	r.chat("q2.")
	has(t, r.chat("q3.").Notice, "run.log")
	if err := forget.Message(t.Context(), r.Sessions, r.at.Address, "m"); err != nil {
		t.Fatal(err)
	}
	lacks(t, fmt.Sprint(r.view()), "run.log")
}

func TestAfterAnEditOfASummarisedTurnTheNextAnswerSaysWhatItLacks(t *testing.T) {
	r := newThreadRig(t, summarizing(100))
	for i := range 63 {
		same(t, "the notice", r.chat(fmt.Sprintf("q%d.", i)).Notice, "")
	}
	if err := forget.Revise(t.Context(), r.Sessions, r.at.Address, forget.Version{ID: "q1.", Reword: func(session.Task) string { return "q100." }}); err != nil {
		t.Fatal(err)
	}
	has(t, r.chat("one").Notice, "earlier turns, for which I have no room and no summary")
	same(t, "the next notice", r.chat("two").Notice, "")
	has(t, r.body(), "Asked: q0.q100.q2.")
}

func TestMostOfALongThreadsPromptsRepeatAnEarlierBeginning(t *testing.T) {
	for name, change := range map[string]func(*Config){
		"summaries":           summarizing(100),
		"no summaries":        func(*Config) {},
		"the budget's tokens": func(c *Config) { c.Summaries, c.Budget.Messages, c.Budget.Tokens = true, 1000, 7000 },
	} {
		t.Run(name, func(t *testing.T) {
			r := newThreadRig(t, change)
			var cache fakemodel.Cache
			r.model.SetRules(fakemodel.Rules{Unrecorded: true})
			r.model.Handle(func(c *fakemodel.Call) {
				cache.Add(c.Request)
				c.Text(fmt.Sprintf("Answer %d. %s", c.Request.Number, strings.Repeat("A sentence of an ordinary answer. ", 10)))
			})
			for i := range 300 {
				r.edit(func(edit *session.Edit) { edit.Head.State = fmt.Appendf(nil, `{"topic":"step %d"}`, i) })
				r.chat(fmt.Sprint("Please answer question ", i))
			}
			t.Logf("%.1f%%", cache.Percent())
			if cache.Percent() < 85 {
				t.Error("less than 85% of the bytes repeat an earlier beginning")
			}
		})
	}
}

func TestStatusListsWhatEarlierTurnsLeftOutUnlessItHasPassed(t *testing.T) {
	r := newThreadRig(t)
	lacking := Request{Input: said("one")}
	lacking.Omit("skipped", "I skipped a file.")
	lacking.OmitThisTurn("unread", "I could not read the thread.")
	r.inChat(lacking)
	same(t, "the status", r.status(), "I skipped a file. I could not read the thread.")
	same(t, "the next notice", r.chat("two").Notice, "")
	same(t, "the status a turn later", r.status(), "I skipped a file.")
}
