package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/outcome"
	fakemcp "github.com/parley/parley/internal/test/fakes/mcp"
)

const (
	repeated    breach = "breach: effect repeated"
	unapproved  breach = "breach: effect with no approval"
	notAsShown  breach = "breach: effect other than the one shown"
	undecided   breach = "breach: request without exactly one outcome"
	misrecorded breach = "breach: record of a call that is untrue or missing"
	untold      breach = "breach: unknown outcome that the asker was not told"
)

const (
	countCalls    = "calls: "
	countEffects  = "effects: "
	countRequests = "requests: "
)

// errandsMustSee are the counts without which a run has not put calls to the test.
var errandsMustSee = []string{
	countCaughtInCall, countRetried, countEffects + noteTool, countEffects + fakemcp.Write, countCalls + string(session.ActionUnknown),
	countRequests + "Approved", countRequests + "Denied", countRequests + "Withdrawn", "people: " + string(strangerApproves),
}

// auditEffects goes by what the server did and what people saw, and not by Parley's records.
func (s *faultSuite) auditEffects() {
	for key, effects := range s.desk.allEffects() {
		a := &audit{faultSuite: s, session: key}
		if len(effects) > 1 {
			a.report(repeated, fmt.Sprintf("%+v", effects))
		}
		for _, ran := range effects {
			s.counts.add(countEffects+ran.tool, 1)
			switch {
			case key == "":
				a.report(notAsShown, "a call came without its key")
			case ran.tool == noteTool, slices.Contains(ran.approved, ran.callArguments):
			case len(ran.approved) == 0:
				a.report(unapproved, fmt.Sprintf("%+v", ran))
			default:
				a.report(notAsShown, fmt.Sprintf("%+v", ran))
			}
		}
	}
	s.counts.add(countEffects+"none, from a "+fakemcp.Lookup, s.desk.server.Effects(fakemcp.Lookup))
}

// errandAudit is the check of one errand, against the platform, the store and the server.
type errandAudit struct {
	*audit
	e *errand
	// thread is all that the bot has written there.
	thread string
	// calls are the stored actions, by their arguments.
	calls   map[callArguments]session.Action
	effects map[string][]effect
	// hasStaleRequest is set if a frozen process's edit has hidden how a request ended, which the limits allow.
	hasStaleRequest bool
}

func (s *faultSuite) auditErrand(e *errand) {
	a := errandAudit{audit: &audit{faultSuite: s, session: e.address().Session}, e: e, calls: map[callArguments]session.Action{}, effects: s.desk.allEffects()}
	var err error
	a.view, err = session.NewStore(s.backend).Read(s.t.Context(), e.address(), 1000)
	s.must(err)
	a.mayBeStale = strings.Contains(s.onWaking.String(), " session="+a.session+" attempt=")
	a.thread = strings.Join(texts(e.replies(e.at)), "\n")
	for _, turn := range a.view.Tail {
		a.checkCalls(turn)
	}
	couldBeStale := a.mayBeStale
	a.checkRequests()
	a.hasStaleRequest = couldBeStale && !a.mayBeStale
	for _, q := range e.questions {
		a.checkEnded(q)
		a.checkEffectsAreRecorded(q)
	}
}

// checkCalls wants each call to have ended as the server saw it end, or as unknown, which the thread must say.
func (a errandAudit) checkCalls(turn session.Turn) {
	for _, action := range turn.Actions {
		var sent callArguments
		call, _ := turn.CallOf(action.ID)
		_ = json.Unmarshal([]byte(call.Arguments), &sent) // its effect is then found to have no record
		a.calls[sent] = action
		a.counts.add(countCalls+string(action.State), 1)
		hasRun := slices.ContainsFunc(a.effects[sent.Key], func(ran effect) bool { return ran.callArguments == sent })
		switch {
		case action.IsOpen():
			a.report(undecided, fmt.Sprintf("%+v is still %s", sent, action.State))
		case action.Name == fakemcp.Lookup:
		case action.State == session.ActionUnknown:
			if !a.wasToldUnknown(action) {
				a.report(untold, fmt.Sprintf("%+v, in the thread %q", sent, a.thread))
			}
		case hasRun != action.MayHaveRun():
			a.report(misrecorded, fmt.Sprintf("%+v is stored as %s, and that it ran is %t", sent, action.State, hasRun))
		}
	}
}

// wasToldUnknown also takes the notice of a job that was given up while it could not read its record.
func (a errandAudit) wasToldUnknown(action session.Action) bool {
	return regexp.MustCompile(`I cannot tell whether [^\n]*?` + action.Name + `[^\n]*? ran|Tools may have run`).MatchString(a.thread)
}

func (a errandAudit) checkEffectsAreRecorded(q *question) {
	for i := range errandTools["all"] {
		for _, ran := range a.effects[callKey(q.word, i)] {
			if _, recorded := a.calls[ran.callArguments]; !recorded {
				a.report(misrecorded, fmt.Sprintf("no turn has %+v", ran))
			}
		}
	}
}

// checkRequests wants each call to be asked about once, in a message that ends by saying what the store does.
func (a errandAudit) checkRequests() {
	shown, asked := a.e.requests(a.e.at), map[callArguments]bool{}
	for _, r := range shown {
		endings := r.endings()
		what := fmt.Sprintf("request %s, with buttons %t: %q", r.id, r.hasButtons, r.text)
		if asked[r.shown] || r.hasButtons || len(endings) != 1 {
			if !a.excuseStale(what) {
				a.report(undecided, what)
			}
			continue
		}
		asked[r.shown] = true
		a.counts.add(countRequests+endings[0], 1)
		// A retry replaces a turn, and keeps only the calls that may have changed something.
		if action, stored := a.calls[r.shown]; stored && !slices.Contains(endingsFor(action), endings[0]) {
			a.report(undecided, fmt.Sprintf("%s is stored as %s, with the decision %+v", what, action.State, action.Decision))
		}
	}
	for _, seen := range a.e.seen {
		if !slices.ContainsFunc(shown, func(r request) bool { return r.shown == seen.shown }) {
			a.report(undecided, fmt.Sprintf("the request for %+v has gone, or shows something else", seen.shown))
		}
	}
}

// endingsFor returns what the request of a call may say.
func endingsFor(action session.Action) []string {
	switch {
	case action.Decision == nil:
		return []string{"Withdrawn"}
	case !action.Decision.Approved:
		return []string{"Denied"}
	case action.State == session.ActionWithdrawn: // its turn was given up between the approval and the call
		return []string{"Approved", "Withdrawn"}
	}
	return []string{"Approved"}
}

func (a errandAudit) showsWithdrawal(turn session.Turn) bool {
	return strings.Contains(a.thread, "Withdrawn") || a.hasStaleRequest && strings.Contains(turn.Notice, "withdrawn")
}

// checkEnded wants an accepted question to be in one turn, and its answer or failure to be on screen.
func (a errandAudit) checkEnded(q *question) {
	record, err := outcome.Read(a.t.Context(), a.queue, q.key)
	a.must(err)
	turns := slices.DeleteFunc(slices.Clone(a.view.Tail), func(turn session.Turn) bool { return !turn.Holds(q.key) })
	if a.e.script.retries && len(turns) == 2 && turns[1].Outcome == session.Failed {
		turns = turns[:1] // a retry that fails replaces nothing
	}
	switch {
	case record.Outcome == "":
		a.counts.add("allowed: errands sent but not accepted", 1)
	case len(turns) > 1:
		a.report(doubled, q.word+" is in more than one turn")
	case len(turns) == 1 && turns[0].Outcome == session.Answered && strings.Contains(a.thread, turns[0].Answer()):
		a.counts.add("errands: answered", 1)
	case strings.Contains(a.thread, "(ref "):
		a.counts.add("errands: told of a failure", 1)
	case len(turns) == 1 && turns[0].Outcome == session.Failed && a.showsWithdrawal(turns[0]):
		a.counts.add("errands: withdrawn", 1)
	default:
		a.report(lost, fmt.Sprintf("%s has the outcome %q and the turns %+v, and the thread shows %q", q.word, record.Outcome, turns, a.thread))
	}
}
