package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/outcome"
	fakeslack "github.com/parley/parley/internal/test/fakes/slack"
)

// breach is a way to break the promise. Any one fails the suite.
type breach string

const (
	lost        breach = "breach: lost"
	doubled     breach = "breach: doubled"
	halfWritten breach = "breach: half-written or wrong reply"
	disordered  breach = "breach: out of order"
	stateAstray breach = "breach: state update lost or doubled"
)

const (
	countNotAccepted = "allowed: sent but not accepted on "
	countOvertaken   = "allowed: overtaken before it was accepted"
	countStale       = "allowed: stale post or edit from a frozen process"
	countAnswered    = "outcome: answered"
	countPreviewed   = "seen: replies previewed and then edited"
	countSplit       = "seen: replies of several messages"
	countDiscarded   = "seen: answers interrupted and asked for again"
)

// audit is the check of one conversation, against the platform and the store.
type audit struct {
	*faultSuite
	c       *conversation
	session string
	view    session.View
	// mayBeStale is set if a process woke to find that it had lost this session. It may
	// have been frozen between the check of its lease and one call.
	mayBeStale bool
	// gaveUp holds the turns that ended with the notice of last resort.
	gaveUp map[string]bool
}

func (s *faultSuite) audit(c *conversation) {
	if c.toBoth {
		s.findAnswerer(c)
	}
	// A thread's session is named as its first message is, and a DM's as its channel.
	a := &audit{faultSuite: s, c: c, session: c.questions[0].key, gaveUp: map[string]bool{}}
	if c.direct {
		a.session = a.session[:strings.LastIndexByte(a.session, ':')]
	}
	var err error
	a.view, err = session.NewStore(s.backend).Read(s.t.Context(), session.Address{Session: a.session, Thread: session.MainThread}, 1000)
	if err != nil {
		s.t.Fatal(err)
	}
	a.mayBeStale = s.wasLostInSleep(a.session)
	a.checkReplies(a.checkOutcomes())
	a.checkState()
}

// wasLostInSleep reports whether a frozen process woke to find that it had lost a session.
func (s *faultSuite) wasLostInSleep(session string) bool {
	return strings.Contains(s.onWaking.String(), " session="+session+" attempt=")
}

func (a *audit) report(kind breach, what string) {
	a.counts.add(string(kind), 1)
	a.complain("%s in %s: %s", kind, a.session, what)
}

// accepted asks Slack whether it was acknowledged. Discord has no acknowledgement,
// so there, and for an event that Slack never heard back about, the queue says.
func (a *audit) accepted(q *question, record outcome.Record) bool {
	return record.Outcome != "" || a.c.slack != nil && a.c.slack.wasAcked(q.key)
}

// checkOutcomes wants each accepted message in exactly one turn, in order. It
// returns the IDs of each turn's reply, by the turn's ID.
func (a *audit) checkOutcomes() map[string][]string {
	replies, turnOf, latest := map[string][]string{}, map[*question]int{}, -1
	for _, q := range a.c.questions {
		record, err := outcome.Read(a.t.Context(), a.queue, q.key)
		if err != nil {
			a.t.Fatal(err)
		}
		a.counts.add("messages: sent on "+a.c.platform, 1)
		if !a.accepted(q, record) {
			a.counts.add(countNotAccepted+a.c.platform, 1)
			continue
		}
		a.counts.add("messages: accepted on "+a.c.platform, 1)
		holds := func(turn session.Turn) bool { return turn.Holds(q.key) }
		at := slices.IndexFunc(a.view.Tail, holds)
		if record.Outcome == outcome.GaveUp && (at < 0 || a.view.Tail[at].Outcome == session.Undelivered) {
			// checkReplies wants to see this notice, which is not stored.
			a.counts.add("outcome: told of a failure, last resort", 1)
			a.gaveUp[record.Ref], replies[record.Ref] = true, record.Replies
			continue
		}
		if at < 0 {
			a.report(lost, fmt.Sprintf("no turn holds %s, whose outcome is %q", q.word, record.Outcome))
			continue
		}
		turn := a.view.Tail[at]
		if slices.ContainsFunc(a.view.Tail[at+1:], holds) || turn.ID != record.Ref {
			a.report(doubled, q.word+" is in more than one turn")
		}
		a.countOutcome(q, turn, record)
		replies[turn.ID], turnOf[q] = record.Replies, at
		if slices.ContainsFunc(q.behind, func(earlier *question) bool { return turnOf[earlier] > at }) {
			a.report(disordered, q.word+" was answered before a message that was waiting when it was sent")
		} else if at < latest {
			a.counts.add(countOvertaken, 1)
		}
		latest = max(latest, at)
	}
	for _, turn := range a.view.Tail {
		var asked []string
		for _, m := range turn.Input() {
			if !m.Heard {
				asked = append(asked, questionWord.FindString(m.Text))
			}
		}
		if !slices.IsSorted(asked) || len(slices.Compact(slices.Clone(asked))) < len(asked) {
			a.report(disordered, fmt.Sprint("one turn holds ", asked))
		}
	}
	return replies
}

func (a *audit) countOutcome(q *question, turn session.Turn, record outcome.Record) {
	switch answered := turn.Outcome == session.Answered && record.Outcome == outcome.Delivered; {
	case answered && slices.Contains(strings.Fields(turn.Answer()), q.word):
		a.counts.add(countAnswered, 1)
		a.countWhere()
	case answered && turn.Notice != "": // broken off before it came to this one
		a.counts.add(countAnswered, 1)
	case turn.Outcome == session.Failed && turn.Notice != "":
		a.counts.add("outcome: told of a failure, "+record.Outcome, 1)
	default:
		a.report(lost, fmt.Sprintf("%s has neither an answer nor a notice: the turn is %s, and the outcome %s", q.word, turn.Outcome, record.Outcome))
	}
}

// checkReplies wants the thread to show each turn's text once, in order, and nothing else.
func (a *audit) checkReplies(replies map[string][]string) {
	shown := a.c.replies(a.c.at)
	claimed, previous := map[string]bool{}, -1
	for ref := range a.gaveUp {
		told := slices.DeleteFunc(slices.Clone(shown), func(r reply) bool { return !slices.Contains(replies[ref], r.id) })
		if len(told) != 1 || !strings.Contains(told[0].text, "could not finish") || !strings.Contains(told[0].text, ref) {
			a.report(lost, fmt.Sprintf("turn %s was given up, and its reply is %.60q", ref, texts(told)))
			continue
		}
		claimed[told[0].id] = true
	}
	for _, turn := range a.view.Tail {
		if a.gaveUp[turn.ID] && turn.Outcome == session.Undelivered {
			continue
		}
		var pieces []string
		for _, id := range replies[turn.ID] {
			at := slices.IndexFunc(shown, func(r reply) bool { return r.id == id })
			if at < 0 {
				continue
			}
			if at <= previous && !claimed[id] {
				a.report(disordered, "a message of reply "+turn.ID+" is above an earlier one")
			}
			claimed[id], previous, pieces = true, at, append(pieces, wordsOf(shown[at].text))
		}
		a.checkText(turn, pieces)
		a.countShape(replies[turn.ID])
	}
	for _, r := range shown {
		if what := fmt.Sprintf("message %s belongs to no turn: %.60q", r.id, r.text); !claimed[r.id] && !a.excuse(wordsOf(r.text), what) {
			a.report(doubled, what)
		}
	}
}

func (a *audit) checkText(turn session.Turn, pieces []string) {
	want, got := wordsOf(turn.Answer()+" "+turn.Notice), strings.Join(pieces, " ")
	foreign := slices.DeleteFunc(slices.Clone(pieces), func(piece string) bool { return strings.Contains(want, piece) })
	what := fmt.Sprintf("reply %s shows %d bytes in %d messages and should show %d: %.60q, not %.60q", turn.ID, len(got), len(pieces), len(want), foreign, want)
	switch {
	case len(pieces) == 0:
		a.report(lost, "turn "+turn.ID+" has no reply")
	case got != want && (len(foreign) != 1 || !a.excuse(foreign[0], what)):
		a.report(halfWritten, what)
	}
}

// excuse reports whether the promise's limits allow a message: one in the session,
// with text that a frozen process could have been about to show.
func (a *audit) excuse(text, what string) bool {
	return answerText.MatchString(text) && a.excuseStale(what)
}

// excuseStale allows one stale message in a session that a frozen process had.
func (a *audit) excuseStale(what string) bool {
	if !a.mayBeStale {
		return false
	}
	a.mayBeStale = false
	a.counts.add(countStale, 1)
	a.t.Logf("%s in %s: %s", countStale, a.session, what)
	return true
}

func (a *audit) countShape(ids []string) {
	if len(ids) == 0 {
		return
	}
	if len(ids) > 1 {
		a.counts.add(countSplit, 1)
	}
	edited := func(m fakeslack.Message) bool { return m.TS == ids[0] && m.Edits > 0 }
	if onDiscord, _ := a.discord.Message(ids[0]); onDiscord.Edits > 0 || a.c.slack != nil && slices.ContainsFunc(a.c.slack.BotMessages(a.c.at.channel, a.c.at.thread), edited) {
		a.counts.add(countPreviewed, 1)
	}
}

// checkState wants the state to name exactly the stored answers, and each of those
// to be all that the model wrote, unless a notice says that it is not.
func (a *audit) checkState() {
	var names []string
	for _, turn := range a.view.Tail {
		answer := wordsOf(turn.Answer())
		if answer == "" {
			continue
		}
		name, _, _ := strings.Cut(answer, " ")
		names = append(names, name)
		if whole := a.author.take(name); answer != whole && (!strings.HasPrefix(whole, answer) || !strings.Contains(turn.Notice, "incomplete")) {
			a.report(halfWritten, fmt.Sprintf("turn %s stores %d of the %d bytes of %s, with the notice %q", turn.ID, len(answer), len(whole), name, turn.Notice))
		}
	}
	var state trailState
	if stored := a.view.Head.State; stored != nil {
		if err := json.Unmarshal(stored, &state); err != nil {
			a.t.Fatal(err)
		}
	}
	if !slices.Equal(state.Trail, names) {
		a.report(stateAstray, fmt.Sprintf("the state names %v, and the history holds %v", state.Trail, names))
	}
}

var (
	shownWord  = regexp.MustCompile(`[a-zA-Z0-9]+|…`)
	answerText = regexp.MustCompile(`^(a\d+|…)`)
)

// wordsOf leaves out the markup, which differs by platform, and keeps a preview's mark.
func wordsOf(text string) string { return strings.Join(shownWord.FindAllString(text, -1), " ") }
