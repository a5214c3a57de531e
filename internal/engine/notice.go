package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/text"
)

// failureNotice tells the asker why there is no answer. Nothing that the
// provider wrote goes into it.
func (x exchange) failureNotice(largest prompt.Part) string {
	reply, err := x.reply, x.err
	if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Fault == llm.Overflow {
		return faultNotice(llm.Overflow) + " " + sizeNotices[largest]
	} else if ok {
		return errorNotice(failure)
	}
	if refused, ok := usedUpBudget(err); ok {
		return "I stopped before there was an answer. " + refused.Message
	}
	reasoned := reply.Reasoning != "" || reply.Reasoned
	switch {
	case errors.Is(err, errTimeout):
		return "The model did not answer within the time limit."
	case err != nil:
		return faultNotice(llm.Unavailable)
	case x.outOfRounds:
		return "The model kept calling tools and gave no answer."
	case reply.End == llm.Filtered:
		return "The provider's content filter withheld the answer."
	case reasoned && reply.End != llm.Complete:
		return "The model was still reasoning when it reached its limit, and gave no answer. Try a narrower question."
	case reasoned:
		return "The model reasoned but gave no answer. Please ask again."
	case reply.End == llm.Length:
		return "The model reached its token limit before it gave an answer."
	case reply.End == llm.Endless:
		return "The model passed the size limit before it gave an answer, and was stopped."
	}
	return "The model gave an empty answer. Please ask again."
}

// refusedQuestion reports whether the question itself is what the model would not take.
func (x exchange) refusedQuestion(largest prompt.Part) bool {
	failure, ok := errors.AsType[*llm.Error](x.err)
	return ok && (failure.Fault == llm.Blocked || failure.Fault == llm.Overflow && largest == prompt.Question)
}

var sizeNotices = map[prompt.Part]string{
	prompt.Question:     "Most of it is the message, so send a shorter one.",
	prompt.Files:        "Most of it is attached files, so send fewer, or only the part that matters.",
	prompt.Instructions: "Most of it is the instructions, so pick a shorter context or pattern.",
	prompt.State:        "Most of it is the session's state, so clear that or start a new session.",
	prompt.ToolResults:  "Most of it is what the tools returned, so ask a narrower question.",
}

var faultNotices = map[llm.Fault]string{
	llm.Throttled:    "The model is busy with too many requests. Please ask again in a minute.",
	llm.Billing:      "The model's account is out of credit or quota. Whoever runs Parley needs to look at it.",
	llm.Unauthorized: "The model's server refused Parley's key. Whoever runs Parley needs to look at it.",
	llm.NoModel:      "The model's server does not know the model that Parley is set to use. Whoever runs Parley needs to look at it.",
	llm.Overflow:     "This is more than the model can read at once, even without the history.",
	llm.NoImages:     "This model cannot read images.",
	llm.Blocked:      "The provider's content filter refused the question.",
	llm.Silent:       "The model fell silent before it answered. Please ask again.",
	llm.Rejected:     "The model's server refused the request.",
	llm.NoTools:      "The model's server refused the request.",
}

// errorNotice gives the cause of a failed call as closely as it is known.
func errorNotice(failure *llm.Error) string {
	switch {
	case failure.Cause != "":
		return "The model's server refused the request: " + failure.Cause + ". Whoever runs Parley needs to look at it."
	case failure.Fault == llm.Throttled && failure.RetryAfter > 2*time.Hour:
		return fmt.Sprintf("The model has reached its limit of requests. Please ask again in %.0f hours.", math.Ceil(failure.RetryAfter.Hours()))
	case failure.Fault == llm.Throttled && failure.RetryAfter > time.Minute:
		return fmt.Sprintf("The model has reached its limit of requests. Please ask again in %.0f minutes.", math.Ceil(failure.RetryAfter.Minutes()))
	}
	return faultNotice(failure.Fault)
}

func faultNotice(fault llm.Fault) string {
	return cmp.Or(faultNotices[fault], "The model is not available right now. Please ask again in a moment.")
}

const incomplete = "This answer is incomplete: "

// Incomplete reports whether the answer was cut short. The turn's notice says why.
func (d Draft) Incomplete() bool { return strings.Contains(d.Turn.Notice, incomplete) }

// endNotice says why an answer is not whole. It is empty if it is.
func endNotice(reply llm.Reply, err error) string {
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return incomplete + "the model failed after it had used a tool. " + errorNotice(failure)
	}
	if refused, ok := usedUpBudget(err); ok {
		return incomplete + "a budget ran out. " + refused.Message
	}
	switch {
	case errors.Is(err, ErrStopped):
		return incomplete + "it was stopped."
	case errors.Is(err, errTimeout):
		return incomplete + "it reached the time limit."
	case err != nil:
		return endNotices[llm.Cut]
	}
	return endNotices[reply.End]
}

var endNotices = map[llm.End]string{
	llm.Cut:      incomplete + "the connection to the model broke off.",
	llm.Length:   incomplete + "the model reached its token limit.",
	llm.Filtered: incomplete + "the provider's content filter stopped it.",
	llm.Stalled:  incomplete + "the model fell silent.",
	llm.Endless:  incomplete + "it passed the size limit and was stopped.",
}

// answerNotices says what an answer lacks, and what was given up to get it.
func answerNotices(p *plan, calls *caller, x exchange) string {
	notices := []string{
		endNotice(x.reply, x.err), omissionNotice(untold(p.view, calls)), searchNotice(calls.sending.fitted.Reference),
		withheldNotice(p.setup.Context), missingNotice(library.Context, p.setup.Context), missingNotice(library.Strategy, p.setup.Strategy),
	}
	if x.outOfRounds {
		notices = append(notices, incomplete+"the model kept calling tools.")
	}
	if calls.readInPart {
		notices = append(notices, incomplete+"the model's server read only part of what it was sent. Ask again, and it will be fitted to the model.")
	}
	for _, option := range calls.refusedOptions {
		if calls.options.Has(option) {
			notices = append(notices, "The model refused the "+string(option)+" that was asked for, so it answered without it.")
		}
	}
	if calls.model == calls.fallback {
		notices = append(notices, "The usual model was not available, so "+text.Quote(calls.model.Name)+" answered.")
	}
	return joinNotices(notices...)
}

// missingNotice makes a fall-back from a deleted item visible.
func missingNotice(kind library.Kind, choice library.Choice) string {
	if len(choice.Missing) == 0 {
		return ""
	}
	used := "no " + string(kind)
	if len(choice.Item.Audience) > 0 { // others in the thread may not see its name
		used = "the next in line"
	} else if choice.Rule != library.NoRule {
		used = text.Quote(choice.Item.Name)
	}
	return "The " + string(kind) + " " + text.Quote(choice.Missing[0]) + " no longer exists, so " + used + " was used."
}

func joinNotices(notices ...string) string {
	return strings.Join(slices.DeleteFunc(notices, func(notice string) bool { return notice == "" }), " ")
}
