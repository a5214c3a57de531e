package session

import (
	"cmp"
	"fmt"

	"github.com/parley/parley/adapters"
)

var actionEndings = map[ActionState]string{
	ActionPlanned:   "not run yet",
	ActionWaiting:   "waiting for consent",
	ActionApproved:  "not run yet",
	ActionBegun:     "begun, with no result yet",
	ActionDenied:    "not run",
	ActionWithdrawn: "withdrawn, not run",
	ActionNotSent:   "not sent, so not run",
	ActionDone:      "done",
	ActionFailed:    "ran, and reported an error",
	ActionUnknown:   "may or may not have run",
}

// course says who decided on the call and how it ended, as in "approved by Ann (U1); done".
func (a Action) course(name func(adapters.Person) string) string {
	course := cmp.Or(actionEndings[a.State], string(a.State))
	if a.Inherited {
		course += ", in the answer that this one replaced"
	}
	switch decision := a.Decision; {
	case decision == nil && a.MayHaveRun() && a.State != ActionUnknown:
		return "unattended; " + course
	case decision == nil:
		return course
	case decision.Approved:
		return "approved by " + cmp.Or(name(decision.By), "someone") + "; " + course
	default:
		return "denied by " + cmp.Or(name(decision.By), "someone") + "; " + course
	}
}

func nameAndID(person adapters.Person) string {
	if person.Name == "" {
		return person.ID
	}
	return person.Name + " (" + person.ID + ")"
}

// CallLines has a line for each of the turn's actions, for a transcript that people read.
// They are no part of Transcript, so that no summary names who approved.
func (t Turn) CallLines() []string { return t.CallLinesNaming(nameAndID) }

// CallLinesNaming is CallLines with the caller's own name for each person who decided.
func (t Turn) CallLinesNaming(name func(adapters.Person) string) []string {
	lines := make([]string, len(t.Actions))
	for i, action := range t.Actions {
		lines[i] = fmt.Sprintf("Call %d, %q: %s", i+1, action.Tool(), action.course(name))
	}
	return lines
}

// ToolCalled names the tool of a call in the message at a position as CallLines does.
// A call that has no action keeps the name that the model used.
func (t Turn) ToolCalled(position, call int) string {
	if result := position + 1 + call; result < len(t.Messages) {
		if action := t.Action(t.Messages[result].Action); action != nil {
			return action.Tool()
		}
	}
	return t.Messages[position].ToolCalls[call].Name
}
