package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/parley/parley/internal/chat/command"
)

// rank is who calls. Each is also that person's ID.
type rank string

const (
	rankMember  rank = "member"
	rankGrantee rank = "grantee"
	rankAdmin   rank = "admin"
	rankDenied  rank = "denied"  // an admin, but on the deny list
	rankUnknown rank = "unknown" // whose lookup fails
)

// leastRank says who may run each command. It is written apart from the command
// table, so that a slip there shows.
var leastRank = map[rank]string{
	rankMember: "help, status, ask, stop, retry, approve, deny, feedback up, feedback down, feedback share, mute, unmute, usage, forget-me, context list, context print, context use, context clear, " +
		"pattern list, pattern print, pattern run, session print, session export, session reset, state print, state set, state clear, " +
		"model list, model use, model clear, strategy list, strategy use, strategy clear, tool list, schedule list, language",
	rankGrantee: "console, context check, check list, check add, check from, check remove, context attach, context detach, " +
		"context set, context edit, context history, context feedback, context rollback",
	rankAdmin: "context rename, context delete, context default, context lock, context unlock, context grant, context revoke, " +
		"context tools, context audience, pattern set, pattern edit, pattern history, pattern rollback, pattern delete, model lock, model unlock, why, " +
		"schedule add, schedule remove, schedule resume",
}

// refusalFor is empty if the caller may run the command.
func refusalFor(t *testing.T, who rank, path string) string {
	t.Helper()
	ladder := []rank{rankMember, rankGrantee, rankAdmin}
	needed := slices.IndexFunc(ladder, func(r rank) bool { return slices.Contains(strings.Split(leastRank[r], ", "), path) })
	switch {
	case needed < 0:
		t.Fatalf("%s is not in leastRank", path)
	case who == rankDenied:
		return refusedPerson
	case who == rankUnknown:
		return refusedLookup
	case slices.Index(ladder, who) < needed:
		return "Only an admin"
	}
	return ""
}

// The adapters can send only some commands by some routes. This sends them all, so
// that no route depends on what an adapter happens to offer.
func TestEveryCommandForEveryRoleOnEveryRoute(t *testing.T) {
	t.Parallel()
	for _, who := range []rank{rankMember, rankGrantee, rankAdmin, rankDenied, rankUnknown} {
		t.Run(string(who), func(t *testing.T) {
			t.Parallel()
			p := newProbe(t)
			for _, spec := range command.Table() {
				refusal := refusalFor(t, who, spec.Path)
				for _, route := range []string{"slash", "text", "menu", "form", "button"} {
					call := p.prepare(who, spec)
					changes := p.changes(call)
					seen := p.run(route, call)
					if refusal != "" && (!strings.Contains(seen, refusal) || strings.Contains(seen, "Secret") || p.changes(call) != changes) {
						t.Errorf("%s by %s: want only the refusal %q, got %q", spec.Path, route, refusal, seen)
					}
					if refusal == "" && (seen == "" || containsAny(seen, "Only an admin", refusedPerson, "(ref ", " is missing", "no context named", "no pattern named")) {
						t.Errorf("%s by %s: want it run, got %q", spec.Path, route, seen)
					}
				}
				// A member may list the names, so is offered them for a grantee's commands too.
				offered := refusal == "" || who == rankMember && refusalFor(t, rankGrantee, spec.Path) == ""
				call := p.prepare(who, spec)
				for _, arg := range spec.Args {
					typed := call.Args[arg.Name]
					call.Args[arg.Name] = ""
					if values := p.host.Suggest(t.Context(), call, arg.Name, 25); len(values) > 0 != (offered && arg.Suggests()) {
						t.Errorf("%s by autocomplete: %s got %q", spec.Path, arg.Name, values)
					}
					call.Args[arg.Name] = typed // a file's name is completed from the context's
				}
			}
		})
	}
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
