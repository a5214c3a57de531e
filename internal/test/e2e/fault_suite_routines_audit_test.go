package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
)

const (
	runMissing  breach = "breach: scheduled run missing"
	runDoubled  breach = "breach: scheduled run asked or posted twice"
	runUntimely breach = "breach: scheduled run that was not due"
)

const (
	countRunsDue      = "runs: due"
	countRunsAnswered = "runs: answered"
	countRunsFailed   = "runs: told of a failure"
	countRunsSkipped  = "allowed: runs overtaken by the next, which reports them"
	countRunsRepeated = "seen: runs that were not their schedule's first"
)

// routinesMustSee has a schedule's second run only if the suite lasted long enough to be sure of one.
func (s *faultSuite) routinesMustSee(lastDue time.Time) []string {
	counts := []string{countRunsAnswered, countRunsSkipped, countDueInFault}
	if len(s.routines[0].dueUntil(lastDue)) > 3 { // two were due when it was added
		counts = append(counts, countRunsRepeated)
	}
	return counts
}

// postedRun is one of the bot's posts at the top level of a routine's channel.
type postedRun struct {
	heading reply
	thread  []reply
	// view is the session of that thread.
	view session.View
}

var (
	// runMark ends a heading, and has the run's time to the minute. The answer may follow it.
	runMark     = regexp.MustCompile("(?s)`[0-9a-f]+ (\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d)`(.*)")
	skippedRuns = regexp.MustCompile(`missed and skipped (\d+) run`)
)

func minuteOf(due time.Time) string { return due.UTC().Format("2006-01-02T15:04") }

// mark returns the time that the heading names, and what follows it.
func (p postedRun) mark() (minute, rest string) {
	if match := runMark.FindStringSubmatch(p.heading.text); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

func (p postedRun) reportedSkips() (skips int) {
	if match := skippedRuns.FindStringSubmatch(p.heading.text); match != nil {
		skips, _ = strconv.Atoi(match[1]) // the pattern admits only digits
	}
	return skips
}

func (s *faultSuite) readRuns(r *routine) (posted []postedRun) {
	for _, heading := range r.replies(r.at) {
		id := locate.MessageID(r.platform, adapters.Place{Workspace: r.workspace, Channel: r.at.channel}, heading.id)
		view, err := session.NewStore(s.backend).Read(s.t.Context(), session.Main(id), 1000)
		s.must(err)
		posted = append(posted, postedRun{heading, r.replies(place{channel: r.at.channel, thread: heading.id}), view})
	}
	return posted
}

// auditRoutine wants one heading for each run that was due by lastDue, unless the next heading
// reports it as skipped, and no heading for any other time. Later runs may still be under way.
func (s *faultSuite) auditRoutine(r *routine, posted []postedRun, lastDue time.Time) {
	a := s.auditOf("schedule/" + r.stored.Channel() + "/" + r.stored.ID)
	a.mayBeStale = s.wasLostInSleep(a.session)
	byMinute := a.oneForEachMinute(posted)
	var made, missed int
	for _, due := range r.dueUntil(time.Now()) {
		run, isPosted := byMinute[minuteOf(due)]
		delete(byMinute, minuteOf(due))
		if !due.After(lastDue) {
			s.counts.add(countRunsDue, 1)
			if !isPosted {
				missed++
			}
		}
		if !isPosted {
			continue
		}
		if run.reportedSkips() != missed {
			a.report(runMissing, fmt.Sprintf("%d runs were missed before %.200q", missed, run.heading.text))
		}
		s.counts.add(countRunsSkipped, missed)
		missed = 0
		if made++; made > 1 {
			s.counts.add(countRunsRepeated, 1)
		}
		if !due.After(lastDue) {
			s.auditRun(run, due)
		}
	}
	if missed > 0 {
		a.report(runMissing, fmt.Sprintf("the last %d runs of %s have no post", missed, r.name))
	}
	for _, run := range byMinute {
		a.report(runUntimely, fmt.Sprintf("%.200q", run.heading.text))
	}
}

// oneForEachMinute reports the headings that name the same run. A frozen process may have
// posted one that nothing came of.
func (a *audit) oneForEachMinute(posted []postedRun) map[string]postedRun {
	byMinute := map[string]postedRun{}
	for _, run := range posted {
		minute, _ := run.mark()
		other, isSecond := byMinute[minute]
		if isSecond && len(run.view.Tail) == 0 {
			run, other = other, run
		}
		byMinute[minute] = run
		if what := fmt.Sprintf("two posts for the run at %s", minute); isSecond && (len(other.view.Tail) > 0 || !a.excuseStale(what)) {
			a.report(runDoubled, what)
		}
	}
	return byMinute
}

// auditRun wants one turn, whose whole text is either in the heading or in its thread.
func (s *faultSuite) auditRun(run postedRun, due time.Time) {
	a := s.auditOf(run.view.Address.Session)
	a.view = run.view
	a.mayBeStale = s.wasLostInSleep(a.session)
	_, rest := run.mark()
	inHeading := wordsOf(rest)
	var pieces []string
	for _, r := range run.thread {
		pieces = append(pieces, wordsOf(r.text))
	}
	turns := slices.DeleteFunc(slices.Clone(run.view.Tail), func(turn session.Turn) bool { return turn.Outcome == session.Undelivered })
	switch {
	case len(turns) == 0 && len(pieces) == 1 && strings.Contains(pieces[0], "could not finish"):
		s.counts.add(countRunsFailed, 1)
	case len(turns) == 0:
		a.report(runMissing, fmt.Sprintf("no turn answers %.200q, whose thread shows %.60q", run.heading.text, pieces))
	case len(turns) > 1:
		a.report(runDoubled, fmt.Sprintf("it has %d turns", len(turns)))
	case turns[0].At.Before(due):
		a.report(runUntimely, fmt.Sprintf("it was answered at %s, and due at %s", turns[0].At, due))
	case inHeading != "" && len(pieces) > 0:
		a.report(runDoubled, fmt.Sprintf("its heading shows %.60q, and its thread %.60q", inHeading, pieces))
	default:
		if inHeading != "" {
			pieces = []string{inHeading}
		}
		a.checkText(turns[0], a.withoutStalePost(pieces))
		a.checkState()
		if turns[0].Outcome == session.Answered {
			s.counts.add(countRunsAnswered, 1)
		} else {
			s.counts.add(countRunsFailed, 1)
		}
	}
}

// withoutStalePost leaves out one message that repeats another, if a frozen process may have posted it.
func (a *audit) withoutStalePost(pieces []string) []string {
	for i, piece := range pieces {
		if slices.Contains(pieces[:i], piece) && a.excuseStale(fmt.Sprintf("a message is there twice: %.60q", piece)) {
			return slices.Delete(pieces, i, i+1)
		}
	}
	return pieces
}
