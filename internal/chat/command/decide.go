package command

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/parley/parley/internal/chat/consent"
	"github.com/parley/parley/internal/refusal"
)

// decide leaves the decision to intake, which knows the request. It queues a typed one as
// a decision, so a queued command gets here only by an edit.
func decide(_ context.Context, c *call) (Result, error) {
	if c.request.Queued {
		return Result{}, refusal.New(refusal.Invalid, "An edit decides nothing. Send it as a new message.")
	}
	return Result{Decision: &consent.Decision{Request: c.request.Turn, Approve: c.spec.Path == "approve"}}, nil
}

// Decides reports whether a line is the command approve or deny, and which.
func Decides(line string) (approve, ok bool) {
	if line == "" {
		return false, false
	}
	spec, _, err := syntax.parse(Request{Line: strings.TrimRight(strings.TrimSpace(line), endMarks)})
	return spec.Path == "approve", err == nil && spec.decides()
}

func (s Spec) decides() bool { return s.Path == "approve" || s.Path == "deny" }

// BareDecision is Decides for a whole message with no "!". "Approve?" asks, and decides nothing.
func BareDecision(message string) (approve, ok bool) {
	word, rest := cutKeyword(message)
	if strings.Contains(message, "?") || strings.TrimSpace(strings.TrimRight(rest, endMarks+" ")) != "" {
		return false, false
	}
	approve = word == "approve" || word == "approved"
	return approve, approve || word == "deny" || word == "denied"
}

// A bare yes is made of assents, with any courtesies among them, and is at most maxBareYes bytes long.
var (
	assents    = strings.Fields("yes y yep yeah yup ok okay k sure fine alright approve approved confirm confirmed proceed continue go do run lgtm +1 thumbsup white_check_mark 👍 👌 ✅")
	courtesies = strings.Fields("please pls thanks thank you i it that ahead on for")
)

const maxBareYes = 40

// IsBareYes reports whether a message only agrees, as in "Ok, go ahead!". That is no consent.
func IsBareYes(message string) (agrees bool) {
	if len(message) > maxBareYes || strings.Contains(message, "?") {
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(message), partsWords) {
		switch {
		case slices.Contains(assents, word):
			agrees = true
		case !slices.Contains(courtesies, word) && !strings.HasPrefix(word, "skin-tone-"):
			return false
		}
	}
	return agrees
}

// partsWords is true of spaces, of marks, of the colons in Slack's emoji, and of an emoji's skin tone.
func partsWords(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune(endMarks+",:", r) || unicode.In(r, unicode.Sk, unicode.Variation_Selector)
}
