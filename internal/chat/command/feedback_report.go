package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parley/parley/internal/markdown"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session/feedback"
	"github.com/parley/parley/internal/text"
)

// These keep a report to a few messages. The console shows more.
const (
	listedCounts        = 20
	listedVotes         = 5
	listedQuestionBytes = 200
)

func (h feedbackCommands) report(ctx context.Context, c *call) (Result, error) {
	if c.isOverheard() {
		return Result{}, refusal.New(refusal.Invalid, "Everyone here would see that. Use the slash command context feedback, or ask me in a direct message.")
	}
	report, err := h.votes.Report(ctx, c.channelReader(ctx, h.logger), c.at.Team, c.args["name"], listedVotes)
	if err != nil {
		return Result{}, err
	}
	var out strings.Builder
	if len(report.Counts) == 0 {
		fmt.Fprintf(&out, "There is no feedback on %s here yet.\n", markdown.Code(report.Context.Name))
	} else {
		fmt.Fprintf(&out, "Feedback on %s:\n\n", markdown.Code(report.Context.Name))
	}
	for _, count := range report.Counts[:min(len(report.Counts), listedCounts)] {
		version := report.VersionOf(count.Basis, count.Unrecorded)
		if count.Model != "" {
			version += ", " + markdown.Code(count.Model)
		}
		fmt.Fprintf(&out, "- %s: %d up, %d down\n", version, count.Up, count.Down)
	}
	if more := len(report.Counts) - listedCounts; more > 0 {
		fmt.Fprintf(&out, "- and %d more, which the console shows\n", more)
	}
	if len(report.OtherTeams) > 0 {
		fmt.Fprintf(&out, "\nIt has feedback in %s. Start with `--team` to see a team's own.\n", text.Count(len(report.OtherTeams), "team"))
	}
	writeVotes(&out, "Latest comments", report, report.Comments)
	writeVotes(&out, "Latest votes down with no comment", report, report.Downs)
	isComplaint := func(vote feedback.Complaint) bool { return !vote.Up && !vote.IsWithheld() }
	if report.Context.ID != "" && slices.ContainsFunc(slices.Concat(report.Comments, report.Downs), isComplaint) {
		out.WriteString("\nTo make a check of a vote down, type " + c.typed("check from "+asTyped(report.Context.Name)+" ID") + ".\n")
	}
	return Result{Text: out.String()}, nil
}

// writeVotes puts all that people wrote in code, where it can neither link, notify nor pass for the report's own words.
func writeVotes(out *strings.Builder, heading string, report feedback.Report, votes []feedback.Complaint) {
	if len(votes) > 0 {
		fmt.Fprintf(out, "\n**%s**\n", heading)
	}
	for _, vote := range votes {
		fmt.Fprintf(out, "\n%s %s on %s, by %s, %s", markdown.Code(vote.ID), vote.Mark(), report.VersionOf(vote.Basis, vote.Unrecorded),
			markdown.Code(cmp.Or(vote.Voter.Name, vote.Voter.ID)), vote.At.Format(time.DateOnly))
		if vote.Link != "" {
			fmt.Fprintf(out, ", [in this thread](%s)", vote.Link)
		}
		question := strings.Join(strings.Fields(vote.Question), " ")
		if len(question) > listedQuestionBytes {
			question = text.Clip(question, listedQuestionBytes) + "…"
		}
		switch {
		case vote.IsWithheld():
			out.WriteString(". The conversation is private, and was not sent along.")
		case question != "":
			out.WriteString(". Asked: " + markdown.Code(question))
		}
		out.WriteString("\n")
		if vote.Comment != "" {
			out.WriteString("\n" + markdown.Fence(vote.Comment) + "\n")
		}
	}
}
