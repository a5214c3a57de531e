package command

import (
	"context"
	"slices"
	"strings"

	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/text"
)

// Suggest completes one argument from what request.Args holds of it: first the
// values that start so, then those that contain it, and failing both the nearest.
func (r *Runner) Suggest(ctx context.Context, request Request, argument string, limit int) []string {
	spec, _, err := newTable(r).lookUp(request.Line, request.Prefix)
	at := slices.IndexFunc(spec.Args, func(arg Arg) bool { return arg.Name == argument && arg.Suggests() })
	if err != nil || at < 0 || spec.Role == Admin && !request.Standing.Admin {
		return nil
	}
	values, err := spec.Args[at].suggest(ctx, newCall(request, spec, request.Args))
	if err != nil {
		r.Logger.Error("suggestions failed", "command", spec.Path, "error", err)
		return nil
	}
	typed := wholePhrase(request.Args[argument])
	wanted := text.Fold(typed)
	var equal, starting, containing []string
	for _, value := range values {
		switch folded := text.Fold(value); {
		case folded == wanted:
			equal = append(equal, value)
		case strings.HasPrefix(folded, wanted):
			starting = append(starting, value)
		case strings.Contains(folded, wanted):
			containing = append(containing, value)
		}
	}
	matches := slices.Concat(equal, starting, containing)
	if spec.Args[at].allowsNew {
		// Discord takes the first value on Enter, which must not turn a new name into an old one.
		if _, err := library.CleanName(typed); err == nil {
			matches = append([]string{typed}, slices.DeleteFunc(matches, func(value string) bool { return value == typed })...)
		}
	} else if len(matches) == 0 {
		matches = text.Nearest(typed, values)
	}
	return matches[:min(len(matches), limit)]
}
