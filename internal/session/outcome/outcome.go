// Package outcome is what the queue remembers of each message, and how that is
// explained to an admin. A record holds no message text.
package outcome

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store/queue"
)

// The outcomes besides the queue's own. They are stored, and are metric labels.
const (
	Delivered     = "delivered"
	Stopped       = "stopped"
	ModelError    = "model error"
	OverBudget    = "over budget"
	Refused       = "refused"
	GaveUp        = "gave up"
	NotAllowed    = "not allowed"
	NotAddressed  = "not addressed"
	OthersSpoke   = "others spoke"
	LeftToSibling = "left to another app"
	Undeliverable = "undeliverable"
	Command       = "command"
	Withdrawn     = "withdrawn"
	Revised       = "revised"
	Unreadable    = "unreadable"
	// AskedApproval ends a question or a decision whose turn now waits for consent.
	AskedApproval = "asked for approval"
	// RequestWithdrawn ends the entry that withdraws a request for approval.
	RequestWithdrawn = "request withdrawn"
	// Notified ends a notice that nobody asked for, such as that of a budget.
	Notified = "notified"
)

var errNoLookup = refusal.New(refusal.NotFound, "That link could not be looked up. Check that the bot can see its channel, or try again.")

// Record is one message's outcome.
type Record struct {
	Outcome string
	// Ref is in the log lines about it.
	Ref string
	// Replies are the platform's IDs of the reply's messages.
	Replies []string
}

// String is the stored form.
func (r Record) String() string {
	return strings.Join(append([]string{r.Outcome, r.Ref}, r.Replies...), "\t")
}

// Read returns what is remembered of an entry. The outcome is empty if nothing is.
func Read(ctx context.Context, q queue.Queue, entry string) (Record, error) {
	stored, err := q.Outcome(ctx, entry)
	if err != nil {
		return Record{}, fmt.Errorf("read outcome: %w", err)
	}
	fields := strings.Split(stored, "\t")
	if len(fields) == 1 {
		return Record{Outcome: stored}, nil
	}
	return Record{Outcome: fields[0], Ref: fields[1], Replies: fields[2:]}, nil
}

// ForOthers is the ID under which to note a message that may be for another bot on
// the same store. A note under its own ID would make that bot drop it as a repeat.
func ForOthers(message string) string { return message + "/for-others" }

// ReadMessage is Read for a message, which may have been noted as ForOthers.
func ReadMessage(ctx context.Context, q queue.Queue, message string) (Record, error) {
	record, err := Read(ctx, q, message)
	if err != nil || record.Outcome != "" {
		return record, err
	}
	return Read(ctx, q, ForOthers(message))
}

// Explain says in plain text what became of the message behind a link, and where that message
// is. A Slack link does not hold its workspace's ID, so each app is tried for a record.
func Explain(ctx context.Context, q queue.Queue, platforms []adapters.Adapter, link string) (string, adapters.Place, error) {
	var best Record
	var where adapters.Place
	var failures error
	var unasked []string
	for _, each := range platforms {
		adapter := platform.WithAbilities(each)
		place, id, err := adapter.Link(ctx, strings.Trim(link, "<> "))
		if err != nil {
			failures = errors.Join(failures, err)
			unasked = append(unasked, adapter.Label())
		}
		if err != nil || id == "" {
			continue
		}
		record, err := ReadMessage(ctx, q, locate.MessageID(adapter.Name(), place, id))
		if err != nil {
			return "", place, err
		}
		// In a channel that two workspaces share, the app that was not meant has a record too.
		if best.Outcome == "" || record.Outcome != "" {
			best, where = record, place
		}
		if best.Outcome != "" && best.Outcome != NotAddressed {
			break
		}
	}
	switch {
	case where.Channel == "" && failures != nil:
		return "", where, errors.Join(errNoLookup, failures)
	case where.Channel == "":
		return "", where, refusal.New(refusal.Invalid, "That is not a link to a message on a platform that is set up here. Use Copy link in the message's menu.")
	case best.Outcome == "" && failures != nil:
		return best.explain() + " The messages of " + strings.Join(unasked, " and ") + " could not be looked up.", where, nil
	}
	return best.explain(), where, nil
}

func (r Record) explain() string {
	if r.Outcome == "" {
		return fmt.Sprintf("No record: the message never reached Parley, was written by a bot, or is more than %.0f hours old. Check that the bot is in that channel.", queue.Memory.Hours())
	}
	explanation := strings.ToUpper(r.Outcome[:1]) + r.Outcome[1:] + ": " + meaning(r.Outcome)
	if r.Ref != "" {
		explanation += " (ref " + r.Ref + ")"
	}
	return explanation
}

func meaning(outcome string) string {
	return map[string]string{
		queue.OutcomeQueued: "it is waiting for its turn, or being answered now.",
		queue.OutcomeFull:   "too many messages were waiting, and the asker was told.",
		Delivered:           "the answer was posted.",
		Stopped:             "someone stopped the answer.",
		ModelError:          "the model gave no answer, and the asker was told. The log has the cause.",
		OverBudget:          "a rate limit or budget was used up, and the asker was told when it resets.",
		Refused:             "the request could not be made as asked, and the asker was told why.",
		GaveUp:              "it waited too long or failed too often, and the asker was told.",
		NotAllowed:          "the access rules refuse that person or place, or could not be checked.",
		NotAddressed:        "it did not mention the bot, and the bot was not following that person there.",
		OthersSpoke:         "it did not mention the bot, and someone else had spoken since the bot's last answer, so the bot was waiting for a mention.",
		LeftToSibling:       "another of Parley's apps is in that channel too, and was mentioned as well or was asked last in that thread.",
		Undeliverable:       "the platform did not take the reply. The log has the cause.",
		Command:             "it was run as a command.",
		Withdrawn:           "it was deleted before its turn.",
		Revised:             "it was an edit or a deletion, and was applied to the history.",
		AskedApproval:       "the answer needed a tool call approved. The request in that thread says what became of it.",
		RequestWithdrawn:    "the request for approval that it was about was withdrawn, and the call was not run.",
		Notified:            "it was a notice from the bot, and was posted.",
		Unreadable:          "its entry in the queue could not be read.",
	}[outcome]
}
