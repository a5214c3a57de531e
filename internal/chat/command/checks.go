package command

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"strconv"
	"strings"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/engine/check"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/text"
)

// checkCommands keep a context's checks. Those are for its editors, so a reply that shows
// one is Confidential.
type checkCommands struct {
	engine *engine.Engine
	logger *slog.Logger
}

const checkExample = " How long is my leave? must: 25 days must not: unlimited judge: It is polite."

func (h checkCommands) list(ctx context.Context, c *call, shelf *library.Shelf, item library.Item) (Result, error) {
	list, err := shelf.Checks(ctx, c.actor(), item)
	if len(list.Checks) == 0 {
		return Result{Text: c.shownName(item) + " has no checks." + howToAddCheck(c)}, err
	}
	parts := []string{markdown.Code(item.Name) + " has " + text.Count(len(list.Checks), "check") + ". To run them, type " + c.typed("context check "+asTyped(item.Name)) + "."}
	for _, saved := range list.Checks {
		parts = append(parts, describeCheck(saved))
	}
	return Result{Text: strings.Join(parts, "\n\n"), Confidential: true}, nil
}

func (h checkCommands) add(ctx context.Context, c *call, _ *library.Shelf, item library.Item) (Result, error) {
	typed := parseCheck(c.args["text"])
	if len(typed.Expectations()) == 0 {
		return Result{}, refusal.New(refusal.Invalid, "After the question, say what makes an answer good, as in: %scheck add NAME%s", c.prefix, checkExample)
	}
	saved, err := h.engine.Library.AddCheck(ctx, c.actor(), c.at.Team, item, typed)
	// Whoever overhears this has read the command too.
	return Result{Text: confirmCheck(c, saved)}, err
}

func (h checkCommands) from(ctx context.Context, c *call, _ *library.Shelf, item library.Item) (Result, error) {
	expect := parseCheck(c.args["text"])
	if expect.Question != "" { // words with no label say what a good answer is
		expect.Judge = strings.TrimSpace(expect.Question + " " + expect.Judge)
	}
	saved, err := check.FromComplaint(ctx, h.engine, c.channelReader(ctx, h.logger), check.Complaint{Team: c.at.Team, Context: item, Vote: c.args["id"], Expect: expect})
	return Result{Text: confirmCheck(c, saved), Confidential: true}, err
}

func (h checkCommands) remove(ctx context.Context, c *call, _ *library.Shelf, item library.Item) (Result, error) {
	number, err := strconv.Atoi(strings.TrimPrefix(c.args["number"], "#"))
	if err != nil {
		return Result{}, refusal.New(refusal.Invalid, "%s is not a check's number. To see those, type: %scheck list NAME", text.Quote(c.args["number"]), c.prefix)
	}
	removed, err := h.engine.Library.RemoveCheck(ctx, c.actor(), c.at.Team, item, number)
	report := fmt.Sprintf("Removed check %d of %s.", number, c.shownName(item))
	if !c.isOverheard() {
		report += " It was:\n\n" + describeCheck(removed)
	}
	return Result{Text: report}, err
}

func howToAddCheck(c *call) string {
	return " To add one, type something like " + c.typed("check add "+asTyped(c.args["name"])+checkExample)
}

func confirmCheck(c *call, saved library.Check) string {
	return "Saved. To run the checks, type " + c.typed("context check "+asTyped(c.args["name"])) + ".\n\n" + describeCheck(saved)
}

func describeCheck(saved library.Check) string {
	lines := []string{fmt.Sprintf("**Check %d:** %s", saved.Number, markdown.Escape(check.Shorten(saved.Question, shownBytes)))}
	for _, expectation := range saved.Expectations() {
		lines = append(lines, "- "+markdown.Escape(check.Shorten(expectation, shownBytes)))
	}
	return strings.Join(lines, "\n")
}

var checkLabel = regexp.MustCompile(`(?i)(?:^|[\s\p{Z}|;,]+)(?:[-•][\s\p{Z}]+)?[*_]*(must[\s\p{Z}_-]*not|mustn['’]t|must|judge)(?:[ ]+(?:hold|have|contain|include|say))?[*_]*[ ]?[:：][*_]*`)

// parseCheck reads a question, followed by any number of "must:", "must not:" and "judge:".
func parseCheck(typed string) library.Check {
	labels := checkLabel.FindAllStringSubmatch(typed, -1)
	parts := checkLabel.Split(typed, -1)
	parsed := library.Check{Question: wholePhrase(parts[0])}
	for i, label := range labels {
		value := wholePhrase(parts[i+1])
		switch word := strings.ToLower(label[1]); {
		case value == "":
		case word == "judge":
			parsed.Judge = strings.TrimSpace(parsed.Judge + " " + value)
		case word == "must":
			parsed.Must = append(parsed.Must, phraseOf(parts[i+1]))
		default:
			parsed.MustNot = append(parsed.MustNot, phraseOf(parts[i+1]))
		}
	}
	return parsed
}

// phraseOf drops the full stop with which people end a line. Inside quotes it stays.
func phraseOf(typed string) string {
	typed = strings.TrimSpace(typed)
	if bare := strings.TrimRight(typed, ".。"); bare != "" {
		typed = bare
	}
	return wholePhrase(typed)
}
