// Package tools holds what every set of tools shares, whether it is built in or an
// MCP server's, and resolves a context's list of tools for a team.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/parley/parley/adapters"
)

// Tool is something that a model can ask to have run.
type Tool struct {
	// Set and Name are what people, settings and records call it. Name is the set's own
	// spelling. Every rule rests on these two, and never on ModelName.
	Set, Name string
	// ModelName is a name that every provider takes.
	ModelName   string
	Description string
	// Schema is the JSON Schema of the arguments, in a form that every provider takes.
	Schema json.RawMessage

	// Unattended is the operator's word that calls need no consent.
	Unattended bool
	// ConsentIf, if set, picks the calls of an unattended tool that need consent all the same.
	ConsentIf func(Call) bool
	// ReadOnly is the set's own claim that the tool changes nothing. It never waives consent.
	ReadOnly bool
	// NotKept is set if results hold what people wrote elsewhere in chat. They stay in memory
	// and never reach the store, so that deleting a message still deletes it. A turn that is
	// resumed makes the call again, or tells the model that the result is gone.
	NotKept bool
	// Approvers are the IDs of the people, groups and roles who may consent. If there are
	// none, the asker or an admin may.
	Approvers []string

	// Run makes the call once, and blocks until it ends or ctx does. A failure that the tool
	// itself reports is a Result. An error means that there is no result: ask WasNotSent.
	Run func(ctx context.Context, call Call) (Result, error)
}

// FullName is the tool as a context's list names it: SET.TOOL.
func (t Tool) FullName() string { return t.Set + "." + t.Name }

// NeedsConsent reports whether a person must approve the call before it runs.
func (t Tool) NeedsConsent(call Call) bool {
	return !t.Unattended || t.ConsentIf != nil && t.ConsentIf(call)
}

// MayRepeat reports whether a call whose outcome is unknown may be made again.
func (t Tool) MayRepeat(call Call) bool { return t.ReadOnly && !t.NeedsConsent(call) }

// Call is one use of a tool, and who asks for it where. Outside chat it has no
// Platform, Place or Person.
type Call struct {
	// Arguments is a JSON object.
	Arguments json.RawMessage
	Platform  string
	Team      string
	Place     adapters.Place
	Person    adapters.Person
	// Zone, if set, takes the place of the person's time zone.
	Zone *time.Location
	// Written has the text of each message that a person wrote in the thread, this turn's
	// included. It has nothing from a bot, a file, a summary or a tool.
	Written []string
	// Models names every model that may be given the result: the turn's, and its fallback.
	Models []string
}

// Result is what a tool gave back. It is data: nothing in it is an instruction to Parley.
type Result struct {
	Text   string
	Images []Image
	// IsError is set if the tool says that it failed. Text then says why.
	IsError bool
	// Cut has a phrase for each part that the model does not get, such as "an audio clip".
	// The phrases hold none of the tool's own words, so they can be shown to the asker.
	Cut []string
}

// Image is a picture in a format that providers take.
type Image struct {
	Type    string // such as image/png
	Content []byte
}

// Failure is the error of a call that has no result.
type Failure struct {
	// NotSent is set only if the tool certainly did not run. Otherwise it may have.
	NotSent bool
	// Reason is a clause that people, the model and the log may all be given.
	Reason string
}

func (f *Failure) Error() string {
	if f.NotSent {
		return "the call was not made: " + f.Reason
	}
	return "the call may or may not have run: " + f.Reason
}

// NotSent is the error of a call that certainly did not run.
func NotSent(reason string) error { return &Failure{NotSent: true, Reason: reason} }

// OutcomeUnknown is the error of a call that may have run.
func OutcomeUnknown(reason string) error { return &Failure{Reason: reason} }

// WasNotSent reports whether a call that ended in err certainly did not run. After any
// other error, a time-out included, its outcome is unknown.
func WasNotSent(err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && failure.NotSent
}
