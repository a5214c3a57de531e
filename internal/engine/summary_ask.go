package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/parley/parley/internal/engine/prompt"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/text"
)

// This file has the model write a summary, in as many calls as that takes.

var errSummaryFiltered = &llm.Error{Fault: llm.Blocked}

// extend adds as many of the turns to the summary as it can. When the model
// refuses some, it is given half as many, and a turn that it refuses alone is left out.
func (j *summaryJob) extend(ctx context.Context, summary session.Summary, turns []session.Turn) (session.Summary, error) {
	maxBytes := max(j.tokens*2, minExcerptBytes)
	maxTurns := len(turns)
	for calls := 0; len(turns) > 0 && calls < maxSummaryCalls; calls++ {
		excerpt, count := j.excerptOf(turns[:min(maxTurns, len(turns))], maxBytes)
		written, err := j.askInParts(ctx, summary.Text, excerpt, maxBytes)
		failure, _ := errors.AsType[*llm.Error](err)
		switch {
		case err == nil:
			summary.Text = written
		case failure == nil:
			return summary, err
		case failure.Fault == llm.Overflow && min(len(excerpt), maxBytes) > minExcerptBytes:
			maxBytes = max(min(len(excerpt), maxBytes)/2, minExcerptBytes)
			continue
		case failure.Fault != llm.Blocked && failure.Fault != llm.Rejected && failure.Fault != llm.Overflow:
			return summary, err
		case count > 1:
			maxTurns = count / 2
			continue
		default:
			maxTurns = len(turns)
		}
		summary.Through += count
		turns = turns[count:]
	}
	return summary, nil
}

// excerptOf returns the text of as many turns as fit in maxBytes bytes, and at least one.
func (j *summaryJob) excerptOf(turns []session.Turn, maxBytes int) (excerpt string, count int) {
	var out strings.Builder
	for _, turn := range turns {
		if turn, readable := prompt.Readable(turn, j.chat); readable {
			lines := turn.Transcript()
			if out.Len() > 0 && out.Len()+len(lines) > maxBytes {
				break
			}
			if !j.chat {
				lines = text.Clip(lines, maxBytes)
			}
			out.WriteString(lines)
		}
		count++
	}
	return out.String(), count
}

// askInParts reads an excerpt in parts of maxBytes. Of too many it reads the first and the
// last ones, which hold all that a prompt could hold of the turn.
func (j *summaryJob) askInParts(ctx context.Context, summary, excerpt string, maxBytes int) (_ string, err error) {
	for part := 0; excerpt != "" && err == nil; part++ {
		if part == 1 {
			excerpt = excerpt[max(len(excerpt)-(maxTurnParts-1)*maxBytes, 0):]
		}
		summary, err = j.ask(ctx, summary, text.Clip(excerpt, maxBytes))
		excerpt = excerpt[min(maxBytes, len(excerpt)):]
	}
	return summary, err
}

func (j *summaryJob) ask(ctx context.Context, earlier, excerpt string) (string, error) {
	if earlier != "" {
		excerpt = "The earlier summary:\n" + earlier + "\n\nThe conversation since:\n" + excerpt
	}
	limit := min(maxSummaryBytes, j.tokens)
	task := fmt.Sprintf(summaryTask, min(maxSummaryWords, limit/bytesPerWord))
	if j.chat {
		task += summaryFilesTask
	}
	request := prompt.Prompt{Context: task, Current: []session.Message{{Role: session.User, Text: excerpt}}}
	sent := llm.Request{Messages: request.Messages(), Options: j.model.optionsUnder(llm.Options{})}
	reply, err := j.model.Streamer.Stream(ctx, sent, nil)
	j.bill.add(j.model, prompt.Billed(reply, err, request.Tokens))
	defer j.bill.record()
	if err != nil {
		return "", err
	}
	if j.engine.wasCut(ctx, j.model, sent, reply, &j.bill) {
		return "", errCutInSilence
	}
	if reply.End == llm.Filtered {
		return "", errSummaryFiltered
	}
	if strings.TrimSpace(reply.Text) == "" || reply.End != llm.Complete && reply.End != llm.Length {
		return "", fmt.Errorf("the summary is empty or ended as %s", reply.End)
	}
	return text.Clip(strings.TrimSpace(reply.Text), limit), nil
}
