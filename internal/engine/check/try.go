package check

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/health/panics"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/text"
)

// try completes a result that has only its check and its side.
func (r *Run) try(ctx context.Context, result Result) Result {
	err := panics.Catch(func() error { return r.answerAndGrade(ctx, &result) })
	if err == nil {
		return result
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	result.Verdict = Error
	result.Cause = err
	result.Reasons = []string{r.explain(ctx, err)}
	return result
}

func (r *Run) answerAndGrade(ctx context.Context, result *Result) error {
	check := result.Check
	request := r.turn(check, check.Question)
	if result.OfDraft {
		request.UnsavedContext = r.Draft
	}
	answered, err := r.ask(ctx, request, result)
	result.Answer = answered.Answer()
	if err != nil {
		return err
	}
	result.Notice = answered.Notice
	if answered.Basis != nil {
		result.Model = answered.Basis.Model
	}
	// A phrase that fails settles it, and spares the judge's tokens.
	result.Reasons = unmetPhrases(check, result.Answer)
	if len(result.Reasons) > 0 {
		result.Verdict = Fail
		return nil
	}
	if check.Judge != "" {
		return r.judge(ctx, result)
	}
	result.Verdict = Pass
	return nil
}

// turn is a request with no session, so it has no state and nothing of it is stored.
func (r *Run) turn(check library.Check, message string) engine.Request {
	request := engine.Request{
		At: r.At, Actor: &r.Actor, Model: r.Model, Trial: &engine.Trial{Context: r.Context, Channel: check.Channel},
		Input: []session.Message{{Role: session.User, Text: message}},
	}
	request.At.Address = session.Address{}
	if r.Actor.Role == library.Operator {
		request.Operator = true
		request.Via = r.Actor.Author.ID
		return request
	}
	request.Asker = strings.TrimPrefix(r.Actor.Author.ID, r.Actor.Platform+":")
	request.Input[0].Author = adapters.Person{ID: request.Asker}
	request.Setting = prompt.Setting{Platform: r.At.Platform, Direct: r.At.Place.Direct}
	// Prepare has checked the audience, and a person's lookups are not safe for concurrent use.
	request.Actor = &library.Actor{Author: r.Actor.Author, Team: r.Actor.Team, Platform: r.Actor.Platform, Place: r.Actor.Place}
	return request
}

// ask adds a turn's tokens to the result. An answer that broke off is an error, since what
// is missing may hold a phrase that it must not.
func (r *Run) ask(ctx context.Context, request engine.Request, result *Result) (session.Turn, error) {
	if ctx.Err() != nil {
		return session.Turn{}, context.Cause(ctx)
	}
	draft, err := r.engine.Ask(ctx, request)
	result.Currency = r.engine.Usage.Currency
	result.Used = result.Used.Plus(draft.Usage)
	if err == nil && draft.Incomplete() {
		err = refusal.New(refusal.Invalid, "%s", draft.Turn.Notice)
	}
	return draft.Turn, err
}

// explain words an error so that anyone may read it.
func (r *Run) explain(ctx context.Context, err error) string {
	if failure, ok := errors.AsType[*engine.Failure](err); ok {
		return failure.Notice
	}
	if refused, ok := refusal.From(err); ok {
		return refused.Message
	}
	if ctx.Err() != nil {
		return "The run was stopped."
	}
	ref := engine.NewRef()
	r.engine.Logger().Error("a check could not be run", "ref", ref, "error", err)
	return "It could not be run, because of a fault on Parley's side. (ref " + ref + ")"
}

func unmetPhrases(check library.Check, answer string) (reasons []string) {
	haystack := text.NewHaystack(answer)
	for _, phrase := range slices.DeleteFunc(slices.Clone(check.Must), haystack.Holds) {
		reasons = append(reasons, "It lacks “"+phrase+"”.")
	}
	for _, phrase := range check.MustNot {
		if haystack.Holds(phrase) {
			reasons = append(reasons, "It holds “"+phrase+"”, and must not.")
		}
	}
	return reasons
}
